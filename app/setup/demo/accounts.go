// Package demo makes up the accounts, logs and history of `brimline demo`.
package demo

import (
	"encoding/base64"
	"fmt"
	"io"
	"net/http"
	"strings"
	"time"

	"brimline/app/host"
	"brimline/app/usage"
)

// WriteAccounts signs made-up people in to every provider in an empty home. The files
// are where Linux keeps them, so read them with OS "linux" and an empty environment.
// Gemini has no endpoint: its limits are the returned status-line reading.
func WriteAccounts(home string, start time.Time) (usage.PassiveReading, error) {
	return usage.PassiveReading{Provider: "gemini", Folder: "~/.gemini", Reading: usage.Reading{
		Source: usage.SourceStatusLine, At: start, Email: "dev@example.com", Plan: "Pro",
		Limits: []usage.Limit{
			{Seconds: usage.FiveHours, Percent: new(40.0), ResetsAt: hoursAfter(start, 2.5)},
			{Seconds: usage.OneWeek, Percent: new(35.0), ResetsAt: hoursAfter(start, 101)},
			{
				Seconds:  usage.OneWeek,
				Scope:    "Claude and GPT models",
				Percent:  new(18.0),
				ResetsAt: hoursAfter(start, 101),
			},
		},
	}}, host.WriteFiles(home, signInFiles(start.AddDate(1, 0, 0)))
}

func signInFiles(expires time.Time) map[string]string {
	claudeProfile := func(user, organization string) string {
		return fmt.Sprintf(`{"oauthAccount": {"accountUuid": "sample-%[1]s", "emailAddress": "%[1]s@example.com",
			"organizationUuid": "sample-%[1]s-org", "organizationName": %[2]q}}`, user, organization)
	}
	claudeToken := func(user, plan, tier string) string {
		return fmt.Sprintf(`{"claudeAiOauth": {"accessToken": "sample-%s", "expiresAt": %d, "scopes": ["user:profile"],
			"subscriptionType": %q, "rateLimitTier": %q}}`, user, expires.UnixMilli(), plan, tier)
	}
	codexToken := unsignedJWT(`{"email": "dev@example.com",
		"https://api.openai.com/auth": {"chatgpt_user_id": "sample-user", "chatgpt_plan_type": "plus"}}`)
	return map[string]string{
		".claude.json":                   claudeProfile("dev", "Personal"),
		".claude/.credentials.json":      claudeToken("dev", "max", "default_claude_max_5x"),
		".claude-work/.claude.json":      claudeProfile("work", "Example Org"),
		".claude-work/.credentials.json": claudeToken("work", "team", ""),

		".codex/auth.json": fmt.Sprintf(
			`{"tokens": {"id_token": %[1]q, "access_token": %[1]q, "account_id": "sample-account"}}`,
			codexToken,
		),

		".gemini/antigravity-cli/settings.json": `{}`,

		".grok/auth.json": `{"https://auth.x.ai::sample": {"key": "sample-grok", "user_id": "sample-user", ` +
			`"email": "dev@example.com"}}`,

		".cursor/cli-config.json":  `{"authInfo": {"email": "dev@example.com"}}`,
		".config/cursor/auth.json": fmt.Sprintf(`{"accessToken": %q}`, unsignedJWT(`{"sub": "auth0|sample-user"}`)),

		".config/github-copilot/apps.json": `{"github.com:sample": {"user": "example-dev", ` +
			`"oauth_token": "sample-copilot"}}`,
	}
}

func unsignedJWT(claims string) string {
	encode := base64.RawURLEncoding.EncodeToString
	return encode([]byte(`{"alg":"none"}`)) + "." + encode([]byte(claims)) + ".sample"
}

func hoursAfter(start time.Time, hours float64) time.Time {
	return start.Add(time.Duration(hours * float64(time.Hour))).Truncate(time.Minute).UTC()
}

// Endpoints is an http.RoundTripper that plays every provider for the accounts
// of WriteAccounts. It opens no connection.
type Endpoints struct {
	// Start is when the demo began. Resets are fixed distances from it.
	Start time.Time
}

// RoundTrip implements http.RoundTripper.
func (e Endpoints) RoundTrip(r *http.Request) (*http.Response, error) {
	body := e.reply(r)
	if body == "" {
		return nil, fmt.Errorf("the demo has no network, and no sample for %s", r.URL.Host)
	}
	return &http.Response{
		StatusCode: http.StatusOK,
		Header:     http.Header{},
		Body:       io.NopCloser(strings.NewReader(body)),
		Request:    r,
	}, nil
}

func (e Endpoints) reply(r *http.Request) string {
	const day = 24
	unix := func(hours float64) int64 { return hoursAfter(e.Start, hours).Unix() }
	date := func(hours float64) string { return hoursAfter(e.Start, hours).Format(time.RFC3339) }
	switch r.URL.Host + r.URL.Path {
	case "api.anthropic.com/api/oauth/usage":
		if r.Header.Get("Authorization") == "Bearer sample-work" {
			return fmt.Sprintf(
				`{"five_hour": {"utilization": 96, "resets_at": %q}, "seven_day": {"utilization": 48, `+
					`"resets_at": %q}}`,
				date(0.8), date(3*day+5),
			)
		}
		return fmt.Sprintf(
			`{"five_hour": {"utilization": 37, "resets_at": %q}, "seven_day": {"utilization": 62, "resets_at": %[2]q},
			"seven_day_opus": {"utilization": 71, "resets_at": %[2]q},
			"extra_usage": {"is_enabled": true, "used_credits": 763, "monthly_limit": 2000, "currency": "USD"}}`,
			date(2.7), date(4*day+9),
		)
	case "chatgpt.com/backend-api/wham/usage":
		return fmt.Sprintf(
			`{"plan_type": "plus", "rate_limit_reset_credits": {"available_count": 1}, "rate_limit": {"allowed": true,
			"primary_window": {"used_percent": 4, "limit_window_seconds": 18000, "reset_at": %d},
			"secondary_window": {"used_percent": 12, "limit_window_seconds": 604800, "reset_at": %d}}}`,
			unix(3.4), unix(4*day+2),
		)
	case "cli-chat-proxy.grok.com/v1/billing":
		return fmt.Sprintf(
			`{"config": {"creditUsagePercent": 44, "currentPeriod": {"start": %q, "end": %q}}}`,
			date(-3*day-13), date(3*day+11),
		)
	case "cli-chat-proxy.grok.com/v1/settings":
		return `{"subscription_tier_display": "SuperGrok"}`
	case "cursor.com/api/usage-summary":
		return fmt.Sprintf(`{"membershipType": "pro", "billingCycleStart": %q, "billingCycleEnd": %q,
			"individualUsage": {"plan": {"totalPercentUsed": 53, "autoPercentUsed": 31, "apiPercentUsed": 74}}}`,
			date(-17*day-4), date(12*day+20))
	case "cursor.com/api/usage":
		return `{}`
	case "cursor.com/api/dashboard/get-filtered-usage-events":
		return fmt.Sprintf(
			`{"usageEventsDisplay": [{"timestamp": "%d000", "model": "composer-1", `+
				`"tokenUsage": {"inputTokens": 2400000, "totalCents": 310}}]}`,
			unix(-2*day),
		)
	case "api.github.com/copilot_internal/user":
		return fmt.Sprintf(
			`{"login": "example-dev", "copilot_plan": "individual", "token_based_billing": true,
			"quota_reset_date_utc": %q,
			"quota_snapshots": {"premium_interactions": {"entitlement": 1500, "percent_remaining": 61}}}`,
			date(19*day+6),
		)
	}
	return ""
}
