package providers_test

import (
	"net/http"
	"testing"

	"brimline/app/usage"
	"brimline/tests/harness"
)

// replies maps a sample's name, or a reply itself, to its reading.
var replies = map[string]map[string]string{
	"claude": {
		"flat-old.json": "5h 37% to Jan 2 09:00; week 62% to Jan 5 18:00; " +
			"Opus week 71% to Jan 5 18:00; Sonnet week 8% to Jan 5 18:00",
		"limits-max.json": "5h 44% to Jan 2 09:00; week 58% to Jan 5 18:00; " +
			"Fable week 81% to Jan 5 18:00; wallet 18.5 of 50 USD",
		"idle-zero.json":             "5h 0%; week 17% to Jan 5 18:00",
		"idle-null-one-percent.json": "week 1% to Jan 5 18:00",
		"team-no-week.json":          "5h 23% to Jan 2 09:00; Fable week 35% to Jan 5 18:00",
		"enterprise-spend-only.json": "wallet 91.2 of 400 USD; note",
		"spent-uncapped-wallet.json": "5h 100% to Jan 2 09:00; week 74% to Jan 5 18:00; wallet 6.42 of ? EUR",
		"odd-entries.json":           "5h 12% to Jan 2 09:00; week 29% to Jan 5 18:00; Fable week 90% to Jan 5 18:00",

		`{"five_hour":null,"seven_day":null}`:                                                  "note",
		`{"five_hour":null,"limits":[{"kind":"renamed","percent":97}]}`:                        "format_changed",
		`{"five_hour":{"utilization":9},"limits":[{"kind":"session","percent":[]}],"spend":7}`: "5h 9%",
		`{"five_hour":{"utilization":-3},"seven_day":{"utilization":1779124800}}`:              "format_changed",
		`{"five_hour":{"utilization":4},"seven_day":{"utilization":1779124800}}`:               "5h 4%",
		`{"extra_usage":{"is_enabled":true,"used_credits":763,"monthly_limit":2000,
			"currency":"EUR"}}`: "wallet 7.63 of 20 EUR; note",
		`{"extra_usage":{"is_enabled":true,"used_credits":763,
			"decimal_places":0,"currency":"JPY"}}`: "wallet 763 of ? JPY; note",
		`{"limits":[{"kind":"weekly_scoped","percent":12,"scope":{"model":{"display_name":"Opus"},"surface":"web"}},
			{"kind":"weekly_scoped","percent":82,"is_active":false,
			"scope":{"model":{"display_name":"Opus"}}}]}`: "Opus week 82%",
	},
	"chatgpt": {
		"usage-two-windows.json":       "Plus; 5h 4% to Jan 2 10:00; week 12% to Jan 6 12:00",
		"usage-swapped.json":           "Plus; 5h 81% to Jan 2 10:00; week 37% to Jan 6 12:00",
		"usage-weekly-only.json":       "Pro 20x; week 63% to Jan 6 12:00",
		"usage-monthly.json":           "Free; month 22% to Jan 20 00:00",
		"usage-limit-reached.json":     "Plus; 5h 100% to Jan 2 10:00; week 71% to Jan 6 12:00; blocked",
		"usage-blocked-below-100.json": "Business; 5h 18% to Jan 2 10:00; week 44% to Jan 6 12:00; blocked; note",
		"usage-no-limits.json":         "Enterprise; wallet ? of ?; note",
		"usage-spend-control.json":     "Business; period 35% to Feb 1 00:00; wallet ? of ?",
		"usage-model-limits.json": "Pro 5x; 5h 9% to Jan 2 10:00; week 31% to Jan 6 12:00; " +
			"GPT-5.3-Codex-Spark 5h 3% to Jan 2 10:16; GPT-5.3-Codex-Spark week 58% to Jan 7 05:33; wallet ? of ?",

		`{"plan_type":"brand_new","rate_limit":{"primary_window":{"used_percent":7,
			"limit_window_seconds":86400,"reset_after_seconds":60}}}`: "Brand New; day 7% to Jan 2 07:01",

		`{"rate_limit":null,"spend_control":{"individual_limit":{"limit":"unlimited","used_percent":0}},
			"code_review_rate_limit":{"primary_window":{"used_percent":3}}}`: "note",

		`{"rate_limit":null,"spend_control":{"reached":true}}`:   "blocked; note",
		`{"rate_limit":{"allowed":true,"windows":[{"used":9}]}}`: "format_changed",
	},
	"grok": {
		"billing-weekly.json":         "week 37% to Nov 13 18:30",
		"billing-no-percent.json":     "week ?% to Nov 13 18:30; note",
		"billing-monthly-cents.json":  "month 22.5% to Dec 1 00:00",
		"billing-monthly-unused.json": "month 0% to Dec 1 00:00",
		"billing-zero-limit.json":     "note",
		"billing-null.json":           "note",

		`{"config":{"monthlyLimit":{"val":100},
			"billingPeriodEnd":"2026-12-01T00:00:00Z"}}`: "period ?% to Dec 1 00:00; note",
		`{"config":{"creditUsagePercent":104,"onDemandCap":{"val":2000},
			"onDemandUsed":{}}}`: "period 100%; wallet 0 of 20 USD",
		`{"config":{"creditUsagePercent":1779124800}}`: "format_changed",
		`{"config":"gone"}`:                            "format_changed",
	},
	"cursor": {
		"summary-pro.json": "Pro; month 30% to Nov 24 08:10; API month 48% to Nov 24 08:10; " +
			"Auto month 12% to Nov 24 08:10; wallet 0 of 25 USD",
		"summary-ultra-small.json": "Ultra; month 0.27% to Nov 24 08:10; " +
			"API month 0.72% to Nov 24 08:10; Auto month 0.05% to Nov 24 08:10",
		"summary-free.json": "Hobby; month 0% to Nov 24 08:10; API month 0% to Nov 24 08:10; " +
			"Auto month 0% to Nov 24 08:10",
		"summary-enterprise-overall.json": "Enterprise; month 42% to Nov 24 08:10",
		"summary-team-pooled.json":        "Teams; month 18% to Nov 24 08:10; wallet 40 of 2000 USD; note",
		"summary-unlimited.json":          "Enterprise; note",
		"error-401.json":                  "reconnect", // even with a 200

		`{"individualUsage":{"plan":{"used":3035,"limit":40000,"breakdown":{"total":3035}}}}`: "period 7.59%",
		`{"membershipType":"pro_plus","individualUsage":{"plan":{"used":0,"limit":0}}}`:       "Pro+; period ?%; note",
	},
	"copilot": {
		"user-pro.json":          "Pro; month 38.5% to Dec 1 00:00",
		"user-overage.json":      "Pro+; month 100% to Dec 1 00:00; wallet 3.5 of ? USD",
		"user-request-plan.json": "Pro; month 25% to Dec 1 00:00",
		"user-free.json":         "Free; month 25% to Dec 1 00:00; Completions month 10% to Dec 1 00:00",
		"user-free-old.json":     "Free; month 30% to Nov 27 00:00; Completions month 5% to Nov 27 00:00",
		"user-business.json":     "Business; note",

		`{"quota_snapshots":{"premium_interactions":{"entitlement":300,"remaining":-1}}}`: "month 100%",
		`{"login":"sam-sample","access_type_sku":"no_access"}`:                            "not_readable",
	},
	"zai": {
		"credits.json":    "Pro; 5h 40% to Nov 10 15:00; week 15% to Nov 16 00:00",
		"older-plan.json": "Lite; 5h 0%",
		"bad-key.json":    "reconnect",
		"no-plan.json":    "not_readable",

		`{"success":true,"data":{"limits":[]}}`:     "note",
		`{"success":false,"code":500,"msg":"busy"}`: "unavailable",
	},
	"kimi": {
		"counts.json":   "5h 25% to Nov 10 15:00; week 35% to Nov 16 00:00",
		"ratios.json":   "5h 12.5% to Nov 10 15:00; month 60% to Nov 24 00:00",
		"disagree.json": "5h 0% to Nov 10 15:00; week 100% to Nov 16 00:00",
	},
	"minimax": {
		"percent.json": "5h 28% to Nov 10 15:00; week 9% to Nov 16 00:00",
		"spent.json":   "5h 100% to Nov 10 15:00",
		"counts.json":  "5h 20% to Nov 10 15:00",
		"bad-key.json": "reconnect",

		`{"model_remains":[{"model_name":"general","current_interval_status":3,
			"current_weekly_status":3,"current_interval_remaining_percent":100}]}`: "not_readable",
	},
	"opencode": {"go-usage.json": "5h 0%; week 100% to Nov 16 00:00; month 64% to Nov 24 00:00"},
	"openrouter": {
		"key.json":          "month 25% to Dec 1 00:00",
		"key-no-limit.json": "wallet 10 of ? USD; note",

		`{"data":{"limit":10,"limit_remaining":9,"limit_reset":"weekly"}}`: "week 10% to Nov 16 00:00",
		`{"data":{"limit":10,"limit_remaining":-1,"limit_reset":"daily"}}`: "day 100% to Nov 11 00:00",
		`{"data":{"limit":10,"limit_remaining":5,"limit_reset":null}}`:     "period 50%",
	},
}

