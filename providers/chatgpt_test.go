package providers_test

import (
	"testing"

	"brimline/app/usage"
	"brimline/tests/harness"
)

func TestCodexSignInStates(t *testing.T) {
	government := harness.JWT(`{"https://api.openai.com/auth":{"chatgpt_account_is_fedramp":true}}`)
	for _, c := range []struct{ auth, config, want string }{
		{"auth-chatgpt.json", ``, "askable"},
		{"auth-chatgpt.json", `cli_auth_credentials_store = "auto"`, "askable"},
		{"auth-chatgpt.json", `not toml`, "askable"},
		{"auth-chatgpt.json", "\ufeffcli_auth_credentials_store = 'keyring' # the file is stale\r\n", "not_readable"},
		{"auth-chatgpt-expired.json", ``, "expired"},
		{"auth-apikey.json", ``, "not_readable"},
		{`{"auth_mode":"agent_identity"}`, ``, "not_readable"},
		{`{"tokens":{"access_token":"` + government + `"}}`, ``, "not_readable"},
		{`{"OPENAI_API_KEY":null}`, ``, "signed_out"},
	} {
		m := newMachine(t, "chatgpt", january)
		m.write(".codex/auth.json", m.sample(c.auth))
		m.write(".codex/config.toml", c.config)
		equal(t, c.auth+" "+c.config, state(m.only()), c.want)
		equal(t, "API key", m.only().APIKey, c.auth == "auth-apikey.json")
	}
}

func TestCodexHomes(t *testing.T) {
	m := routeOf("chatgpt").signedIn(t)
	m.write(".codex-work/auth.json", m.sample("auth-chatgpt.json"))
	m.write(".codex-key/auth.json", m.sample("auth-apikey.json"))
	m.write("elsewhere/config.toml", `chatgpt_base_url = "https://elsewhere.example"`)
	m.write("elsewhere/auth.json", m.sample("auth-chatgpt.json"))
	m.setenv("CODEX_HOME=" + m.path("elsewhere"))
	found := m.signIns()
	equal(
		t,
		"homes",
		folderStates(found),
		"~/.codex askable, ~/.codex-key not_readable, ~/.codex-work askable, ~/elsewhere askable",
	)
	equal(t, "one account in two homes", found[2].ID, found[0].ID)
	_, _ = m.ask(found[3])
	equal(t, "host", m.requests[0].URL.Host, "chatgpt.com")
}

func TestCodexKeepsItsIDWithoutTokens(t *testing.T) {
	m := routeOf("chatgpt").signedIn(t)
	want := usage.Identity{
		ID:       usage.AccountID("chatgpt", "user-fake0001", "acct-fake-0001"),
		Provider: "chatgpt",
		Email:    "dev@example.com",
		Plan:     "Plus",
	}
	equal(t, "identity", m.only().Identity, want)

	m.settings.ReadTokens = false
	equal(t, "without rollouts", m.only().ID, usage.AccountID("chatgpt", "~/.codex"))
	m.write(
		".codex/sessions/2026/12/31/rollout-2026-12-31T09.jsonl",
		`{"payload":{"creator_user_id":"someone-before"}}`,
	)
	m.write(".codex/sessions/2027/01/02/rollout-2027-01-02T06.jsonl", m.sample("rollout-first-line.jsonl"))
	m.write(".codex/sessions/2027/01/02/rollout-2027-01-02T07.jsonl", `{"payload":{"just_star`)
	m.write(".codex/sessions/2027/notes.txt", "")
	equal(t, "from the newest whole rollout", m.only().ID, want.ID)
}

func TestCodexsEncryptedSignInIsNotSignedOut(t *testing.T) {
	m := newMachine(t, "chatgpt", january)
	m.write(".codex/secrets/codex_auth.age", "age-encryption.org/v1")
	equal(t, "state", state(m.only()), "not_readable")
}

func TestABusinessPremiumSeatHasAPrice(t *testing.T) {
	m := newMachine(t, "chatgpt", january)
	token := harness.JWT(`{"https://api.openai.com/auth":{"chatgpt_plan_type":"self_serve_business_prolite"}}`)
	m.write(".codex/auth.json", `{"tokens":{"access_token":"`+token+`"}}`)
	equal(t, m.only().Plan, m.source().Info().PlanPrices[m.only().Plan], 125)
}
