package providers_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"brimline/app/provider"
	"brimline/app/usage"
	"brimline/tests/harness"
)

const (
	claudeSettings    = ".claude/settings.json"
	openCodeAuth      = ".local/share/opencode/auth.json"
	openCodeDatabase  = ".local/share/opencode/opencode.db"
	openCodeSettings  = ".config/opencode/opencode.jsonc"
	olderGoAddress    = "opencode.ai/zen/go/v1/usage"
	openRouterCredits = "openrouter.ai/api/v1/credits"
)

func pointedAt(base, key string) string {
	return fmt.Sprintf(`{"env": {"ANTHROPIC_BASE_URL": %q, "ANTHROPIC_AUTH_TOKEN": %q}}`, base, key)
}

// sends lists where each sign-in sends which key, and in which folder and under which names it was found.
func (m *machine) sends() (sent []string) {
	for _, s := range m.signIns() {
		if s.Ask == nil {
			continue
		}
		key := m.sent(s, "Authorization")
		line := m.requests[0].URL.Host + " " + key[strings.IndexByte(key, ' ')+1:] + " " + s.Folder.Path
		if s.Folder.Via != nil {
			line += fmt.Sprint(" ", s.Folder.Via.Services)
		}
		sent = append(sent, line)
	}
	return sent
}

func TestEachKeyGoesOnlyToTheHostItIsConfiguredFor(t *testing.T) {
	const data = " ~/.local/share/opencode "
	for id, want := range map[string][]string{
		"zai":        {"api.z.ai SAMPLE.zai ~/.claude [api.z.ai]", "api.z.ai SAMPLE.zai" + data + "[zai-coding-plan]"},
		"kimi":       {"api.kimi.ai sk-kimi-SAMPLE" + data + "[kimi-code-plan-global]"},
		"minimax":    {"api.minimax.io sk-cp-SAMPLE ~/.codex [cheap]"},
		"opencode":   {"opencode.ai oc_sk_SAMPLE" + data + "[opencode-go]"},
		"openrouter": nil,
		"chatgpt":    {"chatgpt.com SAMPLE-access" + data + "[openai]"},
		"copilot":    {"api.github.com gho_SAMPLE" + data + "[github-copilot]"},
	} {
		m := newMachine(t, id, november)
		m.write(claudeSettings, m.sample("../zai/claude-settings-zai.json"))
		m.write(".claude-gateway/settings.json", m.sample("../zai/claude-settings-gateway.json"))
		m.write(".claude-gateway/.claude.json", "{}")
		m.write(".codex/config.toml", m.sample("../minimax/codex-config.toml"))
		m.write(openCodeAuth, m.sample("../opencode/auth.json"))
		m.write(openCodeSettings, m.sample("../opencode/config.jsonc"))
		if id == "chatgpt" || id == "copilot" {
			equal(t, id+" until OpenCode is turned on", m.sends(), nil)
			m.settings.Providers["opencode"] = true
		}
		equal(t, id, m.sends(), want)
		switch id {
		case "zai":
			equal(t, "one key is one account", m.signIns()[0].ID, m.signIns()[1].ID)
		case "chatgpt":
			equal(t, "account", m.signIns()[1].ID, usage.AccountID(id, "", "acct-sample"))
		case "openrouter":
			m.setenv("OPENROUTER_API_KEY=sk-or-SAMPLE")
			m.provider = nil
			equal(t, "with the variable", m.sends(), []string{"openrouter.ai sk-or-SAMPLE ~/.codex [openrouter]"})
		}
	}
}

func TestOnlyAPlansExactAddressCounts(t *testing.T) {
	for _, c := range [][4]string{
		{"zai", "https://open.bigmodel.cn/api/anthropic", "k", "open.bigmodel.cn"},
		{"zai", "https://API.Z.AI/api/anthropic/", "k", "api.z.ai"},
		{"zai", "http://api.z.ai/api/anthropic", "k"},
		{"zai", "https://api.z.ai:8443/api/anthropic", "k"},
		{"zai", "https://api.z.ai@gateway.example/", "k"},
		{"zai", "https://gateway.example/api.z.ai", "k"},
		{"zai", "https://api.z.ai/api/anthropic", ""},
		{"kimi", "https://api.kimi.com/coding/", "k", "api.kimi.com"},
		{"kimi", "https://api.kimi.com/codingx", "k"},
		{"minimax", "https://api.minimaxi.com/anthropic", "sk-cp-k", "api.minimaxi.com"},
		{"minimax", "https://api.minimax.io/anthropic", "sk-api-k"},
		{"opencode", "https://opencode.ai/zen/go", "k", "opencode.ai"},
		{"opencode", "https://opencode.ai/zen", "k"},
	} {
		m := newMachine(t, c[0], november)
		m.write(claudeSettings, pointedAt(c[1], c[2]))
		site, _, _ := strings.Cut(strings.Join(m.sends(), ""), " ")
		equal(t, c[1]+" "+c[2], site, c[3])
	}
}

