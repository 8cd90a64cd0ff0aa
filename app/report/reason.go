package report

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"brimline/app/text"
	"brimline/app/usage"
)

// Reason says in a few words why the account has its verdict: "week running hot, empty Mon 03:07".
func Reason(account usage.NamedAccount, now time.Time) string {
	j := account.Judge(now)
	words := causeWords(account, j, now)
	if other, full := account.FullForOtherModel(now); full &&
		(j.Cause == usage.CauseHot || j.Cause == usage.CauseNoFigure) {
		words += "; " + fullWords(account, other, now)
	}
	return words
}

func causeWords(account usage.NamedAccount, j usage.Judgement, now time.Time) string {
	switch j.Cause {
	case usage.CauseSignIn:
		return StatusWords(account.Status)
	case usage.CausePaused:
		return "paused by the guard until " + text.Clock(account.PausedUntil, now)
	case usage.CauseBlocked:
		return "blocked by the provider"
	case usage.CauseFull, usage.CauseOtherModel:
		return fullWords(account, j.Limit, now)
	case usage.CauseNoFigure:
		return whyNoFigure(account, now)
	case usage.CauseOutage:
		return "outage at the provider, not a limit"
	case usage.CauseOldFigure:
		return "last read " + text.AgoExact(j.Limit.ReadAt, now)
	case usage.CauseHot:
		return windowNoun(j.Limit) + " running hot, " + EmptyWords(account, j.Limit, now)
	case usage.CauseCrowded:
		return text.Join(", ", usedWords(j.Limit), ResetWords(j.Limit, now))
	}
	return usedWords(j.Limit) + ", " + cmp.Or(ExpiryWords(j.Limit, now), account.Pace(j.Limit, now).Words())
}

// fullWords is "5h window almost spent (94%), resets in 47m".
func fullWords(account usage.NamedAccount, l usage.Limit, now time.Time) string {
	state := fmt.Sprintf("%s %s (%s)", windowNoun(l), account.Pace(l, now).Words(), text.Percent(*l.Percent))
	return text.Join(", ", state, ResetWords(l, now))
}

func whyNoFigure(account usage.NamedAccount, now time.Time) string {
	switch {
	case account.Status != usage.StatusOK:
		return StatusWords(account.Status)
	case slices.ContainsFunc(account.WideLimits(), func(l usage.Limit) bool { return l.HasReset(now) }):
		return "reset passed, not read since"
	}
	return "no limit reported"
}

// EmptyWords is "empty Mon 03:07" for a limit that is running hot, and otherwise "".
func EmptyWords(account usage.NamedAccount, l usage.Limit, now time.Time) string {
	at := account.EmptyAt(l, now)
	if !at.IsZero() {
		return "empty " + text.Clock(at, now)
	}
	return ""
}

// ExpiryWords is "39% expires in 2h" for quota that is about to go unused, and otherwise "".
func ExpiryWords(l usage.Limit, now time.Time) string {
	unused := l.Expiring(now)
	if unused > 0 {
		return text.Percent(unused) + " expires in " + text.Span(l.ResetsAt.Sub(now))
	}
	return ""
}

// Remark is the one thing most worth knowing beside an account's figures, for a row of the menu or of `status`.
// picked says that the account is the pick among several.
func Remark(account usage.NamedAccount, picked bool, now time.Time) string {
	j := account.Judge(now)
	useNext := ""
	if picked {
		useNext = "use next"
	}
	scope := j.Limit.Scope
	switch j.Cause {
	case usage.CausePaused:
		return "paused until " + text.Clock(account.PausedUntil, now)
	case usage.CauseBlocked:
		return "blocked"
	case usage.CauseOutage:
		return "outage"
	case usage.CauseSignIn, usage.CauseNoFigure:
		return text.Join(", ", useNext, causeWords(account, j, now))
	case usage.CauseOldFigure:
		return text.Join(", ", useNext, "read "+text.Ago(j.Limit.ReadAt, now))
	case usage.CauseFull, usage.CauseOtherModel:
		return text.Join(", ", useNext, text.Join(" ", scope, account.Pace(j.Limit, now).Words()))
	case usage.CauseHot:
		return text.Join(", ", useNext, text.Join(" ", scope, EmptyWords(account, j.Limit, now)))
	}
	return text.Join(", ", useNext, ExpiryWords(j.Limit, now))
}

// AccountRemark is Remark without what a window's own line says.
func AccountRemark(account usage.NamedAccount, picked bool, now time.Time) string {
	ofWindow := []usage.Cause{
		usage.CauseFull,
		usage.CauseHot,
		usage.CauseOtherModel,
		usage.CauseCrowded,
		usage.CauseNone,
	}
	switch {
	case !slices.Contains(ofWindow, account.Judge(now).Cause):
		return Remark(account, picked, now)
	case account.Stale(now):
		return ReadWords(account, now)
	case picked:
		return "use next"
	}
	return ""
}
