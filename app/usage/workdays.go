package usage

import (
	"encoding/json"
	"iter"
	"strings"
	"time"
)

// WorkDays is the set of weekdays on which the user works, with a bit for each time.Weekday. The empty set stands for
// every day.
type WorkDays uint8

const daysInWeek = 7

// With adds a day to the set.
func (w WorkDays) With(day time.Weekday) WorkDays { return w | 1<<day }

// Has reports whether a day is worked.
func (w WorkDays) Has(day time.Weekday) bool { return w == 0 || w&(1<<day) != 0 }

// EveryDay reports that no day is a day of rest.
func (w WorkDays) EveryDay() bool { return w == 0 || w == 1<<daysInWeek-1 }

// Names lists the days from Monday on: "Mon", "Tue".
func (w WorkDays) Names() (names []string) {
	for i := range daysInWeek {
		day := (time.Monday + time.Weekday(i)) % daysInWeek
		if w.Has(day) {
			names = append(names, day.String()[:3])
		}
	}
	return names
}

// MarshalJSON writes the set as the settings do.
func (w WorkDays) MarshalJSON() ([]byte, error) {
	return json.Marshal(strings.Fields(strings.ToLower(strings.Join(w.Names(), " "))))
}

// stretches yields the start and end of each working day from a time on, without end. Days are those of its zone.
func (w WorkDays) stretches(from time.Time) iter.Seq2[time.Time, time.Time] {
	return func(yield func(start, end time.Time) bool) {
		for start := from; ; {
			end := nextDay(start)
			if w.Has(start.Weekday()) && !yield(start, end) {
				return
			}
			start = end
		}
	}
}

// nextDay is when the day after t's begins.
func nextDay(t time.Time) time.Time {
	midnight := time.Date(t.Year(), t.Month(), t.Day()+1, 0, 0, 0, 0, t.Location())
	// Where the clocks skip midnight, time.Date can give 23:00 of the day before.
	if midnight.Day() == t.Day() {
		return midnight.Add(time.Hour)
	}
	return midnight
}

// between is the working time from one moment to another.
func (w WorkDays) between(from, to time.Time) (worked time.Duration) {
	if w.EveryDay() {
		return max(to.Sub(from), 0)
	}
	for start, end := range w.stretches(from) {
		if !start.Before(to) {
			break
		}
		worked += min(end.Sub(start), to.Sub(start))
	}
	return worked
}

// after is the earliest moment by which so much working time has passed.
func (w WorkDays) after(from time.Time, working time.Duration) (at time.Time) {
	if w.EveryDay() || working <= 0 {
		return from.Add(working)
	}
	for start, end := range w.stretches(from) {
		at = start.Add(working)
		working -= end.Sub(start)
		if working <= 0 {
			break
		}
	}
	return at
}

// schedule is a running window, as a span of working time.
type schedule struct {
	days  WorkDays
	start time.Time
	// length and elapsed count only working time.
	length, elapsed time.Duration
}

// schedule counts every day for a window of up to a day, and for one that holds no working day.
func (l Limit) schedule(now time.Time) schedule {
	s := schedule{start: l.ResetsAt.Add(-l.Length()).In(now.Location()), length: l.Length()}
	if !l.Short() {
		working := l.WorkDays.between(s.start, l.ResetsAt)
		if working > 0 {
			s.days = l.WorkDays
			s.length = working
		}
	}
	s.elapsed = s.days.between(s.start, now)
	return s
}

// whenEvenIs is when an even pace reaches a percentage.
func (s schedule) whenEvenIs(percent float64) time.Time {
	return s.days.after(s.start, time.Duration(float64(s.length)*percent/100))
}

// DaysLeft counts the working days from today to the day of the reset, both included. Today always counts, since
// whoever asks is working.
func (l Limit) DaysLeft(now time.Time) int {
	days := 1
	for start := range l.WorkDays.stretches(nextDay(now)) {
		if !start.Before(l.EndsAt(now)) {
			break
		}
		days++
	}
	return days
}
