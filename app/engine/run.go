package engine

import (
	"context"
	"reflect"
	"slices"
	"sync"
	"time"

	"brimline/app/config"
	"brimline/app/engine/quota"
	"brimline/app/provider"
	"brimline/app/spend/sources"
	"brimline/app/usage"
)

const (
	// tickInterval bounds how late the engine notices the clock or a missed file event.
	tickInterval = 5 * time.Second
	// signInInterval is how often sign-ins are looked at between requests.
	signInInterval = time.Minute
	toolsInterval  = 5 * time.Minute
	tidyInterval   = time.Hour
)

// run is the state of one run. Only the goroutine in loop touches it; slow work
// happens on others, which hand back a function that applies the result.
type run struct {
	*Engine
	ctx     context.Context
	workers sync.WaitGroup
	// syncers run the sources. They are apart from the workers, because a round can end before they do.
	syncers sync.WaitGroup
	results chan func()
	// lasting is false for a run that ends after one round.
	lasting bool

	settings  config.Settings
	lastGood  config.LastGood
	providers []*providerState
	catalog   usage.Catalog
	scanner   scanner
	imports   []sources.State
	syncs     map[string]*syncing // by source name
	saved     usage.Snapshot
	// earlier holds the budgets at start-up, until each one's LiveReading is merged into its account.
	earlier quota.All
	// passive readings wait here until their provider's accounts are known.
	passive []usage.PassiveReading
	// readWithin is the shortest polling interval that an observer asked for, by account id.
	readWithin map[string]time.Duration
	// refreshing are the requests that the round under way will answer. Those in awaitingSources join them once the
	// sources have ended.
	refreshing      []string
	awaitingSources []string
	// patience signals that the round has waited long enough for the sources, and is nil from then on.
	patience     <-chan time.Time
	installed    map[string]bool // by provider id
	toolsFoundAt time.Time
	tidiedAt     time.Time
	faults       map[string]string // the message of each fault that persists, by topic
	failing      string            // the error last passed to Failing
	// dirty is set when something may have changed since the observers and the store were last told, at publishedAt.
	dirty       bool
	publishedAt time.Time
}

