package cache

import (
	"context"
	"time"

	"github.com/fsnotify/fsnotify"
)

const (
	// settleTime gathers the events of one save into one signal.
	settleTime = 25 * time.Millisecond
	// rewatchInterval finds folders that were created, or deleted and made again.
	rewatchInterval = 5 * time.Second
)

// Watch signals when a file in the folder, or in the named subfolders, may have
// changed. Events can be missed, so callers keep a timer too. It writes nothing.
func (d Dir) Watch(ctx context.Context, subfolders ...string) <-chan struct{} {
	return d.WatchOnly(ctx, append([]string{""}, subfolders...)...)
}

// WatchOnly is Watch for the named subfolders alone.
func (d Dir) WatchOnly(ctx context.Context, subfolders ...string) <-chan struct{} {
	changed := make(chan struct{}, 1)
	watcher, err := fsnotify.NewWatcher()
	if err != nil {
		return changed // the system is out of watches; the caller's timer remains
	}
	// Folders, not files: a watch on a file ends at its first replacement.
	rewatch := func() {
		if len(watcher.WatchList()) < len(subfolders) {
			for _, name := range subfolders {
				_ = watcher.Add(d.Path(name)) // it may not exist yet
			}
		}
	}
	rewatch()
	go func() {
		defer func() { _ = watcher.Close() }()
		retry := time.NewTicker(rewatchInterval)
		defer retry.Stop()
		var settled <-chan time.Time
		for {
			select {
			case <-ctx.Done():
				return
			case <-retry.C:
				rewatch()
			case <-watcher.Errors:
			case <-watcher.Events:
				if settled == nil {
					settled = time.After(settleTime)
				}
			case <-settled:
				settled = nil
				rewatch()
				select {
				case changed <- struct{}{}:
				default:
				}
			}
		}
	}()
	return changed
}
