package guard

import (
	"cmp"
	"slices"
	"time"

	"brimline/app/config"
	"brimline/app/forecast"
	"brimline/app/usage"
)

const (
	// FirstReadingWait is how long a newly armed guard waits for a reading.
	FirstReadingWait = 45 * time.Second
	// CallInterval is how often a held call says that its agent is still there.
	CallInterval = time.Minute
)

// Judge makes the guard's decisions for one account. It also follows an account that is not guarded, so that its
// estimates are ready as soon as the guard is armed.
type Judge struct {
	use    *forecast.Account
	agents int
	// held is how many of the agents wait with no allowance, and so send no request during a pause.
	held int
	// reserve is the one in force.
	reserve Reserve
}

// NewJudge returns a judge that goes by what is learned of the account's use.
func NewJudge(use *forecast.Account) *Judge { return &Judge{use: use} }

// Keep sets the reserve that later decisions must leave unused.
func (j *Judge) Keep(reserve Reserve) { j.reserve = reserve }

// countAgents records how many agents called a hook so recently that they may have a request under way.
func (j *Judge) countAgents(calledSince func(time.Time) int, now time.Time) {
	j.agents = calledSince(now.Add(-max(2*j.use.Replies.RequestTime(now), CallInterval*3/2)))
}

// InUse reports whether replies were logged recently.
func (j *Judge) InUse(now time.Time) bool {
	return j.use.Replies.Between(now.Add(-usage.FreshFor), now) > 0
}

// Decision is an account's next entry, and how soon after its last reading it should be read again.
type Decision struct {
	Entry
	ReadWithin time.Duration // 0 for no sooner than usual
}

// Decide works out the account's next entry from the last one and the current readings.
func (j *Judge) Decide(
	last Entry,
	account usage.NamedAccount,
	armed bool,
	settings config.Guard,
	now time.Time,
) Decision {
	e := Entry{
		Provider: account.Provider,
		Folders:  account.Folders,
		Status:   Status{Account: account.ID, Name: account.Name, State: StateIdle, Phase: PhaseIdle},
	}
	views := j.limitViews(last, account, now)
	if !armed {
		// An unarmed entry holds no figures, or control.json would be rewritten at each reading.
		return Decision{Entry: e}
	}
	e.Armed = true
	e.Since = cmp.Or(last.Since, now.UTC())
	e.ToldLost = last.ToldLost
	e.ExtraUsage = account.Wallet
	e.Gauges = []Gauge{}
	readAt := usage.Limit{ReadAt: account.VerifiedAt}.Trusted(now).ReadAt
	within := noHurry
	for _, view := range views {
		status := statusOf(view.limit, now)
		needed := noHurry
		for _, rule := range j.reserve.rules(account, view.limit, view.EndsAt, settings) {
			gauge := rule.judge(last.gauge(view.limit, rule.kept.kind), view, now)
			gauge.Brink = gauge.Trip != nil && j.onBrink(view.limit, now)
			gauge.Families = account.Info.Pools[gauge.Scope]
			if gauge.Trip != nil || !gauge.WarnedFor.IsZero() {
				e.Gauges = append(e.Gauges, gauge)
			}
			status.add(rule, gauge, view, now)
			needed = min(needed, rule.readWithin(gauge, view, now))
		}
		if view.limit.Known(now) {
			e.list(view.limit, status)
		}
		if view.limit.AccountWide() && view.limit.ReadAt.After(readAt) {
			readAt = view.limit.ReadAt
		}
		// A recent reading from a status line or a log makes an early request needless, unless that reading is
		// estimated to have missed 2 points or more.
		if now.Sub(view.limit.ReadAt) >= needed || view.Lagging >= 2 {
			within = min(within, needed)
		}
	}
	if !readAt.IsZero() {
		e.ValidUntil = new(readAt.Add(usage.FreshFor).UTC().Truncate(time.Second))
	}
	e.settle(last, now)
	if within == noHurry {
		within = 0
	}
	return Decision{Entry: e, ReadWithin: within}
}

// onBrink reports whether a paused limit could be overrun by the agents that go on, as the early pause judges it.
// Until the cost of replies is learned, those since the last reading count as the most that is plausible for the plan.
func (j *Judge) onBrink(limit usage.Limit, now time.Time) bool {
	meter := j.use.Meter(limit)
	worstCase := meter.Estimate(limit, max(j.agents-j.held, 1), now).WorstCase(now)
	cost := meter.Cost()
	if cost.PerUSD == 0 {
		worstCase += meter.Replies.Between(meter.Replies.AsOf(limit), now) * cost.Most
	}
	return worstCase >= 100
}

