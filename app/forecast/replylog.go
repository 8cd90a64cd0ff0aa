package forecast

import (
	"cmp"
	"slices"
	"sort"
	"time"

	"brimline/app/usage"
)

const (
	// replyLogSpan covers a whole 5-hour window.
	replyLogSpan = 6 * time.Hour
	// usualRequest stands in where a log does not say how long a request took.
	usualRequest = 45 * time.Second
	// requestMemory is the stretch of replies that says how long requests take.
	requestMemory = 30 * time.Minute
	// longestRequest caps a duration, which can include a sleep or a retry.
	longestRequest = 5 * time.Minute
)

// ReplyLog is the running total of an account's logged replies, by the second.
type ReplyLog struct {
	steps   []replyStep
	dropped replyStep // the totals before the first step
}

// replyStep has the running totals up to its second.
type replyStep struct {
	at                 time.Time
	count, usd, weight float64
	// surplus is as in Weights.Surplus, and seconds is each weight times the length of its request.
	surplus, seconds float64
}

// Add counts a reply whose request took that long, or 0 if that is unknown.
func (l *ReplyLog) Add(at time.Time, weight float64, took time.Duration) {
	l.add(replyStep{at: at, weight: weight}, took)
}

func (l *ReplyLog) add(reply replyStep, took time.Duration) {
	at := reply.at.Truncate(time.Second)
	took = min(cmp.Or(max(took, 0), usualRequest), longestRequest)
	i := l.after(at)
	if i == 0 || !l.steps[i-1].at.Equal(at) {
		step := l.until(at)
		step.at = at
		l.steps = slices.Insert(l.steps, i, step)
		i++
	}
	for i--; i < len(l.steps); i++ {
		l.steps[i].count++
		l.steps[i].weight += reply.weight
		l.steps[i].usd += reply.usd
		l.steps[i].surplus += reply.surplus
		l.steps[i].seconds += reply.weight * took.Seconds()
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

func (l *ReplyLog) until(at time.Time) replyStep {
	i := l.after(at)
	if i > 0 {
		return l.steps[i-1]
	}
	return l.dropped
}

// Between is the weight of the replies after from, up to and including to.
func (l *ReplyLog) Between(from, to time.Time) float64 {
	return max(l.until(to).weight-l.until(from).weight, 0)
}

// surplusBetween is how much more those replies may weigh, because they are of unfamiliar kinds.
func (l *ReplyLog) surplusBetween(from, to time.Time) float64 {
	return max(l.until(to).surplus-l.until(from).surplus, 0)
}

// meanWeight is that of the last span's replies, or 0 if there were none.
func (l *ReplyLog) meanWeight(span time.Duration, now time.Time) float64 {
	first := l.until(now.Add(-span))
	last := l.until(now)
	return (last.weight - first.weight) / max(last.count-first.count, 1)
}

// RequestTime is how long requests took lately, on average by weight.
func (l *ReplyLog) RequestTime(now time.Time) time.Duration {
	took, _ := l.meanTime(now.Add(-requestMemory), now)
	return took
}

func (l *ReplyLog) meanTime(from, to time.Time) (took time.Duration, logged bool) {
	first := l.until(from)
	last := l.until(to)
	if last.weight <= first.weight {
		return usualRequest, false
	}
	seconds := (last.seconds - first.seconds) / (last.weight - first.weight)
	return min(time.Duration(seconds*float64(time.Second)), longestRequest), true
}

// AsOf is the time that a figure describes. A status line or a log repeats a
// reply's headers, which give it from when that reply's request began.
func (l *ReplyLog) AsOf(limit usage.Limit) time.Time {
	if limit.Source != usage.SourceStatusLine && limit.Source != usage.SourceLog {
		return limit.ReadAt
	}
	const nearby = 2 * time.Second
	if took, logged := l.meanTime(limit.ReadAt.Add(-nearby), limit.ReadAt); logged {
		return limit.ReadAt.Add(-took)
	}
	return limit.ReadAt.Add(-l.RequestTime(limit.ReadAt))
}

// flow is the weight per second over the last span. It leaves the largest step
// out, because one costly reply says nothing about the next.
func (l *ReplyLog) flow(span time.Duration, now time.Time) float64 {
	from := now.Add(-span)
	before := l.until(from).weight
	largest := 0.0
	for _, step := range l.steps[l.after(from):l.after(now)] {
		largest = max(largest, step.weight-before)
		before = step.weight
	}
	return max(l.Between(from, now)-largest, 0) / span.Seconds()
}

// firstAfter is the time of the first reply after from, or zero.
func (l *ReplyLog) firstAfter(from time.Time) time.Time {
	i := l.after(from)
	if i < len(l.steps) {
		return l.steps[i].at
	}
	return time.Time{}
}
