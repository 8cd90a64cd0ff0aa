package connect

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/tailscale/hujson"

	"brimline/app/agent"
	"brimline/app/jsonc"
	"brimline/app/shell"
)

const (
	thenFlag = "--then"
	// orOwn runs the user's command a second way, so that it still shows if Brimline is gone or cannot start.
	orOwn        = " || /bin/sh -c "
	stackSetting = "stack_with_default"
	// refreshSetting has the line redrawn every so many seconds. A held agent gets no reply that would redraw it.
	refreshSetting, refreshSeconds = "refreshInterval", "5"
)

// statusLine is the part that sets the agent's only status line. The user's earlier
// command is kept as the argument of --then, and is stored nowhere else.
type statusLine struct {
	identity
	agent agent.Agent
}

var statusLineKey = key{"statusLine"}

// statusCommand is the status line command that an agent's file holds.
type statusCommand struct {
	program string // Brimline's; "" if the command is the user's
	rawOwn  string // the user's command as a JSON string, spelled as they did; "" if none
}

func (s statusLine) find(f *jsonFile) statusCommand {
	value := f.at(statusLineKey.with("command"))
	line := jsonc.StringOf(value)
	words := statusWords(line)
	chained := len(words) >= 4 && words[len(words)-2] == thenFlag
	switch {
	case len(words) < 2 || words[1] != "statusline" || (!s.owns(words[0]) && !chained):
		if strings.TrimSpace(line) == "" {
			return statusCommand{}
		}
		return statusCommand{rawOwn: jsonc.RawText(value)}
	case !chained:
		return statusCommand{program: words[0]}
	}
	own := words[len(words)-1]
	_, quoted, _ := strings.Cut(jsonc.RawText(value), " "+thenFlag+" '")
	quoted = strings.TrimSuffix(quoted, `'"`)
	if len(shell.Commands(line)) > 1 { // The user's command stands there twice.
		quoted = quoted[:max(len(quoted)-len("'"+orOwn+"'"), 0)/2]
	}
	raw := `"` + strings.NewReplacer(`'\\''`, `'`, `'\\\u0027'`, `\u0027`).Replace(quoted) + `"`
	var decoded string
	if json.Unmarshal([]byte(raw), &decoded) != nil || decoded != own {
		raw = Quote(own) // the file has been rewritten since
	}
	return statusCommand{program: words[0], rawOwn: raw}
}

// statusWords splits a line that is one command, or one and the fallback for its last word.
func statusWords(line string) []string {
	commands := shell.Commands(line)
	if len(commands) == 2 && len(commands[0]) > 0 &&
		slices.Equal(commands[1], []string{"/bin/sh", "-c", commands[0][len(commands[0])-1]}) {
		return commands[0]
	}
	return shell.Words(line)
}

// rawCommand quotes the user's command for the shell inside its JSON string, so that its escapes survive.
func (s statusLine) rawCommand(rawOwn string) string {
	raw := Quote(s.line())
	if rawOwn == "" {
		return raw
	}
	quoted := strings.NewReplacer(`\\`, `\\`, `'`, `'\\''`, `\u0027`, `'\\\u0027'`).Replace(rawOwn[1 : len(rawOwn)-1])
	return raw[:len(raw)-1] + " " + thenFlag + " '" + quoted + "'" + orOwn + "'" + quoted + `'"`
}

func (s statusLine) line() string {
	return shell.Line(slices.Concat([]string{s.command, "statusline"}, s.agent.StatusLine.Args)...)
}

func (s statusLine) put(d *draft, add bool) error {
	return editJSON(d, func(f *jsonFile) error {
		if err := s.putCommand(f, add); err != nil {
			return err
		}
		refresh := statusLineKey.with(refreshSetting)
		if !add || !s.agent.CanBeGuarded() || f.at(refresh) != nil {
			return nil
		}
		d.added("%s = %s (so that a pause shows)", refresh, refreshSeconds)
		return f.set(refresh, refreshSeconds)
	})
}

func (s statusLine) putCommand(f *jsonFile, add bool) error {
	found := s.find(f)
	command := f.at(statusLineKey.with("command"))
	wanted := jsonc.ParseValue(s.rawCommand(found.rawOwn))
	current := found.rawOwn == "" || jsonc.StringOf(command) == jsonc.StringOf(&hujson.Value{Value: wanted})
	switch {
	case found.program == s.command && (current || !add), found.program == "" && !add:
		return nil
	case found == statusCommand{}:
		f.added("status line: %s", s.line())
		return s.fillSlot(f)
	case found.rawOwn == "":
		f.updated("status line: %s", s.line())
	default:
		f.updated("status line: %s %s (your own command, which keeps showing)", s.line(), thenFlag)
	}
	command.Value = wanted
	return nil
}

func (s statusLine) fillSlot(f *jsonFile) error {
	err := f.set(statusLineKey.with("type"), `"command"`)
	if err == nil {
		err = f.set(statusLineKey.with("command"), s.rawCommand(""))
	}
	stack := statusLineKey.with(stackSetting)
	if err == nil && s.agent.StatusLine.Stacks && f.at(stack) == nil {
		err = f.set(stack, "true")
	}
	return err
}

func (s statusLine) takeOut(d *draft) error {
	return editJSON(d, func(f *jsonFile) error {
		found := s.find(f)
		command := statusLineKey.with("command")
		_, filled := d.undo[command.undoName()]
		if found.program == "" {
			return nil
		}
		refresh := statusLineKey.with(refreshSetting)
		_, added := d.undo[refresh.undoName()]
		if added && jsonc.RawText(f.at(refresh)) == refreshSeconds {
			f.restore(refresh)
		}
		if found.rawOwn != "" {
			d.updated("status line: your own command again")
			f.at(command).Value = jsonc.ParseValue(found.rawOwn)
			return nil
		}
		d.removed("status line")
		// A statusLine object without a command is invalid, so any keys that the user added to Brimline's go too.
		if _, created := d.undo[statusLineKey.undoName()]; created || !filled {
			f.restore(statusLineKey)
			return nil
		}
		for _, name := range []string{stackSetting, "command", "type"} {
			setting := statusLineKey.with(name)
			if _, known := d.undo[setting.undoName()]; known && f.at(setting) != nil {
				f.restore(setting)
			}
		}
		return nil
	})
}