func TestOpenCodesStores(t *testing.T) {
	m := newMachine(t, "opencode", november)
	m.setenv("GO_KEY=from-variable")
	key := func() string { return m.sent(m.only(), "Authorization") }
	m.write(openCodeAuth, m.sample("auth.json"))
	m.writeDatabase(openCodeDatabase, m.sample("v1.sql"))
	equal(t, "version 1", key(), "Bearer oc_sk_SAMPLE")
	m.writeDatabase(openCodeDatabase, m.sample("v1.sql")+m.sample("upgrade.sql"))
	equal(t, "version 2", key(), "Bearer oc_sk_SAMPLEactive")
	m.write(openCodeSettings, `{"providers": {"opencode-go": {"settings": {"apiKey": "{env:GO_KEY}"}}}, /* mine */ }`)
	equal(t, "settings", key(), "Bearer from-variable")
	m.write("keys/go", "from-file\n")
	m.write(openCodeSettings, `{"providers": {"opencode-go": {"settings": {"apiKey": "{file:~/keys/go}"}}}}`)
	equal(t, "a file", key(), "Bearer from-file")
	m.write(openCodeSettings, `{"providers": {"opencode-go": {"settings": {"apiKey": "{env:UNSET_KEY}"}}}}`)
	harness.Contains(t, m.only().Problem.Message, "the variable UNSET_KEY", "{file:PATH}")
	m.write(openCodeSettings, `{"providers": {"opencode-go": {"settings": {"baseURL": "https://gate`)
	equal(t, "settings that may point elsewhere", state(m.only()), "unavailable")
	m.write(openCodeSettings, `{"providers": {"opencode-go": {"settings": {"baseURL": "https://gateway.example"}}}}`)
	equal(t, "settings that do", m.only().Folder.LogsOnly, true)

	m = newMachine(t, "copilot", november)
	m.settings.Providers["opencode"] = true
	m.write(
		openCodeAuth,
		`{"github-copilot": {"type": "oauth", "access": "gho_company", "expires": 0, "enterpriseUrl": "acme.ghe.com"}}`,
	)
	want := "api.acme.ghe.com gho_company ~/.local/share/opencode [github-copilot]"
	equal(t, "a company's site", m.sends(), []string{want})
}

func TestKimisOwnSignIn(t *testing.T) {
	m := newMachine(t, "kimi", november)
	m.write(".kimi-code/config.toml", m.sample("config.toml"))
	m.write(".kimi-code/credentials/kimi-code-env-0e4f99c69cc27850.json", m.sample("credential.json"))
	equal(t, "live", m.sends(), []string{"api.kimi.ai SAMPLE-access ~/.kimi-code"})
	m.now = m.now.Add(10 * time.Minute)
	equal(t, "lapsed", state(m.only()), "expired")
	m.write(claudeSettings, pointedAt("https://api.kimi.ai/coding", "sk-kimi-SAMPLE"))
	equal(t, "with a key", m.sends(), []string{"api.kimi.ai sk-kimi-SAMPLE ~/.claude [api.kimi.ai]"})
}

func TestOpenCodeGoTriesTheOlderPathOnce(t *testing.T) {
	r := routeOf("opencode")
	m := r.signedIn(t)
	m.replies[r.address] = harness.Reply(http.StatusUnauthorized, `{}`)
	m.serve(olderGoAddress, m.sample(r.reply))
	equal(t, "reading", m.read(), replies[r.id][r.reply])
	equal(t, "requests", len(m.requests), 2)
}

func TestOpenRoutersBalanceIsOptional(t *testing.T) {
	m := routeOf("openrouter").signedIn(t)
	note := func() string {
		reading, problem := m.ask(m.only())
		equal(t, "problem", problem, nil)
		return fmt.Sprint(reading.Note, reading.Blocked)
	}
	m.serve(openRouterCredits, m.sample("credits.json"))
	equal(t, "with credit", note(), "The balance is $37.75.false")
	m.serve(openRouterCredits, `{"data": {"total_credits": 400, "total_usage": 400.1}}`)
	equal(t, "without", note(), "The balance is $0.00.true")
	m.replies[openRouterCredits] = harness.Reply(http.StatusForbidden, m.sample("credits-403.json"))
	m.requests = nil
	equal(t, "denied", note()+note(), "falsefalse")
	equal(t, "requests, with the balance asked for once", len(m.requests), 3)
}

func TestAKeyIsLookedForOnlyWhereThatIsAllowed(t *testing.T) {
	for name, c := range map[string]struct {
		off            string
		noTokens, want bool
	}{
		"undecided":          {want: true},
		"the plan is off":    {off: "zai"},
		"the agent is off":   {off: "claude"},
		"read_tokens is off": {noTokens: true},
	} {
		m := routeOf("zai").signedIn(t)
		m.settings.Decided[c.off] = true
		m.settings.ReadTokens = !c.noTokens
		equal(t, name, provider.Found(m.source(), m.settings), c.want)
		equal(t, "requests", len(m.requests), 0)
	}
}
