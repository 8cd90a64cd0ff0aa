package connect

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"github.com/pelletier/go-toml/v2/unstable"

	"brimline/app/build"
	"brimline/app/text"
)

var errInline = errors.New(
	"its MCP servers are in an inline table, which Brimline does not edit; write them as [mcp_servers.NAME] tables",
)

// codexConfig is the part of config.toml that concerns Brimline.
type codexConfig struct {
	Servers struct {
		Brimline *struct {
			Command string
			Args    []string
			Enabled *bool
		}
	} `toml:"mcp_servers"`
	Features struct{ Hooks *bool }
	Hooks    struct {
		State map[string]struct {
			TrustedHash string `toml:"trusted_hash"`
			Enabled     *bool
		}
	}
}

func switchedOff(setting *bool) bool { return setting != nil && !*setting }

func parseTOML(d *draft) (codexConfig, error) {
	var config codexConfig
	err := toml.Unmarshal([]byte(d.text), &config)
	if err == nil {
		return config, nil
	}
	message := text.Printable(strings.TrimPrefix(err.Error(), "toml: "), 200)
	if decodeErr, ok := errors.AsType[*toml.DecodeError](err); ok {
		line, _ := decodeErr.Position()
		message = fmt.Sprintf("line %d: %s", line, message)
	}
	return config, errors.New(message)
}

type tomlServers struct {
	*draft
	config codexConfig
}

func editTOML(d *draft, edit func(serverList) error) error {
	config, err := parseTOML(d)
	if err != nil {
		return err
	}
	return edit(tomlServers{d, config})
}

// statement is a table's header, or a key with its value.
type statement struct {
	key   key // from the root
	whole span
	value span
	// stray marks a key in the server's table that is no setting of a server.
	// That happens when the user appends a line to the file, whose last table is Brimline's.
	stray bool
}

// serverSettings are the keys that Codex reads in an MCP server's table.
var serverSettings = strings.Fields(
	`command args env env_vars cwd enabled required startup_timeout_sec startup_timeout_ms tool_timeout_sec
	enabled_tools disabled_tools tools default_tools_approval_mode supports_parallel_tool_calls`,
)

// statements lists the headers and keys of Brimline's server, in the file's order.
func (f tomlServers) statements() []statement {
	var found []statement
	var table key
	var parser unstable.Parser
	for parser.Reset([]byte(f.text)); parser.NextExpression(); {
		node := parser.Expression()
		var s statement
		for parts := node.Key(); parts.Next(); {
			s.key = append(s.key, string(parts.Node().Data))
			s.whole = spanOf(parts.Node())
		}
		if node.Kind == unstable.KeyValue {
			afterKey := s.whole.end
			s.stray = len(table) == 2 && !slices.Contains(serverSettings, s.key[0])
			s.key = slices.Concat(table, s.key)
			s.whole = spanOf(node)
			s.value = span{s.whole.end - len(strings.TrimLeft(f.text[afterKey:s.whole.end], " \t=")), s.whole.end}
		} else {
			table = s.key
		}
		if len(s.key) >= 2 && s.key[0] == "mcp_servers" && s.key[1] == build.Name {
			found = append(found, s)
		}
	}
	return found
}

func spanOf(node *unstable.Node) span {
	return span{int(node.Raw.Offset), int(node.Raw.Offset + node.Raw.Length)}
}

// value locates a key's value in Brimline's table. It is empty for a key that has no line of its own.
func (f tomlServers) value(name string) span {
	for _, s := range f.statements() {
		if len(s.key) == 3 && s.key[2] == name {
			return s.value
		}
	}
	return span{}
}

func (f tomlServers) find() (serverEntry, bool) {
	found := f.config.Servers.Brimline
	if found == nil {
		return serverEntry{}, false
	}
	command := f.value("command")
	args := f.value("args")
	return serverEntry{
		command: found.Command, args: found.Args, disabled: switchedOff(found.Enabled),
		rawCommand: f.text[command.start:command.end], rawArgs: f.text[args.start:args.end],
	}, true
}

func (f tomlServers) add(s server) error {
	table := ServerTOML(s.command, s.args...)
	if s.forwardHome {
		table += "\nenv_vars = [\"BRIMLINE_HOME\"]"
	}
	f.appendParagraph(table)
	if _, err := parseTOML(f.draft); err != nil {
		return errInline
	}
	return nil
}

func (f tomlServers) rewrite(rawCommand, rawArgs string) error {
	if f.value("command") == (span{}) || f.value("args") == (span{}) {
		return errInline
	}
	f.replace(f.value("command"), rawCommand)
	f.replace(f.value("args"), rawArgs)
	return nil
}

func (f tomlServers) remove() error {
	statements := f.statements()
	if len(statements) == 0 {
		return errInline
	}
	for _, s := range statements {
		name := text.Name(s.key[2:].String())
		if s.stray {
			f.note("Your line `" + name + "` stays. It stood in Brimline's table, where Codex ignored it.")
		} else if s.value != (span{}) && !slices.Contains([]string{"command", "args", "env_vars"}, name) {
			f.removed("its setting %s", name)
		}
	}
	original := f.text
	f.removeLines(statements, "")
	if _, err := parseTOML(f.draft); err != nil {
		f.text = original
		f.removeLines(statements, "# ")
		f.note("What stays is now a comment, because the table above has that key already.")
	}
	return nil
}

// removeLines takes the statements out. It keeps the stray ones, and puts the prefix before each of their lines.
func (f tomlServers) removeLines(statements []statement, prefix string) {
	start := f.lines(statements[0].whole).start
	for _, s := range slices.Backward(statements) {
		whole := f.lines(s.whole)
		kept := ""
		if s.stray {
			kept = prefix + strings.Join(slices.Collect(strings.Lines(f.text[whole.start:whole.end])), prefix)
		}
		f.replace(whole, kept)
	}
	f.closeGap(start)
}
