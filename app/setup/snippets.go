// Package setup holds the texts that connect an agent to Brimline. The command
// line, the menu and the page all show these.
package setup

import (
	"encoding/json"
	"fmt"
	"strings"

	"brimline/app/text"
)

// Name is the command's name, and the MCP server's in every agent.
const Name = "brimline"

// Snippet is a text to copy.
type Snippet struct {
	ID    string `json:"id"`
	Title string `json:"title"` // reads well after "Copy"
	Hint  string `json:"hint"`  // where to paste it
	Text  string `json:"text"`
}

// Snippets lists every text for the executable at path, the prompt first. CommandPath gives the path.
func Snippets(path string) []Snippet {
	const inTerminal = "Run it in a terminal."
	return []Snippet{
		{"prompt", "Set-up Prompt", "Paste it into one agent, which connects them all.", Prompt(path)},
		{"path", "Command Path", "Quoted for a shell.", text.ShellQuote(path)},
		{"claude", "Claude Code Command", inTerminal, claudeLine(path)},
		{"codex", "Codex Command", inTerminal, codexLine(path)},
		{"gemini", "Gemini CLI Command", inTerminal, geminiLine(path)},
		{"toml", "Codex TOML", "Add it to ~/.codex/config.toml.", ServerTOML(path, "mcp")},
		{"json", "mcpServers JSON", "For Cursor, Antigravity and other MCP clients.", serversJSON(path)},
	}
}

// ShellLine quotes a program and its arguments for a POSIX shell.
func ShellLine(words ...string) string {
	quoted := make([]string, len(words))
	for i, word := range words {
		quoted[i] = text.ShellQuote(word)
	}
	return strings.Join(quoted, " ")
}

func claudeLine(path string) string {
	return ShellLine("claude", "mcp", "add", "--scope", "user", Name, "--", path, "mcp")
}

func codexLine(path string) string { return ShellLine("codex", "mcp", "add", Name, "--", path, "mcp") }

func geminiLine(path string) string {
	return ShellLine("gemini", "mcp", "add", "--scope", "user", Name, path, "mcp")
}

// ServerTOML is the server's table in Codex's config.toml.
func ServerTOML(path string, args ...string) string {
	return fmt.Sprintf("[mcp_servers.%s]\ncommand = %s\nargs = %s", Name, Quote(path), QuoteList(args))
}

func serversJSON(path string) string {
	return fmt.Sprintf(`{
  "mcpServers": {
    %q: {
      "command": %s,
      "args": ["mcp"]
    }
  }
}`, Name, Quote(path))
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
