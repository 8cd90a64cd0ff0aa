package forecast

import (
	"cmp"
	"math"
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
	// reactionTime is how long use goes on after a pause is due, beyond the requests under way: logs are read late.
	reactionTime = 20 * time.Second
	// A request under way may cost underWayFactor times the usual reply. If its agent has not replied lately, nothing
	// shows how large its requests are, and it may cost firstReplyFactor times as much.
	underWayFactor, firstReplyFactor = 1.9, 5
	// longestWindow stands in for a length that the provider does not give.
	longestWindow = 366 * 24 * time.Hour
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
	// Lagging is the part of Since that a reading from a reply's headers had missed.
	Lagging float64
	// Burn is in points per second. unlogged is the part of it that Since does not count.
	Burn, unlogged float64
	// Braking is the use that would still follow a pause. Unsized means that it leaves out agents at work, since no
	// reply is known.
	Braking float64
	Unsized bool
	// stdErr is that of the cost, and sinceHigh the most that Since may turn out to be.
	stdErr, sinceHigh float64
	// Unrated means that replies are being logged, but their effect is not known yet.
	Unrated bool
	// farFromFull is set while the cost is learned, and even the worst case leaves room.
	farFromFull bool
}

// Percent is the estimated use now.
func (e Estimate) Percent() float64 { return e.Read + e.Since }

// BestCase is the least that the limit is likely to stand at.
func (e Estimate) BestCase() float64 { return e.Read + e.Since/(1+2*e.stdErr) }

// WorstCase is where the limit may end up if the guard waits any longer.
func (e Estimate) WorstCase(now time.Time) float64 {
	// Use that leaves no log shows only at the next reading, so allow for it until then.
	unseen := e.unlogged * min(now.Sub(e.ReadAt)+ClosestReadings, SustainedReadings).Seconds()
	return e.Read + e.sinceHigh + unseen + e.Braking
}

// Outlook is what every surface is told. An estimate is in whole points, and never says that a limit is spent.
func (e Estimate) Outlook() usage.Outlook {
	const highest = 99
	outlook := usage.Outlook{FarFromFull: e.farFromFull}
	percent := math.Floor(min(e.Percent(), highest))
	if e.Known && e.Since >= 1 && percent > e.Read {
		outlook.Estimate = usage.Estimate{Percent: percent, EndsAt: e.EndsAt.UTC()}
	}
	return outlook
}

func lengthOf(limit usage.Limit) time.Duration {
	return cmp.Or(limit.Length(), longestWindow)
}

// Estimate carries a limit's reading forward to now, at the cost that the meter has learned.
// agents is how many are at work, each with a request under way or about to be.
func (m *Meter) Estimate(limit usage.Limit, agents int, now time.Time) Estimate {
	cost := m.Cost()
	replies := m.Replies
	e := Estimate{Length: lengthOf(limit), ReadAt: limit.ReadAt}
	if limit.ReadAt.IsZero() || (limit.Percent == nil && !limit.Idle()) {
		return e
	}
	if !limit.Idle() {
		e.Read = *limit.Percent
	}
	from := replies.AsOf(limit)
	took := replies.RequestTime(now)
	switch {
	case limit.Idle() || limit.HasReset(now):
		// The next window starts with the next reply.
		if limit.HasReset(now) {
			from = limit.ResetsAt
		}
		e.Read = 0
		e.EndsAt = replies.firstAfter(from).Add(e.Length)
	case limit.ResetsAt.IsZero():
		e.EndsAt = from.Add(unknownReset)
	default:
		e.EndsAt = limit.ResetsAt
		e.Timed = true
	}
	recent := replies.Between(now.Add(-burnSpan), now)
	e.Unrated = recent > 0 && cost.PerUSD == 0
	// A window that was never read is estimated only if it directly follows one that was.
	e.Known = now.Before(e.EndsAt) && (e.Timed || now.Sub(from) < e.Length)
	if !e.Known {
		return e
	}
	e.Since = replies.Between(from, now) * cost.PerUSD
	e.sinceHigh = (e.Since + replies.surplusBetween(from, now)*cost.PerUSD) * cost.Allowance
	e.unlogged = cost.Unlogged
	e.Lagging = replies.Between(from, limit.ReadAt) * cost.PerUSD
	e.Burn = recent/burnSpan.Seconds()*cost.PerUSD + e.unlogged
	// Agents that have just started have more requests under way than their first replies show.
	steady := replies.flow(burnSpan, now)
	flow := steady + surgeFactor*max(replies.flow(surgeSpan, now)-steady, 0)
	usualReply := max(replies.meanWeight(burnSpan, now), replies.meanWeight(replyLogSpan, now))
	round := float64(agents) * usualReply
	e.Unsized = agents > 0 && usualReply == 0
	e.stdErr = cost.StdErr
	replying := min(replies.Between(now.Add(-2*took), now), round)
	underWay := max(flow*took.Seconds(), underWayFactor*replying+firstReplyFactor*(round-replying))
	// Until the cost is learned, what is typical for the plan stands in, but only here.
	// The factors above suit a steady account. A rougher one gets more, but less than its whole allowance.
	roughness := math.Sqrt(cost.Allowance / leastAllowance)
	stillToCome := (underWay + flow*reactionTime.Seconds()) * roughness
	e.Braking = stillToCome*cmp.Or(cost.PerUSD, cost.Typical) + e.unlogged*(took+reactionTime).Seconds()
	e.farFromFull = cost.PerUSD > 0 && e.WorstCase(now) < 100
	return e
}
