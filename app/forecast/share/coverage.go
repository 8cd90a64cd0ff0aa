package share

import (
	"slices"
	"time"

	"brimline/app/usage"
)

// longestSilence is how far apart two readings may be for the time between them to count as read.
const longestSilence = 2 * usage.FreshFor

// Silence is a time of which no reading says whether a limit was hit.
type Silence struct {
	Gap
	// Used means that work was logged in it, or that a longer limit rose.
	Used bool
}

// Silences finds the silences between two times. readings are the times, in Unix seconds, at which an account's first
// limit was read, short has that limit's windows, and long those of its longer account-wide limits.
//
// A figure only rises, so a reading speaks for its window from the start. And if a longer limit has not moved across a
// silence, nothing was used in it.
func Silences(readings []int64, short, long []Window, from, to time.Time) (silences []Silence) {
	last := from.Unix()
	if len(readings) > 0 {
		last = min(last, readings[0])
	}
	for _, next := range append(slices.Clip(readings), to.Unix()) {
		between := Gap{time.Unix(last, 0).UTC(), time.Unix(next, 0).UTC()}
		last = next
		if between.length() <= longestSilence {
			continue
		}
		rise, known := riseAcross(long, between)
		if known && rise <= 1 && !workedIn(short, between) {
			continue
		}
		for _, gap := range unspokenFor(Gap{latest(between.From, from), earliest(between.To, to)}, short) {
			silences = append(silences, Silence{Gap: gap, Used: rise > 1 || workedIn(short, gap)})
		}
	}
	return silences
}

func (g Gap) length() time.Duration { return g.To.Sub(g.From) }

// riseAcross is known if a window that began before a gap was read at its end.
func riseAcross(windows []Window, gap Gap) (points float64, known bool) {
	for _, w := range windows {
		readBy := len(w.Readings) > 0 && w.Readings[0].At <= gap.To.Unix()
		if readBy && !w.Start.After(gap.From) && !w.ReadAt.Before(gap.To) {
			return w.FigureAt(gap.To) - w.FigureAt(gap.From), true
		}
	}
	return 0, false
}

// FigureAt is the last figure that was read by a time, or 0.
func (w Window) FigureAt(at time.Time) (percent float64) {
	for _, reading := range w.Readings {
		if reading.At <= at.Unix() {
			percent = reading.Points
		}
	}
	return percent
}

// unspokenFor takes out of a gap the times that some windows' readings speak for. The windows are oldest first.
func unspokenFor(gap Gap, windows []Window) (left []Gap) {
	keep := func(part Gap) {
		if part.length() > longestSilence {
			left = append(left, part)
		}
	}
	for _, w := range windows {
		if w.Used == nil || !w.Start.Before(gap.To) {
			continue
		}
		keep(Gap{gap.From, w.Start})
		gap.From = latest(gap.From, w.ReadAt)
		if *w.Used >= usage.SpentPercent {
			gap.From = latest(gap.From, w.End)
		}
	}
	keep(gap)
	return left
}

// workedIn reports logged use in a slot that begins within a gap.
func workedIn(windows []Window, gap Gap) bool {
	for _, w := range windows {
		if !w.End.After(gap.From) || !w.Start.Before(gap.To) {
			continue
		}
		for _, row := range w.Rows {
			within := func(s Slot) bool { return s.At > gap.From.Unix() && s.At < gap.To.Unix() }
			if slices.ContainsFunc(row.Slots, within) {
				return true
			}
		}
	}
	return false
}
