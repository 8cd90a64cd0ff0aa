package cli

import (
	"context"
	"errors"
	"time"

	"brimline/app/config"
	"brimline/app/report"
	"brimline/app/text"
	"brimline/cache"
	"brimline/packaging/login"
	"brimline/tray/desktop"
	"brimline/tray/menu"
	"brimline/tray/page"
)

// setbackTime is how long a failed click stays in the menu, for desktops that show no notifications.
const setbackTime = time.Minute

func (m *menuBar) perform(ctx context.Context, action menu.Action) {
	switch action.Verb {
	case menu.OpenDashboard:
		m.openPage(ctx, page.Overview)
	case menu.OpenSettings:
		m.openPage(ctx, page.General)
	case menu.OpenGuardSettings:
		m.openPage(ctx, page.Guard)
	case menu.OpenAccounts:
		m.openPage(ctx, page.Accounts)
	case menu.OpenSpend:
		m.openPage(ctx, page.Spend)
	case menu.OpenSettingsFile:
		m.attempt(ctx, "open config.json", func() error { return desktop.Open(ctx, m.desk, m.Folder.Path(cache.SettingsFile)) })
	case menu.Copy:
		m.copySnippet(ctx, action.Object)
	case menu.Refresh:
		m.refreshNow(ctx)
	case menu.TurnOn:
		m.turnOn(ctx, action.Object)
	case menu.FinishSetUp:
		m.finishSetUp(ctx)
	case menu.ArmGuard:
		m.attempt(ctx, "arm the guard", m.Folder.ArmAll)
	case menu.DisarmGuard:
		m.attempt(ctx, "disarm the guard", func() error { return m.Folder.DisarmAll(m.Host.Now()) })
	case menu.ToggleLogin:
		m.attempt(ctx, "change Open at Login", func() error { return login.App.Set(ctx, m.desk, !login.App.Enabled(m.desk)) })
	case menu.Quit:
		m.quit()
	}
}

// attempt does work on another goroutine, so that the menu stays alive, and tells the user if it fails.
func (m *menuBar) attempt(ctx context.Context, what string, work func() error) {
	m.workers.Go(func() {
		err := work()
		if err == nil || ctx.Err() != nil {
			m.post(ctx, func() {})
			return
		}
		title := "Could not " + what
		m.post(ctx, func() { m.showSetback(title, err, setbackTime) })
		m.tell(ctx, title, text.Sentence(err.Error()))
	})
}

// tell is for news that is also in the menu or on stderr, or that can be missed.
func (m *menuBar) tell(ctx context.Context, title, body string) {
	_ = desktop.Notify(ctx, m.desk, title, body)
}

func (m *menuBar) tellUnseen(ctx context.Context) {
	const advice = "no panel shows tray items, so the menu is hidden until one does (GNOME needs its AppIndicator extension). " +
		"Readings go on, and `brimline settings` opens the dashboard"
	m.warn(errors.New(advice))
	m.workers.Go(func() { m.tell(ctx, "Brimline is running", text.Sentence(advice)) })
}

func (m *menuBar) openPage(ctx context.Context, tab page.Tab) {
	m.attempt(ctx, "open the browser", func() error { return m.page.Open(ctx, tab) })
}

func (m *menuBar) copySnippet(ctx context.Context, id string) {
	snippets, _ := m.snippets() // with none, the menu has nothing to copy
	for _, snippet := range snippets {
		if snippet.ID != id {
			continue
		}
		m.attempt(ctx, "copy", func() error {
			err := desktop.Copy(ctx, m.desk, snippet.Text)
			if err == nil {
				m.tell(ctx, "Copied "+snippet.Title, snippet.Hint)
			}
			return err
		})
	}
}

func (m *menuBar) refreshNow(ctx context.Context) {
	if m.refreshing {
		return
	}
	m.refreshing = true
	m.attempt(ctx, "refresh", func() error {
		defer m.post(ctx, func() { m.refreshing = false })
		return m.refresh(ctx)
	})
}

// turnOn takes one of set-up's offers or, with no id, all of them.
func (m *menuBar) turnOn(ctx context.Context, id string) {
	m.settingUp = true
	var taken []report.ProviderState
	var changes []config.Change
	for _, offer := range m.offers() {
		if id == "" || offer.ID == id {
			taken, changes = append(taken, offer), append(changes, config.TurnProvider(offer.ID, true))
		}
	}
	m.attempt(ctx, "save the settings", func() error {
		if err := m.Folder.ChangeSettings(changes...); err != nil {
			return err
		}
		for _, offer := range taken {
			if info, _ := m.Catalog.Find(offer.ID); info.Offer != "" {
				m.tell(ctx, info.Name+" is on", info.Offer)
			}
		}
		return nil
	})
}

// finishSetUp records the offers as declined. Once config.json exists, they are not made again.
func (m *menuBar) finishSetUp(ctx context.Context) {
	m.settingUp = false
	var changes []config.Change
	for _, offer := range m.offers() {
		changes = append(changes, config.TurnProvider(offer.ID, false))
	}
	m.attempt(ctx, "save the settings", func() error { return m.Folder.ChangeSettings(changes...) })
}
