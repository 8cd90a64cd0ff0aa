package spend_test

import (
	"fmt"
	"io/fs"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"brimline/tests/agentcli"
	"brimline/tests/harness"
)

// titledSession is a Claude Code transcript with one reply on a branch, and then more lines.
func titledSession(h *harness.Home, id, branch string, lines ...string) {
	const reply = `{"type":"assistant","sessionId":%q,"cwd":"/code/shop","gitBranch":%q,"timestamp":%q,` +
		`"message":{"id":"msg_%[1]s","model":"claude-haiku-4-5","usage":{"input_tokens":1000000,"output_tokens":1}}}`
	first := fmt.Sprintf(reply, id, branch, time.Now().Add(-time.Minute).UTC().Format(time.RFC3339))
	h.Write(".claude/projects/p/"+id+".jsonl", first+"\n"+strings.Join(lines, "\n")+"\n")
}

func TestSessionsAreShownByTitleWhichIsNeverKept(t *testing.T) {
	t.Parallel()
	h := harness.NewHome(t)
	h.SignInClaude(".claude", "dev", harness.Tomorrow())
	h.SignInCodex(".codex", "dev", harness.Tomorrow())
	fiveHours := harness.Used(40, 2*time.Hour)
	week := harness.Used(10, 80*time.Hour)
	h.Providers.Handle(harness.ClaudeUsage, harness.ClaudeReply(fiveHours, week))
	h.Providers.Handle(harness.ChatGPTUsage, harness.ChatGPTReply(fiveHours, week))
	h.OK("providers", "on", "chatgpt")
	titledSession(h, "generated", "fix/cart",
		`{"type":"ai-title","aiTitle":"Outdated"}`,
		`{"type":"user","message":{"content":"`+strings.Repeat("long ", 100_000)+`"}}`,
		`{"type":"ai-title","aiTitle":"Fix cart\u001b[2J totals"}`,
		`{"type":"user","toolUseResult":{"aiTitle":"Quoted"}}`)
	titledSession(h, "named", "main",
		`{"type":"custom-title","customTitle":"night job"}`, `{"type":"ai-title","aiTitle":"Outranked"}`)
	titledSession(h, "headless", "main", `{"type":"last-prompt","lastPrompt":"Prompted"}`)
	const thread = "019b7e2c-5f10-7000-8000-000000000001"
	at := time.Now().Add(-time.Minute).UTC().Format(time.RFC3339)
	h.Write(".codex/sessions/2027/01/02/rollout-2027-01-02T07-00-00-"+thread+".jsonl", fmt.Sprintf(
		`{"timestamp":%q,"type":"session_meta","payload":{"id":%q,"cwd":"/code/shop","git":{"branch":"tax-rules"}}}
{"timestamp":%[1]q,"type":"turn_context","payload":{"model":"gpt-5.2-codex"}}
{"timestamp":%[1]q,"type":"token_usage_record","payload":{"thread_id":%[2]q,"response_id":"r1",`+
			`"usage":{"input_tokens":1000,"output_tokens":10}}}`+"\n", at, thread))
	h.Write(".codex/session_index.jsonl",
		fmt.Sprintf(`{"id":%q,"thread_name":"Outdated"}`+"\n"+`{"id":%[1]q,"thread_name":"Round taxes"}`+"\n", thread))
	h.OK("refresh")

	claude := []string{"Fix cart[2J totals · fix/cart", "night job · main"}
	const codex = "Round taxes · tax-rules"
	harness.Contains(t, h.OK("breakdown", "claude"), append(claude, "generated", "headless")...)
	for _, command := range []string{"activity", "report"} {
		shown := h.OK(command)
		harness.Contains(t, shown, append(claude, codex)...)
		harness.Lacks(t, shown, "Outdated", "Outranked", "Quoted", "Prompted", "\x1b")
	}
	alone := h.OK("breakdown", "codex")
	harness.Contains(t, alone, "Round taxes", thread)
	harness.Lacks(t, alone, "tax-rules") // it tells no rows apart

	var kept strings.Builder
	kept.WriteString(
		h.OK("export") + h.OK("activity", "--json") + h.OK("report", "--json") + h.OK("breakdown", "--json"),
	)
	for _, tool := range []string{"recent_activity", "limit_breakdown"} {
		call := `{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"` + tool + `","arguments":{}}}`
		answer := h.Pipe(call+"\n", "mcp").Stdout
		harness.Contains(t, answer, "generated")
		kept.WriteString(answer)
	}
	harness.Must(t, filepath.WalkDir(h.Data(), func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() {
			kept.WriteString(h.Read(path))
		}
		return err
	}))
	harness.Lacks(t, kept.String(), "Fix cart", "night job", "Round taxes", "fix/cart", "tax-rules")
}

func TestTheNameThatTheRealClaudeCodeRecordsIsShown(t *testing.T) {
	t.Parallel()
	agentcli.Offline(t, func(t *testing.T) {
		h := harness.NewHome(t)
		agentcli.New(h, agentcli.Claude, agentcli.Steps()).Run("go", "--name", "night job")
		h.Run("refresh")
		harness.Contains(t, h.OK("activity"), "night job")
	})
}
