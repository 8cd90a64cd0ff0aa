package usage

import (
	"slices"
	"time"
)

// Verdict answers "can I work on this plan?".
type Verdict string

// The verdicts.
const (
	VerdictGo    Verdict = "GO"
	VerdictWatch Verdict = "WATCH"
	VerdictStop  Verdict = "STOP"
	VerdictCheck Verdict = "CHECK"
)

const (
	comfortablePercent = 60
	verdictTrustedFor  = 15 * time.Minute
)

// Verdict judges the account. A spent plan stays spent however old the reading;
// for anything less, an old reading is not trusted.
func (a Account) Verdict(now time.Time) Verdict {
	_, hasFigure := a.Headline(now)
	_, crowded := a.Crowded(now)
	switch pace := a.HeadlinePace(now); {
	case pace == PaceSpent:
		return VerdictStop
	case !hasFigure || a.olderThan(verdictTrustedFor, now):
		return VerdictCheck
	case pace == PaceAlmostSpent:
		return VerdictStop
	case pace == PaceRunningHot || crowded:
		return VerdictWatch
	}
	return VerdictGo
}

// Crowded returns the fullest account-wide limit, if it is past the comfortable band.
func (a Account) Crowded(now time.Time) (Limit, bool) {
	live := a.LiveWide(now)
	if len(live) == 0 {
		return Limit{}, false
	}
	fullest := slices.MaxFunc(live, byFullness(now))
	return fullest, *fullest.Percent > comfortablePercent
}
