package job

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"time"

	"brimline/app/agent"
	"brimline/app/engine/observer"
	"brimline/app/forecast"
	"brimline/app/spend"
	"brimline/app/usage"
)

const (
	// budgetScan is how old the last scan of the logs may be while a job with a budget is at work.
	budgetScan = 2 * time.Second
	// coarseTime is the precision of Count.At where no budget depends on it, so that it seldom has to be stored.
	coarseTime = 10 * time.Minute
	// maxStdErr is the relative standard error of a cost above which a job with a budget waits for a reading.
	maxStdErr = 0.5
	// learningTime is how long after a reading the cost may still be learned from it.
	learningTime = 15 * time.Second
	// maxUnsureWait is how long a job waits for a reading to confirm its cost. After that, it relies on the guess.
	maxUnsureWait = time.Minute
)

// Use is what a job has used.
type Use struct {
	// Points are those of a 5-hour window. Percent is of the account's shortest limit, which Window names.
	Points  float64 `json:"points"`
	Percent float64 `json:"percent"`
	Window  string  `json:"window,omitempty"`
	// Weight is in API dollars, weighted by model as the learned cost is.
	Weight float64 `json:"weight"`
	// Rated is false while no reading has shown what the use costs, so that Points is a guess from the plan.
	Rated bool `json:"rated"`
}

// Count is a job's use so far.
type Count struct {
	Use
	// Account is the id of the account that took most of the use.
	Account string `json:"account,omitempty"`
	// Started is when the job started. It tells apart the counts of a session that takes a new budget.
	Started time.Time `json:"started"`
	// At is the time up to which a run's replies are counted.
	At time.Time `json:"at,omitzero"`
	// Ahead is the points that the requests under way would still add if the job were stopped now.
	Ahead float64 `json:"ahead,omitempty"`
	// Burn is the rate of use, in points per second.
	Burn float64 `json:"-"`
	// Unsure asks the job's calls to wait for a reading: its cost is uncertain, and its budget may be spent.
	Unsure bool `json:"unsure,omitempty"`
	// Final is set once the logs were read after the job's end.
	Final bool `json:"final,omitempty"`
	// Partial means that some of the use is missing, because nothing read the logs for long or no plan was found.
	Partial bool `json:"partial,omitempty"`
}

// CountIn finds the job's count among stored ones. It is the zero Count until the Counter has seen the job.
func (j Job) CountIn(counts map[string]Count, id string) Count {
	if counts[id].Started.Equal(j.Started) {
		return counts[id]
	}
	return Count{}
}

// Counter follows the replies of each job, in the process that takes the readings.
type Counter struct {
	learner *forecast.Learner
	tallies map[string]*tally // by job id
}

// NewCounter returns a counter that prices replies at what the learner knows.
func NewCounter(learner *forecast.Learner) *Counter {
	return &Counter{learner: learner, tallies: map[string]*tally{}}
}

// Count returns the jobs' new counts, given the last ones, and whether the logs should be read now.
func (c *Counter) Count(jobs map[string]Job, last map[string]Count, in observer.Input) (map[string]Count, bool) {
	maps.DeleteFunc(c.tallies, func(id string, t *tally) bool {
		return !t.base.Started.Equal(jobs[id].Started) || in.Now.Before(t.seenAt.Add(-forecast.ClockSlack))
	})
	var counts map[string]Count
	readLogs := false
	for id, job := range jobs {
		if job.Over(in.Now) {
			continue
		}
		if counts == nil {
			counts = map[string]Count{}
		}
		earlier := job.CountIn(last, id)
		if c.tallies[id] == nil {
			c.tallies[id] = newTally(job, earlier, in.Now)
		}
		count := c.tallies[id].count(job, earlier, c.learner, in)
		counts[id] = count
		// Scans that fall between ticks can be 9 seconds apart, which a budget cannot afford.
		overdue := job.Budget > 0 && job.Working() && count.Burn > 0 && usage.Age(in.LogsReadAt, in.Now) > budgetScan
		readLogs = readLogs || overdue || (!job.Ended.IsZero() && !count.Final)
	}
	return counts, readLogs
}

// tally is what is kept in memory about one job.
type tally struct {
	// base is what was counted before this process began, or before the clock was set back.
	base    Count
	replies map[string]*forecast.ReplyLog // by account id
	seenAt  time.Time
	// unsureSince is when the job began to wait for a reading, or zero if it is not waiting.
	unsureSince time.Time
}

func newTally(job Job, earlier Count, now time.Time) *tally {
	t := &tally{base: earlier, replies: map[string]*forecast.ReplyLog{}}
	t.base.Started = job.Started
	t.base.Partial = earlier.Partial || missesReplies(job, earlier, now)
	if !earlier.Rated && earlier.Weight > 0 {
		// The earlier points were a guess, so that use is priced again, as one reply, once the cost is learned.
		t.base.Use = Use{}
		t.repliesOn(earlier.Account).Add(now.Add(-spend.BurnWindow), earlier.Weight, 0)
	}
	return t
}

// missesReplies reports whether a run has gone uncounted for so long that replies are lost. A scan of the logs passes
// on only the replies of the last spend.BurnWindow.
func missesReplies(job Job, earlier Count, now time.Time) bool {
	countedTo := job.Started
	if earlier.At.After(countedTo) {
		countedTo = earlier.At
	}
	return job.Run && !earlier.Final && len(job.Sessions) > 0 && now.Sub(countedTo) > spend.BurnWindow
}

func (t *tally) repliesOn(account string) *forecast.ReplyLog {
	if t.replies[account] == nil {
		t.replies[account] = new(forecast.ReplyLog)
	}
	return t.replies[account]
}

