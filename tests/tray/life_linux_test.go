package tray

import (
	"os"
	"strings"
	"syscall"
	"testing"

	"brimline/tests/harness"
)

func TestWithNoDesktopItNamesTheAlternatives(t *testing.T) {
	t.Parallel()
	home := harness.NewHome(t)
	for name, h := range map[string]*harness.Home{
		"no bus":               home,
		"a dead bus":           home.With("DBUS_SESSION_BUS_ADDRESS=unix:path=" + home.Path("gone")),
		"a bus but no display": newBareSession(t).Home,
	} {
		result := h.Run()
		if result.Code != 4 || exists(h.Data()) {
			t.Errorf("%s: exit %d, folder made: %v", name, result.Code, exists(h.Data()))
		}
		harness.Contains(t, result.Stderr, "no desktop", "brimline daemon", "brimline status --live")
	}
}

func TestADaemonWithNoDesktopKeepsQuiet(t *testing.T) {
	t.Parallel()
	s := newBareSession(t)
	signIn(s.Home)
	claudeAt(s.Home, 97)
	daemon := s.Start("daemon")
	harness.Eventually(t, "a reading", func() bool { return strings.Contains(s.Run("status").Stdout, "97%") })
	s.OK("refresh")
	daemon.Signal(syscall.SIGTERM)
	harness.Lacks(t, daemon.Output(), "notification", "desktop")
}

func TestStartingTwiceGivesOneItemAndThePage(t *testing.T) {
	t.Parallel()
	s := newSession(t)
	signIn(s.Home)
	first := s.Start()
	s.await("Week 50% used")
	harness.Contains(t, s.Expect(0).Stderr, "already running")
	harness.Contains(t, s.take("opened"), "http://127.0.0.1:")
	if len(s.registered()) != 1 || first.Exited() {
		t.Errorf("items: %v; the first has exited: %v", s.registered(), first.Exited())
	}
}

func TestItShowsADaemonsReadingsAndTakesOver(t *testing.T) {
	t.Parallel()
	s := newSession(t)
	signIn(s.Home)
	daemon := s.Start("daemon")
	harness.Eventually(t, "a reading", func() bool { return s.Run("status").Code == 0 })
	s.Start()
	s.await("Week 50% used")
	claudeAt(s.Home, 51)
	s.click("Refresh")
	s.await("Week 51% used")

	daemon.Signal(syscall.SIGTERM)
	// Nothing but the app is left to notice a new account.
	s.SignInClaude(".claude-work", "work", harness.Tomorrow())
	s.Configure(`{"refresh_minutes": 4}`)
	s.await("Claude (work) · 5h 96%")
}

func TestABrokenConfigIsShownUntilItIsMended(t *testing.T) {
	t.Parallel()
	s := newSession(t)
	signIn(s.Home)
	const broken = "{\n  \"refresh_minutes\": 99\n}"
	s.Configure(broken)
	s.Start()
	harness.Lacks(t, s.await("config.json has an error", "line 2"), "Set up…")
	s.click("Open config.json…")
	opened := s.take("opened")
	if s.Read(opened) != broken {
		t.Errorf("opened %s", opened)
	}

	s.Configure(`{}`)
	s.awaitGone("⚠", "Week 50% used")
	s.Configure(broken)
	s.await("config.json has an error", "Week 50% used")
	s.Configure(`{"refrsh_minutes": 4}`)
	s.awaitGone("has an error", "ignored", "refrsh_minutes")
}

func TestANewerUsageFileIsShownAndLeftAlone(t *testing.T) {
	t.Parallel()
	s := newSession(t)
	signIn(s.Home)
	const newer = `{"version": 99}`
	s.Write(s.Data("usage.json"), newer)
	s.Start()
	s.await("usage.json cannot be used", "newer Brimline")
	if s.Read(s.Data("usage.json")) != newer {
		t.Error("the file was changed")
	}
	harness.Must(t, os.Remove(s.Data("usage.json")))
	s.await("Week 50% used")
	s.awaitGone("⚠")
}

func TestItOutlivesThePanelAndTheBus(t *testing.T) {
	t.Parallel()
	s := newSession(t)
	signIn(s.Home)
	app := s.Start()
	before := s.row("Week 50% used")

	s.stopPanel()
	s.startPanel()
	harness.Eventually(t, "the menu to be built anew", func() bool { return s.row("Week 50% used").id != before.id })

	s.stopBus()
	claudeAt(s.Home, 63)
	harness.Contains(t, s.OK("refresh"), "63%")
	s.startBus()
	s.startPanel()
	s.await("Week 63% used")
	s.awaitTitle("63%")
	harness.Eventually(t, "a click to work", func() bool {
		s.click("Copy Command Path")
		return exists(s.Path("copied"))
	})

	s.stopBus()
	app.Signal(syscall.SIGTERM)
	code := app.Wait(t)
	if code != 0 || app.Output() != "" {
		t.Errorf("exit %d: %s", code, app.Output())
	}
}

func TestWithNoPanelItSaysSoAndWaits(t *testing.T) {
	t.Parallel()
	s := newBareSession(t)
	s.startNotices()
	signIn(s.Home)
	app := s.With("DISPLAY=:stand-in").Start()
	s.awaitNotice("No panel shows tray items")
	harness.Contains(t, app.Output(), "brimline settings")
	s.startPanel()
	s.await("Week 50% used")
}
