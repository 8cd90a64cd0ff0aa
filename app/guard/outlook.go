package guard

import (
	"time"

	"brimline/app/usage"
)

const (
	// clockSlack is how far two honest clocks may differ.
	clockSlack = 2 * time.Minute
	// windowSlack allows for providers that round a window's end up.
	windowSlack = time.Hour
	// unknownReset is how long a figure with no reset time is believed.
	unknownReset = 5 * time.Hour
	// rateDoubt is the share by which use since the last reading may exceed its estimate.
	rateDoubt = 0.5
	// brakingTime is how long use goes on after a pause is due: logs are read
	// late, and each agent finishes the request that it has under way.
	brakingTime = time.Minute
	// A reply's headers give the figure from when its request began, up to headerLag earlier.
	headerLag = 30 * time.Second
	// The burn is measured over both spans, so that it is steady and still shows a fleet's start.
	burnSpan, surgeSpan = time.Minute, 10 * time.Second
	surgeFactor         = 2
)

// estimate is where a limit stands now: its last reading, and what was logged since.
type estimate struct {
	length time.Duration
	// readAt is the time of the last reading, and endsAt the end of the running window.
	readAt, endsAt time.Time
	// timed is false when endsAt is a guess.
	timed bool
	// known is false when there is no figure for the running window.
	known       bool
	read, since float64
	// burn is in points per second. unlogged is the part of it that since does not count.
	burn, unlogged float64
	// braking is the use that would still follow a pause.
	braking float64
	// unrated means that replies are being logged, but their effect is not known yet.
	unrated bool
}

func (o estimate) percent() float64 { return o.read + o.since }

// worstCase is where the limit may end up if the guard waits any longer.
func (o estimate) worstCase(now time.Time) float64 {
	// Only a reading shows unlogged use, so it goes unseen until the next.
	unseen := o.unlogged * min(now.Sub(o.readAt)+closestReadings, sustainedReadings).Seconds()
	return o.read + o.since*(1+rateDoubt) + unseen + o.braking
}

// trusted returns the limit without the times that only a wrong clock explains.
func trusted(limit usage.Limit, now time.Time) usage.Limit {
	if limit.ReadAt.After(now.Add(clockSlack)) {
		limit.ReadAt = now.Add(-usage.Age(limit.ReadAt, now))
	}
	if limit.ResetsAt.Sub(now) > lengthOf(limit)+windowSlack {
		limit.ResetsAt = time.Time{}
	}
	return limit
}

func lengthOf(limit usage.Limit) time.Duration { return time.Duration(limit.Seconds) * time.Second }

// idle reports a window that has not started, as on an account that is not in use.
func idle(limit usage.Limit) bool {
	return limit.ResetsAt.IsZero() && (limit.Percent == nil || *limit.Percent == 0)
}

// look learns from the limit's reading, and carries it forward to now.
func (m *meter) look(limit usage.Limit, replies *replyLog, now time.Time) estimate {
	o := estimate{length: lengthOf(limit), readAt: limit.ReadAt}
	if limit.ReadAt.IsZero() || (limit.Percent == nil && !idle(limit)) {
		return o
	}
	if !idle(limit) {
		o.read = *limit.Percent
	}
	m.observe(point{at: limit.ReadAt, resetsAt: limit.ResetsAt, percent: o.read}, replies, now)

	from := limit.ReadAt
	if limit.Source == usage.SourceStatusLine || limit.Source == usage.SourceLog {
		from = from.Add(-headerLag)
	}
	switch {
	case idle(limit) || limit.HasReset(now):
		// The next window starts with the next reply.
		if limit.HasReset(now) {
			from = limit.ResetsAt
		}
		o.read, o.endsAt = 0, replies.firstAfter(from).Add(o.length)
	case limit.ResetsAt.IsZero():
		o.endsAt = from.Add(unknownReset)
	default:
		o.endsAt, o.timed = limit.ResetsAt, true
	}
	recent := replies.between(now.Add(-burnSpan), now)
	o.unrated = recent > 0 && m.rate.Weight == 0
	// A window that was never read is estimated only if it directly follows one that was.
	if o.known = now.Before(o.endsAt) && (o.timed || now.Sub(from) < o.length); !o.known {
		return o
	}
	o.since = replies.between(from, now) * m.rate.perWeight()
	o.unlogged = m.unlogged
	o.burn = recent/burnSpan.Seconds()*m.rate.perWeight() + o.unlogged
	// A fleet that has just started has more requests under way than its first replies show.
	steady := replies.flow(burnSpan, now)
	flow := steady + surgeFactor*max(replies.flow(surgeSpan, now)-steady, 0)
	o.braking = (flow*m.rate.perWeight() + o.unlogged) * brakingTime.Seconds()
	return o
}