// count adds the job's new replies to the tally, and prices all of them at the costs that are known now.
func (t *tally) count(job Job, earlier Count, learner *forecast.Learner, in observer.Input) Count {
	t.seenAt = in.Now
	if !job.Ended.IsZero() && missesReplies(job, earlier, in.Now) {
		t.base.Partial = true
	}
	for _, reply := range in.Replies {
		if job.made(reply, in.Now) {
			weight := learner.Account(reply.Account).Costs().Weigh(reply)
			t.repliesOn(reply.Account).Add(reply.At, weight, reply.Took)
		}
	}
	count := t.base
	count.Ahead = 0
	count.Burn = 0
	most := t.base.Weight
	worstCase := t.base.Points
	uncertain := false
	unread := false
	justRead := false
	for _, account := range in.Accounts {
		if t.replies[account.ID] == nil {
			continue
		}
		part, risk := countOn(account, t.replies[account.ID], learner.Account(account.ID), in.Now)
		count.add(part)
		worstCase += part.Points + risk.points
		uncertain = uncertain || risk.costUncertain
		unread = unread || risk.points > 0
		justRead = justRead || usage.Age(account.VerifiedAt, in.Now) < learningTime
		if part.Weight > most {
			most = part.Weight
			count.Account = account.ID
			count.Window = part.Window
		}
	}
	inDoubt := (unread && worstCase+count.Ahead >= job.Budget) || (earlier.Unsure && justRead)
	if job.Run && job.Budget > 0 && job.Working() && uncertain && inDoubt {
		t.unsureSince = cmp.Or(t.unsureSince, in.Now)
	} else {
		t.unsureSince = time.Time{}
	}
	count.Unsure = usage.Age(t.unsureSince, in.Now) < maxUnsureWait
	planFound, plansMissing := job.PlansIn(in.Accounts)
	count.At = earlier.At
	if job.Run && !plansMissing && !in.LogsReadAt.IsZero() {
		count.At = in.LogsReadAt.UTC()
		if job.Budget == 0 || !job.Working() {
			count.At = count.At.Truncate(coarseTime)
		}
	}
	// The clock may have been set back since the end.
	logsRead := in.LogsReadAt.After(job.Ended) || (in.Now.Before(job.Ended) && !in.LogsReadAt.IsZero())
	count.Final = !job.Ended.IsZero() && logsRead
	count.Partial = count.Partial || (count.Final && (plansMissing || !planFound))
	return count
}

// made reports whether a reply is the job's. The clock may have been set back since the job started.
func (j Job) made(reply usage.Reply, now time.Time) bool {
	_, own := j.Sessions[usage.ShortHash(reply.Session)]
	afterStart := !reply.At.Before(j.Started) || now.Before(j.Started)
	beforeEnd := j.Ended.IsZero() || !reply.At.After(j.Ended) || now.Before(j.Ended)
	return own && reply.Weight > 0 && afterStart && beforeEnd
}

// PlansIn reports whether some session is on a known plan, and whether some is in a folder whose plan is not known. A
// session on an API key is neither.
func (j Job) PlansIn(accounts []usage.NamedAccount) (found, missing bool) {
	for _, ref := range j.Sessions {
		_, known := ref.Find(accounts)
		found = found || known
		missing = missing || (!known && ref.Service == "")
	}
	return found, missing
}

func (c *Count) add(part Count) {
	c.Rated = part.Rated && (c.Rated || c.Weight == 0)
	c.Weight += part.Weight
	c.Percent = hundredths(c.Percent + part.Percent)
	c.Points = hundredths(c.Points + part.Points)
	c.Ahead = hundredths(c.Ahead + part.Ahead)
	c.Burn += part.Burn
}

// risk is how far a count on one account may be too low.
type risk struct {
	// costUncertain means that the cost is a guess from the plan, or rests on a small rise.
	costUncertain bool
	// points is how much more the use since the last reading could cost, if the cost is uncertain.
	points float64
}

// countOn prices a job's replies on one account.
func countOn(
	account usage.NamedAccount,
	replies *forecast.ReplyLog,
	learned *forecast.Account,
	now time.Time,
) (Count, risk) {
	limit := usage.Limit{Seconds: usage.FiveHours}
	timed := slices.DeleteFunc(account.WideLimits(), func(l usage.Limit) bool { return l.Seconds == 0 })
	if len(timed) > 0 {
		limit = slices.MinFunc(timed, func(a, b usage.Limit) int { return int(a.Seconds - b.Seconds) })
	}
	cost := learned.Meter(limit).CostOf(replies, limit, now)
	scale := learned.Costs().Scale(limit)
	count := Count{
		Use: Use{
			Points:  cost.Points / scale,
			Percent: cost.Points,
			Window:  limit.Title(),
			Weight:  cost.Weight,
			Rated:   cost.Rated,
		},
		Ahead: cost.Ahead / scale,
		Burn:  cost.Burn / scale,
	}
	client, _ := agent.GuardableOn(account.Provider)
	if !client.Hooks.EndsTurn {
		count.Ahead *= 2 // Each refusal costs one more request.
	}
	rate := learned.Meter(limit).Cost()
	unread := replies.Between(learned.Replies.AsOf(limit), now.Add(forecast.ClockSlack)) / scale
	switch {
	case unread > 0 && !cost.Rated:
		return count, risk{costUncertain: true, points: unread * (rate.Most - rate.Typical)}
	case unread > 0 && rate.StdErr > maxStdErr:
		return count, risk{costUncertain: true, points: unread * rate.StdErr * cost.Points / cost.Weight}
	}
	return count, risk{costUncertain: rate.StdErr > maxStdErr}
}

func hundredths(n float64) float64 { return math.Round(n*100) / 100 }
