package providers

import (
	"fmt"
	"net/http"
	"os"
	"strings"
	"testing"
	"time"

	"brimline/tests/harness"
)

func statusSample(t *testing.T, name string) string {
	data, err := os.ReadFile("testdata/status-" + name + ".json")
	harness.Must(t, err)
	return string(data)
}

// withStatusPages has Claude, which is the one to pick, and Codex and Copilot.
func withStatusPages(t *testing.T, claudePage string) *harness.Home {
	h := harness.NewHome(t)
	h.SignInClaude(".claude", "ann", harness.Tomorrow())
	h.SignInCodex(".codex", "ann", harness.Tomorrow())
	h.Write(".config/github-copilot/apps.json", `{"github.com:x": {"oauth_token": "made-up"}}`)
	h.Providers.Handle(
		harness.ClaudeUsage,
		harness.ClaudeReply(harness.Used(1, time.Hour), harness.Used(1, 24*time.Hour)),
	)
	h.Providers.Handle(
		harness.ChatGPTUsage,
		harness.ChatGPTReply(harness.Used(30, time.Hour), harness.Used(30, 72*time.Hour)),
	)
	for site, page := range map[string]string{
		"status.claude.com":    claudePage,
		"status.openai.com":    statusSample(t, "openai-no-match"),
		"www.githubstatus.com": statusSample(t, "github"),
	} {
		h.Providers.Handle(site+"/api/v2/components.json", harness.Reply(http.StatusOK, page))
	}
	h.Configure(`{"status_pages": true, "providers": {"chatgpt": true, "copilot": true, "cursor": true}}`)
	return h
}

func TestStatusPagesAreReadOnlyOnRequestAndOnlyForPlansInUse(t *testing.T) {
	t.Parallel()
	h := withStatusPages(t, statusSample(t, "claude"))
	settings := h.Read(h.Data("config.json"))
	h.Configure(strings.Replace(settings, `"status_pages": true,`, "", 1))
	h.Run("refresh")
	n := len(h.Providers.Requests("status."))
	if n != 0 {
		t.Errorf("%d pages were read by default", n)
	}
	h.Configure(settings)
	h.Run("refresh")
	h.Run("refresh")
	expect(
		t,
		h.Read(h.Data("usage.json")),
		"accounts.#.service.state",
		`["degraded_performance","unknown","operational"]`,
	)
	asked := h.Providers.Requests("status.")
	if len(asked) != 2 || asked[0].Header.Get("Authorization") != "" {
		t.Errorf("asked for %v", asked)
	}
	status := h.OK("status", "--json")
	expect(t, status, "[verdict.mode,roomNow.lane]", `["GO","claude"]`)
	harness.Contains(t, h.OK("status"), "degraded performance")
}

func TestAPlanThatIsDownIsNotPicked(t *testing.T) {
	t.Parallel()
	h := withStatusPages(t, strings.Replace(statusSample(t, "claude"), "degraded_performance", "major_outage", 1))
	h.Run("refresh")
	status := h.OK("status", "--json")
	expect(t, status, "[verdict.mode,roomNow.lane]", `["WATCH","codex"]`)
	harness.Contains(t, status, "Claude: outage at the provider, not a limit.")
}

func TestOneRefreshCountsCursorsTokens(t *testing.T) {
	t.Parallel()
	h := harness.NewHome(t)
	h.Configure(`{"providers": {"claude": false, "cursor": true}}`)
	h.Write(".config/cursor/auth.json", `{"accessToken": "`+harness.JWT(`{"sub": "auth0|ann"}`)+`"}`)
	h.Providers.Handle("cursor.com/api/usage-summary", harness.Reply(http.StatusOK, `{"isUnlimited": true}`))
	h.Providers.Handle("cursor.com/api/dashboard/get-filtered-usage-events", harness.Reply(http.StatusOK, fmt.Sprintf(
		`{"usageEventsDisplay": [{"timestamp": "%d", "model": "auto",
			"tokenUsage": {"inputTokens": 500, "totalCents": 250}}]}`,
		time.Now().UnixMilli()-1000,
	)))
	h.OK("refresh")
	expect(t, h.OK("spend", "--json", "--live"), "providers.0.[tokens.week,apiValue.week]", `[500,2.5]`)
}
