package service

import (
	"cmp"
	"context"
	"slices"
	"sync"
	"time"

	"brimline/app/agent"
	"brimline/app/config"
	"brimline/app/guard"
	"brimline/app/provider"
	"brimline/app/report"
	"brimline/app/report/guarding"
	"brimline/app/spend"
	"brimline/app/spend/ledger"
	"brimline/app/usage"
)

// ShellCaller is whoever runs this process as a command.
func (s *Service) ShellCaller() agent.Caller { return agent.ShellCaller(s.Host, s.Catalog) }

// View reads the cache, and fails if a file cannot be used.
func (s *Service) View(caller agent.Caller) (report.View, error) {
	v, faults := s.LastGoodView(caller)
	if err := cmp.Or(faults.Settings, faults.Snapshot); err != nil {
		return report.View{}, err
	}
	return v, nil
}

// Faults are the files that a view could not use.
type Faults struct {
	Settings, Snapshot error
	// NoSettings means that this process has seen no good settings, so the view has no accounts.
	NoSettings bool
}

// LastGoodView is View for a surface that stays open. While a file is broken, as
// when it is being edited, its last good content stands in.
func (s *Service) LastGoodView(caller agent.Caller) (report.View, Faults) {
	found, settingsErr := s.Settings.Load()
	settings, known := s.lastSettings.Update(found, settingsErr, s.Host.Now())
	snapshot, snapshotErr := s.Limits.Snapshot()
	last := s.lastSnapshot.Load()
	if snapshotErr == nil {
		s.lastSnapshot.Store(&snapshot)
	} else if last != nil {
		snapshot = *last
	}
	faults := Faults{Settings: settingsErr, Snapshot: snapshotErr, NoSettings: !known}
	return s.ViewOf(snapshot, settings, caller), faults
}

// ViewOf is the view of readings that are already at hand.
func (s *Service) ViewOf(snapshot usage.Snapshot, settings config.Settings, caller agent.Caller) report.View {
	v := report.NewView(snapshot, settings, s.Providers.Catalog(settings), s.Host.Now())
	if s.ForPrograms {
		v = v.AsUsed()
	}
	v = s.resolve(caller, v)
	v.Sources = s.Sources.States(settings)
	v = v.WithPlanHistory(s.planHistory)
	// A file that cannot be read pauses nothing, and `guard status` reports it.
	arming, _ := s.Guard.Arming()
	if arming.Any(v.Now) || arming.Damaged() {
		v = v.WithGuard(func(plain report.View) report.GuardState {
			state, _ := guarding.Of(plain).Guard(s.guardSource()) // `guard status` reports a file that cannot be read.
			return state
		})
	}
	var control guard.Control
	if arming.NeedsReadings(v.Now) {
		control, _ = s.Guard.GuardControl()
		v = v.WithPauses(arming, control)
	}
	terms := guard.Terms{
		Settings: settings.Guard,
		Arming:   arming,
		Control:  control,
		Reserve:  arming.Reserve.AsOf(v.Now),
		Costs:    s.lazyCosts(),
		Now:      v.Now,
	}
	if v.Caller.Session != "" && v.Caller.Account != nil {
		terms.CallersAccount = v.Caller.Account.ID
		terms.Caller.Session = guard.SessionKey(v.Caller.Session)
		terms.Caller.TypedAt = s.Guard.TypedAt(terms.Caller.Session)
	}
	return v.WithTerms(&terms).WithModels(s.recentModel(v))
}

// recentModel returns a function that finds the model which a session or an account last used. It reads each summary
// at most once, and only when needed. If a summary cannot be read, the model is unknown.
func (s *Service) recentModel(v report.View) func(account, session string) string {
	sessions := sync.OnceValue(func() []spend.Session {
		sessions, _, _ := s.Ledger.SpendSessions()
		return sessions
	})
	detail := sync.OnceValue(func() []spend.Row {
		detail, _, _ := s.Ledger.SpendDetail()
		return detail
	})
	credit := spend.Credit{Accounts: usage.Accounts(v.All)}
	return func(account, session string) string {
		model := credit.SessionModel(sessions(), account, session, v.Now)
		if model != "" {
			return model
		}
		return credit.LastDaysModel(detail(), account)
	}
}

// LiveView asks the provider of that name or, with "", all that are on. It stores no reading.
func (s *Service) LiveView(ctx context.Context, caller agent.Caller, only string) (report.View, error) {
	settings, err := s.Settings.Load()
	if err != nil {
		return report.View{}, err
	}
	e := s.quietEngine()
	if only != "" {
		info, err := s.Providers.Catalog(settings).Find(only)
		if err != nil {
			return report.View{}, err
		}
		other := func(p provider.Provider) bool { return p.Info().ID != info.ID }
		e.Providers = provider.Fixed(slices.DeleteFunc(slices.Clone(s.Providers(settings)), other)...)
	}
	snapshot, err := e.Live(ctx)
	return s.ViewOf(snapshot, settings, caller), err
}

// LiveLedger adds what is new in the logs to the ledger, in memory only. The view that it returns has the accounts as
// they are now.
func (s *Service) LiveLedger(ctx context.Context, v report.View, need ledger.Need) (report.View, ledger.Result, error) {
	accounts := s.quietEngine().Accounts(ctx, v.Settings, usage.Accounts(v.All))
	v = s.ViewOf(usage.Snapshot{Accounts: accounts}, v.Settings, agent.Caller{})
	live := ledger.Live{Providers: s.Providers, Store: s.Ledger, Progress: s.ScanProgress}
	result, err := live.Read(ctx, accounts, v.Settings, need, v.Now)
	return v, result, err
}

// followInterval moves countdowns on, and covers a missed file event.
const followInterval = 5 * time.Second

// Follow calls look with the cache as it is now, and again whenever the readings or the time move on.
func (s *Service) Follow(
	ctx context.Context,
	caller agent.Caller,
	look func(report.View) (done bool, err error),
) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	changed := s.Watch(ctx)
	ticker := time.NewTicker(followInterval)
	defer ticker.Stop()
	for {
		v, _ := s.LastGoodView(caller)
		if done, err := look(v); done || err != nil {
			return err
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-changed:
		case <-ticker.C:
		}
	}
}
