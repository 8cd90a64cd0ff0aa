package agent

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"brimline/app/host"
)

// The lines are those of Claude Code 2.1.358 and Codex 0.153.4, cut short.
const (
	owner   = `{"type":"session-owner","accountUuid":"ann","organizationUuid":"anns"}` + "\n"
	onLogin = `{"type":"api-request-route","provider":"customEndpoint","credential":"login"}` + "\n"
	onKey   = `{"type":"api-request-route","provider":"customEndpoint","credential":"key"}` + "\n"
	named   = `{"parentUuid":"p","isSidechain":false,"attachment":{"type":"credential_org",` +
		`"organizationUuid":"anns"},"type":"attachment"}` + "\n"
	unnamed = `{"parentUuid":"p","isSidechain":false,"attachment":{"type":"credential_org",` +
		`"organizationUuid":"anns","thenUnnamed":true},"type":"attachment"}` + "\n"
	header   = `{"timestamp":"t","ordinal":0,"type":"session_meta","payload":{"model_provider":"mock"}}` + "\n"
	settings = `{"timestamp":"t","ordinal":18,"type":"event_msg","payload":{"type":"thread_settings_applied",` +
		`"thread_settings":{"model_provider_id":"openai"}}}` + "\n"
)

func TestASessionsServiceIsTheOneThatItsLogNamedLast(t *testing.T) {
	t.Parallel()
	const thread = "01a2d731-4d70-70c2-85f6-8b6d8799bc59"
	logs := map[string]string{
		"claude": ".claude/projects/shop/s.jsonl",
		"codex":  ".codex/sessions/2027/01/02/rollout-2027-01-02T16-17-42-" + thread + ".jsonl",
	}
	long := strings.Repeat("x", logStart+logEnd) + "\n"
	for name, c := range map[string]struct{ agent, log, want string }{
		"signed in":             {"claude", owner + onLogin + named + long, ""},
		"nothing logged yet":    {"claude", "", ""},
		"no route and no owner": {"claude", `{"type":"assistant"}` + "\n", ""},
		"begun on a token":      {"claude", onLogin, ServiceToken},
		"continued on a token": {
			"claude",
			owner + onLogin + named + long + onLogin + unnamed + owner,
			ServiceToken,
		},
		"continued on the sign-in":  {"claude", onLogin + owner + onLogin + named, ""},
		"back from a key":           {"claude", owner + onLogin + named + onKey + unnamed + onLogin, ""},
		"the folder's organization": {"claude", onLogin + named, ""},
		"never resumed":             {"codex", header + long, "mock"},
		"resumed on the plan":       {"codex", header + long + settings, ""},
		"resumed elsewhere": {
			"codex",
			header + settings + strings.Replace(settings, "openai", "ollama", 1),
			"ollama",
		},
	} {
		a, _ := Find(c.agent)
		h := host.Host{Home: t.TempDir(), Environ: []string{
			"CLAUDE_CODE_ENTRYPOINT=cli", "CLAUDE_CODE_SESSION_ID=s", "CODEX_SESSION_ID=" + thread,
		}}
		for file, content := range map[string]string{
			logs[c.agent]:  c.log,
			".claude.json": `{"oauthAccount":{"organizationUuid":"anns"}}`,
		} {
			path := filepath.Join(h.Home, file)
			if err := errors.Join(
				os.MkdirAll(filepath.Dir(path), 0o700),
				os.WriteFile(path, []byte(content), 0o600),
			); err != nil {
				t.Fatal(err)
			}
		}
		hook := a.SessionRef(h, nil, filepath.Join(h.Home, logs[c.agent]))
		command := a.caller("", h).Accounts[0]
		if hook.Service != c.want || command.Service != c.want {
			t.Errorf("%s: a hook finds %q and a command %q, want %q", name, hook.Service, command.Service, c.want)
		}
	}
}
