package agent

const (
	skillFile           = "skills/usage-guard/SKILL.md"
	claudeTokenVariable = "CLAUDE_CODE_OAUTH_TOKEN"
)

var claudeSettings = ConfigFile{Name: "settings.json", Syntax: Syntax{ByteOrderMark: true}}

// table describes every agent. The first is assumed where a command names none.
var table = []Agent{
	{
		ID:       "claude",
		Name:     "Claude Code",
		Provider: "claude",
		Folders: Layout{
			Default:  ".claude",
			Variable: "CLAUDE_CONFIG_DIR",
			Marks:    []string{".claude.json"},
			IsSetUp:  claudePointsElsewhere,
			Beside:   ".claude.json",
		},
		Programs:         []string{"claude"},
		Traces:           []string{".", "../.claude.json"},
		SessionVariable:  "CLAUDE_CODE_SESSION_ID",
		PIDVariable:      "CLAUDE_PID",
		Service:          claudeService,
		ServiceVariables: claudeServiceVariables,
		OwnEnviron:       claudeEnviron,
		Key:              claudeKey,
		Unattended:       claudeUnattended,
		FindLog:          claudeLog,
		Server: Server{
			File:       ConfigFile{Name: ".claude.json", Syntax: Syntax{ByteOrderMark: true}, LockedByDir: true},
			AddCommand: "claude mcp add --scope user brimline --", Permissions: claudeSettings,
		},
		Hooks: Hooks{
			File:       claudeSettings,
			Events:     []string{"PreToolUse", "PostToolUse", "UserPromptSubmit"},
			OffSetting: "disableAllHooks",
			Policy:     claudePolicy,
			EndsTurn:   true,
			// Without this, `claude -p` ends held subagents after ten minutes.
			ZeroVariable: "CLAUDE_CODE_PRINT_BG_WAIT_CEILING_MS",
		},
		StatusLine: StatusLine{File: claudeSettings},
		Launch: Launch{
			Model:          []string{"--model"},
			Headless:       []string{"--print", "-p"},
			Resume:         []string{"--resume", "-r", "--continue", "-c", "--from-pr"},
			Continue:       claudeContinue,
			ReadEnding:     claudeEnding,
			NoHooks:        []string{"--bare", "--safe-mode"},
			NoUserHooks:    []string{"--setting-sources"},
			NoLog:          []string{"--no-session-persistence"},
			PlugInFlag:     "--plugin-dir",
			PlugInVariable: "CLAUDE_CODE_PLUGIN_DIRS",
			TokenVariable:  claudeTokenVariable,
		},
		Rule:  "CLAUDE.md",
		Skill: skillFile,
	},
	{
		ID:          "codex",
		Name:        "Codex",
		Provider:    "chatgpt",
		ServiceFlag: "-c model_provider=",
		Folders: Layout{
			Default:  ".codex",
			Variable: "CODEX_HOME",
			Marks:    []string{"auth.json", "config.toml", "sessions"},
		},
		Programs:        []string{"codex"},
		Traces:          []string{"."},
		SessionVariable: "CODEX_SESSION_ID",
		Service:         codexService,
		Key:             codexKey,
		Unattended:      codexUnattended,
		FindLog:         codexLog,
		Server: Server{
			File:       ConfigFile{Name: "config.toml", TOML: true},
			AddCommand: "codex mcp add brimline --",
		},
		Hooks: Hooks{
			File:      ConfigFile{Name: "hooks.json"},
			Events:    []string{"PreToolUse", "UserPromptSubmit"},
			NeedTrust: true,
			Policy:    codexPolicy,
		},
		// Codex takes hooks for one process with -c, but skips them until they are approved, which is the user's to do.
		Launch: Launch{
			Model:          []string{"--model", "-m"},
			Continue:       codexContinue,
			ReadEnding:     codexEnding,
			Resume:         []string{"resume", "fork"},
			NoUserHooks:    []string{"--ignore-user-config"},
			NoLog:          []string{"--ephemeral"},
			OwnProcessFlag: "--no-daemon",
			Headless:       []string{"exec", "e", "review"},
		},
		Rule:         "AGENTS.md",
		RuleOverride: "AGENTS.override.md",
		Skill:        skillFile,
	},
	{
		ID: "gemini", Name: "Gemini CLI", Provider: "gemini",
		Folders: Layout{Default: ".gemini"}, HomeVariable: "GEMINI_CLI_HOME",
		Programs: []string{"gemini"}, Traces: []string{"settings.json"},
		Server: Server{
			File:       ConfigFile{Name: "settings.json", Syntax: Syntax{Comments: true}},
			AddCommand: "gemini mcp add --scope user brimline",
			Advice:     "Gemini CLI starts MCP servers only in folders you trust.",
		},
		Rule: "GEMINI.md",
	},
	{
		ID:       "antigravity",
		Name:     "Antigravity",
		Provider: "gemini",
		Folders:  Layout{Default: ".gemini"},
		Programs: []string{"agy"},
		Traces:   []string{"antigravity-cli", "antigravity", "antigravity-ide"},
		Server:   Server{File: ConfigFile{Name: "config/mcp_config.json", Syntax: AnySyntax}},
		StatusLine: StatusLine{
			File:   ConfigFile{Name: "antigravity-cli/settings.json", Syntax: AnySyntax},
			Args:   []string{"antigravity"},
			Stacks: true,
		},
		Rule: "GEMINI.md",
	},
	{
		ID: "cursor", Name: "Cursor", Provider: "cursor",
		Folders:  Layout{Default: ".cursor"},
		Programs: []string{"cursor-agent", "cursor"}, Traces: []string{"."},
		Server: Server{File: ConfigFile{Name: "mcp.json", Syntax: AnySyntax}},
	},
	{
		ID:              "opencode",
		Name:            "OpenCode",
		Provider:        "opencode",
		Folders:         Layout{Default: ".config/opencode", InConfigHome: true},
		Programs:        []string{"opencode"},
		Traces:          []string{"."},
		SessionVariable: "OPENCODE_SESSION_ID",
		Service:         openCodeService,
		Server: Server{
			File:        ConfigFile{Name: "opencode.json", Syntax: AnySyntax},
			OtherName:   "opencode.jsonc",
			CommandList: true,
		},
		Hooks: Hooks{File: ConfigFile{Name: "plugins/brimline.js"}, PlugIn: true},
		Launch: Launch{
			Model:                  []string{"--model", "-m"},
			NoAccounts:             true,
			HeadlessOwnProcessFlag: "--standalone",
			Headless:               []string{"run"},
			Resume:                 []string{"--session", "-s", "--continue", "-c"},
			NoHooks:                []string{"--pure"},
		},
		// It has no Rule: a new AGENTS.md would stop it from reading the user's ~/.claude/CLAUDE.md.
	},
}
