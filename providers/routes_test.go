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
		id: "claude", now: january, address: "api.anthropic.com/api/oauth/usage",
		file: ".claude/.credentials.json", signIn: "credentials.json", token: "made-up-access-token", lifetime: 7 * time.Hour,
		reply: "limits-max.json", halfKnown: `{"five_hour":{"utilization":{"value":97}},"seven_day":{"utilization":5}}`,
	},
	{
		id: "chatgpt", now: january, address: "chatgpt.com/backend-api/wham/usage",
		file: ".codex/auth.json", signIn: "auth-chatgpt.json", token: "eyJleHAiOjQxMDI0NDQ4MDAs", lifetime: 74 * 365 * 24 * time.Hour,
		reply: "usage-model-limits.json", halfKnown: `{"rate_limit":{"primary_window":{"used":97},"secondary_window":{"used_percent":5}}}`,
	},
	{
		id: "grok", now: november, address: "cli-chat-proxy.grok.com/v1/billing",
		file: ".grok/auth.json", signIn: "auth.json", token: "sample-grok-access-token", lifetime: 3*time.Hour + 14*time.Minute + 30*time.Second,
		reply: "billing-weekly.json", halfKnown: `{"config":{"creditUsagePercent":{"value":97}}}`,
	},
	{
		id: "cursor", now: november, address: "cursor.com/api/usage-summary",
		file: ".config/cursor/auth.json", signIn: "cli-auth.json", token: "eyJzdWIiOiJhdXRoMHx1c2Vy", lifetime: 40 * 24 * time.Hour,
		reply: "summary-pro.json", halfKnown: `{"individualUsage":{"plan":{"used":2000,"limit":2000,"totalPercentUsed":"low"}}}`,
	},
	{
		id: "copilot", now: november, address: "api.github.com/copilot_internal/user",
		file: ".config/github-copilot/apps.json", signIn: "apps.json", token: "ghu_SAMPLEeditor",
		reply: "user-pro.json", halfKnown: `{"token_based_billing":true,"quota_snapshots":{"premium_interactions":{"entitlement":1500,"left":3}}}`,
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
