package cli

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"brimline/app/config"
	"brimline/app/engine"
	"brimline/app/host"
	"brimline/app/usage"
	"brimline/cache"
	"brimline/tray"
	"brimline/tray/desktop"
	"brimline/tray/menu"
	"brimline/tray/page"
)

// roleMenu keeps the menu bar to one item.
const roleMenu cache.Role = "menu"

// menuInterval moves countdowns on, and covers a missed file event.
const menuInterval = 10 * time.Second

func init() {
	notifier = desktopNotifier
}

// desktopNotifier tries each notice once. Having no desktop is no fault, and any other is told once.
func desktopNotifier(a *App) func(context.Context, engine.Notice) {
	var warned sync.Once
	return func(ctx context.Context, notice engine.Notice) {
		err := desktop.Notify(ctx, a.Host, notice.Title, notice.Body)
		if err != nil && !errors.Is(err, desktop.ErrAbsent) && ctx.Err() == nil {
			warned.Do(func() { a.warn(fmt.Errorf("showing a notification: %w", err)) })
		}
	}
}

// menuBar is the running app. Only the goroutine in follow touches the fields below events.
type menuBar struct {
	*App
	desk    host.Host
	samples bool
	page    *page.Server
	quit    context.CancelFunc
	workers sync.WaitGroup
	// events are changes that other goroutines ask for. The menu is built again after each.
	events chan func()

	// The last good ones stay on show while a file is broken.
	settings config.Settings
	snapshot usage.Snapshot
	// spendLine is costly, so it is worked out again only on a new basis.
	spendLine  string
	spendBasis spendBasis
	// setback is the latest click or reading that failed, until setbackEnds.
	setback     menu.Fault
	setbackEnds time.Time
	// settingUp keeps the other offers open after the first was taken.
	settingUp  bool
	refreshing bool
}

// runMenuBar shows this App's readings on the desktop of desk, and takes them,
// until the user quits. It must be called on the main goroutine.
func (a *App) runMenuBar(ctx context.Context, desk host.Host, samples bool) error {
	if err := errors.Join(tray.Unsupported, desktop.Check(ctx, desk)); err != nil {
		return fmt.Errorf("cannot show the menu: %w\n"+
			"hint: `brimline daemon` keeps taking readings with no menu, and `brimline status --live` takes one now", err)
	}
	lock, err := a.Folder.Take(roleMenu)
	if errors.Is(err, cache.ErrTaken) {
		fmt.Fprintln(a.Err, "brimline: already running; look for its two bars in the menu bar")
		return nil
	}
	if err != nil {
		return err
	}
	ctx, quit := interruptible(ctx)
	notice := ""
	if samples {
		notice = sampleNotice
	}
	m := &menuBar{App: a, desk: desk, samples: samples, page: a.page(notice), quit: quit, events: make(chan func(), 16)}
	menus := make(chan menu.Menu, 1)
	m.workers.Go(func() { m.keepRole(ctx, lock) })
	m.workers.Go(func() { m.read(ctx) })
	m.workers.Go(func() { m.follow(ctx, menus) })
	tray.Tray{
		Host: desk, Menus: menus,
		Clicked: func(action menu.Action) { m.post(ctx, func() { m.perform(ctx, action) }) },
		Unseen:  func() { m.post(ctx, func() { m.tellUnseen(ctx) }) },
	}.Run(ctx)
	quit()
	m.workers.Wait()
	return nil
}

func (m *menuBar) post(ctx context.Context, event func()) {
	select {
	case m.events <- event:
	case <-ctx.Done():
	}
}

// follow keeps the newest menu in menus, whether or not the tray can draw it now.
func (m *menuBar) follow(ctx context.Context, menus chan menu.Menu) {
	changed := m.Folder.Watch(ctx, cache.GuardDir, cache.HeldDir)
	ticker := time.NewTicker(menuInterval)
	defer ticker.Stop()
	for {
		next := menu.Build(m.state())
		select {
		case <-menus:
		default:
		}
		menus <- next
		select {
		case <-ctx.Done():
			return
		case event := <-m.events:
			event()
		case <-changed:
		case <-ticker.C:
		}
	}
}

// read outlasts any fault, since the user may mend it.
func (m *menuBar) read(ctx context.Context) {
	for {
		if err := m.keepReading(ctx, func() {}); err != nil {
			m.post(ctx, func() { m.readingFailed(err) })
		}
		if !sleep(ctx, lockInterval) {
			return
		}
	}
}

// keepRole claims the menu again after Brimline's folder was deleted, and quits if another app got there first.
func (m *menuBar) keepRole(ctx context.Context, lock *cache.Lock) {
	defer func() { lock.Release() }()
	for sleep(ctx, menuInterval) {
		if lock.Valid() {
			continue
		}
		if renewed, err := m.Folder.Take(roleMenu); err == nil {
			lock.Release()
			lock = renewed
		} else if errors.Is(err, cache.ErrTaken) {
			m.quit()
		}
	}
}
