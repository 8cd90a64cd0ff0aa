package limits

import (
	"net/http"
	"os"
	"strings"
	"syscall"
	"testing"
	"time"

	"brimline/tests/harness"
)

func TestRefreshGoesThroughTheRunningDaemon(t *testing.T) {
	h := newUser(t)
	daemon := h.Start("daemon")
	awaitFigures(h, "[62,96,12]")
	serveCodex(h, 13)
	// With no way out of its own, only the daemon can have fetched the new figure.
	expect(t, h.With("SSL_CERT_FILE=/dev/null").OK("refresh", "--json"), "lanes.2.usedPercent", "13")
	h.OK("providers", "off", "claude")
	asked := len(h.Providers.Requests(harness.ClaudeUsage))
	expect(t, h.OK("refresh", "--json"), "lanes.#.lane", `["codex"]`)
	now := len(h.Providers.Requests(harness.ClaudeUsage))
	if now != asked {
		t.Errorf("%d requests went to a provider that is off", now-asked)
	}
	daemon.Signal(syscall.SIGTERM)
	code := daemon.Wait(t)
	if code != 0 {
		t.Errorf("exit %d\n%s", code, daemon.Output())
	}
}

func TestASecondDaemonTakesOver(t *testing.T) {
	h := newUser(t)
	first := h.Start("daemon")
	awaitFigures(h, "[62,96,12]")
	second := h.Start("daemon")
	harness.Eventually(
		t,
		"the second daemon to wait",
		func() bool { return strings.Contains(second.Output(), "takes over") },
	)
	serveCodex(h, 14)
	first.Signal(syscall.SIGKILL)
	awaitFigures(h, "[62,96,14]")
}

func TestRoomWaitsForRoom(t *testing.T) {
	h := newUser(t)
	serveCodex(h, 70)
	h.OK("refresh")
	harness.Contains(t, h.Expect(3, "room", "--wait").Stderr, "nothing is taking readings")

	serveCodex(h, 71)
	h.Start("daemon")
	awaitFigures(h, "[62,96,71]")
	h.Expect(1, "room", "--wait", "--timeout", "100ms")
	waiter := h.Start("room", "--wait")
	watcher := h.Start("status", "--watch")
	harness.Eventually(t, "the first status", func() bool { return strings.Contains(watcher.Output(), "71%") })
	serveCodex(h, 2)
	h.OK("refresh")
	code := waiter.Wait(t)
	if code != 0 || !strings.HasPrefix(waiter.Output(), "Codex has room: 2%") {
		t.Errorf("exit %d: %s", code, waiter.Output())
	}
	harness.Eventually(t, "the new status", func() bool { return strings.Contains(watcher.Output(), " 2% ") })
}

func TestAFailureAffectsOneAccountAndKeepsItsNumbers(t *testing.T) {
	redirect := http.RedirectHandler("https://chatgpt.com/elsewhere", http.StatusFound).ServeHTTP
	for name, c := range map[string]struct {
		reply  http.HandlerFunc
		status string
	}{
		"401":        {harness.Reply(401, "{}"), "reconnect"},
		"429":        {harness.Reply(429, "{}"), "unavailable"},
		"503":        {harness.Reply(503, ""), "unavailable"},
		"redirect":   {redirect, "unavailable"},
		"other JSON": {harness.Reply(200, `{"hello": "BODY-TEXT"}`), "format_changed"},
	} {
		t.Run(name, func(t *testing.T) {
			h := newUser(t)
			h.OK("refresh")
			serveWork(h, c.reply)
			status := h.OK("refresh", "--json")
			expect(t, status, "lanes.#.[accountStatus,usedPercent]", `[["ok",62],["`+c.status+`",96],["ok",12]]`)
			harness.Lacks(t, status+h.Read(h.Data("budget.json")), "BODY-TEXT")
			expect(t, status, "lanes.#(note!=~null)#.lane", `["claude:work"]`)
			n := len(h.Providers.Requests("chatgpt.com/elsewhere"))
			if n != 0 {
				t.Errorf("%d redirects were followed", n)
			}
		})
	}
}

func TestALapsedTokenIsNotSentAndItsAccountIsStillRanked(t *testing.T) {
	h := newUser(t)
	h.OK("refresh")
	h.SignInClaude(".claude-work", "work", time.Now().Add(-time.Hour))
	h.OK("refresh")
	expect(t, h.OK("best", "--window", "week", "--json"), "best.[status,headroom_percent]", `["expired",70]`)
	n := len(h.Providers.Requests(harness.ClaudeUsage))
	if n != 3 {
		t.Errorf("%d requests, want 2 and then 1", n)
	}
}

func TestAnotherPersonInTheSameFolderStartsFromNothing(t *testing.T) {
	h := newUser(t)
	h.OK("refresh")
	h.SignInClaude(".claude-work", "other", harness.Tomorrow())
	expect(t, h.OK("refresh", "--json"), "lanes.1.[email,usedPercent,windows]", `["other@example.com",null,[]]`)
}

func TestBrokenFilesAreNamed(t *testing.T) {
	h := newUser(t)
	h.Write(h.Data("usage.json"), `{"version":1,"accounts":[`)
	harness.Contains(t, h.Expect(4, "status").Stderr, h.Data("usage.json"), "unexpected end")
	harness.Contains(t, h.Pipe(toolCall("usage_status", "{}"), "mcp").Stdout, `"isError":true`, "usage.json")
	harness.Contains(t, h.OK("refresh"), "62%")

	const broken = "{\n  \"refresh_minutes\": 5\n  \"main\": null\n}"
	h.Configure(broken)
	for _, command := range [][]string{{"status"}, {"refresh"}, {"providers", "on", "grok"}, {"setup", "--yes"}} {
		harness.Contains(t, h.Expect(4, command...).Stderr, h.Data("config.json"), "line 3")
	}
	got := h.Read(h.Data("config.json"))
	if got != broken {
		t.Errorf("config.json became %q", got)
	}
	h.Configure(`{"refresh": 3}`)
	harness.Contains(t, h.Expect(0, "status").Stderr, `unknown key "refresh"`)
}

func TestADaemonOutlivesItsFolder(t *testing.T) {
	h := newUser(t)
	h.Start("daemon")
	awaitFigures(h, "[62,96,12]")
	harness.Must(t, os.Rename(h.Data(), h.Path("deleted")))
	awaitFigures(h, "[62,96]") // the settings went with it
	harness.Eventually(
		t,
		"the daemon to hold the lock again",
		func() bool { return h.Run("room", "--wait", "--timeout", "10ms").Code == 1 },
	)
}

func TestWhatMayNotAskGivesTheLastLiveReadingAndNotAnOlderOne(t *testing.T) {
	h := newUser(t)
	h.OK("refresh")
	stored := h.Read(h.Data("usage.json"))
	serveCodex(h, 100)
	for range 12 { // past the burst of 10
		expect(t, h.OK("status", "--live", "--json", "--provider", "codex"), "verdict.mode", `"STOP"`)
	}
	if h.Read(h.Data("usage.json")) != stored {
		t.Error("--live changed usage.json")
	}
	h.OK("refresh")
	expect(t, h.OK("status", "--json", "--provider", "codex"), "verdict.mode", `"STOP"`)
}
