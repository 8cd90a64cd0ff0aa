package cli

import (
	"context"
	"errors"
	"slices"
	"time"

	"brimline/app/alert"
	"brimline/app/engine"
	"brimline/app/provider"
	"brimline/app/report"
	"brimline/cache"
)

// lockInterval is how often a process looks whether the writer's lock is free, or still its own.
const lockInterval = 2 * time.Second

// notifier is replaced by the file that can show notifications.
var notifier = func(*App) func(context.Context, engine.Notice) { return nil }

// reviewers is added to by the files that define one.
var reviewers = []func(*App) engine.Reviewer{func(a *App) engine.Reviewer { return alert.NewReviewer(a.Folder) }}

// engine reads limits and logs, and raises no notices.
func (a *App) engine() *engine.Engine {
	return &engine.Engine{Providers: a.Providers, Store: a.Folder, Now: a.Host.Now, Logs: a.logReader(), Warn: a.warn}
}

// watchfulEngine also runs the notifications and the guard.
func (a *App) watchfulEngine() *engine.Engine {
	e := a.engine()
	e.Notify = notifier(a)
	for _, reviewer := range reviewers {
		e.Reviewers = append(e.Reviewers, reviewer(a))
	}
	return e
}

// liveView asks one provider, or all that are on, and stores no reading.
func (a *App) liveView(ctx context.Context, only string) (report.View, error) {
	e := a.engine()
	if only != "" {
		info, err := a.Catalog.Find(only)
		if err != nil {
			return report.View{}, err
		}
		e.Providers = slices.DeleteFunc(slices.Clone(e.Providers), func(p provider.Provider) bool { return p.Info().ID != info.ID })
	}
	settings, err := a.Folder.Settings()
	if err != nil {
		return report.View{}, err
	}
	a.showWarnings(settings.Warnings)
	snapshot, err := e.Live(ctx)
	return report.NewView(snapshot, settings, a.Catalog, a.Host, report.Caller{}), err
}

// keepReading runs the engine until ctx ends, whenever no other process does.
// It returns early only for a fault that waiting will not mend.
func (a *App) keepReading(ctx context.Context, waiting func()) error {
	for first := true; ctx.Err() == nil; first = false {
		lock, err := a.Folder.Take(cache.RoleWriter)
		switch {
		case errors.Is(err, cache.ErrTaken):
			if first {
				waiting()
			}
			sleep(ctx, lockInterval)
		case err != nil:
			return err
		default:
			if err := a.readWhileHolding(ctx, lock); err != nil {
				return err
			}
		}
	}
	return nil
}

// readWhileHolding ends when the lock's file is deleted, as with the whole
// folder, because a second writer could start from then on.
func (a *App) readWhileHolding(ctx context.Context, lock *cache.Lock) error {
	defer lock.Release()
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	go func() {
		for sleep(ctx, lockInterval) && lock.Valid() {
			continue
		}
		cancel()
	}()
	flag := a.Folder.FaultFlag()
	defer flag.Set(nil)
	e := a.watchfulEngine()
	e.Failing = flag.Set
	return e.Run(ctx, a.Folder.WatchInbox(ctx))
}

// sleep reports false if ctx ended first.
func sleep(ctx context.Context, d time.Duration) bool {
	select {
	case <-ctx.Done():
		return false
	case <-time.After(d):
		return true
	}
}
