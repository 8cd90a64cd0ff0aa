package usage

import (
	"slices"
	"time"
)

// HistoryDays is how long past readings are kept.
const HistoryDays = 90

// silenceSeconds is a gap that readings taken every minute never leave.
const silenceSeconds = 120

// Series is the past of one limit, in columns, oldest first.
type Series struct {
	Seconds int64     `json:"window_seconds"`
	Scope   string    `json:"scope,omitempty"`
	Times   []int64   `json:"times"` // Unix seconds
	Percent []float64 `json:"percent"`
	// Resets are the distinct reset times that were announced, in Unix seconds.
	Resets []int64 `json:"resets"`
	// Windows say which window each figure was believed to be of.
	Windows []WindowSpan `json:"windows,omitempty"`
}

// WindowSpan is the figures of one window, by their first and last time. All four are in Unix seconds.
type WindowSpan struct {
	ID    int64 `json:"id"` // as Limit.WindowID
	Reset int64 `json:"reset"`
	From  int64 `json:"from"`
	To    int64 `json:"to"`
}

// Limit gives the series' window and scope.
func (s Series) Limit() Limit { return Limit{Seconds: s.Seconds, Scope: s.Scope} }

// Record adds a figure, keeping the last of each minute, and reports whether the series changed.
func (s *Series) Record(l Limit) bool {
	at := l.ReadAt.Unix()
	last := len(s.Times) - 1
	if l.Percent == nil || (last >= 0 && at < s.Times[last]) {
		return false
	}
	if last >= 0 && at/60 == s.Times[last]/60 {
		if *l.Percent == s.Percent[last] {
			return false
		}
		// A figure that follows a silence stays. Without it, all that rose in the silence would be put down to
		// whatever ran in this minute.
		if last > 0 && s.Times[last]-s.Times[last-1] < silenceSeconds {
			s.Times = s.Times[:last]
			s.Percent = s.Percent[:last]
		}
	}
	s.Times = append(s.Times, at)
	s.Percent = append(s.Percent, *l.Percent)
	s.addReset(l.ResetsAt)
	if !l.ResetsAt.IsZero() {
		s.addWindow(WindowSpan{ID: l.WindowID().Unix(), Reset: l.ResetsAt.Unix(), From: at, To: at})
	}
	return true
}

// Extend appends a later stretch of the same limit.
func (s *Series) Extend(later Series) {
	s.Times = append(s.Times, later.Times...)
	s.Percent = append(s.Percent, later.Percent...)
	for _, reset := range later.Resets {
		s.addReset(time.Unix(reset, 0))
	}
	for _, span := range later.Windows {
		s.addWindow(span)
	}
}

func (s *Series) addWindow(span WindowSpan) {
	for i, known := range slices.Backward(s.Windows) {
		if !SameWindow(time.Unix(known.ID, 0), time.Unix(span.ID, 0)) {
			continue
		}
		if span.To < known.To {
			span.Reset = known.Reset
		}
		s.Windows[i] = WindowSpan{known.ID, span.Reset, min(known.From, span.From), max(known.To, span.To)}
		return
	}
	s.Windows = append(s.Windows, span)
}

func (s *Series) addReset(at time.Time) {
	n := len(s.Resets)
	if !at.IsZero() && (n == 0 || !SameWindow(at, time.Unix(s.Resets[n-1], 0))) {
		s.Resets = append(s.Resets, at.Unix())
	}
}

// History is the past of an account's limits.
type History struct {
	Series []Series `json:"series"`
}

// Of returns the series of a limit, adding it if it is new.
func (h *History) Of(l Limit) *Series {
	for i := range h.Series {
		if h.Series[i].Limit().Key() == l.Key() {
			return &h.Series[i]
		}
	}
	h.Series = append(h.Series, Series{Seconds: l.Seconds, Scope: l.Scope})
	return &h.Series[len(h.Series)-1]
}