// limitView is one limit's latest reading, and where it is estimated to stand.
type limitView struct {
	limit usage.Limit
	forecast.Estimate
	// unreadable means that a new reading cannot be had now.
	unreadable bool
}

// limitViews estimates each limit that the account has, and each limit that it no longer lists but is paused for.
func (j *Judge) limitViews(last Entry, account usage.NamedAccount, now time.Time) (views []limitView) {
	limits := j.use.Limits(account.Account, now)
	for _, g := range last.Gauges {
		limit := g.limit()
		listed := slices.ContainsFunc(limits, func(l usage.Limit) bool { return l.Key() == limit.Key() })
		if g.Trip != nil && !listed {
			// A limit that the provider no longer gives has no figure, as of its last answer.
			limit.ReadAt = account.VerifiedAt
			limits = append(limits, limit.Trusted(now))
		}
	}
	unreadable := account.Status != usage.StatusOK || account.RetryAt.After(now)
	for _, limit := range limits {
		estimate := j.use.Meter(limit).Estimate(limit, j.agents, now)
		limit.Estimate = estimate.Outlook().Estimate
		views = append(views, limitView{limit, estimate, unreadable})
	}
	return views
}

func statusOf(limit usage.Limit, now time.Time) LimitStatus {
	figure := limit.Figure(now)
	return LimitStatus{Name: limit.Title(), Percent: figure.Percent, Basis: figure.Basis, ShowLeft: figure.ShowLeft}
}

// add notes how the limit stands against one of its ceilings.
func (l *LimitStatus) add(r rule, g Gauge, view limitView, now time.Time) {
	l.Watched = l.Watched || r.applies(view.EndsAt, view.Timed, now)
	l.Reserve = max(l.Reserve, r.kept.points)
	if g.Trip != nil && (l.ResumeAt == nil || g.Trip.ResumeAt.After(*l.ResumeAt)) {
		l.ResumeAt = new(g.Trip.ResumeAt)
		l.ResetsAt = new(g.Trip.until())
	}
}

// list adds a limit to the status.
func (s *Status) list(limit usage.Limit, status LimitStatus) {
	s.Estimated = s.Estimated || status.Basis == usage.BasisEstimated
	s.Limits = append(s.Limits, status)
	s.setWidePercent(limit, &status.Percent)
}

// settle sets the state that follows from the account-wide gauges.
func (e *Entry) settle(last Entry, now time.Time) {
	tripped := e.gaugesWhere(func(g Gauge) bool { return g.Scope == "" && g.Trip != nil })
	switch {
	case len(tripped) > 0:
		e.pause(tripped)
		e.PausedAt = cmp.Or(last.PausedAt, now.UTC())
	case e.ValidUntil != nil && now.Before(*e.ValidUntil):
		e.run(e.gaugesWhere(func(g Gauge) bool { return g.Scope == "" }))
	case usage.Age(e.Since, now) < FirstReadingWait:
		e.State = StateUnknown
		e.Phase = PhaseWaiting
	default:
		e.State = StateUnknown
		e.Phase = PhaseLost
	}
}

// DecideMock judges the mock as if it were an account that is read all the time.
func DecideMock(last Entry, mock Mock, settings config.Guard, now time.Time) Entry {
	if !last.Since.Equal(mock.At) {
		last = Entry{Since: mock.At}
	}
	limit := usage.Limit{Seconds: usage.FiveHours, Percent: new(0.0), ReadAt: now.Truncate(time.Minute)}
	if !now.Before(mock.At.Add(-forecast.ClockSlack)) && now.Before(mock.ResetsAt) {
		limit.Percent = &mock.Percent
		limit.ResetsAt = mock.ResetsAt
	}
	account := usage.NamedAccount{
		Name:    "Mock",
		Account: usage.Account{Identity: usage.Identity{ID: MockAccount}, Limits: []usage.Limit{limit}},
	}
	settings.CooldownMarginSeconds = 0
	entry := NewJudge(new(forecast.Account)).Decide(last, account, true, settings, now).Entry
	entry.Mock = true
	return entry
}

// Unjudged is the entry of an account that nobody guards.
func Unjudged(account usage.NamedAccount, now time.Time) Entry {
	e := Entry{Provider: account.Provider, Folders: account.Folders, Status: Status{
		Account: account.ID, Name: account.Name, State: StateIdle, Phase: PhaseIdle, ExtraUsage: account.Wallet,
	}}
	for _, limit := range account.Limits {
		if limit.Known(now) {
			e.list(limit, statusOf(limit, now))
		}
	}
	return e
}
