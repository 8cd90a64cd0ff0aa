package forecast

import (
	"math"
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
	if r.Weight <= 0 || r.Points <= 0 {
		return 0
	}
	return r.Points / r.Weight
}

func (r Rate) with(points, weight float64) Rate {
	expected := weight * r.perWeight()
	if expected > 0 {
		points = min(points, maxSampleRatio*expected+samplePoints)
	}
	kept := math.Exp(-max(points, expected) / memoryPoints)
	return Rate{Points: r.Points*kept + points, Weight: r.Weight*kept + weight}
}

// point is one reading of a limit.
type point struct {
	// window is the usage.Limit.WindowID.
	at, window, resetsAt time.Time
	percent              float64
}

// baseline returns the reading to measure next against: p, or 0% at the reset if one lies between them.
func (p point) baseline(next point) (point, bool) {
	if !p.resetsAt.IsZero() && !usage.SameWindow(p.window, next.window) {
		return point{at: p.resetsAt}, p.resetsAt.Before(next.at)
	}
	return p, !p.at.IsZero() && p.at.Before(next.at) && next.percent >= p.percent
}

// Meter learns how fast logged replies use one limit.
type Meter struct {
	// Replies are those that the limit covers.
	Replies *ReplyLog

	account *Account
	limit   usage.Limit
	// mark starts the sample under way, and pending ends it once the logs have caught up.
	mark     point
	pending  usage.Limit
	unlogged float64
}

// Cost is what the meter has learned.
func (m *Meter) Cost() Cost {
	cost := m.account.costs.Cost(m.account.named, m.limit)
	cost.Unlogged = m.unlogged
	return cost
}

func (m *Meter) observe(limit usage.Limit, now time.Time) {
	// A spent limit stays at 100% whatever is used, so that figure measures nothing.
	if limit.ReadAt.IsZero() || (limit.Percent == nil && !limit.Idle()) ||
		(limit.Percent != nil && *limit.Percent >= usage.SpentPercent) {
		return
	}
	if usage.Age(m.pending.ReadAt, now) < logLag {
		return
	}
	if !m.pending.ReadAt.IsZero() {
		m.learn(m.pending)
	}
	m.pending = limit
}

func (m *Meter) pointOf(reading usage.Limit) point {
	p := point{at: m.Replies.AsOf(reading), window: reading.WindowID(), resetsAt: reading.ResetsAt}
	if reading.Percent != nil {
		p.percent = *reading.Percent
	}
	return p
}

func (m *Meter) learn(reading usage.Limit) {
	end := m.pointOf(reading)
	// A slow reply's figure can be older than one that is already known.
	if !end.at.After(m.mark.at) && m.mark.at.Sub(end.at) <= longestRequest {
		return
	}
	start, continued := m.mark.baseline(end)
	if !continued || end.at.Sub(start.at) > replyLogSpan {
		m.mark = end
		m.unlogged = 0
		return
	}
	points := end.percent - start.percent
	weight := m.Replies.Between(start.at, end.at)
	took := end.at.Sub(start.at)
	cost := m.Cost()
	expected := weight * cost.PerUSD
	// One point of a rise can be rounding.
	explained := weight > 0 && points-1 <= weight*cost.Most
	switch {
	case !explained && took >= ClosestReadings:
		m.mark = end
		m.unlogged = (points - expected) / took.Seconds()
	case explained && max(points, expected) >= samplePoints:
		m.mark = end
		m.unlogged = 0
		m.account.learn(m.limit, points, weight)
	}
}
