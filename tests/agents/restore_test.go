package agents

import (
	"os"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"brimline/tests/harness"
)

const secret = harness.Secret

// livedIn is a home whose owner has set up every agent their own way.
var livedIn = map[string]string{
	".claude.json": `{"numStartups":12,"big":12345678901234567890,"mcpServers":{"db":{"command":"db",` +
		`"env":{"KEY":"` + secret + `"}}}}`,
	".claude/settings.json": `{
    "env": {"API_KEY": "` + secret + `", "CLAUDE_CODE_PRINT_BG_WAIT_CEILING_MS": "5000"},
    "statusLine": {"type": "command", "command": "printf '%s' \"it\u0027s ` + secret +
		`\" \u0026\u0026 cat", "padding": 2},
    "hooks": {
        "PreToolUse": [
            {"matcher": "Bash", "hooks": [{"type": "command", "command": "rtk hook claude"}]}
        ],
        "PostToolUse": [ ]
    }
}
`,
	".claude/CLAUDE.md":         "# Mine\n\nNo final newline",
	".claude-work/.claude.json": "{\n}\n",
	".codex/config.toml": "# mine\nmodel = 'x'\n\n[mcp_servers.db] # why\ncommand = \"db\"\n" +
		"env = { KEY = \"" + secret + "\" }\n# last",
	".codex/hooks.json": `{"hooks": null}`,
	".codex/AGENTS.md":  "Be brief.\n\n\n",
	".gemini/settings.json": "// mine\n{\n\t\"mcpServers\": {\n" +
		"\t\t\"db\": {\"command\": \"db\"} // why\n\t} /* end */\n}\n// last",
	".gemini/config/mcp_config.json":        "",
	".gemini/antigravity-cli/settings.json": `{"statusLine": {"type": "command", "command": "ccusage statusline"},}`,
	".cursor/mcp.json":                      "{\n  \"mcpServers\": {\n    // none yet\n  },\n}\n",
}

func moveIn(h *harness.Home, save func(name, content string) string) {
	for name, content := range livedIn {
		h.Write(name, save(name, content))
	}
}

func asIs(_, content string) string { return content }

func TestDisconnectRestoresEveryByte(t *testing.T) {
	t.Parallel()
	for name, prepare := range map[string]func(*harness.Home){
		"empty home": func(*harness.Home) {},
		"lived in":   func(h *harness.Home) { moveIn(h, asIs) },
		"CRLF": func(h *harness.Home) {
			moveIn(h, func(_, content string) string { return strings.ReplaceAll(content, "\n", "\r\n") })
		},
		"byte-order marks": func(h *harness.Home) {
			moveIn(h, func(name, content string) string {
				if name == ".gemini/settings.json" || name == ".codex/hooks.json" {
					return content // their agents cannot read one
				}
				return "\ufeff" + content
			})
		},
		"empty files": func(h *harness.Home) { moveIn(h, func(_, _ string) string { return "" }) },
		"blank files": func(h *harness.Home) { moveIn(h, func(_, _ string) string { return " \n" }) },
		"linked into dotfiles": func(h *harness.Home) {
			moveIn(h, asIs)
			for name := range livedIn {
				target := h.Path("dotfiles", strings.ReplaceAll(name, "/", "_"))
				h.Write(target, h.Read(name))
				harness.Must(h.T, os.Chmod(target, 0o640))
				link(h, name, target)
			}
		},
		"one file for several agents, and a link to nothing": func(h *harness.Home) {
			moveIn(h, asIs)
			link(h, ".claude/CLAUDE.md", "../.codex/AGENTS.md")
			link(h, ".claude-work/settings.json", "../.claude/settings.json")
			link(h, ".codex-work/config.toml", "../.codex/config.toml")
			link(h, ".cursor/mcp.json", "../dotfiles/cursor/mcp.json")
		},
		"added by hand": func(h *harness.Home) {
			h.Write(
				".claude.json",
				`{"mcpServers":{"brimline":{"type":"stdio","command":"brimline","args":[ "mcp" ],"env":{}}}}`,
			)
			h.Write(
				".codex/config.toml",
				"[mcp_servers.'brimline']\nargs = [\n  'mcp', # only\n]\ncommand='/old/brimline' # mine\n",
			)
			h.Write(
				".cursor/mcp.json",
				`{"mcpServers":{"brimline":{"command":"`+harness.Executable(h.T)+`","args":["mcp"]}}}`,
			)
		},
	} {
		t.Run(name, func(t *testing.T) {
			h := newHome(t)
			prepare(h)
			before := tree(h)
			planned := h.OK(append(everything, "--dry-run", "--json")...)
			expectTree(h, before)

			printed := h.OK(append(everything, "--json")...)
			expect(t, printed, planned)
			harness.Lacks(t, printed+h.Read(h.Data("connections.json")), secret)
			expectConnected(h)

			connected := tree(h)
			harness.Contains(t, h.OK(everything...), "Nothing was changed.")
			expectTree(h, connected)

			h.OK("disconnect")
			expectTree(h, before)
			harness.Contains(t, h.OK("disconnect"), "Nothing was changed.")
		})
	}
}

