package limits

import (
	"encoding/xml"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"brimline/tests/harness"
)

const awkwardLabel = `#(date) <b>" #[fg=red]#{host} %H \n &`

func newUserWithAnAwkwardLabel(t *testing.T) *harness.Home {
	h := newUser(t).With("LANG=C.UTF-8")
	h.OK("refresh")
	h.OK("config", "set", "accounts.claude.label", awkwardLabel)
	h.OK("config", "set", "accounts.claude:work.label", "work@example.com")
	h.OK("config", "set", "pinned", "claude,codex")
	return h
}

func TestALabelStaysTextInEveryFormat(t *testing.T) {
	h := newUserWithAnAwkwardLabel(t)
	const line = "Claude (" + awkwardLabel + ") 62% hot · Codex 12%"
	got := h.OK("status", "--format", "short")
	if got != line+"\n" {
		t.Errorf("short: %q", got)
	}
	got = h.OK("status", "--format", "short", "--provider", "codex")
	if got != "Codex 12%\n" {
		t.Errorf("with --provider: %q", got)
	}

	// Pango's markup is XML.
	module := h.OK("status", "--format", "waybar")
	expect(t, module, "[class,percentage]", `["warning",62]`)
	for field, want := range map[string]string{"text": line, "tooltip": awkwardLabel + "): 5h 37%"} {
		var drawn string
		harness.Must(t, xml.Unmarshal([]byte("<markup>"+gjson.Get(module, field).Str+"</markup>"), &drawn))
		harness.Contains(t, drawn, want)
	}

	metrics := h.OK("status", "--format", "prometheus")
	harness.Contains(
		t,
		metrics,
		`name="Claude (#(date) <b>\" #[fg=red]#{host} %H \\n &)",limit="week"} 0.62`+"\n",
		`name="Claude",limit="5h"} 0.96`+"\n",
	)
	harness.Lacks(t, metrics, "@")
	result := h.Exec(metrics, harness.Tool(t, "promtool"), "check", "metrics")
	if result.Code != 0 {
		t.Errorf("%+v", result)
	}
}

// terminal shows a shell command in a tmux of 80 by 24, and returns a look at its screen.
func terminal(t *testing.T, h *harness.Home, command func(socket string) string) (screen func() string) {
	tmux := harness.Tool(t, "tmux")
	dir, err := os.MkdirTemp("", "tmux") // a socket's path must be shorter than a test's own folder can be
	harness.Must(t, err)
	outer := filepath.Join(dir, "outer")
	inner := filepath.Join(dir, "inner")
	t.Cleanup(func() {
		h.Exec("", tmux, "-S", inner, "kill-server")
		h.Exec("", tmux, "-S", outer, "kill-server")
		harness.Must(t, os.RemoveAll(dir))
	})
	h = h.With("SHELL=/bin/sh").WithPath(filepath.Dir(harness.Executable(t)))
	h.Lend("tmux")
	result := h.Exec(
		"",
		tmux,
		"-u",
		"-S",
		outer,
		"new-session",
		"-d",
		"-x",
		"80",
		"-y",
		"24",
		command(inner),
	)
	if result.Code != 0 {
		t.Fatalf("%+v", result)
	}
	return func() string { return h.Exec("", tmux, "-u", "-S", outer, "capture-pane", "-p").Stdout }
}

func TestRealTmuxShowsTheManualsRecipe(t *testing.T) {
	h := newUserWithAnAwkwardLabel(t)
	recipe := regexp.MustCompile("(?s)```tmux\n(.*?)```").
		FindStringSubmatch(h.Read(filepath.Join(harness.Root(t), "docs", "reference", "status-bars.md")))
	h.Write(".tmux.conf", recipe[1]+"set -g status-left ''\n")
	screen := terminal(t, h, func(socket string) string { return "TMUX= tmux -u -S " + socket + " new-session cat" })
	harness.Eventually(t, "the status line", func() bool { return strings.Contains(screen(), "Codex 12%") })
	harness.Contains(t, screen(), "Claude ("+awkwardLabel+") 62% hot · Codex 12%")
}

