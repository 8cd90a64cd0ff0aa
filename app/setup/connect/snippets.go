package connect

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"brimline/app/agent"
	"brimline/app/build"
	"brimline/app/shell"
	"brimline/assets"
)

// Snippet is a text to copy.
type Snippet struct {
	ID    string `json:"id"`
	Title string `json:"title"` // reads well after "Copy"
	Hint  string `json:"hint"`  // where to paste it
	Text  string `json:"text"`
}

// Snippets lists every text for the executable at path, the prompt first. CommandPath gives the path.
func Snippets(path string) []Snippet {
	return slices.Concat([]Snippet{
		{"prompt", "Set-up Prompt", "Paste it into one agent, which connects them all.", Prompt(path)},
		{"path", "Command Path", "Quoted for a shell.", shell.Quote(path)},
	}, addCommands(path), []Snippet{
		{"toml", "Codex TOML", "Add it to ~/.codex/config.toml.", ServerTOML(path, "mcp")},
		{"json", "mcpServers JSON", "For Cursor, Antigravity and other MCP clients.", serversJSON(path)},
	})
}

// addCommands are the agents' own commands that add the MCP server.
func addCommands(path string) (commands []Snippet) {
	for _, a := range agent.All() {
		if a.Server.AddCommand != "" {
			line := a.Server.AddCommand + " " + shell.Line(path, "mcp")
			commands = append(commands, Snippet{a.ID, a.Name + " Command", "Run it in a terminal.", line})
		}
	}
	return commands
}

// ServerTOML is the server's table in Codex's config.toml.
func ServerTOML(path string, args ...string) string {
	return fmt.Sprintf("[mcp_servers.%s]\ncommand = %s\nargs = %s", build.Name, Quote(path), QuoteList(args))
}

func serversJSON(path string) string {
	return fmt.Sprintf(`{
  "mcpServers": {
    %q: {
      "command": %s,
      "args": ["mcp"]
    }
  }
}`, build.Name, Quote(path))
}

// Quote returns s as a string that JSON and TOML both read.
func Quote(s string) string {
	var quoted strings.Builder
	encoder := json.NewEncoder(&quoted)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(s) // a string always encodes
	// TOML forbids a bare DEL.
	return strings.ReplaceAll(strings.TrimSuffix(quoted.String(), "\n"), "\x7f", `\u007f`)
}

// QuoteList is Quote for an array.
func QuoteList(items []string) string {
	quoted := make([]string, len(items))
	for i, item := range items {
		quoted[i] = Quote(item)
	}
	return "[" + strings.Join(quoted, ", ") + "]"
}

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
	var commands []string
	for _, command := range addCommands(path) {
		commands = append(commands, command.Text)
	}
	return fmt.Sprintf(
		assets.SetUpPrompt(),
		shell.Quote(path),
		strings.Join(agent.Names(agent.All()), ", "),
		strings.Join(commands, "\n   "),
		Quote(path),
		rule[0],
		rule[1],
	)
}
