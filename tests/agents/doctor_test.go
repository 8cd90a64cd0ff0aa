package agents

import (
	"net/http"
	"os"
	"path/filepath"
	"testing"

	"github.com/tidwall/gjson"

	"brimline/tests/harness"
)

func TestDoctorPassesAHealthyMachine(t *testing.T) {
	h := newHome(t)
	signIn(h)
	serveClaude(h, harness.Reply(http.StatusOK, `{"five_hour":{"utilization":5,"resets_at":null},`+
		`"extra_usage":{"is_enabled":true,"used_credits":763,"monthly_limit":2000,"currency":"EUR"}}`))
	h.OK("connect", "claude", "--guard", "--statusline")
	h.StartDaemon()
	harness.Contains(
		t,
		h.OK("doctor"),
		"The app or the daemon is running.",
		"The settings are valid.",
		"Signed in, plan Max 5x.",
		"The provider answered with 2 limits.",
		"7.63 of 20.00 EUR",
		"The MCP server is connected.",
		"The guard's hooks are installed",
		"The status line feeds Brimline.",
		"0 failures",
	)
	requests := h.Providers.Requests("api.github.com")
	if len(requests) > 0 {
		t.Error("a build that does not know its repository asked GitHub")
	}
}

func TestDoctorGivesAFixForEachFailure(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		harm         func(*harness.Home)
		check, words string
	}{
		"refused": {
			func(h *harness.Home) { serveClaude(h, harness.Reply(401, `{}`)) },
			"sign-in",
			"sign in again",
		},
		"throttled": {
			func(h *harness.Home) { serveClaude(h, harness.Reply(429, `{}`)) },
			"endpoint",
			"Next try in",
		},
		"odd reply": {
			func(h *harness.Home) { serveClaude(h, harness.Reply(200, `<html>`)) },
			"endpoint",
			"Brimline",
		},
		"settings": {
			func(h *harness.Home) { h.Configure(`{"refresh_minutes": 99}`) },
			"settings",
			"refresh_minutes",
		},
		"cache": {func(h *harness.Home) { h.Write(h.Data("usage.json"), `{`) }, "cache", "brimline refresh"},
		"nothing reads": {
			func(h *harness.Home) { harness.Must(h.T, os.Remove(h.Data("usage.json"))) },
			"app",
			"brimline daemon",
		},
		"hooks off": {func(h *harness.Home) {
			edit(h, ".claude/settings.json", "{", `{"disableAllHooks": true,`)
		}, "hook", "disableAllHooks"},
		"agent's file": {
			func(h *harness.Home) { h.Write(".codex/config.toml", secret+"=1\n"+secret+"=2") },
			"mcp",
			"connect codex --dry-run",
		},
	} {
		t.Run(name, func(t *testing.T) {
			h := newHome(t)
			signIn(h)
			h.OK("connect", "claude", "--guard")
			c.harm(h)
			printed := h.Expect(1, "doctor", "--json").Stdout
			failure := gjson.Get(printed, `checks.#(level=="fail")`)
			expect(t, failure.Get("check").Str, c.check)
			harness.Contains(t, failure.Raw, c.words)
			if failure.Get("fix").Str == "" || gjson.Get(printed, "ok").Bool() {
				t.Errorf("no fix, or ok:\n%s", printed)
			}
			harness.Lacks(t, printed, secret, h.Dir)
		})
	}
}

func TestDoctorNamesNobody(t *testing.T) {
	h := newHome(t)
	outside := filepath.Join(t.TempDir(), "zoe quill", "claude")
	h.SignInClaude(".claude-acme corp", "zoe", harness.Tomorrow())
	h.Write(filepath.Join(outside, ".claude.json"), "{")
	h.ServeClaude(nil)
	h = h.With("CLAUDE_CONFIG_DIR="+outside, "BRIMLINE_HOME="+h.Path("zoe"))
	h.Write("zoe/config.json", `{"zoe@example.com": 1}`)
	run(h, install(h, "zoe/brimline"), "connect", "cursor", "--guard")

	for _, printed := range []string{h.Expect(1, "doctor").Stdout, h.Expect(1, "doctor", "--json").Stdout} {
		harness.Contains(t, printed, "CLAUDE_CONFIG_DIR=<folder 1>", "<folder 2>", "<address>")
		harness.Lacks(t, printed, "zoe", "quill", "acme", "Example Org", secret, filepath.Dir(h.Dir))
	}
	harness.Contains(t, h.Expect(1, "doctor", "--show-folders").Stdout, "~/.claude-acme corp", outside)
}

func TestDoctorStaysWithinTheRequestBudget(t *testing.T) {
	const burst, accounts = 10, 2
	h := newHome(t)
	signIn(h)
	for range burst {
		h.OK("doctor")
	}
	harness.Contains(t, h.OK("doctor"), "was not asked now")
	n := len(h.Providers.Requests(harness.ClaudeUsage))
	if n != burst*accounts {
		t.Errorf("%d requests", n)
	}
}
