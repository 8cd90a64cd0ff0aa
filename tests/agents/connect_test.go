package agents

import (
	"os"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"brimline/app/shell"
	"brimline/tests/harness"
)

func TestConnectAddsOnlyTheServerToEveryFolderOfInstalledAgents(t *testing.T) {
	h := newHome(t)
	h.SignInClaude(".claude", "dev", harness.Tomorrow())
	h.SignInClaude(".claude-work", "work", harness.Tomorrow())
	h.Write(".claude-another-tool/config", "")
	h.Write("listed/.claude.json", "{}")
	h.Configure(`{"folders": {"claude": ["~/listed"]}}`)
	before := tree(h)

	h.With("CLAUDE_CONFIG_DIR="+h.Path("selected")).OK("connect", "claude")

	for file, folder := range map[string]string{
		".claude.json":              ".claude",
		".claude-work/.claude.json": ".claude-work",
		"listed/.claude.json":       "listed",
		"selected/.claude.json":     "selected",
	} {
		expect(t, gjson.Get(h.Read(file), "mcpServers.brimline|@ugly").Raw,
			`{"command":"`+harness.Executable(t)+`","args":["mcp","--folder","`+h.Path(folder)+`"]}`)
	}
	added := len(tree(h)) - len(before)
	if added != 6 {
		t.Errorf(
			"%d new files and folders, want the selected folder, its server file, and a settings.json for each folder",
			added,
		)
	}
	h.Configure("{ broken")
	h.OK("disconnect")
	expectTree(h, before)
}

func TestAnAllowRuleOfTheUsersOwnStays(t *testing.T) {
	h := newHome(t)
	h.Write(".claude/settings.json", `{"permissions": {"allow": ["Bash(ls)", "mcp__brimline"]}}`)
	before := tree(h)
	h.OK("connect", "claude", "--guard")
	h.OK("disconnect")
	expectTree(h, before)
}

func TestAnUnusedDefaultFolderIsNotCreated(t *testing.T) {
	h := newHome(t)
	h.SignInClaude(".claude-work", "work", harness.Tomorrow())
	h.Write(".local/bin/claude", "")
	harness.Must(t, os.Chmod(h.Path(".local/bin/claude"), 0o700))
	expect(t, gjson.Get(h.OK("connect", "claude", "--json"), "agents.#.folder").String(), `["~/.claude-work"]`)
}

func TestTheGuardsHooksAndTheStatusLineAreAsAgreed(t *testing.T) {
	h := newHome(t)
	h.OK(everything...)
	hook := func(agent string) string {
		return `[{"hooks":[{"type":"command","command":"` + harness.Executable(t) + ` hook ` + agent + ` || true",` +
			`"timeout":691200,` +
			`"statusMessage":"Brimline's guard holds this in a pause; to go on: brimline guard allow"}]}]`
	}
	compact := func(name string) string { return gjson.Get(h.Read(name), "@ugly").Raw }
	statusLine := `"statusLine":{"type":"command","command":"` + harness.Executable(t) + ` statusline`

	claude := hook("claude")
	hooks := `"hooks":{"PreToolUse":` + claude + `,"PostToolUse":` + claude + `,"UserPromptSubmit":` + claude + `}`
	expect(t, compact(".claude/settings.json"), `{"permissions":{"allow":["mcp__brimline"]},`+hooks+
		`,"env":{"CLAUDE_CODE_PRINT_BG_WAIT_CEILING_MS":"0"},`+statusLine+`","refreshInterval":5}}`)
	expect(
		t,
		compact(".codex/hooks.json"),
		`{"hooks":{"PreToolUse":`+hook("codex")+`,"UserPromptSubmit":`+hook("codex")+`}}`,
	)
	expect(
		t,
		compact(".gemini/antigravity-cli/settings.json"),
		`{`+statusLine+` antigravity","stack_with_default":true}}`,
	)
	harness.Contains(t, h.Read(".claude/skills/usage-guard/SKILL.md"), harness.Executable(t)+" guard arm")
}

func TestTheUsersOwnStatusLineKeepsShowing(t *testing.T) {
	h := newHome(t)
	moveIn(h, asIs)
	run(h, install(h, "My Apps/brimline"), "connect", "claude", "--statusline")
	line := gjson.Get(h.Read(".claude/settings.json"), "statusLine.command").Str
	harness.Contains(t, h.Exec(`{"marker":1}`, "/bin/sh", "-c", line).Stdout, "it's "+secret+`{"marker":1}`)
}

func TestAnotherToolsSkillIsKept(t *testing.T) {
	h := newHome(t)
	const skill = ".claude/skills/usage-guard/SKILL.md"
	h.Write(skill, "theirs")
	harness.Contains(t, h.OK("connect", "claude", "--guard"), "This skill stays", "+ PreToolUse hook")
	h.OK("disconnect")
	expect(t, h.Read(skill), "theirs")
}