// providerState is one provider and its accounts.
type providerState struct {
	provider.Provider
	info     usage.ProviderInfo
	accounts []*tracked
	imported []*tracked // known only through sources

	lookedAt time.Time
	looking  bool
	checking bool // its status page is being asked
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
	r.lasting = true
	ticker := time.NewTicker(tickInterval)
	defer ticker.Stop()
	r.readInbox()
	for {
		now := r.Now()
		r.dispatch(now)
		r.releaseAwaitingSources()
		gathered := r.publishIfDue()
		select {
		case <-ctx.Done():
			return nil
		case <-gathered:
		case <-r.LogNamed:
			r.scanner.namedAt = r.Now()
		case <-r.scanner.nextQuickScan(now):
		case <-r.patience:
			r.patience = nil
		case apply := <-r.results:
			apply()
		case <-changed:
			r.dirty = true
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
	err = r.publish()
	r.tidy()
	r.workers.Wait() // for notices
	return err
}

// Live asks the providers and returns the result without storing it.
func (e *Engine) Live(ctx context.Context) (usage.Snapshot, error) {
	limitsOnly := *e
	limitsOnly.Logs = nil
	limitsOnly.Sync = nil
	limitsOnly.live = true
	r, stop, err := limitsOnly.start(ctx)
	if err != nil {
		return usage.Snapshot{}, err
	}
	defer stop()
	r.passive = e.Store.PassiveReadings()
	err = r.round(func() error { return nil })
	return usage.Snapshot{UpdatedAt: e.Now().UTC(), Accounts: r.accounts(), Installed: r.installed}, err
}

// Accounts finds the current accounts of the providers that are on, and carries over the figures of the known ones. It
// sends no request and stores nothing.
func (e *Engine) Accounts(ctx context.Context, settings config.Settings, known []usage.Account) []usage.Account {
	var accounts []usage.Account
	var imports []sources.State
	if e.Imports != nil {
		imports = e.Imports.States(settings)
	}
	for _, p := range e.Providers(settings) {
		id := p.Info().ID
		if settings.Providers[id] {
			local := regroup(track(known, id), p.SignIns(ctx, settings), e.Now())
			for _, account := range append(local, joinImports(local, id, imports, e.Now())...) {
				accounts = append(accounts, account.Account)
			}
		}
	}
	return accounts
}

func track(accounts []usage.Account, providerID string) (own []*tracked) {
	for _, account := range accounts {
		if account.Provider == providerID && !account.Imported() {
			own = append(own, &tracked{Account: account, recorded: account.Limits})
		}
	}
	return own
}

func (e *Engine) start(ctx context.Context) (r *run, stop func(), err error) {
	r = &run{Engine: e, results: make(chan func()), faults: map[string]string{}, syncs: map[string]*syncing{}}
	settings, err := e.Settings()
	if err != nil {
		return nil, nil, err
	}
	if r.saved, err = e.Store.ResumeSnapshot(); err != nil {
		return nil, nil, err
	}
	r.earlier, _ = e.Store.Budgets() // The first request to a provider reports any fault.
	r.lastGood.Update(settings, nil, e.Now())
	r.useSettings(settings)
	ctx, cancel := context.WithCancel(ctx)
	r.ctx = ctx
	stop = func() {
		cancel()
		r.workers.Wait()
		r.syncers.Wait()
	}
	return r, stop, nil
}

// useSettings lists the providers anew, since settings can define one. A known one keeps its accounts.
func (r *run) useSettings(settings config.Settings) {
	known := r.providers
	r.settings = settings
	r.providers = nil
	r.catalog = r.Providers.Catalog(settings)
	for _, p := range r.Providers(settings) {
		info := p.Info()
		s := &providerState{}
		i := slices.IndexFunc(known, func(old *providerState) bool { return old.info.ID == info.ID })
		if i >= 0 {
			s = known[i]
		} else {
			s.accounts = track(slices.Concat(r.saved.Accounts, r.saved.TurnedOff), info.ID)
		}
		s.Provider = p
		s.info = info
		r.providers = append(r.providers, s)
	}
	r.loadImports()
}

// background does slow work elsewhere, then applies its result on the loop's goroutine.
func (r *run) background(work func() (apply func())) { r.backgroundIn(&r.workers, work) }

func (r *run) backgroundIn(group *sync.WaitGroup, work func() (apply func())) {
	group.Go(func() {
		apply := work()
		r.send(func() {
			r.dirty = true
			apply()
		})
	})
}

func (r *run) send(apply func()) {
	select {
	case r.results <- apply:
	case <-r.ctx.Done():
	}
}

func (r *run) reloadSettings() {
	found, err := r.Settings()
	r.fault("config.json", err)
	settings, _ := r.lastGood.Update(found, err, r.Now())
	if !reflect.DeepEqual(settings, r.settings) {
		r.useSettings(settings)
		r.dirty = true
		r.demandAll(demandEngine)
	}
}

// readInbox picks up what other processes have left in the folder.
func (r *run) readInbox() {
	r.reloadSettings()
	r.takePassiveReadings()
	r.takeRefreshRequests()
}

func (r *run) tracked() (all []*tracked) {
	for _, s := range r.providers {
		all = append(append(all, s.accounts...), s.imported...)
	}
	return all
}

// accounts are those of the providers that are on.
func (r *run) accounts() []usage.Account { return r.accountsWhere(true) }

func (r *run) accountsWhere(providerOn bool) []usage.Account {
	accounts := []usage.Account{}
	for _, account := range r.tracked() {
		if r.settings.Providers[account.Provider] == providerOn {
			accounts = append(accounts, account.Account)
		}
	}
	return accounts
}
