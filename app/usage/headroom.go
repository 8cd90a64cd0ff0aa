package usage

import (
	"math"
	"slices"
	"time"
)

// Levels from which a limit leaves no room for work of unknown size, in percent used.
const (
	// A window of up to a day has none from FullShort, wherever the clock stands.
	FullShort = 80
	// A 5-hour window has none from FullHotSession while it is running hot.
	FullHotSession = 70
	// A longer window has none from here while it is ahead of the clock.
	comfortablePercent = 60
)

// SmallJob is the least that work of unknown size is taken to need, in points of a 5-hour window.
const SmallJob = 10

// Terms say what narrows an account's limits besides their use.
type Terms interface {
	// Ceiling is the figure at which work must stop, in the window that is running at that time.
	Ceiling(a NamedAccount, l Limit, at time.Time) Ceiling
	// Claimed is the points of a 5-hour window that running jobs are expected to use yet.
	Claimed(a NamedAccount) float64
	// Scale is the points of a limit that one point of a 5-hour window uses.
	Scale(a NamedAccount, l Limit) float64
}

// Ceiling is the lowest of 100%, the guard's threshold, and where a reserve begins.
type Ceiling struct {
	Percent float64
	// Reserve means that a reserve sets it.
	Reserve bool
}

// Headroom says how much of one limit may still be used. It is the only answer to "is there room?".
type Headroom struct {
	Limit   Limit
	Used    Figure
	Claimed float64
	Ceiling Ceiling
	// InTheWay means that the limit leaves no room for the account's Need. ClearsAt is then when it will if nothing
	// more is used, and zero if that is unknown or never.
	InTheWay bool
	ClearsAt time.Time
}

// Left is the points that new work may use.
func (h Headroom) Left() float64 {
	return roundPercent(max(h.Ceiling.Percent-h.Used.Percent-h.Claimed, 0))
}

// Headroom works out one limit's.
func (a NamedAccount) Headroom(l Limit, now time.Time) Headroom {
	h := Headroom{Limit: l, Used: l.Figure(now), Ceiling: a.ceiling(l, now)}
	if a.Terms != nil {
		h.Claimed = a.Cost(l, a.Terms.Claimed(a))
	}
	needed := a.Cost(l, a.Need)
	if a.Need == 0 {
		needed = SmallJob * TypicalScale(l)
		h.ClearsAt = l.comfortableAt(now)
		h.InTheWay = !h.ClearsAt.Equal(now)
	}
	if needed > h.Left() {
		h.InTheWay = true
		h.ClearsAt = l.EndsAt(now)
		if needed > a.ceiling(l, latest(now, h.ClearsAt)).Percent {
			h.ClearsAt = time.Time{}
		}
	}
	return h
}

// Headrooms are those of the limits that bind.
func (a NamedAccount) Headrooms(now time.Time) []Headroom {
	all := make([]Headroom, 0, len(a.Limits))
	for _, l := range a.Limits {
		if a.Binds(l) {
			all = append(all, a.Headroom(l, now))
		}
	}
	return all
}

// InTheWay lists the headrooms that are too small for the account's Need.
func (a NamedAccount) InTheWay(now time.Time) []Headroom {
	return slices.DeleteFunc(a.Headrooms(now), func(h Headroom) bool { return !h.InTheWay })
}

// LargestJob is the most that fits now, in whole points of a 5-hour window.
func (a NamedAccount) LargestJob(now time.Time) float64 {
	largest := 100.0
	for _, h := range a.Headrooms(now) {
		largest = min(largest, h.Left()/a.Cost(h.Limit, 1))
	}
	return math.Floor(roundPercent(largest))
}

// LargestJobEver is the most that would fit once every window has reset.
func (a NamedAccount) LargestJobEver(now time.Time) float64 {
	largest := 100.0
	for _, l := range a.Limits {
		if a.Binds(l) {
			largest = min(largest, a.ceiling(l, now.Add(maxWindow)).Percent/a.Cost(l, 1))
		}
	}
	return largest
}

// Cost is the points of a limit that so many points of a 5-hour window use.
func (a NamedAccount) Cost(l Limit, points float64) float64 {
	if a.Terms == nil || points == 0 {
		return points * TypicalScale(l)
	}
	return points * a.Terms.Scale(a, l)
}

func (a NamedAccount) ceiling(l Limit, at time.Time) Ceiling {
	if a.Terms == nil {
		return Ceiling{Percent: 100}
	}
	return a.Terms.Ceiling(a, l, at)
}

// comfortableAt is when work of unknown size can start if nothing more is used: now if it can, and zero if that is
// unknown.
func (l Limit) comfortableAt(now time.Time) time.Time {
	used := l.Used(now)
	session := l.Window() == WindowSession
	_, timed := l.EvenPercent(now)
	whenEvenIs := func(percent float64) time.Time { return latest(now, l.schedule(now).whenEvenIs(percent)) }
	switch {
	case used >= almostSpentPercent, l.Short() && used >= FullShort, !session && !timed && used >= comfortablePercent:
		return l.EndsAt(now)
	case session && timed && used >= FullHotSession:
		return whenEvenIs(used - paceTolerance)
	case !session && used >= comfortablePercent:
		return whenEvenIs(used)
	}
	return now
}

// TypicalScale is the points of a limit that one point of a 5-hour window uses, before that is
// learned. It errs high: a day holds 2 such windows, a week 5 and a month 10.
func TypicalScale(l Limit) float64 {
	if l.Window() == WindowSession {
		return 1
	}
	seconds := l.Seconds
	if seconds == 0 {
		seconds = OneWeek
	}
	return math.Pow(float64(FiveHours)/float64(seconds), math.Log(5)/math.Log(float64(OneWeek)/float64(FiveHours)))
}
