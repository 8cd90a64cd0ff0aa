// Package forecast learns what logged use costs of a limit, and estimates where
// the limit stands between two readings. It is pure; each rule is given the time.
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
	// wander is how far the cost of the same work strays from its average within an hour, as a standard deviation.
	wander = 0.2
)

// Cost is what logged use costs of one limit now.
type Cost struct {
	// PerUSD is the points that one API dollar uses, or 0 while that is unknown.
	PerUSD float64
	// Doubt is the likely error of PerUSD, as a share of it: from 0.2 when settled to 1 when barely known.
	Doubt float64
	// Unlogged is the points a second that rose lately with no log to explain them.
	Unlogged float64
}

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

// MostPerUSD bounds what is believed of a limit's cost. Plans hold several times more than it allows:
// a tenth of the monthly price in 5 hours ($1 where the price is unknown), and 4 times that in a week.
func MostPerUSD(account usage.NamedAccount, limit usage.Limit) float64 {
	leastUSD := 1.0
	if price, known := account.Info.PlanPrices[account.Plan]; known {
		leastUSD = max(price/10, 0.25)
	}
	if limit.AccountWide() && limit.Seconds > 0 {
		leastUSD *= math.Pow(float64(limit.Seconds)/float64(usage.FiveHours), 0.4)
	}
	return 100 / leastUSD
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
	// A spent limit stays at 100% whatever is used.
	return p, !p.at.IsZero() && !p.doubtful && p.at.Before(next.at) && next.percent >= p.percent && p.percent < usage.SpentPercent
}

// Meter learns how fast logged replies use one limit.
type Meter struct {
	// Replies are those that the limit covers.
	Replies *ReplyLog

	rate       Rate
	mostPerUSD float64
	// mark starts the sample under way, and pending ends it once the logs have caught up.
	mark, pending point
	unlogged      float64
}

// Cost is what the meter has learned.
func (m *Meter) Cost() Cost {
	cost := Cost{PerUSD: min(m.rate.perWeight(), m.mostPerUSD), Doubt: 1, Unlogged: m.unlogged}
	if cost.PerUSD > 0 {
		cost.Doubt = min(math.Hypot(wander, samplePoints/m.rate.Points), 1)
	}
	return cost
}

func (m *Meter) observe(limit usage.Limit, now time.Time) {
	if limit.ReadAt.IsZero() || (limit.Percent == nil && !Idle(limit)) {
		return
	}
	if usage.Age(m.pending.at, now) < logLag {
		return
	}
	if !m.pending.at.IsZero() {
		m.learn(m.pending)
	}
	m.pending = point{at: limit.ReadAt, resetsAt: limit.ResetsAt}
	if limit.Percent != nil {
		m.pending.percent = *limit.Percent
	}
}

func (m *Meter) learn(end point) {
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
	points, weight, took := end.percent-start.percent, m.Replies.Between(start.at, end.at), end.at.Sub(start.at)
	expected := weight * m.Cost().PerUSD
	// One point of a rise can be rounding.
	explained := weight > 0 && points-1 <= weight*m.mostPerUSD
	switch {
	case !explained && took >= ClosestReadings:
		m.mark, m.unlogged = end, (points-expected)/took.Seconds()
	case explained && max(points, expected) >= samplePoints:
		m.mark, m.unlogged, m.rate = end, 0, m.rate.with(points, weight)
	}
}
