package report

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"brimline/app/text"
	"brimline/app/usage"
)

// situation is an account under its verdict, at one moment.
type situation struct {
	usage.Judgement
	account usage.NamedAccount
	now     time.Time
}

func situationOf(account usage.NamedAccount, now time.Time) situation {
	return situation{account.Judge(now), account, now}
}

// wording is what a cause is called.
type wording struct {
	// long follows the account's name in a sentence, and short stands beside its figures.
	long, short func(situation) string
	// ofWindow means that the window's own line already shows the cause.
	ofWindow bool
	// noted means that the figures do not show the cause, so that the lane's note must.
	noted bool
}

// causes is the only place that names the cause of a verdict.
var causes = map[usage.Cause]wording{
	usage.CauseSignIn:     {long: situation.status, short: situation.status},
	usage.CausePaused:     {long: situation.pauseLong, short: situation.pauseShort, noted: true},
	usage.CauseBlocked:    {long: fixed("blocked by the provider"), short: fixed("blocked"), noted: true},
	usage.CauseNoFigure:   {long: situation.noFigure, short: situation.noFigure},
	usage.CauseFull:       {long: situation.fullLong, short: situation.fullShort, ofWindow: true},
	usage.CauseOutage:     {long: fixed("outage at the provider, not a limit"), short: fixed("outage"), noted: true},
	usage.CauseOldFigure:  {long: situation.oldLong, short: situation.oldShort},
	usage.CauseTooBig:     {long: situation.tooBig, short: fixed("too little left")},
	usage.CauseReserve:    {long: situation.reserveLong, short: fixed("the rest is reserved"), noted: true},
	usage.CauseHot:        {long: situation.hotLong, short: situation.hotShort, ofWindow: true},
	usage.CauseTight:      {long: situation.tightLong, short: fixed("small jobs only"), ofWindow: true},
	usage.CauseOtherModel: {long: situation.fullLong, short: situation.fullShort, ofWindow: true, noted: true},
	usage.CauseCrowded:    {long: situation.crowded, short: situation.expiry, ofWindow: true},
	usage.CauseNone:       {long: situation.calm, short: situation.expiry, ofWindow: true},
}

// Noted reports a cause that the figures do not show, so that it must be said in words.
func Noted(cause usage.Cause) bool { return causes[cause].noted }

func fixed(words string) func(situation) string { return func(situation) string { return words } }

func (s situation) pace() usage.Pace { return s.account.Pace(s.Limit, s.now) }

func (s situation) status() string { return StatusWords(s.account.Status) }

func (s situation) pauseLong() string {
	if s.account.PausedForReserve {
		return "paused by the guard until " + text.Clock(s.account.PausedUntil, s.now) + " to keep the reserve"
	}
	return "paused by the guard until " + text.Clock(s.account.PausedUntil, s.now)
}

func (s situation) pauseShort() string {
	if s.account.PausedForReserve {
		return "paused for the reserve until " + text.Clock(s.account.PausedUntil, s.now)
	}
	return "paused until " + text.Clock(s.account.PausedUntil, s.now)
}

func (s situation) noFigure() string {
	switch {
	case s.account.Status != usage.StatusOK:
		return s.status()
	case slices.ContainsFunc(s.account.WideLimits(), func(l usage.Limit) bool { return l.Percent != nil }):
		return "reset passed, not read since"
	}
	return "no limit reported"
}

// fullLong is "5h window almost spent (94%), resets in 47m".
func (s situation) fullLong() string {
	state := fmt.Sprintf("%s %s (%s)", WindowNoun(s.Limit), s.pace().Words(), s.Limit.Figure(s.now))
	return text.Join(", ", state, ResetWords(s.Limit, s.now))
}

func (s situation) fullShort() string { return text.Join(" ", s.Limit.Scope, s.pace().Words()) }

func (s situation) oldLong() string { return "last read " + text.AgoExact(s.Limit.ReadAt, s.now) }

func (s situation) oldShort() string { return "read " + text.Ago(s.Limit.ReadAt, s.now) }

func (s situation) tooBig() string {
	return s.tightLong() + ", and the job needs " + PointsWords(s.account.Cost(s.Limit, s.account.Need))
}

func (s situation) reserveLong() string {
	reserve := 100 - s.account.Headroom(s.Limit, s.now).Ceiling.Percent
	return UsedWords(s.Limit, s.now) + ", and the last " + text.Percent(reserve) + " is a reserve"
}

func (s situation) hotLong() string {
	return text.Join(", ", WindowNoun(s.Limit)+" running hot", EmptyWords(s.account, s.Limit, s.now))
}

func (s situation) hotShort() string {
	return text.Join(" ", s.Limit.Scope, EmptyWords(s.account, s.Limit, s.now))
}

// tightLong is "82% of its 5h window used, 18 points left until 18:32".
func (s situation) tightLong() string {
	room := s.account.Headroom(s.Limit, s.now)
	left := LeftWords(room) + " left"
	if s.Limit.ShowLeft { // these points leave out reserves and claims, so they need another word
		left = LeftWords(room) + " free"
	}
	if room.Claimed >= 1 {
		left += " beside the running jobs"
	}
	return UsedWords(s.Limit, s.now) + ", " + text.Join(" ", left, UntilWords(s.Limit, s.now))
}

func (s situation) crowded() string {
	return text.Join(", ", UsedWords(s.Limit, s.now), ResetWords(s.Limit, s.now))
}

func (s situation) calm() string {
	return UsedWords(s.Limit, s.now) + ", " + cmp.Or(s.expiry(), s.pace().Words())
}

func (s situation) expiry() string { return ExpiryWords(s.Limit, s.now) }

// Reason says in a few words why the account has its verdict: "week running hot, empty Mon 03:07".
func Reason(account usage.NamedAccount, now time.Time) string {
	s := situationOf(account, now)
	words := causes[s.Cause].long(s)
	hidesOtherModel := slices.Contains([]usage.Cause{usage.CauseHot, usage.CauseTight, usage.CauseNoFigure}, s.Cause)
	if other, full := account.FullForOtherModel(now); full && hidesOtherModel {
		s.Limit = other
		words += "; " + s.fullLong()
	}
	return words
}

// Remark is the one thing most worth knowing beside an account's figures, for a row of the menu or of `status`.
// picked says that the account is the pick among several.
func Remark(account usage.NamedAccount, picked bool, now time.Time) string {
	s := situationOf(account, now)
	if picked {
		return text.Join(", ", "use next", causes[s.Cause].short(s))
	}
	return causes[s.Cause].short(s)
}

// AccountRemark is Remark without what a window's own line says.
func AccountRemark(account usage.NamedAccount, picked bool, now time.Time) string {
	switch {
	case !causes[account.Judge(now).Cause].ofWindow:
		return Remark(account, picked, now)
	case account.Stale(now):
		return ReadWords(account, now)
	case picked:
		return "use next"
	}
	return ""
}
