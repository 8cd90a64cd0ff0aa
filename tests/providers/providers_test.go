// Package providers tests the providers together, through the built executable.
package providers

import (
	"io"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"brimline/app/setup/demo"
	"brimline/tests/harness"
)

const allOn = `"providers": {"chatgpt": true, "gemini": true, "grok": true, "cursor": true, "copilot": true}`

var addresses = []string{
	harness.ClaudeUsage, harness.ChatGPTUsage,
	"cli-chat-proxy.grok.com/v1/billing", "cli-chat-proxy.grok.com/v1/settings",
	"cursor.com/api/usage-summary", "cursor.com/api/usage", "api.github.com/copilot_internal/user",
}

// newHome has the demo's accounts, and its endpoints behind real HTTPS.
func newHome(t *testing.T) *harness.Home {
	t.Parallel()
	if runtime.GOOS != "linux" {
		t.Skip("skipped: the sample sign-ins are in Linux's places")
	}
	h := harness.NewHome(t)
	endpoints := demo.Endpoints{Start: time.Now()}
	_, err := demo.WriteAccounts(h.Dir, endpoints.Start)
	harness.Must(t, err)
	h.Configure(`{` + allOn + `}`)
	for _, address := range addresses {
		h.Providers.Handle(address, func(w http.ResponseWriter, r *http.Request) {
			r.URL.Host = r.Host
			if response, err := endpoints.RoundTrip(r); err == nil {
				_, _ = io.Copy(w, response.Body)
				_ = response.Body.Close()
			}
		})
	}
	return h
}

func expect(t *testing.T, document, path, want string) {
	t.Helper()
	got := gjson.Get(document, path+"|@ugly").Raw
	if got != want {
		t.Errorf("%s is %s, want %s", path, got, want)
	}
}

func TestAllSixProvidersAtOnce(t *testing.T) {
	h := newHome(t)
	h.OK("refresh")
	h.Pipe(
		`{"plan_tier":"Pro","quota":{"gemini-weekly":{"remaining_fraction":0.65,"reset_in_seconds":360000}}}`,
		"statusline",
		"antigravity",
	)
	h.OK("refresh")
	for _, status := range []string{h.OK("status", "--json"), h.OK("status", "--json", "--live")} {
		expect(t, status, "lanes.#.lane", `["claude","claude:work","codex","gemini","grok","cursor","copilot"]`)
		expect(t, status, "lanes.#.usedPercent", `[62,96,12,35,44,53,39]`)
		expect(t, status, "lanes.#.plan", `["Max 5x","Team","Plus","Pro","SuperGrok","Pro","Pro"]`)
		expect(t, status, "lanes.#.accountStatus", `["ok","ok","ok","ok","ok","ok","ok"]`)
	}
	call := `{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"usage_status","arguments":{}}}`
	expect(t, h.Pipe(call, "mcp").Stdout, "result.structuredContent.lanes.#.usedPercent", `[62,96,12,35,44,53,39]`)

	harness.Must(t, filepath.WalkDir(h.Data(), func(path string, _ fs.DirEntry, err error) error {
		stored, _ := os.ReadFile(path)
		harness.Lacks(t, string(stored), "sample-", "eyJ") // every token starts with one of these
		return err
	}))
}

func TestEachFaultStaysWithItsAccount(t *testing.T) {
	h := newHome(t)
	h.OK("refresh")
	h.Providers.Handle(harness.ChatGPTUsage, func(w http.ResponseWriter, r *http.Request) {
		http.Redirect(w, r, "https://models.dev/stolen", http.StatusTemporaryRedirect)
	})
	h.Providers.Handle(
		"cli-chat-proxy.grok.com/v1/billing",
		harness.Reply(200, `{"config":"`+strings.Repeat("x", 8<<20)+`"}`),
	)
	h.Providers.Handle("api.github.com/copilot_internal/user", harness.Reply(401, `{}`))
	h.Write(".config/cursor/auth.json", `{"accessToken":"eyJ`)
	h.Run("refresh")

	status := h.OK("status", "--json")
	expect(
		t,
		status,
		"lanes.#.accountStatus",
		`["ok","ok","unavailable","not_readable","format_changed","unavailable","reconnect"]`,
	)
	expect(t, status, "lanes.#.usedPercent", `[62,96,12,null,44,53,39]`)
	followed := h.Providers.Requests("models.dev")
	if len(followed) > 0 {
		t.Errorf("the redirect was followed: %v", followed)
	}
}

func TestCopilotMovesOnFromARefusedToken(t *testing.T) {
	h := newHome(t)
	h.Write(".config/gh/hosts.yml", "github.com:\n  user: example-dev\n  oauth_token: from-gh\n")
	h.Providers.Handle("api.github.com/copilot_internal/user", func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") != "token from-gh" {
			w.WriteHeader(http.StatusUnauthorized)
		}
		_, _ = io.WriteString(w, `{"quota_snapshots":{"premium_interactions":{"entitlement":300,"remaining":150}}}`)
	})
	for range 2 {
		expect(t, h.OK("status", "--live", "--json", "--provider", "copilot"), "lanes.#.usedPercent", `[50]`)
	}
	sent := len(h.Providers.Requests("api.github.com"))
	if sent != 3 {
		t.Errorf("sent %d requests, want the refused token once and the other twice", sent)
	}
}

func TestAgyIsNotStartedOffline(t *testing.T) {
	h := newHome(t)
	h.Configure(`{"run_agy": true, ` + allOn + `}`)
	h.Write(".local/bin/agy", "#!/bin/sh\ntouch \"$HOME/ran\"\n")
	harness.Must(t, os.Chmod(h.Path(".local/bin/agy"), 0o700))
	h.Run("refresh") // the stand-in does not answer for Google
	harness.Contains(t, h.Run("accounts", "--json", "--provider", "gemini").Stdout, "agy was not run")
	if _, err := os.Stat(h.Path("ran")); err == nil {
		t.Error("agy was started")
	}
}

func TestCopilotMovesOnFromATokenWithoutAPlan(t *testing.T) {
	h := newHome(t)
	h.Write(".config/github-copilot/apps.json", `{"github.com:app":{"user":"other","oauth_token":"planless"}}`)
	h.Write(".config/gh/hosts.yml", "github.com:\n  user: example-dev\n  oauth_token: from-gh\n")
	var planless atomic.Int32
	var cancelled atomic.Bool
	h.Providers.Handle("api.github.com/copilot_internal/user", func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") == "token planless" {
			planless.Add(1)
		} else if !cancelled.Load() {
			_, _ = io.WriteString(w, `{"quota_snapshots":{"premium_interactions":{"entitlement":300,"remaining":150}}}`)
			return
		}
		w.WriteHeader(http.StatusNotFound)
	})
	status := func() string { return h.Run("status", "--live", "--json", "--provider", "copilot").Stdout }
	for range 2 {
		expect(t, status(), "lanes.#.usedPercent", `[50]`)
	}
	if planless.Load() != 1 {
		t.Errorf("the token without a plan was sent %d times, want once", planless.Load())
	}
	cancelled.Store(true)
	expect(t, status(), "lanes.#.accountStatus", `["not_readable"]`)
	cancelled.Store(false)
	expect(t, status(), "lanes.#.usedPercent", `[50]`)
}
