package guard

import (
	"slices"
	"sort"
	"time"
)

// replyLogSpan covers a whole 5-hour window.
const replyLogSpan = 6 * time.Hour

// replyLog is the running total of an account's logged replies, by the second.
type replyLog struct {
	steps   []replyStep
	dropped float64 // the total before the first step
}

type replyStep struct {
	at    time.Time
	total float64
}

func (t *replyLog) add(at time.Time, weight float64) {
	at = at.Truncate(time.Second)
	i := t.after(at)
	if i == 0 || !t.steps[i-1].at.Equal(at) {
		t.steps = slices.Insert(t.steps, i, replyStep{at, t.until(at)})
		i++
	}
	for i--; i < len(t.steps); i++ {
		t.steps[i].total += weight
	}
}

// forget drops what is too old to matter, and what a clock that was set back left ahead of it.
func (t *replyLog) forget(now time.Time) {
	t.dropped = t.until(now.Add(-replyLogSpan))
	t.steps = t.steps[t.after(now.Add(-replyLogSpan)):t.after(now.Add(clockSlack))]
}

func (t *replyLog) after(at time.Time) int {
	return sort.Search(len(t.steps), func(i int) bool { return t.steps[i].at.After(at) })
}

func (t *replyLog) until(at time.Time) float64 {
	if i := t.after(at); i > 0 {
		return t.steps[i-1].total
	}
	return t.dropped
}

func (t *replyLog) between(from, to time.Time) float64 { return max(t.until(to)-t.until(from), 0) }

// flow is the weight a second over the last span. It leaves the largest step
// out, because one costly reply says nothing about the next.
func (t *replyLog) flow(span time.Duration, now time.Time) float64 {
	from := now.Add(-span)
	before, largest := t.until(from), 0.0
	for _, step := range t.steps[t.after(from):t.after(now)] {
		before, largest = step.total, max(largest, step.total-before)
	}
	return (t.between(from, now) - largest) / span.Seconds()
}

// firstAfter is the time of the first reply after from, or zero.
func (t *replyLog) firstAfter(from time.Time) time.Time {
	if i := t.after(from); i < len(t.steps) {
		return t.steps[i].at
	}
	return time.Time{}
}
