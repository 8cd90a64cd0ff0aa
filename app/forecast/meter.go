// Package forecast learns what logged use costs of a limit, and estimates where
// the limit stands between two readings. It is pure; each rule is given the time.
package forecast

import (
	"math"
	"slices"
	"sort"
	"time"

	"brimline/app/usage"
)

const (
	// logLag is how long after a reading the replies that it covers may still be unread.
	logLag = 10 * time.Second
	// samplePoints is the least rise to learn from, since providers round to whole points.
	samplePoints = 2
	// memoryPoints is the use, in points, after which older samples keep 1/e of their weight.
	memoryPoints = 15
	// maxSampleRatio caps a sample at 3 times what the known rate predicts. The rest is taken
	// for use that leaves no log here, such as on another machine.
	maxSampleRatio = 3
)

// Rate is recent use twice over: in points of a limit, and in the weight of the replies that caused it.
type Rate struct {
	Points float64 `json:"points"`
	Weight float64 `json:"weight"`
}

// perWeight is the points that one unit of logged weight uses, or 0 while that is unknown.
func (r Rate) perWeight() float64 {
	if r.Weight <= 0 {
		return 0
	}
	return r.Points / r.Weight
}

func (r Rate) with(points, weight float64) Rate {
	expected := weight * r.perWeight()
	if r.Weight > 0 {
		points = min(points, maxSampleRatio*expected+samplePoints)
	}
	kept := math.Exp(-max(points, expected) / memoryPoints)
	return Rate{Points: r.Points*kept + points, Weight: r.Weight*kept + weight}
}

// point is one reading of a limit.
type point struct {
	at, resetsAt time.Time
	percent      float64
	doubtful     bool
}

// baseline returns the reading to measure next against: p, or 0% at the reset if one lies between them.
func (p point) baseline(next point) (point, bool) {
	if !p.resetsAt.IsZero() && !usage.SameWindow(p.resetsAt, next.resetsAt) {
		return point{at: p.resetsAt}, p.resetsAt.Before(next.at)
	}
	return p, !p.at.IsZero() && !p.doubtful && p.at.Before(next.at) && next.percent >= p.percent
}

// Meter learns how fast logged replies use one limit.
type Meter struct {
	Rate Rate
	// mark starts the sample under way, and pending ends it once the logs have caught up.
	mark, pending point
	// unlogged is the points per second that rose lately with no reply logged.
	unlogged float64
}

func (m *Meter) observe(reading point, replies *ReplyLog, now time.Time) {
	if !m.pending.at.IsZero() && usage.Age(m.pending.at, now) >= logLag {
		m.learn(m.pending, replies)
	}
	if usage.Age(m.pending.at, now) >= logLag {
		m.pending = reading
	}
}

func (m *Meter) learn(end point, replies *ReplyLog) {
	if end.at.Equal(m.mark.at) {
		return
	}
	start, continued := m.mark.baseline(end)
	if !continued || end.at.Sub(start.at) > replyLogSpan {
		// Providers sometimes report a low figure by mistake, so a drop does not start the next sample.
		end.doubtful = end.percent < m.mark.percent && usage.SameWindow(end.resetsAt, m.mark.resetsAt)
		m.mark, m.unlogged = end, 0
		return
	}
	points, weight, took := end.percent-start.percent, replies.Between(start.at, end.at), end.at.Sub(start.at)
	switch {
	case weight == 0 && took >= ClosestReadings:
		m.mark, m.unlogged = end, points/took.Seconds()
	case weight > 0 && max(points, weight*m.Rate.perWeight()) >= samplePoints:
		m.mark, m.unlogged, m.Rate = end, 0, m.Rate.with(points, weight)
	}
}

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
