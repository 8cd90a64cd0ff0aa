package guard

import (
	"cmp"
	"errors"
	"maps"
	"reflect"
	"slices"
	"time"

	"brimline/app/agent"
	"brimline/app/engine/observer"
	"brimline/app/forecast"
	"brimline/app/guard/job"
	"brimline/app/usage"
)

// Store is the guard's part of Brimline's folder.
type Store interface {
	Arming() (Arming, error)
	GuardControl() (Control, error)
	SaveGuardControl(Control) error
	RecordPause(Pause) error
	// AgentsAtWork counts an account's agents that have called a hook since that time.
	AgentsAtWork(account string, since time.Time) int
	HeldCalls() []Held
}

// Observer runs the guard inside the engine: it judges each reading, stores the decisions and tells the user of them.
type Observer struct {
	// WouldHold reports whether a pause of an account would hold any agent. If it is nil, every pause would.
	WouldHold func(observer.Input, usage.NamedAccount) bool

	store     Store
	learner   *forecast.Learner
	loaded    bool
	control   Control
	unsaved   bool
	checkedAt time.Time
	watches   map[string]*watch // by account id
	counter   *job.Counter
}

// watch is what is kept in memory about one account.
type watch struct {
	*Judge
	lostAt time.Time // when this process first found it without readings
	heldAt time.Time // when it last found that a pause would hold an agent
}

// checkInterval is how often an unchanged control.json is looked at, in case it was deleted or damaged.
const checkInterval = 30 * time.Second

// NewObserver returns an observer that goes on from the stored decisions. The learner must observe first.
func NewObserver(store Store, learner *forecast.Learner) *Observer {
	return &Observer{store: store, learner: learner, watches: map[string]*watch{}, counter: job.NewCounter(learner)}
}

// Observe implements observer.Observer.
func (o *Observer) Observe(in observer.Input) (observer.Output, error) {
	arming, err := o.store.Arming()
	if err == nil && !o.loaded {
		o.control, err = o.store.GuardControl()
		o.loaded = err == nil
	}
	if err != nil {
		return observer.Output{}, err
	}
	next, output := o.decide(arming, in)
	for i := range next.Accounts {
		output.Notices = append(output.Notices, o.notices(&next.Accounts[i], arming, in)...)
	}
	maps.DeleteFunc(o.watches, func(account string, _ *watch) bool { return next.Find(account).Account == "" })
	return output, errors.Join(o.recordPauses(next, in.Now), o.save(next, in.Now))
}

func (o *Observer) watch(account string) *watch {
	if o.watches[account] == nil {
		o.watches[account] = &watch{Judge: NewJudge(o.learner.Account(account))}
	}
	return o.watches[account]
}

func (o *Observer) decide(arming Arming, in observer.Input) (next Control, output observer.Output) {
	next.Accounts = []Entry{}
	output.ReadWithin = map[string]time.Duration{}
	next.Jobs, output.ReadLogs = o.counter.Count(arming.Jobs, o.control.Jobs, in)
	for _, account := range o.guardable(in) {
		armed := arming.Watches(account.Provider, account.Folders, in.Now)
		judge := o.watch(account.ID)
		if armed {
			judge.countAgents(func(since time.Time) int { return o.store.AgentsAtWork(account.ID, since) }, in.Now)
		}
		judge.held = o.heldOn(account.ID, arming, in.Now)
		judge.Keep(arming.Reserve.AsOf(in.Now))
		decision := judge.Decide(o.control.Find(account.ID), account, armed, in.Settings.Guard, in.Now)
		o.checkHold(&decision.Entry, account, in)
		next.Accounts = append(next.Accounts, decision.Entry)
		within := min(cmp.Or(decision.ReadWithin, noHurry), next.budgetsReadWithin(arming, account.Account))
		// A paused account needs no readings, unless a session that was allowed to go on is using it.
		if arming.allowsOn(decision.Entry, in.Now) {
			within = min(within, forecast.ClosestReadings)
		}
		if within < noHurry {
			output.ReadWithin[account.ID] = within
		}
	}
	if arming.Mock != nil && arming.Any(in.Now) {
		mock := DecideMock(o.control.Find(MockAccount), *arming.Mock, in.Settings.Guard, in.Now)
		next.Accounts = append(next.Accounts, mock)
	}
	return next, output
}

