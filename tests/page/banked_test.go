package page_test

import (
	"net/http"
	"testing"

	"brimline/tests/harness"
)

func TestTheOverviewShowsBankedResets(t *testing.T) {
	t.Parallel()
	h := harness.NewHome(t)
	h.Configure(`{"providers": {"claude": false, "chatgpt": true}}`)
	h.SignInCodex(".codex", "dev", harness.Tomorrow())
	h.Providers.Handle(harness.ChatGPTUsage, harness.Reply(http.StatusOK, `{"plan_type": "plus",
		"rate_limit_reset_credits": {"available_count": 1}, "rate_limit":
		{"primary_window": {"used_percent": 40, "limit_window_seconds": 18000, "reset_after_seconds": 900}}}`))
	h.Providers.Handle("chatgpt.com/backend-api/wham/rate-limit-reset-credits", harness.Reply(http.StatusOK,
		`{"credits": [{"status": "available", "expires_at": "2098-03-05T08:00:00Z"}]}`))
	h.OK("refresh")
	b := newBrowser(t, serve(h))
	b.open("overview")
	b.awaitText("1 limit reset banked, to redeem in Codex by Mar 5 08:00.")
}
