package forecast

import (
	"time"

	"brimline/app/usage"
)

const (
	// ClosestReadings is the shortest interval between two readings.
	ClosestReadings = 30 * time.Second
	// SustainedReadings is the shortest interval that the request budget allows indefinitely.
	SustainedReadings = 150 * time.Second
	// ClockSlack is how far two correctly set clocks may differ.
	ClockSlack = 2 * time.Minute
	// WindowSlack allows for providers that round a window's end up.
	WindowSlack = time.Hour
	// unknownReset is how long a figure with no reset time is believed.
	unknownReset = 5 * time.Hour
	// rateDoubt is the share by which use since the last reading may exceed its estimate.
	rateDoubt = 0.5
	// brakingTime is how long use goes on after a pause is due: logs are read
	// late, and each agent finishes the request that it has under way.
	brakingTime = time.Minute
	// A reply's headers give the figure from when its request began, up to headerLag earlier.
	headerLag = 30 * time.Second
	// The rate of use is measured over a minute, to be steady, and over 10 seconds, to catch many agents starting.
	burnSpan, surgeSpan = time.Minute, 10 * time.Second
	surgeFactor         = 2
)

// Estimate is where a limit stands now: its last reading, and what was logged since.
type Estimate struct {
	Length time.Duration
	// ReadAt is the time of the last reading, and EndsAt the end of the running window.
	ReadAt, EndsAt time.Time
	// Timed is false when EndsAt is a guess.
	Timed bool
	// Known is false when there is no figure for the running window.
	Known       bool
	Read, Since float64
	// Burn is in points per second. unlogged is the part of it that Since does not count.
	Burn, unlogged float64
	// Braking is the use that would still follow a pause.
	Braking float64
	// Unrated means that replies are being logged, but their effect is not known yet.
	Unrated bool
}

// Percent is the estimated use now.
func (e Estimate) Percent() float64 { return e.Read + e.Since }

// WorstCase is where the limit may end up if the guard waits any longer.
func (e Estimate) WorstCase(now time.Time) float64 {
	// Use that leaves no log shows only at the next reading, so allow for it until then.
	unseen := e.unlogged * min(now.Sub(e.ReadAt)+ClosestReadings, SustainedReadings).Seconds()
	return e.Read + e.Since*(1+rateDoubt) + unseen + e.Braking
}

// Trusted corrects a ReadAt in the future, and drops a reset more than a window away: both mean a wrong clock.
func Trusted(limit usage.Limit, now time.Time) usage.Limit {
	if limit.ReadAt.After(now.Add(ClockSlack)) {
		limit.ReadAt = now.Add(-usage.Age(limit.ReadAt, now))
	}
	if limit.ResetsAt.Sub(now) > lengthOf(limit)+WindowSlack {
		limit.ResetsAt = time.Time{}
	}
	return limit
}

func lengthOf(limit usage.Limit) time.Duration { return time.Duration(limit.Seconds) * time.Second }

// Idle reports a window that has not started, as on an account that is not in use.
func Idle(limit usage.Limit) bool {
	return limit.ResetsAt.IsZero() && (limit.Percent == nil || *limit.Percent == 0)
}

// Look carries the limit's reading forward to now.
func (m *Meter) Look(limit usage.Limit, now time.Time) Estimate {
	replies, cost := m.Replies, m.Cost()
	e := Estimate{Length: lengthOf(limit), ReadAt: limit.ReadAt}
	if limit.ReadAt.IsZero() || (limit.Percent == nil && !Idle(limit)) {
		return e
	}
	if !Idle(limit) {
		e.Read = *limit.Percent
	}

	from := limit.ReadAt
	if limit.Source == usage.SourceStatusLine || limit.Source == usage.SourceLog {
		from = from.Add(-headerLag)
	}
	switch {
	case Idle(limit) || limit.HasReset(now):
		// The next window starts with the next reply.
		if limit.HasReset(now) {
			from = limit.ResetsAt
		}
		e.Read, e.EndsAt = 0, replies.firstAfter(from).Add(e.Length)
	case limit.ResetsAt.IsZero():
		e.EndsAt = from.Add(unknownReset)
	default:
		e.EndsAt, e.Timed = limit.ResetsAt, true
	}
	recent := replies.Between(now.Add(-burnSpan), now)
	e.Unrated = recent > 0 && cost.PerUSD == 0
	// A window that was never read is estimated only if it directly follows one that was.
	if e.Known = now.Before(e.EndsAt) && (e.Timed || now.Sub(from) < e.Length); !e.Known {
		return e
	}
	e.Since = replies.Between(from, now) * cost.PerUSD
	e.unlogged = cost.Unlogged
	e.Burn = recent/burnSpan.Seconds()*cost.PerUSD + e.unlogged
	// Agents that have just started have more requests under way than their first replies show.
	steady := replies.flow(burnSpan, now)
	flow := steady + surgeFactor*max(replies.flow(surgeSpan, now)-steady, 0)
	e.Braking = (flow*cost.PerUSD + e.unlogged) * brakingTime.Seconds()
	return e
}
