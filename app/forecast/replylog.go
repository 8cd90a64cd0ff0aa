package forecast

import (
	"slices"
	"sort"
	"time"
)

// replyLogSpan covers a whole 5-hour window.
const replyLogSpan = 6 * time.Hour

// ReplyLog is the running total of an account's logged replies, by the second.
type ReplyLog struct {
	steps   []replyStep
	dropped float64 // the total before the first step
}

type replyStep struct {
	at    time.Time
	total float64
}

// Add counts a reply.
func (l *ReplyLog) Add(at time.Time, weight float64) {
	at = at.Truncate(time.Second)
	i := l.after(at)
	if i == 0 || !l.steps[i-1].at.Equal(at) {
		l.steps = slices.Insert(l.steps, i, replyStep{at, l.until(at)})
		i++
	}
	for i--; i < len(l.steps); i++ {
		l.steps[i].total += weight
	}
}

// Forget drops replies over 6 hours old, and those dated in the future after the clock was set back.
func (l *ReplyLog) Forget(now time.Time) {
	l.dropped = l.until(now.Add(-replyLogSpan))
	l.steps = l.steps[l.after(now.Add(-replyLogSpan)):l.after(now.Add(ClockSlack))]
}

func (l *ReplyLog) after(at time.Time) int {
	return sort.Search(len(l.steps), func(i int) bool { return l.steps[i].at.After(at) })
}

func (l *ReplyLog) until(at time.Time) float64 {
	if i := l.after(at); i > 0 {
		return l.steps[i-1].total
	}
	return l.dropped
}

// Between is the weight of the replies after from, up to and including to.
func (l *ReplyLog) Between(from, to time.Time) float64 { return max(l.until(to)-l.until(from), 0) }

// flow is the weight per second over the last span. It leaves the largest step
// out, because one costly reply says nothing about the next.
func (l *ReplyLog) flow(span time.Duration, now time.Time) float64 {
	from := now.Add(-span)
	before, largest := l.until(from), 0.0
	for _, step := range l.steps[l.after(from):l.after(now)] {
		before, largest = step.total, max(largest, step.total-before)
	}
	return (l.Between(from, now) - largest) / span.Seconds()
}

// firstAfter is the time of the first reply after from, or zero.
func (l *ReplyLog) firstAfter(from time.Time) time.Time {
	if i := l.after(from); i < len(l.steps) {
		return l.steps[i].at
	}
	return time.Time{}
}
