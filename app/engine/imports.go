package engine

import (
	"context"
	"maps"
	"slices"
	"time"

	"brimline/app/config"
	"brimline/app/spend/sources"
	"brimline/app/usage"
)

// guardedSyncInterval is how often another machine's requests are fetched while the guard is armed.
const guardedSyncInterval = 30 * time.Second

// Imports holds what the sources have printed.
type Imports interface {
	States(config.Settings) []sources.State
	// Keep sets aside what came from sources that the settings no longer have.
	Keep(config.Settings) error
}

// SyncFunc runs one source and stores the outcome in the Imports.
type SyncFunc func(ctx context.Context, name string, command []string) error

// syncing is the schedule of one source.
type syncing struct {
	command   []string // as last run
	startedAt time.Time
	running   bool
	demanded  bool
}

// loadImports takes in what the sources have stored.
func (r *run) loadImports() {
	if r.Imports == nil {
		return
	}
	if !r.live {
		r.fault("sources", r.Imports.Keep(r.settings))
	}
	r.imports = r.Imports.States(r.settings)
	for _, s := range r.providers {
		r.join(s)
	}
	maps.DeleteFunc(r.syncs, func(name string, s *syncing) bool {
		return r.settings.Sources[name].Command == nil && !s.running
	})
	for name := range r.settings.Sources {
		if r.syncs[name] == nil && r.Sync != nil {
			r.syncs[name] = &syncing{}
		}
	}
}

// join adds the sources' figures to a provider's accounts.
func (r *run) join(s *providerState) {
	s.imported = nil
	for _, account := range joinImports(s.accounts, s.info.ID, r.imports, r.Now()) {
		i := slices.IndexFunc(r.saved.Accounts, func(a usage.Account) bool { return a.ID == account.ID })
		if i >= 0 {
			account.recorded = r.saved.Accounts[i].Limits
		}
		s.imported = append(s.imported, account)
	}
}

func joinImports(local []*tracked, providerID string, states []sources.State, now time.Time) (imported []*tracked) {
	var accounts []*usage.Account
	for _, account := range local {
		accounts = append(accounts, &account.Account)
	}
	for _, account := range sources.Join(accounts, providerID, states, now) {
		imported = append(imported, &tracked{Account: *account})
	}
	for _, account := range local {
		if account.Sources != nil {
			account.okOnceItHasFigures()
		}
	}
	return imported
}

// syncDue reports whether a source should run now. Another machine's requests are also fetched after each reading of
// an account that both machines use. Otherwise the rise that they caused would be attributed to this machine.
func (r *run) syncDue(state sources.State, s *syncing) bool {
	age := usage.Age(s.startedAt, r.Now())
	if s.demanded || !slices.Equal(s.command, r.settings.Sources[state.Name].Command) ||
		age.Minutes() >= r.settings.RefreshMinutes {
		return true
	}
	readSince := func(a *tracked) bool {
		return a.askedAt.Sub(s.startedAt) > tickInterval && a.Status == usage.StatusOK &&
			slices.Contains(a.Sources, state.Name)
	}
	return r.lasting && state.Cursor != "" &&
		(slices.ContainsFunc(r.tracked(), readSince) || (age >= guardedSyncInterval && r.Guarded()))
}

func (r *run) syncSources() {
	for _, state := range r.imports {
		s := r.syncs[state.Name]
		if s == nil || s.running || !r.syncDue(state, s) {
			continue
		}
		command := r.settings.Sources[state.Name].Command
		demanded := s.demanded
		*s = syncing{command: command, startedAt: r.Now(), running: true}
		r.backgroundIn(&r.syncers, func() func() {
			err := r.Sync(r.ctx, state.Name, command)
			return func() {
				s.running = false
				if r.ctx.Err() != nil {
					return
				}
				r.fault("source "+state.Name, err)
				r.reloadSettings() // a plug-in's providers are known only once it has run
				r.loadImports()
				if r.sourceFailed(state.Name) {
					s.demanded = false // a caller that came during this run would otherwise wait for it to fail again
				}
				if demanded {
					r.scanner.demand = max(r.scanner.demand, demandEngine)
				}
			}
		})
	}
}

func (r *run) sourceFailed(name string) bool {
	return slices.ContainsFunc(r.imports, func(s sources.State) bool { return s.Name == name && s.Problem != "" })
}

func (r *run) syncsBusy() bool {
	busy := func(s *syncing) bool { return s.running || s.demanded }
	return slices.ContainsFunc(slices.Collect(maps.Values(r.syncs)), busy)
}
