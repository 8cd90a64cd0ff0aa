package spend_test

import (
	"fmt"
	"strings"
	"testing"

	"brimline/tests/harness"
)

// FuzzLogParsers gives the same bytes to every provider's parser. None may
// fail, and what they count must be fit to show.
func FuzzLogParsers(f *testing.F) {
	for _, name := range []string{
		"local/claude-transcript.jsonl",
		"local/codex-rollout.jsonl",
		"local/ollama-server.log",
		"local/lmstudio-server.log",
		"local/1794297600000.conversation.json", "grok/updates.jsonl", "gemini/legacy-session.json", codexParent,
		"plans/copilot-events.jsonl",
		"plans/copilot-records.jsonl",
		"plans/copilot-shutdowns.jsonl",
		"plans/pi-session.jsonl",
	} {
		f.Add(sample(f, name))
	}
	f.Fuzz(func(t *testing.T, content string) {
		m := newMachine(t, samplesNow)
		m.Configure(strings.Replace(allOn, `"local"`, `"copilot":true,"pi":true,"local"`, 1))
		for _, path := range []string{
			transcript,
			".codex/sessions/a.jsonl",
			".codex/sessions/a.jsonl.zst",
			".gemini/tmp/a/chats/a.jsonl",
			".gemini/tmp/a/chats/a.json",
			".grok/sessions/a/b/updates.jsonl",
			".ollama/logs/server.log",
			".lmstudio/server-logs/a.log",
			".lmstudio/conversations/a.conversation.json",
			".copilot/session-state/a/events.jsonl", ".pi/agent/sessions/a/a.jsonl",
		} {
			m.add(path, content)
		}
		m.expectFitToShow()
	})
}

func FuzzOpenCodeCalls(f *testing.F) {
	f.Add(
		`{"role":"assistant","providerID":"mine","modelID":"m","tokens":{"input":2,"output":3,"reasoning":1,` +
			`"cache":{"read":4}},"time":{"created":1794308400000}}`,
	)
	f.Add(
		`{"role":"assistant","tokens":{"output":9223372036854775807,"reasoning":9223372036854775807,"input":5},` +
			`"time":{"created":1794308400000}}`,
	)
	f.Fuzz(func(t *testing.T, data string) {
		m := plansMachine(t)
		m.openCode()(
			m.providerSample("opencode/v1.sql") + fmt.Sprintf(
				"DELETE FROM message; INSERT INTO message VALUES ('m', 'ses_main', 0, 0, CAST(x'%x' AS TEXT))",
				data,
			),
		)
		m.expectFitToShow()
	})
}

func (m *machine) expectFitToShow() {
	answer := m.spend("--live", "--by", "model,project", "--days", "400")
	for _, warning := range answer.Warnings {
		harness.Contains(m.T, warning, "no tokens") // replies without counts are the only fault that content can have
	}
	for _, row := range answer.Rows {
		if min(row.Input, row.CacheRead, row.CacheWrite, row.CacheWrite1h, row.Output, row.Requests) < 0 ||
			row.USD() < 0 {
			m.T.Errorf("negative use: %+v", row)
		}
	}
}
