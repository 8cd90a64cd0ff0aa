package providers_test

import (
	"testing"
	"time"
)

const (
	cursorDatabase = ".config/Cursor/User/globalStorage/state.vscdb"
	cursorRequests = "cursor.com/api/usage"
	grokSettings   = "cli-chat-proxy.grok.com/v1/settings"
)

// route is a provider that sends a token. Every route goes through the same
// faults and promises.
type route struct {
	id      string
	now     time.Time
	address string
	// The sign-in's file, the sample to put in it, and a part of its token.
	file, signIn, token string
	// A good reply, and one in which the plan's own figure has a new type.
	reply, halfKnown string
	// lifetime is enough for the sample's token to lapse, or 0 if it never does.
	lifetime time.Duration
}

var routes = []route{
	{
		id:        "claude",
		now:       january,
		address:   "api.anthropic.com/api/oauth/usage",
		file:      ".claude/.credentials.json",
		signIn:    "credentials.json",
		token:     "made-up-access-token",
		lifetime:  7 * time.Hour,
		reply:     "limits-max.json",
		halfKnown: `{"five_hour":{"utilization":{"value":97}},"seven_day":{"utilization":5}}`,
	},
	{
		id:        "chatgpt",
		now:       january,
		address:   "chatgpt.com/backend-api/wham/usage",
		file:      ".codex/auth.json",
		signIn:    "auth-chatgpt.json",
		token:     "eyJleHAiOjQxMDI0NDQ4MDAs",
		lifetime:  74 * 365 * 24 * time.Hour,
		reply:     "usage-model-limits.json",
		halfKnown: `{"rate_limit":{"primary_window":{"used":97},"secondary_window":{"used_percent":5}}}`,
	},
	{
		id:        "grok",
		now:       november,
		address:   "cli-chat-proxy.grok.com/v1/billing",
		file:      ".grok/auth.json",
		signIn:    "auth.json",
		token:     "sample-grok-access-token",
		lifetime:  3*time.Hour + 14*time.Minute + 30*time.Second,
		reply:     "billing-weekly.json",
		halfKnown: `{"config":{"creditUsagePercent":{"value":97}}}`,
	},
	{
		id:        "cursor",
		now:       november,
		address:   "cursor.com/api/usage-summary",
		file:      ".config/cursor/auth.json",
		signIn:    "cli-auth.json",
		token:     "eyJzdWIiOiJhdXRoMHx1c2Vy",
		lifetime:  40 * 24 * time.Hour,
		reply:     "summary-pro.json",
		halfKnown: `{"individualUsage":{"plan":{"used":2000,"limit":2000,"totalPercentUsed":"low"}}}`,
	},
	{
		id:      "copilot",
		now:     november,
		address: "api.github.com/copilot_internal/user",
		file:    ".config/github-copilot/apps.json",
		signIn:  "apps.json",
		token:   "ghu_SAMPLEeditor",
		reply:   "user-pro.json",
		halfKnown: `{"token_based_billing":true,"quota_snapshots":{"premium_interactions":{"entitlement":1500,` +
			`"left":3}}}`,
	},
	{
		id:      "zai",
		now:     november,
		address: "api.z.ai/api/monitor/usage/quota/limit",
		file:    claudeSettings,
		signIn:  pointedAt("https://api.z.ai/api/anthropic", "SAMPLE.zai"),
		token:   "SAMPLE.zai",
		reply:   "credits.json",
		halfKnown: `{"data":{"limits":[{"type":"CREDIT_LIMIT","percentage":5},{"type":"CREDIT_LIMIT",` +
			`"percentage":{"used":97}}]}}`,
	},
	{
		id:        "kimi",
		now:       november,
		address:   "api.kimi.ai/coding/v1/usages",
		file:      openCodeAuth,
		signIn:    `{"kimi-code-plan-global": {"type": "api", "key": "sk-kimi-SAMPLE"}}`,
		token:     "sk-kimi-SAMPLE",
		reply:     "ratios.json",
		halfKnown: `{"usages":{"limit_5h":{"used_ratio":0.1},"limit_7d":{"used":0.97}}}`,
	},
	{
		id:      "minimax",
		now:     november,
		address: "api.minimax.io/v1/token_plan/remains",
		file:    claudeSettings,
		signIn:  pointedAt("https://api.minimax.io/anthropic", "sk-cp-SAMPLE"),
		token:   "sk-cp-SAMPLE",
		reply:   "percent.json",
		halfKnown: `{"model_remains":[{"model_name":"general","current_interval_remaining_percent":70,` +
			`"current_weekly_remaining_percent":"low"}]}`,
	},
	{
		id:        "opencode",
		now:       november,
		address:   "opencode.ai/inference/go/v1/usage",
		file:      openCodeAuth,
		signIn:    `{"opencode-go": {"type": "api", "key": "oc_sk_SAMPLE"}}`,
		token:     "oc_sk_SAMPLE",
		reply:     "go-usage.json",
		halfKnown: `{"usage":{"rolling":{"percent":3},"weekly":{"used":97},"monthly":{"percent":3}}}`,
	},
	{
		id: "openrouter", now: november, address: "openrouter.ai/api/v1/key",
		file: openCodeAuth, signIn: `{"openrouter": {"type": "api", "key": "sk-or-SAMPLE"}}`, token: "sk-or-SAMPLE",
		reply: "key.json", halfKnown: `{"data":{"limit":40,"limit_remaining":{"usd":1},"usage_monthly":39}}`,
	},
}

func routeOf(id string) route {
	for _, r := range routes {
		if r.id == id {
			return r
		}
	}
	panic("no route for " + id)
}

// signedIn is a machine on which the route works.
func (r route) signedIn(t testing.TB) *machine {
	m := newMachine(t, r.id, r.now)
	m.write(r.file, m.sample(r.signIn))
	m.serve(r.address, m.sample(r.reply))
	m.serve(cursorRequests, `{"gpt-4":{"numRequests":0,"maxRequestUsage":null}}`)
	m.serve(grokSettings, `{}`)
	return m
}

func forEachRoute(t *testing.T, test func(*testing.T, route)) {
	t.Parallel()
	for _, r := range routes {
		t.Run(r.id, func(t *testing.T) {
			t.Parallel()
			test(t, r)
		})
	}
}
