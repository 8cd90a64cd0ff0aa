package forecast

import (
	"slices"
	"time"

	"brimline/app/usage"
)

const (
	// scanLag is how long a logged reply can stay unread.
	scanLag = 5 * time.Second
	// attributionLife is how long a Meter keeps a span's attribution, and so bounds the length of a job.
	attributionLife = 8 * 24 * time.Hour
)

// Attributed is the logged use of one span, and the points that Window.Attribute gave it.
type Attributed struct {
	From, To time.Time
	USD      float64
	Rate
}

// weightBeside is the span's weight in the units of a log of replies, which were weighed as they came. The log may lack
// some, such as another machine's, and may have gained some since the span was attributed.
func (s Attributed) weightBeside(log *ReplyLog) float64 {
	weight := log.Between(s.From, s.To)
	missingUSD := s.USD - (log.until(s.To).usd - log.until(s.From).usd)
	if missingUSD > 0 && s.USD > 0 {
		weight += s.Weight * missingUSD / s.USD
	}
	return weight
}

// SetAttribution tells the account what the logged use of a limit's latest spans cost. They are oldest first, and
// replace all that was known from their start on.
func (a *Account) SetAttribution(limit usage.Limit, spans []Attributed) {
	if len(spans) == 0 {
		return
	}
	if a.attributed == nil {
		a.attributed = map[string][]Attributed{}
	}
	kept := slices.DeleteFunc(a.attributed[limit.Key()], func(s Attributed) bool { return s.To.After(spans[0].From) })
	oldest := spans[len(spans)-1].To.Add(-attributionLife)
	tooOld := func(s Attributed) bool { return s.To.Before(oldest) }
	a.attributed[limit.Key()] = slices.DeleteFunc(append(kept, spans...), tooOld)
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

// CostOf gives some replies their part of each attributed span, as a breakdown does, and prices the later ones at the
// learned rate. latest is the limit's last reading.
func (m *Meter) CostOf(own *ReplyLog, latest usage.Limit, now time.Time) JobCost {
	cost := m.Cost()
	job := JobCost{Weight: own.Between(time.Time{}, now.Add(ClockSlack))}
	unread := job.Weight
	var read Rate
	for _, span := range m.account.attributed[m.limit.Key()] {
		all := span.weightBeside(m.Replies)
		weight := min(own.Between(span.From, span.To), all)
		if weight > 0 {
			read.Points += span.Points * weight / all
			read.Weight += weight
			unread -= weight
		}
	}
	perWeight := cost.PerUSD
	if perWeight == 0 {
		perWeight = min(read.perWeight(), cost.Most)
	}
	job.Rated = perWeight > 0
	if !job.Rated {
		// Use that a reading has covered without rising was under a point.
		perWeight = cost.Typical
		unread = own.Between(m.Replies.AsOf(latest), now.Add(ClockSlack))
	}
	job.Points = read.Points + max(unread, 0)*perWeight
	flow := max(own.flow(burnSpan, now), own.flow(surgeSpan, now))
	// The requests under way are finished, and the count moves in steps: of a scan, or of a reply.
	stride := max(flow*scanLag.Seconds(), own.meanWeight(requestMemory, now))
	job.Ahead = (flow*own.RequestTime(now).Seconds() + stride/2) * perWeight
	job.Burn = flow * perWeight
	return job
}
