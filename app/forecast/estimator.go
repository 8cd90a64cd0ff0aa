package forecast

import (
	"cmp"
	"slices"
	"time"

	"brimline/app/engine/observer"
	"brimline/app/usage"
)

// Estimator is the observer that gives the engine each limit's outlook, to store beside its reading.
// The Learner must observe first.
type Estimator struct{ Learner *Learner }

// Observe implements observer.Observer.
func (e Estimator) Observe(in observer.Input) (observer.Output, error) {
	const noAgents = 0 // Requests that are under way matter to the guard, but are not part of the figure.
	output := observer.Output{Outlooks: map[string]map[string]usage.Outlook{}}
	for _, account := range in.Accounts {
		learned := e.Learner.Account(account.ID)
		outlooks := map[string]usage.Outlook{}
		for _, limit := range learned.Limits(account.Account, in.Now) {
			outlooks[limit.Key()] = learned.Meter(limit).Estimate(limit, noAgents, in.Now).Outlook()
		}
		output.Outlooks[account.ID] = outlooks
	}
	return output, nil
}

// Limits lists the limits that the account's use counts against, with times mended that a wrong clock has skewed.
// Some providers leave the 5-hour window out until it starts, so it is added with no figure. But if replies were
// logged well before an answer that still left it out, the plan has none.
func (a *Account) Limits(account usage.Account, now time.Time) []usage.Limit {
	limits := slices.Clone(account.Limits)
	short := usage.Limit{Seconds: usage.FiveHours}
	listed := slices.ContainsFunc(limits, func(l usage.Limit) bool { return l.Key() == short.Key() })
	answeredAt := account.VerifiedAt
	if !listed && a.Replies.Between(answeredAt.Add(-usage.FreshFor), answeredAt.Add(-ClosestReadings)) == 0 {
		limits = append(limits, short)
	}
	for i, limit := range limits {
		limit.ReadAt = cmp.Or(limit.ReadAt, answeredAt)
		limits[i] = limit.Trusted(now)
	}
	return limits
}
