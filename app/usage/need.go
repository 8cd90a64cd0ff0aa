package usage

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"brimline/app/text"
)

// Need is the size of a job. The zero Need asks for room in general.
type Need struct {
	// Points are those of a 5-hour window.
	Points float64
	// Scale gives the points of a limit that one of those uses. Nil stands for TypicalScale.
	Scale func(NamedAccount, Limit) float64
	// Withheld, if set, gives the points of a limit that are unused but not free, such as those past the guard's
	// threshold.
	Withheld func(NamedAccount, Limit) float64
	// Claimed gives the points that other work takes of the window that is running at a time, beyond
	// its reading. Kept gives the reserve on that window. Both are set, or neither.
	Claimed, Kept func(NamedAccount, Limit, time.Time) float64
}

// ParsePoints reads "20" or "20%". what names the input in the error.
func ParsePoints(what, s string) (float64, error) {
	points, err := strconv.ParseFloat(strings.TrimSpace(strings.TrimSuffix(strings.TrimSpace(s), "%")), 64)
	if err != nil || !(points > 0 && points <= 100) {
		return 0, InputError(
			fmt.Sprintf(
				"%s takes a share of a window over 0 and up to 100, such as 20 or 20%%, not %q",
				what,
				text.Name(s),
			),
		)
	}
	return points, nil
}

// MaxReserve leaves guarded work a little to use.
const MaxReserve = 95

// ParseReserve is ParsePoints for a share to leave unused, where 0 is none.
func ParseReserve(what, s string) (float64, error) {
	if strings.Trim(s, " %") == "0" {
		return 0, nil
	}
	points, err := ParsePoints(what, s)
	if err != nil || points > MaxReserve {
		return 0, InputError(
			fmt.Sprintf("%s takes a share from 0 to %d, such as 50 or 50%%, not %q", what, MaxReserve, text.Name(s)),
		)
	}
	return points, nil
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

// Of is the points of a limit that the job would use.
func (n Need) Of(a NamedAccount, l Limit) float64 {
	if n.Scale == nil {
		return n.Points * TypicalScale(l)
	}
	return n.Points * n.Scale(a, l)
}

// Free is the points of a limit that the job may use now.
func (n Need) Free(a NamedAccount, l Limit, now time.Time) float64 {
	free := 100.0
	if l.Live(now) {
		free -= *l.Percent
	}
	var withheld float64
	if n.Withheld != nil {
		withheld = n.Withheld(a, l)
	}
	if n.Kept != nil {
		free = free - n.Claimed(a, l, now)
		withheld = max(withheld, n.Kept(a, l, now))
	}
	return max(free-withheld, 0)
}

// InTheWay lists the limits that leave no room for the job, even those that have reset.
func (n Need) InTheWay(a NamedAccount, now time.Time) []Limit {
	if n.Points == 0 {
		return append(
			a.InTheWay(now),
			slices.DeleteFunc(slices.Clone(a.Limits), func(l Limit) bool { return !n.spokenFor(a, l, now) })...)
	}
	return slices.DeleteFunc(
		slices.Clone(a.Limits),
		func(l Limit) bool { return !a.Binds(l) || n.Of(a, l) <= n.Free(a, l, now) },
	)
}

// SmallJob is the least that a job of unknown size is taken to need, in points.
const SmallJob = 10

// spokenFor reports a limit that claims and reserves leave too little of for a job of unknown size.
func (n Need) spokenFor(a NamedAccount, l Limit, now time.Time) bool {
	return n.Kept != nil && a.Binds(l) && n.Kept(a, l, now)+n.Claimed(a, l, now) > 0 &&
		n.Free(a, l, now) < SmallJob*TypicalScale(l)
}

// clearsAt is when a limit stops being in the way, and zero if that is unknown or never.
func (n Need) clearsAt(a NamedAccount, l Limit, now time.Time) time.Time {
	switch {
	case n.Points == 0 && !n.spokenFor(a, l, now):
		return l.clearsAt(now)
	case !l.Live(now) || n.Of(a, l) > n.Free(a, l, l.ResetsAt):
		return time.Time{}
	}
	return l.ResetsAt
}
