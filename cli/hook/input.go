package hook

import (
	"encoding/json"
	"io"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"brimline/app/build"
	"brimline/app/shell"
)

const (
	// maxInput is far above the largest tool result that a client passes on.
	maxInput = 64 << 20
	// inputWait ends the wait for input that never comes.
	inputWait = 5 * time.Second
)

// The events that the guard acts on.
const (
	beforeTool = "PreToolUse"
	afterTool  = "PostToolUse"
	onPrompt   = "UserPromptSubmit"
)

// call is a hook's input.
type call struct {
	Event   string `json:"hook_event_name"`
	Session string `json:"session_id"`
	Agent   string `json:"agent_id"`
	Dir     string `json:"cwd"`
	Log     string `json:"transcript_path"`
	Model   string `json:"model"`
	Prompt  string `json:"prompt"`
	Tool    string `json:"tool_name"`
	ToolUse string `json:"tool_use_id"`
	// Input differs from tool to tool.
	Input json.RawMessage `json:"tool_input"`
}

// readCall reports false for anything but a whole call of an event that the guard acts on.
func readCall(in io.Reader) (call, bool) {
	read := make(chan call, 1)
	go func() {
		var c call
		if json.NewDecoder(io.LimitReader(in, maxInput)).Decode(&c) != nil {
			c = call{}
		}
		read <- c
	}()
	select {
	case c := <-read:
		return c, c.Session != "" && (c.Event == beforeTool || c.Event == afterTool || c.Event == onPrompt)
	case <-time.After(inputWait):
		return call{}, false
	}
}

// fromUser reports a prompt from a person or their script, as opposed to another agent's task or report.
func (c call) fromUser() bool {
	return c.Event == onPrompt && c.Agent == "" &&
		!strings.HasPrefix(strings.TrimSpace(c.Prompt), "<task-notification>")
}

// worker identifies the agent or subagent that is about to send a request. A new subagent sends its first request
// before it calls any hook, so the id of the tool call that starts it is used instead.
func (c call) worker() string {
	if c.Event == beforeTool && (c.Tool == "Agent" || c.Tool == "Task" || strings.HasSuffix(c.Tool, "spawn_agent")) {
		return c.ToolUse
	}
	return c.Session + c.Agent
}

// passiveCommands are the Brimline commands that start no other program's work, and so may run during a pause.
var passiveCommands = []string{
	"accounts", "activity", "best", "breakdown", "doctor", "guard", "help", "lane", "prices", "providers", "refresh",
	"report", "room", "schema", "spend", "status", "--help", "-h", "--version", "-v",
}

// own reports whether the call does nothing but use Brimline, through an MCP tool or a passive command.
func (c call) own(executable string) bool {
	const toolPrefix = "mcp__" + build.Name + "__"
	switch c.Tool {
	case "Bash":
		commands := shell.Commands(c.shellLine())
		doesOtherWork := func(words []string) bool {
			listed := len(words) > 1 && slices.Contains(passiveCommands, words[1])
			// A flag such as --help passes only by itself, because any command could follow it.
			passive := listed && (len(words) == 2 || words[1][0] != '-')
			return !passive || !isBrimline(words[0], executable)
		}
		return len(commands) > 0 && !slices.ContainsFunc(commands, doesOtherWork)
	case "ToolSearch": // Claude Code looks an MCP tool up before its first use
		return strings.Contains(gjson.GetBytes(c.Input, "query").Str, toolPrefix)
	}
	return strings.HasPrefix(c.Tool, toolPrefix)
}

// shellLine is the command of a shell call, and "" for any other.
func (c call) shellLine() string {
	var input struct{ Command string }
	if c.Tool != "Bash" || json.Unmarshal(c.Input, &input) != nil {
		return ""
	}
	return input.Command
}

func isBrimline(word, executable string) bool {
	return path.Base(word) == build.Name || word == executable
}
