package spend_test

import (
	"database/sql"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"brimline/tests/harness"
)

const (
	plansOn = `{"providers":{"chatgpt":true,"copilot":true,"zai":true,"minimax":true,"opencode":true,` +
		`"openrouter":true,"pi":true}}`
	openCodeData = ".local/share/opencode/"
)

func plansMachine(t *testing.T) *machine {
	m := newMachine(t, "2026-11-10T12:00:00Z")
	m.Configure(plansOn)
	return m
}

func fileText(t testing.TB, path string) string {
	data, err := os.ReadFile(filepath.Join(harness.Root(t), path))
	harness.Must(t, err)
	return string(data)
}

func (m *machine) planSample(name string) string {
	return fileText(m.T, "tests/spend/testdata/plans/"+name)
}

func (m *machine) providerSample(name string) string {
	return fileText(m.T, "providers/testdata/"+name)
}

// openCode opens its database as OpenCode does, and keeps it open.
func (m *machine) openCode() (execute func(script string)) {
	harness.Must(m.T, os.MkdirAll(m.Path(openCodeData), 0o700))
	db, err := sql.Open("sqlite", m.Path(openCodeData, "opencode.db"))
	harness.Must(m.T, err)
	m.T.Cleanup(func() { harness.Must(m.T, db.Close()) })
	return func(script string) {
		m.T.Helper()
		_, err := db.Exec("PRAGMA journal_mode=WAL; PRAGMA synchronous=OFF;" + script)
		harness.Must(m.T, err)
	}
}

// expectTokens scans, and compares the month's tokens by provider and model.
func (m *machine) expectTokens(want map[string]int64) {
	m.T.Helper()
	m.scan()
	diff := cmp.Diff(want, m.tokensBy("model"))
	if diff != "" {
		m.T.Errorf("tokens (-want +got):\n%s", diff)
	}
}

func TestOpenCodesTokensCountForThePlansThatServedThem(t *testing.T) {
	m := plansMachine(t)
	m.Write(openCodeData+"auth.json", m.providerSample("opencode/auth.json"))
	execute := m.openCode()
	execute(m.providerSample("opencode/v1.sql"))
	want := map[string]int64{"zai glm-5.3": 10400, "codex gpt-5.5": 1200, "copilot claude-sonnet-5": 6200}
	m.expectTokens(want)

	execute(m.providerSample("opencode/upgrade.sql"))
	want["opencode kimi-k3"] = 5600
	m.expectTokens(want)
	sessions := fmt.Sprint(m.tokensBy("project"))
	if strings.Count(sessions, " shop:") != 4 {
		t.Errorf("projects: %s", sessions)
	}

	// A running call is filled in, after which its row's number goes to a new call.
	execute(
		`UPDATE session_message SET data = json_set(data, '$.tokens', json('{"input":70,"output":7}'))
		WHERE id = 'msg_8'`,
	)
	want["opencode kimi-k3"] += 77
	m.expectTokens(want)
	execute(
		`DELETE FROM session_message WHERE id = 'msg_8'; INSERT INTO session_message VALUES ('msg_9',
		'ses_new', 'assistant', 3, 0, 0,
		'{"model":{"providerID":"anthropic","id":"claude-opus-5"},
		"time":{"created":1794310500000},"tokens":{"input":9}}'), ('msg_10', 'ses_new', 'assistant', 4, 0, 0, '{')`,
	)
	want["other claude-opus-5"] = 9
	m.expectTokens(want)
	skipped := m.spend().SkippedLines
	if skipped != 1 {
		t.Errorf("%d rows were skipped, want 1", skipped)
	}

	// A key is no ChatGPT plan, but the earlier calls stay with the plan that served them.
	execute(`UPDATE credential SET value = '{"type":"key","key":"sk-SAMPLE"}' WHERE integration_id = 'openai'`)
	execute(`INSERT INTO session_message VALUES ('msg_11', 'ses_new', 'assistant', 5, 0, 0,
		'{"model":{"providerID":"openai","id":"gpt-5.5"},"time":{"created":1794310600000},"tokens":{"input":4}}')`)
	want["other gpt-5.5"] = 4
	m.expectTokens(want)
}

func TestOpenCodesLongHistoryIsReadWhole(t *testing.T) {
	m := plansMachine(t)
	m.openCode()(m.providerSample("opencode/v1.sql") + `DELETE FROM message;
		WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 5001)
		INSERT INTO message SELECT 'm' || i, 'ses_main', 0, 0,
		'{"role":"assistant","providerID":"mine","modelID":"m1","tokens":{"input":2},
		"time":{"created":' || (1794308400000 + i) || '}}' FROM n`)
	m.expectTokens(map[string]int64{"other m1": 10002})
}

func TestAFoldersEarlierPlanIsNotCreditedToItsPresentOne(t *testing.T) {
	m := plansMachine(t)
	reply := `{"type":"assistant","sessionId":"s","timestamp":"2026-11-10T11:59:00Z","message":{"id":"m%[1]d",` +
		`"model":%[2]q,"usage":{"input_tokens":%[1]d}}}` + "\n"
	m.Write(".claude/projects/p/s.jsonl", fmt.Sprintf(reply, 100, "GLM-5.3")+fmt.Sprintf(reply, 20, "kimi-for-coding"))
	m.Write(".claude/settings.json", m.providerSample("zai/claude-settings-zai.json"))
	m.scan()
	m.expectTokens(map[string]int64{"zai GLM-5.3": 100, "other kimi-for-coding": 20})
}