// checkHold notes whether an entry's warning or pause reaches an agent. That takes reading the agents' files, so a
// good answer is kept for a while.
func (o *Observer) checkHold(e *Entry, account usage.NamedAccount, in observer.Input) {
	if o.WouldHold == nil || !slices.ContainsFunc(e.Gauges, func(g Gauge) bool { return g.Warning || g.Trip != nil }) {
		return
	}
	last := o.control.Find(e.Account)
	w := o.watch(e.Account)
	e.HeldFrom = last.HeldFrom
	if !last.Unheld && last.Phase == e.Phase && usage.Age(w.heldAt, in.Now) < checkInterval {
		return
	}
	e.Unheld = !o.WouldHold(in, account)
	if e.Unheld {
		return
	}
	w.heldAt = in.Now
	if last.Unheld {
		e.HeldFrom = in.Now.UTC()
	}
}

// heldOn counts an account's held calls that no allowance would free.
func (o *Observer) heldOn(account string, arming Arming, now time.Time) (count int) {
	if !slices.ContainsFunc(o.control.Find(account).Gauges, func(g Gauge) bool { return g.Trip != nil }) {
		return 0
	}
	for _, call := range o.store.HeldCalls() {
		if call.Account == account && !arming.Allowed[call.Session].live(now) {
			count++
		}
	}
	return count
}

// guardable lists the accounts whose agents can be held. A paused one stays
// while its provider's accounts are not known, as after usage.json was lost.
func (o *Observer) guardable(in observer.Input) []usage.NamedAccount {
	accounts := slices.DeleteFunc(slices.Clone(in.Accounts), func(a usage.NamedAccount) bool {
		return !agent.CanHold(a.Account)
	})
	for _, e := range o.control.Accounts {
		if e.Paused(in.Now) && in.Settings.Providers[e.Provider] &&
			!slices.ContainsFunc(in.Accounts, func(a usage.NamedAccount) bool { return a.Provider == e.Provider }) {
			identity := usage.Identity{ID: e.Account, Provider: e.Provider}
			paused := usage.Account{Identity: identity, Folders: e.Folders}
			accounts = append(accounts, usage.NamedAccount{Name: e.Name, Account: paused})
		}
	}
	return accounts
}

// pauses lists the pauses that can hold an agent, both of whole accounts and of single models.
func (c Control) pauses() (all []Pause) {
	for _, e := range c.Accounts {
		if e.Unheld {
			continue
		}
		if e.PauseReason != nil && e.ResumeAt != nil {
			all = append(all, e.record(""))
		}
		for scope, paused := range e.modelPauses() {
			all = append(all, paused.record(scope))
		}
	}
	return all
}

// record describes the pause of a paused entry.
func (e Entry) record(scope string) Pause {
	start := e.PausedAt
	if e.HeldFrom.After(start) {
		start = e.HeldFrom
	}
	return Pause{
		Account: e.Account, Reason: *e.PauseReason, Limits: e.PauseLimits, ForReserve: e.ForReserve,
		Scope: scope, Start: start, End: *e.ResumeAt, ResetsAt: e.ResetsAt,
	}
}

func (o *Observer) recordPauses(next Control, now time.Time) error {
	var faults []error
	earlier := o.control.pauses()
	present := next.pauses()
	for _, pause := range earlier {
		if pause.End.After(now) && !slices.ContainsFunc(present, pause.same) {
			pause.End = now.UTC()
			faults = append(faults, o.store.RecordPause(pause))
		}
	}
	for _, pause := range present {
		if !slices.ContainsFunc(earlier, func(known Pause) bool { return reflect.DeepEqual(known, pause) }) {
			faults = append(faults, o.store.RecordPause(pause))
		}
	}
	return errors.Join(faults...)
}

// save stores the decisions if they have changed, and tries again after a failed write. It writes nothing for
// someone who does not use the guard.
func (o *Observer) save(next Control, now time.Time) error {
	inUse := next.Armed() || o.control.Armed() || len(next.Jobs)+len(o.control.Jobs) > 0
	if inUse && !reflect.DeepEqual(next, o.control) {
		o.unsaved = true
	}
	o.control = next
	if !o.unsaved && next.Armed() && usage.Age(o.checkedAt, now) >= checkInterval {
		stored, _ := o.store.GuardControl()
		o.unsaved = !stored.Armed()
		o.checkedAt = now
	}
	if !o.unsaved {
		return nil
	}
	err := o.store.SaveGuardControl(next)
	o.unsaved = err != nil
	return err
}
