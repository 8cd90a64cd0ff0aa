package guard

import (
	"maps"
	"math"
	"slices"
	"time"

	"brimline/app/agent"
	"brimline/app/engine/observer"
	"brimline/app/forecast"
	"brimline/app/usage"
)

// Use is what a job has used of its account.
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

// JobUse is the count of one job.
type JobUse struct {
	Use
	// Started is the job's, since a session can take a new budget.
	Started time.Time `json:"started"`
	// Ahead is the points that would still follow if the job were stopped now.
	Ahead float64 `json:"ahead,omitempty"`
	// Burn is in points per second.
	Burn float64 `json:"-"`
	// Final is set once the logs were read after the job's end.
	Final bool `json:"final,omitempty"`
}

// Estimate is where a limit is thought to stand, when use since its last reading has raised it.
type Estimate struct {
	Account string    `json:"account"`
	Limit   string    `json:"limit"` // as usage.Limit.Key
	Percent float64   `json:"percent"`
	EndsAt  time.Time `json:"ends_at"`
}

// UseOf is the count of a job, which is zero until the guard has seen it.
func (c Control) UseOf(id string, job Job) JobUse {
	use := c.Jobs[id]
	if use.Started.Equal(job.Started) {
		return use
	}
	return JobUse{}
}

// budgetsReadWithin is how soon an account's budgets need a reading, since each is only as exact as its last one is
// near.
func (c Control) budgetsReadWithin(arming Arming, account usage.Account) time.Duration {
	within := noHurry
	for id, job := range arming.Jobs {
		use := c.Jobs[id]
		if job.Budget > 0 && job.Refused == 0 && use.Burn > 0 && job.working() &&
			job.In(account.Provider, account.Folders) {
			approach := min((job.Budget-use.Points)/use.Burn/approachSteps, forecast.SustainedReadings.Seconds())
			within = min(within, max(time.Duration(approach*float64(time.Second)), forecast.ClosestReadings))
		}
	}
	return within
}

// EstimateOf is the zero Estimate for a limit that stands at its reading.
func (c Control) EstimateOf(account string, limit usage.Limit, now time.Time) Estimate {
	for _, e := range c.Estimates {
		if e.Account == account && e.Limit == limit.Key() && now.Before(e.EndsAt) {
			return e
		}
	}
	return Estimate{}
}

func estimatesOf(account string, views []limitView) (estimates []Estimate) {
	for _, view := range views {
		if view.Known && view.Since > 0 {
			estimates = append(
				estimates,
				Estimate{account, view.limit.Key(), hundredths(view.Percent()), view.EndsAt.UTC()},
			)
		}
	}
	return estimates
}

func hundredths(n float64) float64 { return math.Round(n*100) / 100 }

// jobLog is what is kept in memory about one job.
type jobLog struct {
	// before is what an earlier process had counted.
	before  JobUse
	replies forecast.ReplyLog
}

// budgetScan is how old the last scan may be at a look, while a job with a budget is at work.
const budgetScan = 2 * time.Second

// countJobs also reports whether the logs should be read now.
func (o *Observer) countJobs(arming Arming, in observer.Input) (uses map[string]JobUse, readLogs bool) {
	maps.DeleteFunc(
		o.jobs,
		func(id string, log *jobLog) bool { return !log.before.Started.Equal(arming.Jobs[id].Started) },
	)
	for id, job := range arming.Jobs {
		if job.over(in.Now) {
			continue
		}
		if uses == nil {
			uses = map[string]JobUse{}
		}
		if o.jobs[id] == nil {
			o.jobs[id] = &jobLog{before: o.control.UseOf(id, job)}
			o.jobs[id].before.Started = job.Started
		}
		use := o.jobs[id].before
		if account, found := job.Find(in.Accounts); found {
			use = o.jobs[id].count(job, account, o.learner.Account(account.ID), in)
		}
		// The clock may have been set back since the end.
		use.Final = !job.Ended.IsZero() && (in.LogsReadAt.After(job.Ended) || in.Now.Before(job.Ended))
		// Scans that fall between ticks can be 9 seconds apart, which a budget cannot afford.
		overdue := job.Budget > 0 && job.working() && use.Burn > 0 && usage.Age(in.LogsReadAt, in.Now) > budgetScan
		uses[id] = use
		readLogs = readLogs || overdue || (!job.Ended.IsZero() && !use.Final)
	}
	return uses, readLogs
}

func (l *jobLog) count(job Job, account usage.NamedAccount, learned *forecast.Account, in observer.Input) JobUse {
	for _, reply := range in.Replies {
		_, own := job.Sessions[SessionKey(reply.Session)]
		started := !reply.At.Before(job.Started) || in.Now.Before(job.Started) // the clock may have been set back
		if own && reply.Account == account.ID && reply.Weight > 0 && started &&
			(job.Ended.IsZero() || !reply.At.After(job.Ended)) {
			l.replies.Add(reply.At, reply.Weight*learned.Costs().Factors.Of(reply.Model), reply.Took)
		}
	}
	limit := usage.Limit{Seconds: usage.FiveHours}
	timed := slices.DeleteFunc(
		account.WideLimits(),
		func(l usage.Limit) bool { return l.Seconds == 0 },
	)
	if len(timed) > 0 {
		limit = slices.MinFunc(timed, func(a, b usage.Limit) int { return int(a.Seconds - b.Seconds) })
	}
	cost := learned.Meter(limit).CostOf(&l.replies, limit, in.Now)
	scale := learned.Costs().Scale(limit)
	use := l.before
	use.Window, use.Weight, use.Rated = limit.Title(), use.Weight+cost.Weight, cost.Rated
	use.Percent = hundredths(use.Percent + cost.Points)
	use.Points = hundredths(use.Percent / scale)
	use.Ahead = hundredths(cost.Ahead / scale)
	client, _ := agent.GuardableOn(job.Provider)
	if !client.Hooks.EndsTurn {
		use.Ahead *= 2 // each refusal costs one more request
	}
	use.Burn = cost.Burn / scale
	return use
}
