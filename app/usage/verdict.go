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

// Cause says which rule gave a verdict.
type Cause int

// The causes, in the order in which the rules are tried.
const (
	CauseSignIn     Cause = iota // signed out, or refused
	CausePaused                  // by the guard
	CauseBlocked                 // by the provider, with no full limit to explain it
	CauseNoFigure                // no limit that binds has a figure
	CauseFull                    // a limit that binds is spent, or stands at 90% by a recent reading or an estimate
	CauseOutage                  // the provider's status page reports a major one
	CauseOldFigure               // the headline's reading is no longer fresh
	CauseTooBig                  // a job of the given size does not fit
	CauseReserve                 // little is left but a reserve
	CauseHot                     // a limit that binds is running hot
	CauseTight                   // too little is left for work of unknown size
	CauseOtherModel              // a limit of some other model is at 90%
	CauseCrowded                 // a limit that binds is at 90%, or over 60% and ahead of the clock
	CauseNone
)

// Judgement is a verdict, with the rule and the limit behind it.
type Judgement struct {
	Verdict Verdict
	Cause   Cause
	Limit   Limit
	// Room means that work can start on the account now. It always can at GO, and never at STOP or CHECK.
	Room bool
}

// Judge weighs every limit that binds, for the account's Need. A spent plan stays spent however old the
// reading; for anything less, an old reading is not trusted.
func (a NamedAccount) Judge(now time.Time) Judgement {
	headline, hasFigure := a.Headline(now)
	because := func(verdict Verdict, cause Cause) Judgement {
		return Judgement{Verdict: verdict, Cause: cause, Limit: headline}
	}
	switch {
	case !a.Status.CanWork():
		return because(VerdictCheck, CauseSignIn)
	case a.Paused(now):
		return because(VerdictStop, CausePaused)
	case a.BlockedOutright():
		return because(VerdictStop, CauseBlocked)
	case !hasFigure:
		return because(VerdictCheck, CauseNoFigure)
	case headline.Used(now) >= SpentPercent:
		return because(VerdictStop, CauseFull)
	}
	tight := a.InTheWay(now)
	if full, found := surelyFull(tight); found {
		return Judgement{Verdict: VerdictStop, Cause: CauseFull, Limit: full}
	}
	switch {
	case a.Down(now):
		return because(VerdictWatch, CauseOutage)
	case headline.Stale(now):
		return because(VerdictCheck, CauseOldFigure)
	case a.Need > 0 && len(tight) > 0:
		return Judgement{Verdict: VerdictStop, Cause: CauseTooBig, Limit: lastToClear(tight).Limit}
	}
	j := Judgement{Verdict: VerdictWatch, Room: len(tight) == 0}
	j.Cause, j.Limit = a.warning(tight, now)
	if j.Cause == CauseNone {
		j.Verdict = VerdictGo
		j.Limit = headline
	}
	return j
}

// warning finds the first reason to be careful on an account that can be used.
func (a NamedAccount) warning(tight []Headroom, now time.Time) (Cause, Limit) {
	for _, h := range tight {
		// What running jobs have claimed is not the reserve's doing.
		if h.Ceiling.Reserve && h.Ceiling.Percent-h.Used.Percent < SmallJob*TypicalScale(h.Limit) {
			return CauseReserve, h.Limit
		}
	}
	if l, hot := a.FirstToEmpty(now); hot {
		return CauseHot, l
	}
	if len(tight) > 0 {
		return CauseTight, lastToClear(tight).Limit
	}
	if l, full := a.FullForOtherModel(now); full {
		return CauseOtherModel, l
	}
	crowded := where(a.Limits, func(l Limit) bool {
		used := l.Used(now)
		return used > comfortablePercent && (used >= almostSpentPercent || !l.BehindClock(now)) && a.Binds(l)
	})
	if l, found := fullest(crowded, now); found {
		return CauseCrowded, l
	}
	return CauseNone, Limit{}
}

// surelyFull finds the limit that keeps an account almost spent the longest, leaving out old readings.
func surelyFull(tight []Headroom) (Limit, bool) {
	full := slices.DeleteFunc(slices.Clone(tight), func(h Headroom) bool {
		return h.Used.Percent < almostSpentPercent || h.Used.Basis == BasisOld
	})
	if len(full) == 0 {
		return Limit{}, false
	}
	return lastToClear(full).Limit, true
}

func lastToClear(tight []Headroom) Headroom {
	return slices.MaxFunc(tight, func(a, b Headroom) int { return CompareResets(a.ClearsAt, b.ClearsAt) })
}

// Paused reports whether the guard is pausing the account.
func (a NamedAccount) Paused(now time.Time) bool { return now.Before(a.PausedUntil) }

// FirstToEmpty is the limit that binds, is running hot, and runs out soonest.
func (a NamedAccount) FirstToEmpty(now time.Time) (Limit, bool) {
	hot := where(a.Limits, func(l Limit) bool { return a.Pace(l, now) == PaceRunningHot && a.Binds(l) })
	if len(hot) == 0 {
		return Limit{}, false
	}
	return slices.MinFunc(hot, func(x, y Limit) int { return x.runsOut(now).Compare(y.runsOut(now)) }), true
}

// FullForOtherModel is the fullest limit at 90% or more that does not bind.
func (a NamedAccount) FullForOtherModel(now time.Time) (Limit, bool) {
	return fullest(slices.DeleteFunc(atLeast(almostSpentPercent, a.Limits, now), a.Binds), now)
}

// ModelMatters reports whether the verdict or the room could depend on Model, which is costly to find.
func (a Account) ModelMatters(now time.Time) bool {
	noWideFigure := len(a.KnownWide(now)) == 0
	return slices.ContainsFunc(a.Limits, func(l Limit) bool {
		return !l.AccountWide() && l.Known(now) &&
			(noWideFigure || l.Used(now) >= comfortablePercent || a.Pace(l, now) == PaceRunningHot)
	})
}
