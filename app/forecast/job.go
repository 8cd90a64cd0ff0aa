package forecast

import (
	"time"

	"brimline/app/usage"
)

const (
	// maxSamples covers at least ten windows.
	maxSamples = 500
	// scanLag is how long a logged reply can stay unread.
	scanLag = 5 * time.Second
)

// rise is what a limit rose by between two readings, for each unit of the weight that was logged meanwhile.
type rise struct {
	from, to  time.Time
	perWeight float64
}

// JobCost is what some of an account's replies, such as one job's, have used of a limit.
type JobCost struct {
	Points, Weight float64
	// Ahead is the points that would still follow if that work were stopped now.
	Ahead float64
	// Burn is in points per second.
	Burn float64
	// Rated is false while the plan's typical cost stands in.
	Rated bool
}

// CostOf shares each rise among the replies that caused it, and prices later ones at the learned cost.
// latest is the limit's last reading.
func (m *Meter) CostOf(own *ReplyLog, latest usage.Limit, now time.Time) JobCost {
	cost := m.Cost()
	perWeight := cost.PerUSD
	if perWeight == 0 {
		perWeight = min(m.firstRate(latest), cost.Most)
	}
	job := JobCost{Weight: own.Between(time.Time{}, now.Add(ClockSlack)), Rated: perWeight > 0}
	unread := job.Weight
	if !job.Rated {
		// Use that a reading has covered without rising was under a point.
		perWeight = cost.Typical
		unread = own.Between(m.Replies.AsOf(latest), now.Add(ClockSlack))
	}
	for _, r := range m.rises {
		weight := own.Between(r.from, r.to)
		job.Points = job.Points + weight*r.perWeight
		unread = unread - weight
	}
	job.Points += max(unread, 0) * perWeight
	flow := max(own.flow(burnSpan, now), own.flow(surgeSpan, now))
	// The requests under way are finished, and the count moves in steps: of a scan, or of a reply.
	step := max(flow*scanLag.Seconds(), own.meanWeight(requestMemory, now))
	job.Ahead = (flow*own.RequestTime(now).Seconds() + step/2) * perWeight
	job.Burn = flow * perWeight
	return job
}

// firstRate is what the sample under way suggests, before it is large or old enough to learn from. It is 0 with no
// rise.
func (m *Meter) firstRate(latest usage.Limit) float64 {
	start := m.mark
	end := m.pointOf(latest)
	if start.at.IsZero() {
		start = m.pointOf(m.pending)
	}
	if start, continued := start.baseline(end); continued {
		return Rate{Points: end.percent - start.percent, Weight: m.Replies.Between(start.at, end.at)}.perWeight()
	}
	return 0
}

func (m *Meter) pointOf(reading usage.Limit) point {
	p := point{at: m.Replies.AsOf(reading), resetsAt: reading.ResetsAt}
	if reading.Percent != nil {
		p.percent = *reading.Percent
	}
	return p
}

// noteRise leaves out, as learning does, what is too much to have been logged here.
func (m *Meter) noteRise(from, to time.Time, points, weight, expected float64) {
	if expected > 0 {
		points = min(points, maxSampleRatio*expected+samplePoints)
	}
	m.rises = append(m.rises[max(len(m.rises)-maxSamples+1, 0):], rise{from, to, points / weight})
}
