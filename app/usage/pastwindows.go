package usage

import (
	"cmp"
	"slices"
	"time"
)

// PastWindow is the believed readings of one window.
type PastWindow struct {
	ResetsAt time.Time
	// Restarted means that the figure fell under the reset of the window before, so this one began between the two.
	Restarted bool
	Times     []int64 // Unix seconds
	Percent   []float64

	id time.Time
}

// ByWindow groups the series by window, oldest first. Figures with no reset time belong to none.
func (s Series) ByWindow() (windows []PastWindow) {
	spans := slices.SortedFunc(
		slices.Values(s.Windows),
		func(a, b WindowSpan) int { return cmp.Compare(a.From, b.From) },
	)
	var believed Limit
	for i, at := range s.Times {
		for len(spans) > 0 && (spans[0].To < at || (len(spans) > 1 && spans[1].From <= at)) {
			spans = spans[1:]
		}
		seen := Limit{Seconds: s.Seconds, Percent: &s.Percent[i], ReadAt: unixUTC(at), Source: SourceEndpoint}
		if len(spans) > 0 && spans[0].From <= at {
			seen.ResetsAt = unixUTC(spans[0].Reset)
			seen.Identity = unixUTC(spans[0].ID)
			believed = seen
		} else {
			// Releases before 0.3.0 stored every reading and no window, so those readings are weighed here.
			seen.ResetsAt = s.announcedFor(at)
			believed = believed.weigh(seen)
		}
		if believed.ReadAt.Equal(seen.ReadAt) && !believed.ResetsAt.IsZero() {
			windows = withReading(windows, believed)
		}
	}
	return windows
}

// announcedFor is the last reset announced whose window holds that time, or zero.
func (s Series) announcedFor(at int64) time.Time {
	for _, reset := range slices.Backward(s.Resets) {
		if at < reset && at >= reset-s.Seconds {
			return unixUTC(reset)
		}
	}
	return time.Time{}
}

func withReading(windows []PastWindow, l Limit) []PastWindow {
	last := len(windows) - 1
	if last < 0 || !windows[last].holds(l) {
		restarted := last >= 0 && SameWindow(windows[last].ResetsAt, l.ResetsAt)
		windows = append(windows, PastWindow{id: l.WindowID(), Restarted: restarted})
		last++
	}
	w := &windows[last]
	w.ResetsAt = l.ResetsAt
	w.Times = append(w.Times, l.ReadAt.Unix())
	w.Percent = append(w.Percent, *l.Percent)
	return windows
}

// holds reports whether a later reading is of the window. Readings that were judged apart, such as a log's and the
// app's, can name one window differently, so under one reset only a fall begins another.
func (w PastWindow) holds(l Limit) bool {
	last := Limit{Percent: &w.Percent[len(w.Percent)-1]}
	return SameWindow(w.id, l.WindowID()) || (SameWindow(w.ResetsAt, l.ResetsAt) && !last.fellTo(l))
}

func unixUTC(seconds int64) time.Time { return time.Unix(seconds, 0).UTC() }