func link(h *harness.Home, name, target string) {
	h.Write(name, "")
	harness.Must(h.T, os.Remove(h.Path(name)))
	harness.Must(h.T, os.Symlink(target, h.Path(name)))
}

func TestDisconnectKeepsEditsMadeMeanwhile(t *testing.T) {
	h := newHome(t)
	h.Write(".codex/config.toml", "model = 'x'")
	h.OK(everything...)
	h.Write(".codex/config.toml", h.Read(".codex/config.toml")+"\n[projects.a]\ntrust_level = 'trusted'\n")
	h.Write(".claude/CLAUDE.md", "Above.\n"+h.Read(".claude/CLAUDE.md")+"Below.\n")
	edit(h, ".cursor/mcp.json", "    }\n", "    }, // mine\n    \"db\": {}\n")
	edit(h, ".claude/settings.json", `"hooks": [`, `"hooks": [{"command": "mine"},`)
	edit(h, ".claude/settings.json", `"0"`, `"7"`)
	edit(h, ".claude/skills/usage-guard/SKILL.md", "# Usage guard", "# My guard")

	harness.Contains(t, h.OK("disconnect"), "This skill stays, because you edited it.")

	expect(t, h.Read(".codex/config.toml"), "model = 'x'\n\n[projects.a]\ntrust_level = 'trusted'\n")
	expect(t, h.Read(".claude/CLAUDE.md"), "Above.\nBelow.\n")
	expect(t, h.Read(".cursor/mcp.json"), "{\n  \"mcpServers\": { // mine\n    \"db\": {}\n  }\n}\n")
	expect(t, gjson.Get(h.Read(".claude/settings.json"), "@ugly").Raw,
		`{"hooks":{"PreToolUse":[{"hooks":[{"command":"mine"}]}]},"env":{"CLAUDE_CODE_PRINT_BG_WAIT_CEILING_MS":"7"}}`)
	harness.Contains(t, h.Read(".claude/skills/usage-guard/SKILL.md"), "# My guard")
}

func TestAMovedAndRenamedBrimlineTakesOverItsEntries(t *testing.T) {
	h := newHome(t)
	moveIn(h, asIs)
	before := tree(h)
	first := install(h, ".local/old place/bl-1")
	second := h.Path(".local/bl-2")
	run(h, first, everything...)
	harness.Must(t, os.Rename(first, second))
	harness.Contains(t, h.Exec("", second, "doctor").Stdout, "names a copy of Brimline that is gone")

	run(h, second, "connect")

	for name, content := range tree(h) {
		harness.Lacks(t, name+content, "bl-1")
	}
	n := strings.Count(h.Read(".claude/settings.json"), second)
	if n != 4 {
		t.Errorf("%d commands, want three hooks and the status line:\n%s", n, h.Read(".claude/settings.json"))
	}
	run(h, second, "disconnect")
	expectTree(h, before)
}

func TestDisconnectWithoutItsRecordStillKnowsBrimlinesEntries(t *testing.T) {
	h := newHome(t)
	moveIn(h, asIs)
	h.OK("connect", "claude", "codex", "--rule", "--guard", "--statusline")
	harness.Must(t, os.RemoveAll(h.Data()))
	h.OK("disconnect")
	for name, content := range tree(h) {
		harness.Lacks(t, name+content, "brimline", "Brimline", "SKILL.md")
	}
	harness.Contains(t, h.Read(".claude/settings.json"), "rtk hook claude", `"printf '%s' \"it\u0027s`)
}

func TestASharedRuleGoesWithTheLastAgentThatReadsIt(t *testing.T) {
	h := newHome(t)
	before := tree(h)
	h.OK("connect", "gemini", "antigravity", "--rule")
	h.OK("disconnect", "gemini")
	harness.Contains(t, h.Read(".gemini/GEMINI.md"), "which_plan_has_room")
	h.OK("disconnect", "antigravity")
	expectTree(h, before)
}

// expectConnected wants doctor to find every part of every agent. Codex's hooks still need approval.
func expectConnected(h *harness.Home) {
	h.T.Helper()
	servers := 0
	for _, check := range gjson.Get(h.Run("doctor", "--json").Stdout, "checks").Array() {
		name := check.Get("check").Str
		if name == "mcp" {
			servers++
		}
		if (name == "mcp" || name == "hook" || name == "statusline") && check.Get("level").Str != "ok" {
			harness.Contains(h.T, check.Get("detail").Str, "until you approve them")
		}
	}
	if servers < len(allAgents) {
		h.T.Errorf("doctor found %d agents", servers)
	}
}