func TestAFaultyFileIsNamedAndLeftAlone(t *testing.T) {
	t.Parallel()
	for _, c := range []struct{ file, content, cause string }{
		{".claude/settings.json", "{\n\"a\": 1\n\"b\": 2}", "line 3"},
		{".claude/settings.json", "{\n\"a\": [1,]}", "line 2: a trailing comma"},
		{".claude/settings.json", "{\n// why\n}", "line 2: a comment"},
		{".claude/settings.json", "{\n\"hooks\": []}", `line 2: "hooks" should be an object`},
		{".claude/settings.json", `{"statusLine": "date"}`, `"statusLine" should be an object`},
		{".claude.json", `{"key": ` + secret + `}`, "line 1"},
		{".gemini/settings.json", "\ufeff{}", "byte-order mark"},
		{".cursor/mcp.json", "[]", "expected an object"},
		{".cursor/mcp.json", "\xff\xfe{\x00}\x00", "not UTF-8"},
		{".cursor/mcp.json", strings.Repeat("[", 1<<20), "nested"},
		{".cursor/mcp.json", `{"mcpServers": {"brimline": {"url": "https://example.com"}}}`, "another MCP server"},
		{".codex/config.toml", "a = 1\nb = \n", "line 2"},
		{".codex/config.toml", "mcp_servers = { db = { command = 'db' } }\n", "inline table"},
	} {
		t.Run(c.cause, func(t *testing.T) {
			h := newHome(t)
			h.Write(c.file, c.content)
			result := h.Expect(4, everything...)
			harness.Contains(t, result.Stderr, "~/"+c.file+" was left untouched", c.cause)
			harness.Lacks(t, result.Stdout+result.Stderr, secret)
			harness.Contains(t, h.Read(".gemini/config/mcp_config.json"), "brimline")
			h.OK("disconnect")
			expect(t, h.Read(c.file), c.content)
		})
	}
}

func TestAReadOnlyFileIsNotReplaced(t *testing.T) {
	h := newHome(t)
	h.Write(".cursor/mcp.json", "{}")
	harness.Must(t, os.Chmod(h.Path(".cursor/mcp.json"), 0o444))
	harness.Contains(t, h.Expect(4, "connect", "cursor").Stderr, "read-only")
	expect(t, h.Read(".cursor/mcp.json"), "{}")
}

func TestConnectWaitsForAClaudeSessionThatIsWriting(t *testing.T) {
	h := newHome(t)
	harness.Must(t, os.Mkdir(h.Path(".claude.json.lock"), 0o700))
	connecting := h.Start("connect", "claude")
	harness.Eventually(t, "connect to start", func() bool {
		_, err := os.Stat(h.Data("locks", "connections"))
		return err == nil
	})
	time.Sleep(100 * time.Millisecond)
	h.Write(".claude.json", `{"written": "meanwhile"}`)
	harness.Must(t, os.Remove(h.Path(".claude.json.lock")))
	connecting.Wait(t)
	harness.Contains(t, h.Read(".claude.json"), "meanwhile", "brimline")
}

func TestOnATerminalConnectAsksFirst(t *testing.T) {
	h := newHome(t)
	if runtime.GOOS != "linux" {
		t.Skip("skipped: script takes other flags here")
	}
	answer := func(input string) string {
		return h.Exec(
			input,
			harness.Tool(t, "script"),
			"-qec",
			shell.Quote(harness.Executable(t))+" connect cursor",
			os.DevNull,
		).Stdout
	}
	before := tree(h)
	harness.Contains(t, answer("n\n"), "+ MCP server brimline", "Make these changes?", "Nothing was changed.")
	expectTree(h, before)
	answer("y\n")
	harness.Contains(t, h.Read(".cursor/mcp.json"), "brimline")
}

func TestThePathSurvivesUpgrades(t *testing.T) {
	h := newHome(t)
	versioned := install(h, "Cellar/1.0/brimline")
	link(h, ".local/bin/brimline", versioned)
	printed := run(h, versioned, "prompt") + run(h, versioned, "connect", "cursor")
	harness.Contains(t, printed, h.Path(".local/bin/brimline")+" status", h.Path(".local/bin/brimline")+" mcp")
	harness.Lacks(t, printed, "Cellar")

	result := h.Exec("", install(h, "go-build123/b001/exe/brimline"), "connect", "codex")
	if result.Code != 4 {
		t.Errorf("a go run file: exit %d", result.Code)
	}
	harness.Contains(t, result.Stderr, "temporary", "go install")
}

func TestAnUnknownAgentIsAUsageError(t *testing.T) {
	harness.Contains(t, newHome(t).Expect(2, "connect", "claude", "emacs").Stderr, `"emacs"`, "antigravity")
}
