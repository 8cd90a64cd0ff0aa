// Package tray is the menu-bar app on macOS, and the tray item on Linux.
package tray

import (
	"cmp"
	"context"
	"errors"
	"sync"
	"time"

	"brimline/app/config"
	"brimline/app/host"
	"brimline/app/service"
	"brimline/app/text"
	"brimline/app/usage"
	"brimline/tray/desktop"
	"brimline/tray/menu"
	"brimline/tray/page"
)

const (
	// menuInterval moves countdowns and the day's value on, and covers a missed file event.
	menuInterval = 30 * time.Second
	// menuRest is the least time between two menus that changes to files call for.
	menuRest = 500 * time.Millisecond
)

// App is the menu-bar app: it shows the cache, and has readings taken.
type App struct {
	*service.Service
	// Desktop is the machine whose desktop shows the menu. It differs from Host only in the demo.
	Desktop host.Host
	Page    *page.Server
	Samples bool

	quit    context.CancelFunc
	workers sync.WaitGroup
	// events are changes that other goroutines ask for. Only the goroutine in
	// follow touches the fields below, and it builds the menu again after each.
	events chan func()

	// settings and notCounted are those of the menu on show.
	settings   config.Settings
	notCounted []usage.ProviderInfo
	// spendLine is costly, so it is worked out again only on a new basis.
	spendLine  string
	spendBasis spendBasis
	// failure is the latest click or reading that failed, until failureEnds.
	failure     menu.Fault
	failureEnds time.Time
	refreshing  bool
}

// Available says why no menu can be shown on a machine, if none can.
func Available(ctx context.Context, machine host.Host) error {
	return errors.Join(errUnsupported, desktop.Check(ctx, machine))
}

// Run shows the menu until the user quits or ctx ends. It must be called on the
// main goroutine. If the app is already running, it has that one open the page,
// and fails with service.ErrAppRunning.
func (a *App) Run(ctx context.Context) error {
	lock, err := a.LockMenu()
	if err != nil {
		if errors.Is(err, service.ErrAppRunning) {
			return cmp.Or(a.wantPage(), err)
		}
		// An app opened from the desktop has no stderr to read.
		a.tell(ctx, "Brimline could not start", text.Sentence(err.Error()))
		return err
	}
	ctx, a.quit = context.WithCancel(ctx)
	a.events = make(chan func(), 16)
	menus := make(chan menu.Menu, 1)
	a.workers.Go(func() {
		defer a.quit()
		// A folder that was made anew got its first files before any watch of it, so the menu is built again.
		lock.Hold(ctx, func() { a.post(ctx, func() {}) })
	})
	a.workers.Go(func() {
		a.KeepReadingThroughFaults(ctx, func(err error) { a.post(ctx, func() { a.readingFailed(err) }) })
	})
	a.workers.Go(func() { a.follow(ctx, menus) })
	a.welcome(ctx)
	display{
		desktop: a.Desktop, menus: menus,
		clicked: func(action menu.Action) { a.post(ctx, func() { a.perform(ctx, action) }) },
		unseen:  func() { a.post(ctx, func() { a.tellUnseen(ctx) }) },
	}.run(ctx)
	a.quit()
	a.workers.Wait()
	return nil
}

func (a *App) post(ctx context.Context, event func()) {
	select {
	case a.events <- event:
	case <-ctx.Done():
	}
}

// follow keeps the newest menu in menus, whether or not the tray can draw it now.
func (a *App) follow(ctx context.Context, menus chan menu.Menu) {
	changed := a.WatchWithSpend(ctx)
	ticker := time.NewTicker(menuInterval)
	defer ticker.Stop()
	for {
		a.openWantedPage(ctx)
		next := a.Menu()
		select {
		case <-menus:
		default:
		}
		menus <- next
		builtAt := time.Now()
		ticker.Reset(menuInterval)
		select {
		case <-ctx.Done():
			return
		case event := <-a.events:
			event()
		case <-changed:
			host.Sleep(ctx, menuRest-time.Since(builtAt))
		case <-ticker.C:
		}
	}
}
