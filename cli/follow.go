package cli

import (
	"context"
	"time"

	"brimline/app/report"
)

// followInterval moves countdowns on, and covers a missed file event.
const followInterval = 5 * time.Second

// follow calls look with the cache as it is now, and again whenever the readings or the time move on.
func (a *App) follow(ctx context.Context, look func(report.View) (done bool, err error)) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	changed := a.Folder.Watch(ctx)
	ticker := time.NewTicker(followInterval)
	defer ticker.Stop()
	v, err := a.view()
	if err != nil {
		return err
	}
	for {
		if done, err := look(v); done || err != nil {
			return err
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-changed:
		case <-ticker.C:
		}
		// A file that is broken for a moment, as while it is edited, must not end a long wait.
		if next, err := a.load(); err == nil {
			v = next
		} else {
			v.Now = a.Host.Now()
		}
	}
}
