package hook

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"brimline/app/shell"

	"pgregory.net/rapid"
)

func ownLine(line string) bool {
	input, _ := json.Marshal(map[string]string{"command": line})
	return call{Tool: "Bash", Input: input}.own("/opt/bl-dev")
}

func TestOnlyBrimlinesOwnCommandsGetThrough(t *testing.T) {
	for _, line := range []string{
		"brimline --version", " brimline guard status --json\n", "/opt/bl-dev guard disarm",
		"~/.local/bin/brimline room", `"$HOME/bin/brimline" status`,
		`'/Applications/My Apps/Brimline.app/Contents/MacOS/brimline' guard resume`, `/My\ Apps/brimline status 2>&1`,
		"brimline guard checkpoint --done 'a; b && $(c) `d`' \\\n --next \"it's #1 (of 2) | \\\"x\\\"\"",
		"brimline guard checkpoint --next=x && brimline guard status >/dev/null",
	} {
		if !ownLine(line) {
			t.Errorf("held: %s", line)
		}
	}
	for _, line := range []string{
		"brimline run -- claude", "brimline --help run -- claude",
		"brimline statusline --then long-job", "brimline $COMMAND",
		"", "echo brimline", "brimline status && long-job", "brimline status; long-job",
		"brimline status | long-job", "brimline status & long-job",
		"brimline status\nlong-job", "brimline $(long-job)", "brimline \"`long-job`\"",
		`brimline "$(long-job)"`, "brimline <(long-job)",
		"brimline-sync", "brimline/build.sh", "OUT=/tmp/brimline long-job",
		">/tmp/brimline long-job", "cd brimline && make", "brimline 'open",
		"brimline # it's\nlong-job # isn't", `brimline $'\'' ; long-job ; echo \'`, `brimline \>& long-job`,
	} {
		if ownLine(line) {
			t.Errorf("let through: %s", line)
		}
	}
}

func TestOnlyBrimlinesOwnToolsGetThrough(t *testing.T) {
	for _, c := range []struct {
		tool, input string
		own         bool
	}{
		{"mcp__brimline__usage_status", `{}`, true},
		{"ToolSearch", `{"query":"select:mcp__brimline__usage_status"}`, true},
		{"ToolSearch", `{"query":"select:WebFetch"}`, false},
		{"mcp__shell__run", `{"command":"brimline status"}`, false},
		{"Bash", `"brimline"`, false},
	} {
		got := (call{Tool: c.tool, Input: []byte(c.input)}).own("")
		if got != c.own {
			t.Errorf("%s %s: own is %t", c.tool, c.input, got)
		}
	}
}

// A real shell is the judge of what a line runs.
func TestALineThatGetsThroughRunsNothingElse(t *testing.T) {
	dir := t.TempDir()
	for name, body := range map[string]string{"brimline": "", "job": ": > " + filepath.Join(dir, "ran")} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte("#!/bin/sh\n"+body), 0o700); err != nil {
			t.Fatal(err)
		}
	}
	pieces := []string{
		"brimline",
		"job",
		"job",
		" ",
		" ",
		";",
		"&",
		"|",
		"\n",
		"'",
		`"`,
		`\`,
		"$",
		"(",
		")",
		"`",
		"#",
		">&",
		"=",
		"\r",
		"&>",
	}
	lines := rapid.Map(
		rapid.SliceOfN(rapid.SampledFrom(pieces), 1, 10),
		func(parts []string) string { return "brimline status " + strings.Join(parts, "") },
	)
	rapid.Check(t, func(r *rapid.T) {
		line := lines.Filter(ownLine).Draw(r, "line")
		sh := exec.Command("/bin/sh", "-c", line+"\nwait")
		sh.Env = []string{"PATH=" + dir}
		sh.Dir = t.TempDir()
		_ = sh.Run() // many lines are not valid
		if os.Remove(filepath.Join(dir, "ran")) == nil {
			r.Fatalf("%q ran the job", line)
		}
	})
}

func FuzzCall(f *testing.F) {
	f.Add(
		`{"session_id":"s","hook_event_name":"PreToolUse","tool_name":"Bash",` +
			`"tool_input":{"command":"brimline 'a' \"b\\\" $c\" 2>&1"}}`,
	)
	f.Add(`{"session_id":1,"hook_event_name":"UserPromptSubmit","prompt":null}`)
	f.Fuzz(func(t *testing.T, input string) {
		c, ok := readCall(strings.NewReader(input))
		if ok && c.Session == "" {
			t.Error("a call without a session was accepted")
		}
		if slices.ContainsFunc(shell.Commands(input), func(words []string) bool { return len(words) == 0 }) {
			t.Error("a line without a program was accepted")
		}
		c.own("/opt/bl-dev")
	})
}
