package providers

import (
	"database/sql"
	"errors"
	"fmt"
	"net/http"
	"testing"
	"time"

	_ "modernc.org/sqlite"

	"brimline/tests/harness"
)

// withClaude is a home with one Claude plan that has room.
func withClaude(t *testing.T) *harness.Home {
	t.Parallel()
	h := harness.NewHome(t)
	h.SignInClaude(".claude", "ann", harness.Tomorrow())
	reply := harness.ClaudeReply(harness.Used(5, time.Hour), harness.Used(1, 24*time.Hour))
	h.Providers.Handle(harness.ClaudeUsage, reply)
	return h
}

func TestAFolderWithOnlyAKeyIsFoundAndExplained(t *testing.T) {
	h := withClaude(t)
	h.Write(".claude-zai/settings.json", zaiSettings)
	h.Write(".claude-mem/settings.json", `{"CLAUDE_MEM_MODEL": "haiku"}`) // a plug-in's folder
	h.Providers.Handle(zaiQuota, zaiReply(4))
	status := h.OK("refresh")
	harness.Contains(t, status, "Found but not counted: Z.ai.", "Uses a Z.ai key; turn Z.ai on")
	harness.Lacks(t, status, "igned out", "auth login", "(mem)")

	harness.Contains(t, h.OK("setup", "--yes"), "Found Z.ai key: turned on.")
	expect(t, h.OK("status", "--json"), "lanes.#.lane", `["claude","zai"]`)
}

func TestAnOpenRouterKeyInOpenCodeIsNoGoPlan(t *testing.T) {
	h := withClaude(t)
	h.Write(".local/share/opencode/auth.json", `{"openrouter": {"type": "api", "key": "sk-or-made-up"}}`)
	harness.Contains(t, h.OK("refresh"), "Found but not counted: OpenRouter.")
	// Once OpenCode has been used, it has tokens to count.
	db, err := sql.Open("sqlite", h.Path(".local/share/opencode/opencode.db"))
	harness.Must(t, err)
	_, err = db.Exec("CREATE TABLE message (id TEXT)")
	harness.Must(t, errors.Join(err, db.Close()))
	harness.Contains(t, h.OK("refresh"), "Found but not counted: OpenCode, OpenRouter.")
}

func TestALapsedSecondAccountGetsItsOwnCommand(t *testing.T) {
	h := withClaude(t)
	h.Configure(`{"providers": {"chatgpt": true}}`)
	yesterday := time.Now().Add(-24 * time.Hour)
	h.SignInClaude(".claude-work", "bob", yesterday)
	h.SignInCodex(".codex", "ann", yesterday)
	h.SignInCodex(".codex-side job", "bob", yesterday)
	h.OK("refresh")
	harness.Contains(t, h.OK("accounts", "--json"),
		"Run `CLAUDE_CONFIG_DIR=~/.claude-work claude`, which renews it.",
		"Open Codex, which renews it.",
		"Run `CODEX_HOME=~/'.codex-side job' codex`, which renews it.")
}

func TestAKeyInAVariableThatTheAppLacksIsNamed(t *testing.T) {
	t.Parallel()
	h := harness.NewHome(t)
	h.Configure(`{"providers": {"claude": false, "chatgpt": true, "zai": true}}`)
	h.Write(".codex/config.toml", "model_provider = 'glm'\n"+
		"[model_providers.glm]\nbase_url = 'https://api.z.ai/api/coding/paas/v4'\nenv_key = 'ZAI_API_KEY'\n")
	h.Providers.Handle(zaiQuota, zaiReply(40))
	h.With("ZAI_API_KEY=secret-of-zai").OK("refresh")

	h.Run("refresh")
	accounts := h.OK("accounts", "--json")
	expect(t, accounts, "accounts.#.[provider,status]", `[["zai","not_readable"]]`)
	harness.Contains(t, accounts, "the variable ZAI_API_KEY", "Set it in ~/.codex/.env")
	harness.Contains(t, h.OK("status"), "40%")

	h.Write(".codex/.env", "ZAI_API_KEY=secret-of-zai\n")
	h.OK("refresh")
	expect(t, h.OK("accounts", "--json"), "accounts.#.[provider,status]", `[["zai","ok"]]`)
}

func TestCopilotIsReadFromACompanysSite(t *testing.T) {
	t.Parallel()
	h := harness.NewHome(t)
	h.Configure(`{"providers": {"claude": false, "copilot": true}}`)
	h.Write(".config/gh/hosts.yml", "acme.ghe.com:\n  user: sam\n  oauth_token: gho_company\n")
	h.Providers.Handle("api.acme.ghe.com/copilot_internal/user", harness.Reply(http.StatusOK,
		`{"login": "sam", "copilot_plan": "enterprise", "quota_reset_date": "2099-01-01", "quota_snapshots":
		{"premium_interactions": {"entitlement": 1000, "remaining": 630, "percent_remaining": 63}}}`))
	harness.Contains(t, h.OK("refresh"), "37%")
	if len(h.Providers.Requests("api.github.com")) > 0 {
		t.Error("the company's token went to github.com")
	}

	h.Write(".config/gh/hosts.yml", h.Read(".config/gh/hosts.yml")+"github.com:\n  user: sam\n  oauth_token: gho_own\n")
	harness.Contains(t, h.Run("refresh").Stdout, "Copilot (personal)")
}

func TestKimisWeekIsAWeek(t *testing.T) {
	t.Parallel()
	h := harness.NewHome(t)
	h.Configure(`{"providers": {"kimi": true}}`)
	h.Write(".claude/settings.json",
		`{"env": {"ANTHROPIC_BASE_URL": "https://api.kimi.ai/coding", "ANTHROPIC_API_KEY": "sk-kimi-made-up"}}`)
	h.Providers.Handle("api.kimi.ai/coding/v1/usages", harness.Reply(http.StatusOK, fmt.Sprintf(
		`{"limits": [{"window": {"duration": 1, "timeUnit": "TIME_UNIT_WEEK"},
		"detail": {"limit": "200", "used": "50", "resetTime": %q}}]}`, harness.Tomorrow().Format(time.RFC3339))))
	h.OK("refresh")
	expect(t, h.Read(h.Data("usage.json")), `accounts.#(provider=="kimi").limits.#.window_seconds`, "[604800]")
}

func TestAGatewaysLimitsInCodexsLogAreNotThePlans(t *testing.T) {
	t.Parallel()
	h := harness.NewHome(t)
	h.Configure(`{"read_tokens": false, "providers": {"claude": false, "chatgpt": true}}`)
	reset := harness.Used(0, 2*time.Hour).ResetsAt.Unix()
	log := func(service string, percent int, ago time.Duration) {
		at := time.Now().Add(-ago).UTC()
		h.Write(at.Format(".codex/sessions/2006/01/02/rollout-")+service+".jsonl", fmt.Sprintf(
			`{"timestamp":%[1]q,"type":"session_meta","payload":{"id":%[2]q,"model_provider":%[2]q}}`+"\n"+
				`{"timestamp":%[1]q,"type":"event_msg","payload":{"type":"token_count","info":null,"rate_limits":`+
				`{"limit_id":"codex","primary":{"used_percent":%[3]d,"window_minutes":300,"resets_at":%[4]d}}}}`+"\n",
			at.Format(time.RFC3339), service, percent, reset))
	}
	log("openai", 10, 2*time.Minute)
	log("pool", 97, time.Minute)
	status := h.OK("refresh")
	harness.Contains(t, status, "10%")
	harness.Lacks(t, status, "97%")
}
