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
	// FreshFor is how long a reading is relied on.
	FreshFor = usage.FreshFor
)

// Judge follows one account. It does so while the account is not guarded too,
// so that it is ready when it is.
type Judge struct {
	use    *forecast.Account
	agents int
	// reserve is the one in force.
	reserve Reserve
}

// NewJudge returns a judge that goes by what is learned of the account's use.
func NewJudge(use *forecast.Account) *Judge { return &Judge{use: use} }

// countAgents takes the number of agents that called a hook lately enough to have a request under way.
func (j *Judge) countAgents(calledSince func(time.Time) int, now time.Time) {
	j.agents = calledSince(now.Add(-max(2*j.use.Replies.RequestTime(now), CallInterval*3/2)))
}

// InUse reports whether replies were logged lately.
func (j *Judge) InUse(now time.Time) bool { return j.use.Replies.Between(now.Add(-FreshFor), now) > 0 }

// Decision is an account's next entry, and how soon after its last reading it should be read again.
type Decision struct {
	Entry
	ReadWithin time.Duration // 0 for no sooner than usual
	Estimates  []Estimate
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
	views := j.look(last, account, now)
	if !armed {
		// An unarmed entry holds no figures, or control.json would be rewritten at each reading.
		return Decision{Entry: e, Estimates: estimatesOf(account.ID, views)}
	}
	e.Armed, e.Since, e.ToldLost, e.ExtraUsage = true, cmp.Or(last.Since, now.UTC()), last.ToldLost, account.Wallet
	readAt := usage.Limit{ReadAt: account.VerifiedAt}.Trusted(now).ReadAt
	within := noHurry
	for _, view := range views {
		rule := ruleFor(view.limit, settings).keeping(j.reserve.Of(account, view.limit, view.EndsAt))
		gauge := rule.judge(last.find(view.limit), view, now)
		gauge.Families = account.Info.Pools[gauge.Scope]
		e.add(gauge)
		e.addFigure(view, gauge, rule.applies(view.EndsAt, view.Timed, now), now)
		if view.limit.AccountWide() && view.limit.ReadAt.After(readAt) {
			readAt = view.limit.ReadAt
		}
		// A recent reading from a status line or log makes an early request needless, unless it has missed much.
		wish := rule.readWithin(gauge, view, now)
		if now.Sub(view.limit.ReadAt) >= wish || view.Lagging >= 2 {
			within = min(within, wish)
		}
	}
	if !readAt.IsZero() {
		e.ValidUntil = new(readAt.Add(FreshFor).UTC().Truncate(time.Second))
	}
	e.settle(last, now)
	if within == noHurry {
		within = 0
	}
	return Decision{Entry: e, ReadWithin: within, Estimates: estimatesOf(account.ID, views)}
}

// limitView is one limit's latest reading, and where it is estimated to stand.
type limitView struct {
	limit usage.Limit
	forecast.Estimate
	// unreadable means that a new reading cannot be had now.
	unreadable bool
}

// look follows each limit that the account has, and any other that still pauses it.
func (j *Judge) look(last Entry, account usage.NamedAccount, now time.Time) (views []limitView) {
	limits := j.use.Limits(account.Account, now)
	for _, g := range last.All() {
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

// addFigure lists a limit that has a figure.
func (e *Entry) addFigure(view limitView, gauge Gauge, watched bool, now time.Time) {
	if !view.limit.Known(now) {
		return
	}
	status := statusOf(view.limit, now)
	status.Watched = watched
	if gauge.Trip != nil {
		status.ResumeAt = &gauge.Trip.ResumeAt
	}
	e.list(view.limit, status, now)
}

func statusOf(limit usage.Limit, now time.Time) LimitStatus {
	return LimitStatus{Name: limit.Title(), Percent: limit.Used(now)}
}

func (s *Status) list(limit usage.Limit, status LimitStatus, now time.Time) {
	s.Estimated = s.Estimated || limit.Figure(now).Basis == usage.BasisEstimated
	s.Limits = append(s.Limits, status)
	switch {
	case !limit.AccountWide():
	case limit.Window() == usage.WindowSession:
		s.FiveHourPercent = &status.Percent
	case limit.Window() == usage.WindowWeek:
		s.WeeklyPercent = &status.Percent
	}
}

// settle sets the state that follows from the account-wide gauges.
func (e *Entry) settle(last Entry, now time.Time) {
	fresh := e.ValidUntil != nil && now.Before(*e.ValidUntil)
	wide := slices.DeleteFunc(e.All(), func(g Gauge) bool { return g.Scope != "" })
	warning := slices.ContainsFunc(wide, func(g Gauge) bool { return g.Warning })
	tripped := slices.DeleteFunc(wide, func(g Gauge) bool { return g.Trip == nil })
	switch {
	case len(tripped) > 0:
		e.pause(tripped)
		e.PausedAt = cmp.Or(last.PausedAt, now.UTC())
	case fresh && warning:
		e.State, e.Phase = StateRun, PhaseWarning
	case fresh:
		e.State, e.Phase = StateRun, PhaseNormal
	case usage.Age(e.Since, now) < FirstReadingWait:
		e.State, e.Phase = StateUnknown, PhaseWaiting
	default:
		e.State, e.Phase = StateUnknown, PhaseLost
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
			e.list(limit, statusOf(limit, now), now)
		}
	}
	return e
}
