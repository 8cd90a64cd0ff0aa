package forecast

import (
	"cmp"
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
	// reactionTime is how long use goes on after a pause is due, beyond the requests under way: logs are read late.
	reactionTime = 20 * time.Second
	// An agent's request under way may cost roundDoubt times the usual reply, or newcomerDoubt times if it has yet to
	// reply.
	roundDoubt, newcomerDoubt = 1.9, 5
	// roundingPoints is how far two sources' figures for the same use may differ.
	roundingPoints = 1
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
	Braking   float64
	Unsized   bool
	costDoubt float64
	// Unrated means that replies are being logged, but their effect is not known yet.
	Unrated bool
	// Doubted means that the latest reading is out of line, so the one before it stands until the next.
	Doubted bool
}

// Percent is the estimated use now.
func (e Estimate) Percent() float64 { return e.Read + e.Since }

// BestCase is the least that the limit is likely to stand at.
func (e Estimate) BestCase() float64 { return e.Read + e.Since/(1+2*e.costDoubt) }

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

func lengthOf(limit usage.Limit) time.Duration {
	return cmp.Or(time.Duration(limit.Seconds)*time.Second, longestWindow)
}

// Idle reports a window that has not started, as on an account that is not in use.
func Idle(limit usage.Limit) bool {
	return limit.ResetsAt.IsZero() && (limit.Percent == nil || *limit.Percent == 0)
}

// Tracker follows the readings of one limit.
type Tracker struct {
	believed usage.Limit
	// doubtedAt is the time of a reading that is out of line, until another follows.
	doubtedAt time.Time
	// farFromFull is set while the cost is learned, and even the worst case leaves room.
	farFromFull bool
}

// Believed is the reading to go by.
func (t *Tracker) Believed() usage.Limit { return t.believed }

// Read takes the limit's latest reading. Providers now and then drop a window, or
// report it empty or full, so before the known reset it takes two such readings in a row.
// A full one is believed at once if use past the limit is billable, or if the logs do not contradict it.
func (t *Tracker) Read(next usage.Limit, billable bool) {
	known := t.believed
	running := known.Live(next.ReadAt) && *known.Percent > 0
	fell := running && (next.Percent == nil || *next.Percent < *known.Percent-roundingPoints)
	moved := running && !known.ResetsAt.IsZero() && !next.ResetsAt.IsZero() &&
		!usage.SameWindow(known.ResetsAt, next.ResetsAt)
	leapt := running && t.farFromFull && !billable && next.Source.Official() && !fell &&
		*next.Percent >= usage.SpentPercent
	if (fell || moved || leapt) && (t.doubtedAt.IsZero() || t.doubtedAt.Equal(next.ReadAt)) {
		t.doubtedAt = next.ReadAt
		if !fell && !leapt {
			t.believed.Percent = next.Percent
		}
		return
	}
	if running && !fell && next.ResetsAt.IsZero() {
		next.ResetsAt = known.ResetsAt
	}
	t.believed = next
	t.doubtedAt = time.Time{}
}

// Look carries the believed reading forward to now, at the cost that the limit's meter has learned.
// agents is how many are at work, each with a request under way or about to be.
func (t *Tracker) Look(m *Meter, agents int, now time.Time) Estimate {
	limit := Trusted(t.believed, now)
	cost := m.Cost()
	replies := m.Replies
	e := Estimate{Length: lengthOf(limit), ReadAt: limit.ReadAt, Doubted: !t.doubtedAt.IsZero()}
	if limit.ReadAt.IsZero() || (limit.Percent == nil && !Idle(limit)) {
		return e
	}
	if !Idle(limit) {
		e.Read = *limit.Percent
	}
	from := replies.AsOf(limit)
	took := replies.RequestTime(now)
	switch {
	case Idle(limit) || limit.HasReset(now):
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
	e.unlogged = cost.Unlogged
	e.Lagging = replies.Between(from, limit.ReadAt) * cost.PerUSD
	e.Burn = recent/burnSpan.Seconds()*cost.PerUSD + e.unlogged
	// Agents that have just started have more requests under way than their first replies show.
	steady := replies.flow(burnSpan, now)
	flow := steady + surgeFactor*max(replies.flow(surgeSpan, now)-steady, 0)
	usualReply := max(replies.meanWeight(burnSpan, now), replies.meanWeight(replyLogSpan, now))
	round := float64(agents) * usualReply
	e.Unsized = agents > 0 && usualReply == 0
	e.costDoubt = cost.Doubt
	replying := min(replies.Between(now.Add(-2*took), now), round)
	underWay := max(flow*took.Seconds(), roundDoubt*replying+newcomerDoubt*(round-replying))
	// Until the cost is learned, what is typical for the plan stands in, but only here.
	e.Braking = (underWay+flow*reactionTime.Seconds())*cmp.Or(
		cost.PerUSD,
		cost.Typical,
	) + e.unlogged*(took+reactionTime).Seconds()
	t.farFromFull = cost.PerUSD > 0 && e.WorstCase(now) < 100
	return e
}
