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
	// Withheld, if set, gives the points of a limit that are unused but not free, such as those past the guard's threshold.
	Withheld func(NamedAccount, Limit) float64
}

// ParsePoints reads "20" or "20%". what names the input in the error.
func ParsePoints(what, s string) (float64, error) {
	points, err := strconv.ParseFloat(strings.TrimSpace(strings.TrimSuffix(strings.TrimSpace(s), "%")), 64)
	if err != nil || !(points > 0 && points <= 100) {
		return 0, InputError(fmt.Sprintf("%s takes a share of a window over 0 and up to 100, such as 20 or 20%%, not %q", what, text.Name(s)))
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
	if n.Withheld != nil {
		free -= n.Withheld(a, l)
	}
	return max(free, 0)
}

// InTheWay lists the limits that leave no room for the job, even those that have reset.
func (n Need) InTheWay(a NamedAccount, now time.Time) []Limit {
	if n.Points == 0 {
		return a.InTheWay(now)
	}
	return slices.DeleteFunc(slices.Clone(a.Limits), func(l Limit) bool { return !a.Binds(l) || n.Of(a, l) <= n.Free(a, l, now) })
}

// clearsAt is when a limit stops being in the way, and zero if that is unknown or never.
func (n Need) clearsAt(a NamedAccount, l Limit, now time.Time) time.Time {
	switch {
	case n.Points == 0:
		return l.clearsAt(now)
	case !l.Live(now) || n.Of(a, l) > n.Free(a, l, l.ResetsAt):
		return time.Time{}
	}
	return l.ResetsAt
}