func TestAnAgentThatPointsAtAPlanIsCreditedToIt(t *testing.T) {
	m := plansMachine(t)
	reply := `{"type":"assistant","sessionId":"s","timestamp":"2026-11-10T11:59:00Z","requestId":"r%[1]d",` +
		`"message":{"id":"m%[1]d","model":%[2]q,"usage":{"input_tokens":%[1]d}}}` + "\n"
	m.Write(".claude/projects/p/s.jsonl", fmt.Sprintf(reply, 100, "glm-5.3")+fmt.Sprintf(reply, 20, "claude-opus-5"))
	m.Write(".claude/settings.json", m.providerSample("zai/claude-settings-zai.json"))
	m.Write(".claude-or/.claude.json", "{}")
	m.Write(".claude-or/projects/p/s.jsonl", fmt.Sprintf(reply, 3, "anthropic/claude-opus-4.7"))
	m.Write(
		".claude-or/settings.json",
		`{"env":{"ANTHROPIC_BASE_URL":"https://openrouter.ai/api","ANTHROPIC_AUTH_TOKEN":"sk-or"}}`,
	)
	m.Write(".codex/config.toml", m.providerSample("minimax/codex-config.toml"))
	for service, tokens := range map[string]int{"cheap": 4000, "company": 500} {
		m.Write(".codex/sessions/2026/11/10/rollout-"+service+".jsonl", fmt.Sprintf(
			`{"timestamp":"2026-11-10T11:00:00Z","type":"session_meta","payload":{"id":%[1]q,"model_provider":%[1]q}}
{"timestamp":"2026-11-10T11:00:01Z","type":"turn_context","payload":{"model":"m"}}
{"timestamp":"2026-11-10T11:59:02Z","type":"event_msg","payload":{"type":"token_count",`+
				`"info":{"total_token_usage":{"input_tokens":%[2]d,"total_tokens":%[2]d},`+
				`"last_token_usage":{"input_tokens":%[2]d,"total_tokens":%[2]d}}}}
`, service, tokens))
	}
	replies := map[string]int{}
	for _, r := range m.scan().Replies {
		provider, _, _ := strings.Cut(r.Account, ":")
		replies[provider]++
	}
	got := fmt.Sprint(replies)
	if got != "map[claude:1 minimax:1 zai:1]" {
		t.Errorf("the guard was told of %s", got)
	}
	want := map[string]int64{
		"zai glm-5.3":                          100,
		"claude claude-opus-5":                 20,
		"openrouter anthropic/claude-opus-4.7": 3,
		"minimax m":                            4000,
		"other m":                              500,
	}
	m.expectTokens(want)
	if m.total("openrouter").UnpricedTokens != 0 {
		t.Error("a reseller's spelling of a model has no price")
	}

	m.Configure(strings.Replace(plansOn, `"zai":true`, `"zai":false`, 1))
	delete(want, "zai glm-5.3")
	m.expectTokens(want)
}

func TestCopilotCLIsTokens(t *testing.T) {
	for sample, want := range map[string]map[string]int64{
		"copilot-events.jsonl":    {"copilot claude-sonnet-5": 8300, "other glm-5.3": 7300},
		"copilot-records.jsonl":   {"copilot claude-sonnet-5": 1500 + 19000 + 20500 + 1000},
		"copilot-shutdowns.jsonl": {"copilot claude-sonnet-5": 82000 + 51500},
	} {
		m := plansMachine(t)
		var log strings.Builder
		for line := range strings.Lines(m.planSample(sample)) {
			log.WriteString(line)
			m.Write(".copilot/session-state/s1/events.jsonl", log.String())
			m.scan()
		}
		m.Write(".copilot/session-state/copy/events.jsonl", log.String())
		m.expectTokens(want)
	}
}

func TestPisTokensCountForChatGPTOnce(t *testing.T) {
	m := plansMachine(t)
	for _, name := range []string{"pi-session.jsonl", "pi-fork.jsonl"} {
		m.Write(".pi/agent/sessions/--shop--/"+name, m.planSample(name))
	}
	m.expectTokens(map[string]int64{"other gpt-5.5": 15000})
	m.SignInCodex(".codex", "solo", m.now.AddDate(0, 0, 1))
	m.expectTokens(map[string]int64{"codex gpt-5.5": 15000})
}

func TestClaudeDesktopsLogsOnLinux(t *testing.T) {
	m := plansMachine(t)
	m.Write(
		".config/Claude/local-agent-mode-sessions/a/b/local_1/.claude/projects/p/s.jsonl",
		`{"type":"assistant","timestamp":"2026-11-10T11:00:00Z","message":{"id":"m","model":"claude-opus-5",`+
			`"usage":{"input_tokens":12}}}`+"\n",
	)
	m.expectTokens(map[string]int64{"claude claude-opus-5": 12})
}

// scripts/test-more-agents.sh recorded these, from a session with a subagent that was then forked or resumed.
func TestWhatRealClientsWroteGivesWhatTheModelServed(t *testing.T) {
	for _, name := range []string{"opencode1.sql", "opencode2.sql", "copilot-recorded.jsonl"} {
		m := plansMachine(t)
		m.now = at(t, "2027-01-03T00:00:00Z")
		if strings.HasSuffix(name, ".sql") {
			m.openCode()(m.planSample(name))
		} else {
			m.Write(".copilot/session-state/s1/events.jsonl", m.planSample(name))
		}
		m.scan()
		total := m.total("other")
		got := fmt.Sprint(total.Requests, total.Input, total.CacheRead, total.Output)
		if got != "6 36 24 30" {
			t.Errorf("%s: requests, input, cached and output are %s", name, got)
		}
	}
}
