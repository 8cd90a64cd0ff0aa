package engine

import (
	"cmp"
	"context"
	"reflect"
	"sync"
	"time"

	"brimline/app/config"
	"brimline/app/provider"
	"brimline/app/usage"
)

const (
	// tickInterval bounds how late the engine notices the clock or a missed file event.
	tickInterval = 5 * time.Second
	// signInInterval is how often sign-ins are looked at between requests.
	signInInterval = time.Minute
	tidyInterval   = time.Hour
)

// run is the state of one run. Only the goroutine in loop touches it; slow work
// happens on others, which hand back a function that applies the result.
type run struct {
	*Engine
	ctx     context.Context
	workers sync.WaitGroup
	results chan func()

	settings config.Settings
	// settingsSeenAt is when config.json was last found to exist.
	settingsSeenAt time.Time
	sources        []*source
	scanner        scanner
	saved          usage.Snapshot
	// earlier holds what live runs read, until its account is found.
	earlier Budgets
	// passive wait here until their provider's accounts are known.
	passive []usage.PassiveReading
	// readWithin is the reviewers' wish for tighter polling, by account id.
	readWithin map[string]time.Duration
	// refreshing are the requests that the round under way will answer.
	refreshing []string
	tidiedAt   time.Time
	faults     map[string]bool
	failing    string // as last reported
}

// source is one provider and its accounts.
type source struct {
	provider.Provider
	info     usage.ProviderInfo
	accounts []*tracked

	lookedAt time.Time
	looking  bool
	demand   demand
}

// Run takes readings until ctx ends. The caller holds the writer's lock, and
// signals on changed when something in the folder may have changed.
func (e *Engine) Run(ctx context.Context, changed <-chan struct{}) error {
	r, stop, err := e.start(ctx)
	if err != nil {
		return err
	}
	defer stop()
	ticker := time.NewTicker(tickInterval)
	defer ticker.Stop()
	r.readInbox()
	for {
		r.dispatch()
		r.observe()
		r.reportFailing(cmp.Or(r.save(), r.unbudgeted(), r.scanner.err))
		if r.refreshing != nil && r.settled() {
			r.Store.AnswerRefresh(r.refreshing)
			r.refreshing = nil
		}
		select {
		case <-ctx.Done():
			return nil
		case apply := <-r.results:
			apply()
		case <-changed:
			r.readInbox()
		case <-ticker.C:
			r.readInbox()
			r.tidy()
		}
	}
}

// Refresh takes one reading of limits and logs, and stores it. The caller holds the writer's lock.
func (e *Engine) Refresh(ctx context.Context) error {
	r, stop, err := e.start(ctx)
	if err != nil {
		return err
	}
	defer stop()
	r.takePassiveReadings()
	// Limits are stored as they arrive, however long the scan takes.
	if err := r.round(r.save); err != nil {
		return err
	}
	r.observe()
	r.tidy()
	r.workers.Wait() // for notices
	return cmp.Or(r.unbudgeted(), r.scanner.err)
}

// Live asks the providers and returns the result without storing it.
func (e *Engine) Live(ctx context.Context) (usage.Snapshot, error) {
	limitsOnly := *e
	limitsOnly.Logs, limitsOnly.live = nil, true
	r, stop, err := limitsOnly.start(ctx)
	if err != nil {
		return usage.Snapshot{}, err
	}
	defer stop()
	r.passive = e.Store.PassiveReadings()
	err = r.round(func() error { return nil })
	return usage.Snapshot{UpdatedAt: e.Now().UTC(), Accounts: r.accounts()}, err
}

// Accounts finds the accounts of the providers that are on, going on from the known ones. It sends and stores nothing.
func (e *Engine) Accounts(ctx context.Context, settings config.Settings, known []usage.Account) []usage.Account {
	var accounts []usage.Account
	for _, p := range e.Providers {
		if id := p.Info().ID; settings.Providers[id] {
			for _, account := range regroup(track(known, id), p.SignIns(ctx, settings), e.Now()) {
				accounts = append(accounts, account.Account)
			}
		}
	}
	return accounts
}

func track(accounts []usage.Account, providerID string) (own []*tracked) {
	for _, account := range accounts {
		if account.Provider == providerID {
			own = append(own, &tracked{Account: account, recorded: account.Limits})
		}
	}
	return own
}

func (e *Engine) start(ctx context.Context) (r *run, stop func(), err error) {
	r = &run{Engine: e, results: make(chan func()), faults: map[string]bool{}}
	if r.settings, err = e.Store.Settings(); err != nil {
		return nil, nil, err
	}
	if r.saved, err = e.Store.ResumeSnapshot(); err != nil {
		return nil, nil, err
	}
	r.earlier, _ = e.Store.Budgets() // asking reports any fault
	for _, p := range e.Providers {
		s := &source{Provider: p, info: p.Info()}
		if r.settings.Providers[s.info.ID] {
			s.accounts = track(r.saved.Accounts, s.info.ID)
		}
		r.sources = append(r.sources, s)
	}
	ctx, cancel := context.WithCancel(ctx)
	r.ctx = ctx
	return r, func() { cancel(); r.workers.Wait() }, nil
}

// round reads everything once, at the user's request.
func (r *run) round(afterStep func() error) error {
	r.demandAll(demandUser)
	for {
		r.dispatchDemanded()
		if err := afterStep(); err != nil || r.settled() {
			return err
		}
		select {
		case <-r.ctx.Done():
			return r.ctx.Err()
		case apply := <-r.results:
			apply()
		}
	}
}

// background does slow work elsewhere, then applies its result on the loop's goroutine.
func (r *run) background(work func() (apply func())) {
	r.workers.Go(func() {
		apply := work()
		select {
		case r.results <- apply:
		case <-r.ctx.Done():
		}
	})
}

// readInbox picks up what other processes have left in the folder.
func (r *run) readInbox() {
	settings, err := r.Store.Settings()
	r.fault("config.json", err) // the last good settings stay in force
	if !settings.Unwritten {
		r.settingsSeenAt = r.Now()
	}
	if err == nil && !reflect.DeepEqual(settings, r.settings) && !r.midSave(settings) {
		r.settings = settings
		r.demandAll(demandEngine)
	}
	r.takePassiveReadings()
	if r.refreshing == nil {
		if r.refreshing = r.Store.RefreshRequests(); r.refreshing != nil {
			r.demandAll(demandUser)
		}
	}
}

// midSave allows for an editor that moves config.json away while it saves. The
// defaults would drop accounts, and read tokens that the user has ruled out.
func (r *run) midSave(found config.Settings) bool {
	return found.Unwritten && usage.Age(r.settingsSeenAt, r.Now()) < 2*tickInterval
}

func (r *run) tracked() []*tracked {
	var all []*tracked
	for _, s := range r.sources {
		all = append(all, s.accounts...)
	}
	return all
}

func (r *run) accounts() []usage.Account {
	accounts := []usage.Account{}
	for _, account := range r.tracked() {
		accounts = append(accounts, account.Account)
	}
	return accounts
}
