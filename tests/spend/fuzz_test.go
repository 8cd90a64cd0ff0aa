package spend_test

import (
	"testing"
)

// FuzzLogParsers gives the same bytes to every provider's parser. None may
// fail, and what they count must be fit to show.
func FuzzLogParsers(f *testing.F) {
	for _, name := range []string{
		"local/claude-transcript.jsonl", "local/codex-rollout.jsonl", "local/ollama-server.log", "local/lmstudio-server.log",
		"local/1794297600000.conversation.json", "grok/updates.jsonl", "gemini/legacy-session.json", codexParent,
	} {
		f.Add(sample(f, name))
	}
	f.Fuzz(func(t *testing.T, content string) {
		m := newMachine(t, samplesNow)
		for _, path := range []string{
			transcript, ".codex/sessions/a.jsonl", ".codex/sessions/a.jsonl.zst", ".gemini/tmp/a/chats/a.jsonl", ".gemini/tmp/a/chats/a.json",
			".grok/sessions/a/b/updates.jsonl", ".ollama/logs/server.log", ".lmstudio/server-logs/a.log", ".lmstudio/conversations/a.conversation.json",
		} {
			m.add(path, content)
		}
		answer := m.spend("--live", "--by", "model,project", "--days", "400")
		same(t, answer.Warnings, []string{})
		for _, row := range answer.Rows {
			if min(row.Input, row.CacheRead, row.CacheWrite, row.CacheWrite1h, row.Output, row.Requests) < 0 || row.USD() < 0 {
				t.Errorf("negative use: %+v", row)
			}
		}
	})
}
