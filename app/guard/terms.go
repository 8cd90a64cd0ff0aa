package guard

import (
	"time"

	"brimline/app/agent"
	"brimline/app/config"
	"brimline/app/forecast"
	"brimline/app/usage"
)

// Terms implements usage.Terms with the rule that pauses agents, so that no answer offers points which the guard
// would withhold.
type Terms struct {
	Settings config.Guard
	Arming   Arming
	Control  Control
	Reserve  Reserve
	// Costs is called only once a job's size matters.
	Costs func() forecast.Costs
	// ForJob counts the thresholds on every account, since a job is guarded wherever it starts.
	ForJob bool
	// Caller is the session that asks, if any, and CallersAccount the id of its account.
	Caller         Caller
	CallersAccount string
	Now            time.Time
}

// Ceiling implements usage.Terms.
func (t Terms) Ceiling(a usage.NamedAccount, l usage.Limit, at time.Time) usage.Ceiling {
	endsAt := l.EndsAt(at)
	if endsAt.IsZero() {
		endsAt = at.Add(l.Length()) // The window begins with the work.
	}
	guarded := t.ForJob || (t.Arming.Watches(a.Provider, a.Folders, t.Now) && agent.CanHold(a.Account))
	// The caller's own session may go further than others, but a job that it starts may not.
	own := !t.ForJob && t.CallersAccount != "" && a.ID == t.CallersAccount
	lowest := usage.Ceiling{Percent: 100}
	for _, rule := range t.Reserve.rules(a, l, endsAt, t.Settings) {
		reserve := rule.kept.kind != ""
		if reserve && own && t.Caller.typed(t.Now) {
			continue
		}
		if (guarded || reserve) && rule.applies(endsAt, !l.ResetsAt.IsZero(), at) && rule.pause < lowest.Percent {
			lowest = usage.Ceiling{Percent: rule.pause, Reserve: reserve}
		}
	}
	allowance := t.Arming.Allowed[t.Caller.Session]
	for _, c := range allowance.Ceilings {
		if own && allowance.Account == a.ID && c.Limit == l.Title() && at.Before(c.Until) {
			lowest.Percent = max(lowest.Percent, min(c.Percent, 100))
		}
	}
	return lowest
}

// Claimed implements usage.Terms.
func (t Terms) Claimed(a usage.NamedAccount) float64 { return t.Control.Claimed(t.Arming, a.Account) }

// Scale implements usage.Terms.
func (t Terms) Scale(a usage.NamedAccount, l usage.Limit) float64 {
	return t.Costs().Accounts[a.ID].Scale(l)
}
