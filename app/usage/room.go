package usage

import (
	"cmp"
	"slices"
	"time"
)

const tightSessionPercent = 80

// Room is the lane to move work to.
type Room struct {
	NamedAccount
	Limit Limit // the one to quote
	// Estimated marks an idle account, judged by an old reading.
	Estimated bool
}

// RoomNow picks the least used lane that clearly has room. Failing that it
// picks an idle one: its token has lapsed, so it cannot have been used from here.
func RoomNow(accounts []NamedAccount, now time.Time) (Room, bool) {
	for _, account := range Usable(accounts, now) {
		if headline, _ := account.Headline(now); *headline.Percent < comfortablePercent && !account.Tight(now) {
			return Room{NamedAccount: account, Limit: headline}, true
		}
	}
	var idle []Room
	for _, account := range accounts {
		if limit, ok := account.idleRoom(now); ok {
			idle = append(idle, Room{NamedAccount: account, Limit: limit, Estimated: true})
		}
	}
	if len(idle) == 0 {
		return Room{}, false
	}
	return slices.MinFunc(idle, func(a, b Room) int { return byFullness(now)(a.Limit, b.Limit) }), true
}

// Usable lists the lanes that are fresh and have no window nearly spent, least used first.
func Usable(accounts []NamedAccount, now time.Time) []NamedAccount {
	usable := slices.DeleteFunc(slices.Clone(accounts), func(l NamedAccount) bool {
		headline, ok := l.Headline(now)
		return !ok || !l.Status.CanWork() || l.Stale(now) || l.Pace(headline, now).NearlyOut() || l.anyNearlySpent(now)
	})
	slices.SortStableFunc(usable, func(a, b NamedAccount) int {
		first, _ := a.Headline(now)
		second, _ := b.Headline(now)
		return byFullness(now)(first, second)
	})
	return usable
}

// Tight reports a window that leaves little room for now, whatever the headline says.
func (a Account) Tight(now time.Time) bool {
	return a.anyNearlySpent(now) || slices.ContainsFunc(a.LiveWide(now), func(l Limit) bool {
		return l.Window() == WindowSession && *l.Percent >= tightSessionPercent
	})
}

func (a Account) anyNearlySpent(now time.Time) bool {
	return slices.ContainsFunc(a.LiveWide(now), func(l Limit) bool { return *l.Percent >= almostSpentPercent })
}

func (a Account) idleRoom(now time.Time) (Limit, bool) {
	limits := a.WideLimits()
	crowded := func(l Limit) bool { return l.Current(now) == nil || *l.Current(now) >= comfortablePercent }
	if a.Status != StatusExpired || a.IsBlocked(now) || len(limits) == 0 || slices.ContainsFunc(limits, crowded) {
		return Limit{}, false
	}
	if headline, ok := a.Headline(now); ok {
		return headline, true
	}
	return limits[len(limits)-1], true
}

// NextReset finds the soonest reset that helps: that of a lane's fullest limit.
func NextReset(accounts []NamedAccount, now time.Time) (next Room, found bool) {
	for _, account := range accounts {
		limit, ok := account.Headline(now)
		if !ok || !account.Status.CanWork() {
			continue
		}
		if *limit.Percent < takeoverPercent {
			limit, _ = account.Crowded(now)
		}
		inTheWay := *limit.Percent >= comfortablePercent && !limit.ResetsAt.IsZero()
		if inTheWay && (!found || limit.ResetsAt.Before(next.Limit.ResetsAt)) {
			next, found = Room{NamedAccount: account, Limit: limit}, true
		}
	}
	return next, found
}

// byFullness orders limits whose current figure is known.
func byFullness(now time.Time) func(a, b Limit) int {
	return func(a, b Limit) int { return cmp.Compare(*a.Current(now), *b.Current(now)) }
}
