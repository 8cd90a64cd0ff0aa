package agent

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func TestAJobGoesOnWithItsFlags(t *testing.T) {
	for line, want := range map[string]string{
		"claude -p task --allowedTools Bash Edit":         "on --resume ID -p task --allowedTools Bash Edit",
		"claude --session-id OLD -p -- task":              "on --resume ID -p",
		"claude -p task --resume=OLD --fork-session":      "on --resume ID -p task",
		"claude -p --input-format stream-json":            "",
		"codex exec -s workspace-write task":              "exec -s workspace-write task resume ID on",
		"codex exec task -i a.png b.png":                  "exec task resume ID on",
		"codex exec -s read-only resume --last -m x task": "exec -s read-only -m x resume ID on",
		"codex exec task resume OLD on":                   "exec task resume ID on",
		"codex exec review":                               "",
	} {
		words := strings.Fields(line)
		client, _ := Find(words[0])
		got := strings.Join(client.Launch.Continue(words[1:], "ID", "on"), " ")
		if got != want {
			t.Errorf("%s became %q", line, got)
		}
	}
}

func FuzzContinue(f *testing.F) {
	f.Add("exec resume -m")
	f.Add("-p --resume")
	f.Fuzz(func(t *testing.T, line string) {
		for _, client := range Where(func(a Agent) bool { return a.Launch.Continue != nil }) {
			got := client.Launch.Continue(strings.Fields(line), "the id", "go on")
			if got != nil && (!slices.Contains(got, "the id") || slices.Contains(got, "--")) {
				t.Errorf("%s: %q", client.ID, got)
			}
		}
	})
}

// FuzzEnding checks that nothing earlier in a log hides the limit that ends it.
func FuzzEnding(f *testing.F) {
	const limit = `{"uuid":"u","type":"assistant","apiError":"usage_limit_reached",` +
		`"payload":{"type":"task_complete","error":{"codex_error_info":"usage_limit_exceeded"}}}`
	f.Add([]byte(`{"uuid":"u","type":"user","toolDenialKind":"user-rejected"}`))
	f.Add([]byte(`{"payload":{"type":"token_count","rate_limits":{"primary":{"used_percent":100,"resets_at":1e99}}}}`))
	log := filepath.Join(f.TempDir(), "log")
	f.Fuzz(func(t *testing.T, earlier []byte) {
		if err := os.WriteFile(log, slices.Concat(earlier, []byte("\n"+limit+"\n")), 0o600); err != nil {
			t.Fatal(err)
		}
		for _, client := range Where(func(a Agent) bool { return a.Launch.ReadEnding != nil }) {
			got := client.EndingOf(log, 0)
			if got.Kind != EndedAtLimit || got.ResetsAt.Year() > 9999 {
				t.Errorf("%s: %+v", client.ID, got)
			}
		}
	})
}
