package tray

import (
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"brimline/app/agent"
	"brimline/app/guard"
	"brimline/app/report"
	"brimline/app/service"
	"brimline/app/text"
	"brimline/app/usage"
	"brimline/tray/desktop"
	"brimline/tray/menu"
	"brimline/tray/page"
)

// failureTime is how long a failed click stays in the menu, for desktops that show no notifications.
const failureTime = time.Minute

func (a *App) perform(ctx context.Context, action menu.Action) {
	switch action.Verb {
	case menu.OpenDashboard:
		a.openPage(ctx, overviewAt(action.Object))
	case menu.OpenSettings:
		a.openPage(ctx, page.General)
	case menu.OpenGuardSettings:
		a.openPage(ctx, page.Guard)
	case menu.OpenAccounts:
		a.openPage(ctx, page.Accounts)
	case menu.OpenAgents:
		a.openPage(ctx, page.Agents)
	case menu.OpenBreakdown:
		a.openPage(ctx, page.Breakdown)
	case menu.OpenSpend:
		a.openPage(ctx, page.Spend)
	case menu.OpenSettingsFile:
		a.attempt(ctx, "open config.json", func() error { return desktop.Open(ctx, a.Desktop, a.SettingsPath()) })
	case menu.Copy:
		a.copySnippet(ctx, action.Object)
	case menu.Refresh:
		a.refreshNow(ctx)
	case menu.TurnOn:
		a.switchFoundTools(ctx, action.Object, true)
	case menu.FinishSetUp:
		a.switchFoundTools(ctx, "", false)
	case menu.ArmGuard:
		a.attempt(ctx, "arm the guard", func() error { return a.armGuard(ctx) })
	case menu.DisarmGuard:
		a.attempt(ctx, "disarm the guard", func() error { return a.disarm(ctx) })
	case menu.AllowSession:
		a.attempt(ctx, "let the session go on", func() error { return a.allow(ctx, action.Object) })
	case menu.KeepForMorning, menu.KeepOfWeek, menu.KeepNothing:
		a.attempt(ctx, "set the reserve", func() error { return a.setReserve(action.Verb) })
	case menu.Quit:
		a.quit()
	}
}

// attempt does work on another goroutine, so that the menu stays alive, and tells the user if it fails.
func (a *App) attempt(ctx context.Context, what string, work func() error) {
	a.workers.Go(func() {
		err := work()
		if err == nil || ctx.Err() != nil {
			a.post(ctx, func() {}) // An empty event makes the menu be built again.
			return
		}
		title := "Could not " + what
		a.post(ctx, func() { a.showFailure(title, err, failureTime) })
		a.tell(ctx, title, text.Sentence(err.Error()))
	})
}

// tell shows a notification and ignores a failure. Use it only for news that is also in the menu or on standard error,
// or that the user can afford to miss.
func (a *App) tell(ctx context.Context, title, body string) {
	_ = desktop.Notify(ctx, a.Desktop, title, body)
}

// tellUnseen tells the user that the app is running although no panel shows its menu.
func (a *App) tellUnseen(ctx context.Context) {
	const advice = "no panel shows tray items, so the menu is hidden until one does " +
		"(GNOME needs its AppIndicator extension). " +
		"Readings go on, and `brimline settings` opens the dashboard"
	a.Warn(errors.New(advice))
	a.workers.Go(func() { a.tell(ctx, "Brimline is running", text.Sentence(advice)) })
}

// overviewAt is the Overview, scrolled to the account with that id if one is given.
func overviewAt(account string) page.Tab {
	if account == "" {
		return page.Overview
	}
	return page.Overview + page.Tab("#account-"+account)
}

func (a *App) openPage(ctx context.Context, tab page.Tab) {
	a.attempt(ctx, "open the browser", func() error { return a.Page.Open(ctx, tab) })
}

func (a *App) copySnippet(ctx context.Context, id string) {
	snippets, _ := a.snippets() // with none, the menu has nothing to copy
	for _, snippet := range snippets {
		if snippet.ID != id {
			continue
		}
		a.attempt(ctx, "copy", func() error {
			err := desktop.Copy(ctx, a.Desktop, snippet.Text)
			if err == nil {
				a.tell(ctx, "Copied "+snippet.Title, snippet.Hint)
			}
			return err
		})
	}
}

func (a *App) armGuard(ctx context.Context) error {
	if err := a.Arm(ctx, service.ArmRequest{}); err != nil {
		return err
	}
	check, err := a.CheckHooks(nil)
	if len(check.Problems) > 0 {
		a.tell(ctx, "The guard is on, but cannot hold every agent", strings.Join(check.Problems, " "))
	}
	if check.NoneWorks {
		// The Guard tab offers to add the hooks. If no browser opens, the notification has already given the fix.
		_ = a.Page.Open(ctx, page.Guard)
	}
	return err
}

func (a *App) disarm(ctx context.Context) error {
	lifted, err := a.Disarm(nil, false)
	if err == nil && lifted != "" {
		a.tell(ctx, "The guard is off", lifted)
	}
	return err
}

func (a *App) allow(ctx context.Context, session string) error {
	allowed, err := a.Allow(service.AllowRequest{Session: session})
	if err == nil {
		a.tell(ctx, "The session is allowed to go on", allowed.Words(a.Host.Now())+".")
	}
	return err
}

func (a *App) setReserve(verb menu.Verb) error {
	// This cannot fail, because daylight saving never skips that hour.
	morning, _ := report.ParseAhead("", menu.Morning, a.Host.Now())
	return a.ChangeReserve(func(r *guard.Reserve) {
		switch verb {
		case menu.KeepForMorning:
			r.Keep = menu.MorningKeep
			r.At = morning.UTC()
		case menu.KeepOfWeek:
			r.KeepWeek = menu.WeekKeep
		default:
			*r = guard.Reserve{}
		}
	})
}

func (a *App) refreshNow(ctx context.Context) {
	if a.refreshing {
		return
	}
	a.refreshing = true
	a.attempt(ctx, "refresh", func() error {
		defer a.post(ctx, func() { a.refreshing = false })
		began := a.Host.Now()
		if err := a.Refresh(ctx); err != nil {
			return err
		}
		// The click has closed the menu, so a plan that was not read would go unnoticed.
		v, _ := a.LastGoodView(agent.Caller{})
		refreshed := v.RefreshedSince(began)
		if len(refreshed.Unread) > 0 {
			a.tell(ctx, refreshed.Words(), strings.Join(refreshed.Unread, " "))
		}
		return nil
	})
}

// switchFoundTools turns on or off one of the tools that were found but are not counted. An empty id means all of them.
func (a *App) switchFoundTools(ctx context.Context, id string, on bool) {
	notChosen := func(p usage.ProviderInfo) bool { return id != "" && p.ID != id }
	chosen := slices.DeleteFunc(slices.Clone(a.notCounted), notChosen)
	choices := map[string]bool{}
	for _, info := range chosen {
		choices[info.ID] = on
	}
	a.attempt(ctx, "save the settings", func() error {
		err := a.TurnProviders(choices)
		for _, info := range chosen {
			if err == nil && on && info.Offer != "" {
				a.tell(ctx, info.Name+" is on", info.Offer)
			}
		}
		return err
	})
}
