// Package pick chooses the plan that work should go to, from each account's headroom and the job's size.
// It is pure; each rule is given the time.
package pick

import (
	"cmp"
	"math"
	"slices"
	"time"

	"brimline/app/usage"
)

// BusySession is the 5-hour figure from which other accounts go first, so that parallel jobs do not all meet at
// one limit.
const BusySession = 50

// Room is an account that work could go to.
type Room struct {
	usage.NamedAccount
	Limit usage.Limit // the one to quote
	// Idle marks an account that is judged by an old reading, because it cannot have been used from here since.
	Idle bool
}

// Next is the account that the next job should go to, if any has room. Every surface asks this.
func Next(accounts []usage.NamedAccount, now time.Time) (Room, bool) {
	var best standing
	found := false
	for _, account := range accounts {
		room, ok := roomOn(account, now)
		if !ok {
			continue
		}
		next := standingOf(room, now)
		if !found || next.compare(best) < 0 {
			best = next
			found = true
		}
	}
	return best.Room, found
}

func roomOn(a usage.NamedAccount, now time.Time) (Room, bool) {
	headline, hasFigure := a.Headline(now)
	switch {
	case a.OnlyElsewhere():
		return Room{}, false
	case a.Judge(now).Room:
		return Room{NamedAccount: a, Limit: headline}, true
	case a.Status != usage.StatusExpired || !HadRoom(a, now):
		return Room{}, false
	case !hasFigure:
		wide := a.WideLimits()
		headline = wide[len(wide)-1]
	}
	return Room{NamedAccount: a, Limit: headline, Idle: true}, true
}

// HadRoom reports an account that has no fresh figure, and would have room if it has not been used since its last.
func HadRoom(a usage.NamedAccount, now time.Time) bool {
	cause := a.Judge(now).Cause
	wide := a.WideLimits()
	neverRead := func(l usage.Limit) bool { return l.Current(now) == nil }
	return (cause == usage.CauseOldFigure || cause == usage.CauseNoFigure) && !a.Down(now) && !a.OnlyElsewhere() &&
		len(wide) > 0 && !slices.ContainsFunc(wide, neverRead) && len(a.InTheWay(now)) == 0
}

// standing is what orders the accounts that have room.
type standing struct {
	Room
	hot bool
	// busy is the 5-hour figure with what is claimed of it, once that counts against the account, and until then 0.
	busy float64
	// spareRate is how many times the even pace the account could keep up until its long window resets. Above 1,
	// even use would leave some of the quota to expire.
	spareRate float64
}

// compare puts keys that are charged by the token last, and before them accounts that are running hot, idle ones,
// then busy ones. Within a group, quota that would otherwise expire goes first.
func (s standing) compare(other standing) int {
	return cmp.Or(
		usage.CompareBools(s.APIKey, other.APIKey),
		usage.CompareBools(s.hot, other.hot),
		usage.CompareBools(s.Idle, other.Idle),
		cmp.Compare(s.busy, other.busy),
		cmp.Compare(other.spareRate, s.spareRate),
	)
}

func standingOf(room Room, now time.Time) standing {
	s := standing{Room: room, spareRate: math.Inf(1)}
	_, s.hot = room.FirstToEmpty(now)
	for _, h := range room.Headrooms(now) {
		switch {
		case h.Limit.Window() == usage.WindowSession && h.Limit.AccountWide():
			s.busy = max(s.busy, h.Used.Percent+h.Claimed)
		case !h.Limit.Short() && h.Limit.Known(now):
			passed, _ := h.Limit.EvenPercent(now)
			toCome := max(100-passed, 0.001) // no working time may be left before the reset
			s.spareRate = min(s.spareRate, (100-h.Used.Percent)/toCome)
		}
	}
	if math.IsInf(s.spareRate, 1) {
		s.spareRate = (100 - room.Limit.Used(now)) / 100
	}
	// Quota that is about to expire is worth more risk.
	if s.busy < BusySession || (s.busy < usage.FullHotSession && room.Limit.Expiring(now) > 0) {
		s.busy = 0
	}
	return s
}

// Usable lists the accounts on which some work can be done now, least used first.
func Usable(accounts []usage.NamedAccount, now time.Time) (usable []Room) {
	for _, a := range accounts {
		j := a.Judge(now)
		small := j.Verdict == usage.VerdictWatch && j.Cause != usage.CauseOutage && a.LargestJob(now) > 0
		if (j.Room || small) && !a.OnlyElsewhere() {
			headline, _ := a.Headline(now)
			usable = append(usable, Room{NamedAccount: a, Limit: headline})
		}
	}
	slices.SortStableFunc(usable, func(a, b Room) int { return cmp.Compare(a.Limit.Used(now), b.Limit.Used(now)) })
	return usable
}

// FirstToClear finds the account that will have room first if nothing more is used. The time is zero if there is none.
func FirstToClear(accounts []usage.NamedAccount, now time.Time) (first usage.NamedAccount, at time.Time) {
	for _, a := range accounts {
		own := clearsAt(a, now)
		if own.After(now) && (at.IsZero() || own.Before(at)) {
			first = a
			at = own
		}
	}
	return first, at
}

// clearsAt is zero when no time can be given.
func clearsAt(a usage.NamedAccount, now time.Time) time.Time {
	if !a.Status.CanWork() || a.OnlyElsewhere() || a.BlockedOutright() {
		return time.Time{}
	}
	at := a.PausedUntil
	for _, h := range a.InTheWay(now) {
		if h.ClearsAt.IsZero() {
			return time.Time{}
		}
		if h.ClearsAt.After(at) {
			at = h.ClearsAt
		}
	}
	return at
}
