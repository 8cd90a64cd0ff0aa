package connect

import (
	"fmt"
	"strings"

	"brimline/app/agent"
	"brimline/app/shell"
)

// How the rule's two lines start, whichever path they name.
const (
	RuleAsk  = "- Ask Brimline before long or parallel work: "
	RuleTell = "- When Brimline says WATCH or STOP, "
)

// RuleCommand is the command that the rule names. It must print the verdict.
const RuleCommand = "status"

// Rule is the two lines for an agent's global instructions.
func Rule(path string) []string {
	return []string{
		RuleAsk + "use its MCP tool which_plan_has_room, or run " + shell.Line(path, RuleCommand),
		RuleTell + "let the user know, and say which plan still has room.",
	}
}

// Prompt asks one agent to connect them all. It works through `connect`, which
// covers every account folder and can be undone exactly.
func Prompt(path string) string {
	rule := Rule(path)
	var names, commands []string
	for _, a := range agent.All() {
		names = append(names, a.Name)
	}
	for _, command := range addCommands(path) {
		commands = append(commands, command.Text)
	}
	return fmt.Sprintf(`Set up Brimline for the coding agents on this computer. Brimline tracks how much of each AI plan's limits I have used. Its MCP server only reads a local file of numbers: it needs no key and makes no request.

Brimline's command is:
%[1]s

1. See that it answers:
   %[1]s status
   Expect a line for each plan. If it has no readings yet, ask me to open Brimline or to run its setup command, and stop there.

2. Give each installed agent (%[2]s) the MCP server "brimline":
   %[1]s connect --yes
   This covers every account folder, keeps what is already in each file, and prints each change. If it refuses a file, tell me why and leave that file as it is.
   If your sandbox stops it, ask me to run it, or use the agents' own commands, skipping any agent that is missing or already has the server:
   %[3]s
   Any other MCP client takes this entry under "mcpServers":
   "brimline": {"command": %[4]s, "args": ["mcp"]}

3. Ask me whether I want these two lines in my agents' global instructions (~/.claude/CLAUDE.md, ~/.codex/AGENTS.md, ~/.gemini/GEMINI.md):
   %[5]s
   %[6]s
   Wait for my answer. If it is yes, and only then, run:
   %[1]s connect --rule --yes

4. Report each command you ran, what it printed, and every line that was added to a file. Remind me that open agent sessions need a restart to see the server, and that Gemini CLI starts servers only in folders I trust.

Tell me too that this undoes what connect did:
%[1]s disconnect`, shell.Quote(path), strings.Join(names, ", "), strings.Join(commands, "\n   "), Quote(path), rule[0], rule[1])
}
