package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"brimline/app/alert"
	"brimline/app/engine"
	"brimline/app/guard/reviewer"
	"brimline/app/host"
	"brimline/app/provider"
	"brimline/app/report"
	"brimline/cache"
	"brimline/tray/desktop"
)

// lockInterval is how often a process looks whether the writer's lock is free, or still its own.
const lockInterval = 2 * time.Second

// engine reads limits and logs, and raises no notices.
func (a *App) engine() *engine.Engine {
	return &engine.Engine{Providers: a.Providers, Store: a.Folder, Now: a.Host.Now, Logs: a.logReader(), Warn: a.warn}
}

// watchfulEngine also runs the notifications and the guard.
func (a *App) watchfulEngine() *engine.Engine {
	e := a.engine()
	e.Observers = []engine.Reviewer{alert.NewObserver(a.Folder), reviewer.New(a.Folder)}
	// Having no desktop is no fault, and any other is told once.
	var warned sync.Once
	e.Notify = func(ctx context.Context, notice engine.Notice) {
		err := desktop.Notify(ctx, a.Host, notice.Title, notice.Body)
		if err != nil && !errors.Is(err, desktop.ErrAbsent) && ctx.Err() == nil {
			warned.Do(func() { a.warn(fmt.Errorf("showing a notification: %w", err)) })
		}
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
	snapshot, err := e.Live(ctx)
	v := report.NewView(snapshot, settings, a.Catalog, a.Host, report.Caller{})
	a.showWarnings(v.Settings.Warnings)
	return v, err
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
			host.Sleep(ctx, lockInterval)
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

// keepReadingThroughFaults is keepReading for a surface that shows the fault, which the user may then mend.
func (a *App) keepReadingThroughFaults(ctx context.Context, failed func(error)) {
	for again := true; again; again = host.Sleep(ctx, lockInterval) {
		if err := a.keepReading(ctx, func() {}); err != nil {
			failed(err)
		}
	}
}

// readWhileHolding ends when the lock's file is deleted, as with the whole
// folder, because a second writer could start from then on.
func (a *App) readWhileHolding(ctx context.Context, lock *cache.Lock) error {
	defer lock.Release()
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	go func() {
		for host.Sleep(ctx, lockInterval) && lock.Valid() {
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
