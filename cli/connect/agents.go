// Package connect puts Brimline into agents' own files, takes it out again, and
// says whether it is there.
//
// It edits the files itself. Each agent's own `mcp add` rewrites the whole file
// in its own layout, which no later command could undo.
package connect

import (
	"fmt"
	"slices"
	"strings"

	"brimline/app/text"
	"brimline/app/usage"
)

// Agent says where one agent keeps each thing. A file is named from the agent's
// folder, and has no name when the agent lacks that feature.
type Agent struct {
	ID, Name string
	// Provider is the id of the provider whose plan the agent uses.
	Provider string

	folder string // the default one, from the home folder
	// homeVariable replaces the home folder.
	homeVariable string
	// Any of these programs, or of these files in the folder, shows that it is installed.
	programs, traces []string
	accounts         *accounts

	server, hooks, statusLine configFile
	rule, skill               string

	hookEvents []string
	// hookEnv is set to "0" beside the hooks.
	hookEnv string
	// hooksBlocked reports why installed hooks would not run.
	hooksBlocked func(Machine, Target, *jsonFile, []hook) Check

	statusLineArgs []string
	// statusLineStacks keeps the agent's built-in line beside Brimline's.
	statusLineStacks bool
	// afterServer and afterHooks are what the user must still do.
	afterServer, afterHooks string
}

// accounts describes an agent that has a folder for each sign-in.
type accounts struct {
	variable string
	// A folder such as ~/.claude-work is an account if it holds one of these.
	markers []string
	// serverBesideDefault puts the default account's server file in the home folder.
	serverBesideDefault bool
}

// configFile is a file that an agent parses, and what the real client accepts in it.
type configFile struct {
	name   string
	toml   bool
	syntax syntax
	// lockedByDir is for a file that running sessions rewrite while they hold the folder NAME.lock.
	lockedByDir bool
}

type syntax struct{ byteOrderMark, comments, trailingCommas bool }

// anySyntax is for agents whose parser has not been tried.
var anySyntax = syntax{byteOrderMark: true, comments: true, trailingCommas: true}

const skillFile = "skills/usage-guard/SKILL.md"

// Agents lists the agents that can be connected.
func Agents() []Agent {
	claudeSettings := configFile{name: "settings.json", syntax: syntax{byteOrderMark: true}}
	return []Agent{{
		ID: "claude", Name: "Claude Code", Provider: "claude",
		folder: ".claude", programs: []string{"claude"}, traces: []string{".", "../.claude.json"},
		accounts: &accounts{variable: "CLAUDE_CONFIG_DIR", markers: []string{".claude.json"}, serverBesideDefault: true},
		server:   configFile{name: ".claude.json", syntax: syntax{byteOrderMark: true}, lockedByDir: true},
		hooks:    claudeSettings, statusLine: claudeSettings, rule: "CLAUDE.md", skill: skillFile,
		hookEvents: []string{"PreToolUse", "PostToolUse", "UserPromptSubmit"},
		// Otherwise `claude -p` ends held subagents after ten minutes.
		hookEnv: "CLAUDE_CODE_PRINT_BG_WAIT_CEILING_MS", hooksBlocked: claudeHooksBlocked,
	}, {
		ID: "codex", Name: "Codex", Provider: "chatgpt",
		folder: ".codex", programs: []string{"codex"}, traces: []string{"."},
		accounts: &accounts{variable: "CODEX_HOME", markers: []string{"auth.json", "config.toml", "sessions"}},
		server:   configFile{name: "config.toml", toml: true},
		hooks:    configFile{name: "hooks.json"}, rule: "AGENTS.md", skill: skillFile,
		hookEvents: []string{"PreToolUse", "UserPromptSubmit"}, hooksBlocked: codexHooksBlocked,
		afterHooks: trustHooks,
	}, {
		ID: "gemini", Name: "Gemini CLI", Provider: "gemini",
		folder: ".gemini", homeVariable: "GEMINI_CLI_HOME", programs: []string{"gemini"}, traces: []string{"settings.json"},
		server: configFile{name: "settings.json", syntax: syntax{comments: true}}, rule: "GEMINI.md",
		afterServer: "Gemini CLI starts MCP servers only in folders you trust.",
	}, {
		ID: "antigravity", Name: "Antigravity", Provider: "gemini",
		folder: ".gemini", programs: []string{"agy"}, traces: []string{"antigravity-cli", "antigravity", "antigravity-ide"},
		server: configFile{name: "config/mcp_config.json", syntax: anySyntax}, rule: "GEMINI.md",
		statusLine:     configFile{name: "antigravity-cli/settings.json", syntax: anySyntax},
		statusLineArgs: []string{"antigravity"}, statusLineStacks: true,
	}, {
		ID: "cursor", Name: "Cursor", Provider: "cursor",
		folder: ".cursor", programs: []string{"cursor-agent", "cursor"}, traces: []string{"."},
		server: configFile{name: "mcp.json", syntax: anySyntax},
	}}
}

// AgentIDs lists the names that `connect` takes.
func AgentIDs() []string {
	var ids []string
	for _, agent := range Agents() {
		ids = append(ids, agent.ID)
	}
	return ids
}

// FindAgent takes an agent's id, name or program, or its provider's id, in any letter case.
func FindAgent(name string) (Agent, error) {
	spelled := strings.ReplaceAll(strings.TrimSpace(name), "-", " ")
	for _, agent := range Agents() {
		names := append([]string{agent.ID, agent.Name, agent.Provider}, agent.programs...)
		if slices.ContainsFunc(names, func(n string) bool { return strings.EqualFold(n, name) || strings.EqualFold(n, spelled) }) {
			return agent, nil
		}
	}
	return Agent{}, usage.InputError(fmt.Sprintf("unknown agent %q; choose from %s", text.Name(name), strings.Join(AgentIDs(), ", ")))
}