func TestReplies(t *testing.T) {
	forEachRoute(t, func(t *testing.T, r route) {
		m := r.signedIn(t)
		for name, want := range replies[r.id] {
			m.serve(r.address, m.sample(name))
			equal(t, name, m.read(), want)
		}
	})
}

func TestErrorReplies(t *testing.T) {
	for _, c := range []struct {
		id, body string
		code     int
		want     usage.Status
		says     string
	}{
		{"claude", "error-401.json", 401, usage.StatusReconnect, "`claude auth login`"},
		{"claude", "error-403-scope.json", 403, usage.StatusReconnect, "~/.claude"},
		{"claude", "error-429.json", 429, usage.StatusUnavailable, "nothing about your plan"},
		{"chatgpt", "error-401.json", 401, usage.StatusReconnect, "`codex login`"},
		{"grok", "error-412-team.json", 412, usage.StatusNotReadable, "team account"},
		{"cursor", "error-401.json", 401, usage.StatusReconnect, "`cursor-agent login`"},
		{"cursor", `{"title":"Vercel Security Checkpoint"}`, 403, usage.StatusUnavailable, "still signed in"},
		{"copilot", "error-401.json", 401, usage.StatusReconnect, "`gh auth login --insecure-storage`"},
		{"copilot", `{}`, 404, usage.StatusNotReadable, "no Copilot plan"},
		{"opencode", "go-403.json", 403, usage.StatusNotReadable, "no OpenCode Go plan"},
	} {
		r := routeOf(c.id)
		m := r.signedIn(t)
		m.replies[r.address] = harness.Reply(c.code, m.sample(c.body))
		_, problem := m.ask(m.only())
		equal(t, c.id+" "+c.body, problem.Status, c.want)
		harness.Contains(t, problem.Message, c.says)
	}
}

func TestHeadersThatProvidersRequire(t *testing.T) {
	for _, c := range [][3]string{
		{"claude", "Authorization", "Bearer made-up-access-token"},
		{"claude", "anthropic-beta", "oauth-2025-04-20"},
		{"chatgpt", "ChatGPT-Account-Id", "acct-fake-0001"},
		{"grok", "X-XAI-Token-Auth", "xai-grok-cli"},
		{"cursor", "Cookie", "WorkosCursorSessionToken=user_SAMPLE0001%3A%3A" + cursorToken},
		{"copilot", "Authorization", "token ghu_SAMPLEeditor"},
	} {
		m := routeOf(c[0]).signedIn(t)
		equal(t, c[0]+" "+c[1], m.sent(m.only(), c[1]), c[2])
	}
}

func TestGitHubThrottlesWithA403(t *testing.T) {
	r := routeOf("copilot")
	for name, value := range map[string]string{"Retry-After": "60", "X-RateLimit-Remaining": "0"} {
		m := r.signedIn(t)
		m.replies[r.address] = withHeader(name, value, harness.Reply(http.StatusForbidden, `{}`))
		_, problem := m.ask(m.only())
		equal(t, name, problem.Throttled, true)
	}
}
