package usage

import (
	"cmp"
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
)

// Cause says which rule gave a verdict.
type Cause int

// The causes, in the order in which the rules are tried.
const (
	CauseSignIn     Cause = iota // signed out, or refused
	CausePaused                  // by the guard
	CauseBlocked                 // by the provider, with no full limit to explain it
	CauseFull                    // a limit that binds is spent, or freshly read at 90%
	CauseNoFigure                // no limit that binds has a figure
	CauseOutage                  // the provider's status page reports a major one
	CauseOldFigure               // the headline was read over 15 minutes ago
	CauseHot                     // a limit that binds is running hot
	CauseOtherModel              // a limit of some other model is at 90%
	CauseCrowded                 // a limit that binds is over 60%, and ahead of the clock
	CauseNone
)

// Judgement is a verdict, with the rule and the limit behind it.
type Judgement struct {
	Verdict Verdict
	Cause   Cause
	Limit   Limit
}

// Judge weighs every limit that binds. A spent plan stays spent however old the
// reading; for anything less, an old reading is not trusted.
func (a NamedAccount) Judge(now time.Time) Judgement {
	binding := a.Binding(now)
	headline, hasFigure := a.Headline(now)
	old := func(l Limit) bool { return Age(l.ReadAt, now) > FreshFor }
	freshFull := slices.DeleteFunc(atLeast(almostSpentPercent, binding), old)
	switch {
	case !a.Status.CanWork():
		return Judgement{VerdictCheck, CauseSignIn, headline}
	case a.Paused(now):
		return Judgement{VerdictStop, CausePaused, headline}
	case a.BlockedOutright():
		return Judgement{VerdictStop, CauseBlocked, headline}
	case !hasFigure:
		return Judgement{VerdictCheck, CauseNoFigure, headline}
	case *headline.Percent >= SpentPercent || (len(freshFull) > 0 && !old(headline)):
		return Judgement{VerdictStop, CauseFull, headline}
	case len(freshFull) > 0:
		return Judgement{VerdictStop, CauseFull, freshFull[0]}
	case a.Down(now):
		return Judgement{VerdictWatch, CauseOutage, headline}
	case old(headline):
		return Judgement{VerdictCheck, CauseOldFigure, headline}
	}
	if l, hot := a.FirstToEmpty(now); hot {
		return Judgement{VerdictWatch, CauseHot, l}
	}
	if l, full := a.FullForOtherModel(now); full {
		return Judgement{VerdictWatch, CauseOtherModel, l}
	}
	if l, found := fullest(
		slices.DeleteFunc(
			binding,
			func(l Limit) bool { return *l.Percent <= comfortablePercent || l.BehindClock(now) },
		),
	); found {
		return Judgement{VerdictWatch, CauseCrowded, l}
	}
	return Judgement{VerdictGo, CauseNone, headline}
}

// Paused reports whether the guard is pausing the account.
func (a NamedAccount) Paused(now time.Time) bool { return now.Before(a.PausedUntil) }

// FirstToEmpty is the limit that binds, is running hot, and runs out soonest.
func (a NamedAccount) FirstToEmpty(now time.Time) (Limit, bool) {
	hot := slices.DeleteFunc(a.Binding(now), func(l Limit) bool { return a.Pace(l, now) != PaceRunningHot })
	if len(hot) == 0 {
		return Limit{}, false
	}
	return slices.MinFunc(hot, func(x, y Limit) int { return cmp.Compare(x.lasts(now), y.lasts(now)) }), true
}

// FullForOtherModel is the fullest limit at 90% or more that does not bind.
func (a NamedAccount) FullForOtherModel(now time.Time) (Limit, bool) {
	others := slices.DeleteFunc(slices.Clone(a.Limits), func(l Limit) bool { return !l.Live(now) || a.Binds(l) })
	return fullest(atLeast(almostSpentPercent, others))
}

// ModelMatters reports whether the verdict or the room could depend on Model, which is costly to find.
func (a Account) ModelMatters(now time.Time) bool {
	noWideFigure := len(a.LiveWide(now)) == 0
	return slices.ContainsFunc(a.Limits, func(l Limit) bool {
		return !l.AccountWide() && l.Live(now) &&
			(noWideFigure || *l.Percent >= comfortablePercent || a.Pace(l, now) == PaceRunningHot)
	})
}