func TestWatchIsTheOverviewAndFollowsTheReadings(t *testing.T) {
	h := newUser(t)
	h.OK("refresh")
	screen := terminal(t, h, func(string) string { return "brimline status --watch" })
	harness.Eventually(t, "the overview", func() bool { return strings.Contains(screen(), "Guard off") })
	// Nearly two of seven days have passed, so the tick is in the fourth of 14 cells; 62% fills nine.
	harness.Contains(
		t,
		screen(),
		"WATCH  Claude's week runs out on ",
		"Week  ███│█████░░░░░   62%",
		"almost spent",
		"use next",
	)
	serveCodex(h, 77)
	h.OK("refresh")
	harness.Eventually(t, "the new figure", func() bool { return strings.Contains(screen(), "77%") })
	harness.Lacks(t, screen(), "12%", "use next")
}

func TestBankedResetsAreShownAndNeverRedeemed(t *testing.T) {
	h := newUser(t)
	h.Providers.Handle(harness.ChatGPTUsage, harness.Reply(200, `{"rate_limit_reset_credits": {"available_count": 2},
		"rate_limit": {"primary_window":
			{"used_percent": 100, "limit_window_seconds": 18000, "reset_after_seconds": 900}}}`))
	harness.Contains(t, h.OK("refresh"), "2 limit resets banked, to redeem in Codex")
	harness.Contains(t, h.OK("lane", "codex", "--json"), `"expiry": null`)

	// Codex 0.177.4 asks this address, and understands this reply.
	const list = "chatgpt.com/backend-api/wham/rate-limit-reset-credits"
	h.Providers.Handle(list, harness.Reply(200, `{"available_count": 2, "credits": [
		{"status": "redeemed", "expires_at": "2098-01-01T00:00:00Z"},
		{"status": "available", "expires_at": null},
		{"status": "available", "expires_at": "2098-03-05T08:00:00Z"}]}`))
	harness.Contains(t, h.OK("refresh"), "2 limit resets banked, to redeem in Codex, the first by Mar 5")
	for _, command := range []string{"status", "accounts"} {
		harness.Contains(t, h.OK(command, "--json"), `"count": 2`, `"expiry": "2098-03-05T08:00:00Z"`)
	}
	for _, sent := range h.Providers.Requests("chatgpt.com") {
		if sent.Address != harness.ChatGPTUsage && sent.Address != list {
			t.Errorf("sent %v", sent.Address)
		}
	}
	serveCodex(h, 0)
	harness.Lacks(t, h.OK("refresh")+h.OK("lane", "codex"), "banked")
}

func TestABarShowsNoOldFigureAndNoError(t *testing.T) {
	h := newUser(t)
	expectBars := func(want string) {
		t.Helper()
		module := h.OK("status", "--format", "waybar")
		metrics := h.OK("status", "--format", "prometheus")
		for _, got := range []string{
			h.OK("status", "--format", "short"), h.OK("status", "--format", "tmux"),
			gjson.Get(module, "text").Str + "\n",
		} {
			if got != want+"\n" {
				t.Errorf("got %q, want %q", got, want)
			}
		}
		expect(t, module, "[class,percentage]", `["stale"]`)
		harness.Lacks(t, module+metrics, "62%", "ratio{")
	}
	expectBars("Brimline: no reading")

	h.OK("refresh")
	old := `"read_at": "` + time.Now().Add(-time.Hour).UTC().Format("2006-01-02T15:04:05Z") + `"`
	h.Write(
		h.Data("usage.json"),
		regexp.MustCompile(`"read_at": ?"[^"]*"`).ReplaceAllString(h.Read(h.Data("usage.json")), old),
	)
	expectBars("Claude: stale")

	h.Configure("{")
	expectBars("Brimline: no reading")
	h.Expect(2, "status", "--format", "polybar")
	h.Expect(2, "status", "--format", "short", "--json")
}
