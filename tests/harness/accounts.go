package harness

import (
	"encoding/base64"
	"fmt"
	"net/http"
	"path/filepath"
	"strings"
	"time"
)

// The usage endpoints.
const (
	ClaudeUsage  = "api.anthropic.com/api/oauth/usage"
	ChatGPTUsage = "chatgpt.com/backend-api/wham/usage"
)

// Secret is part of every made-up token, so that a test can search for leaks.
const Secret = "made-up-secret"

// Window is a limit for the stand-in to report.
type Window struct {
	Percent  float64
	ResetsAt time.Time
}

// Used is a window that resets after the given time, on a whole minute as real ones do.
func Used(percent float64, resetsIn time.Duration) Window {
	return Window{Percent: percent, ResetsAt: time.Now().Add(resetsIn).Truncate(time.Minute).Add(time.Minute).UTC()}
}

// SignInClaude signs user@example.com in to a folder such as ".claude" or
// ".claude-work", with a token that lapses at the given time.
func (h *Home) SignInClaude(folder, user string, expires time.Time) {
	identityFile := filepath.Join(folder, ".claude.json")
	if folder == ".claude" {
		identityFile = ".claude.json"
	}
	h.Write(identityFile, fmt.Sprintf(`{"oauthAccount":{"accountUuid":"uuid-%[1]s","emailAddress":"%[1]s@example.com",`+
		`"organizationUuid":"org-%[1]s","organizationName":"Example Org"}}`, user))
	h.Write(filepath.Join(folder, ".credentials.json"), fmt.Sprintf(`{"claudeAiOauth":{"accessToken":"%[1]s.%[2]s",`+
		`"refreshToken":"%[1]s-refresh","expiresAt":%[3]d,"scopes":["user:inference","user:profile"],`+
		`"subscriptionType":"max","rateLimitTier":"default_claude_max_5x"}}`, Secret, user, expires.UnixMilli()))
}

// ClaudeReply is the usage endpoint's answer.
func ClaudeReply(fiveHour, week Window) http.HandlerFunc {
	return Reply(
		http.StatusOK,
		fmt.Sprintf(`{"five_hour":{"utilization":%g,"resets_at":%q},"seven_day":{"utilization":%g,"resets_at":%q}}`,
			fiveHour.Percent, fiveHour.ResetsAt.Format(time.RFC3339), week.Percent, week.ResetsAt.Format(time.RFC3339)),
	)
}

// ServeClaude answers each user of SignInClaude with their own handler.
func (h *Home) ServeClaude(byUser map[string]http.HandlerFunc) {
	h.Providers.Handle(ClaudeUsage, func(w http.ResponseWriter, r *http.Request) {
		handler := byUser[strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer "+Secret+".")]
		if handler == nil {
			handler = Reply(http.StatusUnauthorized, `{}`)
		}
		handler(w, r)
	})
}

// SignInCodex signs user@example.com in to a Codex home such as ".codex".
func (h *Home) SignInCodex(folder, user string, expires time.Time) {
	token := JWT(fmt.Sprintf(`{"email":"%[1]s@example.com","exp":%[2]d,"https://api.openai.com/auth":`+
		`{"chatgpt_account_id":"acct-%[1]s","chatgpt_plan_type":"plus",`+
		`"chatgpt_user_id":"user-%[1]s"}}`, user, expires.Unix()))
	h.Write(filepath.Join(folder, "auth.json"), fmt.Sprintf(`{"auth_mode":"chatgpt","OPENAI_API_KEY":null,"tokens":`+
		`{"id_token":%[1]q,"access_token":%[1]q,"refresh_token":"%[2]s-refresh",`+
		`"account_id":"acct-%[3]s"}}`, token, Secret, user))
}

// ChatGPTReply is the usage endpoint's answer for a Plus plan.
func ChatGPTReply(fiveHour, week Window) http.HandlerFunc {
	return Reply(http.StatusOK, fmt.Sprintf(`{"plan_type":"plus","rate_limit":{"allowed":true,"limit_reached":false,`+
		`"primary_window":{"used_percent":%g,"limit_window_seconds":18000,"reset_at":%d},`+
		`"secondary_window":{"used_percent":%g,"limit_window_seconds":604800,"reset_at":%d}}}`,
		fiveHour.Percent, fiveHour.ResetsAt.Unix(), week.Percent, week.ResetsAt.Unix()))
}

// JWT is an unsigned token with the given claims.
func JWT(claims string) string {
	encode := base64.RawURLEncoding.EncodeToString
	return encode([]byte(`{"alg":"none"}`)) + "." + encode([]byte(claims)) + "." + Secret
}

// Tomorrow is an expiry that outlasts any test.
func Tomorrow() time.Time { return time.Now().Add(24 * time.Hour) }
