package usage

import (
	"cmp"
	"math"
	"slices"
	"time"
)

// Levels of a 5-hour window, in percent used.
const (
	// From busySession, other accounts go first, so that parallel jobs do not all meet at one limit.
	busySession = 50
	// From fullSession there is no room, and from fullHotSession none while the window is running hot.
	fullHotSession, fullSession = 70, 80
)

// Room is an account that work could go to.
type Room struct {
	NamedAccount
	Limit Limit // the one to quote
	// Estimated marks an idle account, judged by an old reading.
	Estimated bool
}

// Pick is the account that the next job should go to, if any has room. Every surface asks this.
func (n Need) Pick(accounts []NamedAccount, now time.Time) (Room, bool) {
	rooms := n.Rooms(accounts, now)
	if len(rooms) == 0 {
		return Room{}, false
	}
	return rooms[0], true
}

// Rooms lists the accounts that have room, best first. Keys that are charged by the token come last,
// and before them those that are running hot, idle ones, then busy ones. Within a group, quota that would otherwise
// expire goes first.
func (n Need) Rooms(accounts []NamedAccount, now time.Time) (rooms []Room) {
	for _, account := range accounts {
		if room, ok := account.room(n, now); ok {
			rooms = append(rooms, room)
		}
	}
	slices.SortStableFunc(rooms, func(a, b Room) int {
		_, aHot := a.FirstToEmpty(now)
		_, bHot := b.FirstToEmpty(now)
		return cmp.Or(
			compareBools(a.APIKey, b.APIKey), compareBools(aHot, bHot), compareBools(a.Estimated, b.Estimated),
			cmp.Compare(a.busy(n, now), b.busy(n, now)), cmp.Compare(b.spareRate(now), a.spareRate(now)),
		)
	})
	return rooms
}

// busy is the 5-hour figure, with what is claimed, once that counts against the account, and until then 0. Quota that
// is about to expire is worth more risk.
func (r Room) busy(need Need, now time.Time) float64 {
	level := float64(busySession)
	if r.Limit.Expiring(now) > 0 {
		level = fullHotSession
	}
	var used float64
	short, _ := r.ShortAndLong(now)
	if short.Window() == WindowSession {
		used = *short.Percent
	}
	for _, l := range r.Limits {
		if need.Claimed != nil && l.AccountWide() && l.Window() == WindowSession {
			used += need.Claimed(r.NamedAccount, l, now)
		}
	}
	if used < level {
		return 0
	}
	return used
}

func (a NamedAccount) room(need Need, now time.Time) (Room, bool) {
	if !a.available(now) || len(need.InTheWay(a, now)) > 0 {
		return Room{}, false
	}
	headline, hasFigure := a.Headline(now)
	if hasFigure && !a.Stale(now) {
		return Room{NamedAccount: a, Limit: headline}, true
	}
	// An account whose token has lapsed cannot have been used from this machine since its last reading.
	wide := a.WideLimits()
	if a.Status != StatusExpired || len(wide) == 0 ||
		slices.ContainsFunc(wide, func(l Limit) bool { return l.Current(now) == nil }) {
		return Room{}, false
	}
	if !hasFigure {
		headline = wide[len(wide)-1]
	}
	return Room{NamedAccount: a, Limit: headline, Estimated: true}, true
}

func (a NamedAccount) available(now time.Time) bool {
	return a.Status.CanWork() && !a.OnlyElsewhere() && !a.Paused(now) && !a.IsBlocked(now) && !a.Down(now)
}

// InTheWay lists the limits that leave the account without room: any at 90%, 5 hours
// at 80% (70% if running hot), and a longer window that is at 60% and ahead of the clock.
func (a NamedAccount) InTheWay(now time.Time) []Limit {
	return slices.DeleteFunc(a.Binding(now), func(l Limit) bool { return l.clearsAt(now).Equal(now) })
}

// clearsAt is when a live limit stops being in the way if nothing more is used: now if it is not, and zero if that is
// unknown.
func (l Limit) clearsAt(now time.Time) time.Time {
	used := *l.Percent
	session := l.Window() == WindowSession
	_, timed := l.EvenPercent(now)
	whenEvenIs := func(percent float64) time.Time {
		return latest(now, l.ResetsAt.Add(-time.Duration(float64(l.Seconds)*(100-percent)/100*float64(time.Second))))
	}
	switch {
	case used >= almostSpentPercent, session && used >= fullSession, !session && !timed && used >= comfortablePercent:
		return l.ResetsAt
	case session && timed && used >= fullHotSession:
		return whenEvenIs(used - paceTolerance)
	case !session && used >= comfortablePercent:
		return whenEvenIs(used)
	}
	return now
}

// spareRate is how many times the even pace the account could keep up until its
// long window resets. Above 1, even use would leave some of the quota to expire.
func (r Room) spareRate(now time.Time) float64 {
	long := slices.DeleteFunc(r.Binding(now), Limit.Short)
	if len(long) == 0 {
		return min(1, (100-*r.Limit.Current(now))/100)
	}
	rate := math.Inf(1)
	for _, l := range long {
		passed, _ := l.EvenPercent(now)
		rate = min(rate, (100-*l.Percent)/(100-passed))
	}
	return rate
}

// Usable lists the accounts that are fresh and have no binding limit at 90%, least used first.
func Usable(accounts []NamedAccount, now time.Time) (usable []Room) {
	for _, a := range accounts {
		if headline, ok := a.Headline(now); ok && a.available(now) && !a.Stale(now) &&
			*headline.Percent < almostSpentPercent {
			usable = append(usable, Room{NamedAccount: a, Limit: headline})
		}
	}
	slices.SortStableFunc(usable, func(a, b Room) int { return byFullness(now)(a.Limit, b.Limit) })
	return usable
}

// NextRoom finds the account that will have room first if nothing more is used, and when.
func (n Need) NextRoom(accounts []NamedAccount, now time.Time) (next NamedAccount, at time.Time) {
	for _, a := range accounts {
		own := a.roomAt(n, now)
		if own.After(now) && (at.IsZero() || own.Before(at)) {
			next = a
			at = own
		}
	}
	return next, at
}

// roomAt is zero when no time can be given.
func (a NamedAccount) roomAt(need Need, now time.Time) time.Time {
	if !a.Status.CanWork() || a.OnlyElsewhere() || a.BlockedOutright() {
		return time.Time{}
	}
	at := a.PausedUntil
	for _, l := range need.InTheWay(a, now) {
		clears := need.clearsAt(a, l, now)
		if clears.IsZero() {
			return time.Time{}
		}
		at = latest(at, clears)
	}
	return at
}

// byFullness orders limits whose current figure is known.
func byFullness(now time.Time) func(a, b Limit) int {
	return func(a, b Limit) int { return cmp.Compare(*a.Current(now), *b.Current(now)) }
}
