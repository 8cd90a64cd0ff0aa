package connect

import (
	"fmt"
	"slices"

	"brimline/app/agent"
	"brimline/app/build"
	"brimline/app/jsonc"
	"brimline/app/shell"
)

// server is the MCP server's entry.
type server struct {
	format  agent.Server
	command string
	args    []string
	// forwardHome asks Codex, which strips the environment, to pass BRIMLINE_HOME on.
	forwardHome bool
}

// serverEntry is what a file has under Brimline's name.
type serverEntry struct {
	command  string
	args     []string
	disabled bool
	// rawCommand and rawArgs are those two values as the file spells them.
	rawCommand, rawArgs string
}

func (e serverEntry) isBrimline() bool {
	return e.command != "" && len(e.args) > 0 && e.args[0] == "mcp"
}

// serverList is a file's MCP servers, in either format.
type serverList interface {
	find() (entry serverEntry, found bool)
	add(server) error
	rewrite(rawCommand, rawArgs string) error
	remove() error
}

const (
	undoServer  = "server"
	undoCommand = "server command"
	undoArgs    = "server args"
	folderFlag  = "--folder"
)

func (s server) edit(d *draft, edit func(serverList) error) error {
	switch {
	case s.format.File.TOML:
		return editTOML(d, edit)
	case s.format.CommandList:
		return editJSON(d, func(f *jsonFile) error { return edit(listServers{f}) })
	}
	return editJSON(d, func(f *jsonFile) error { return edit(jsonServers{f}) })
}

func (s server) put(d *draft, add bool) error {
	line := shell.Line(append([]string{s.command}, s.args...)...)
	return s.edit(d, func(list serverList) error {
		entry, found := list.find()
		switch {
		case !add && !entry.isBrimline():
			return nil
		case !found:
			d.added("MCP server %s: %s", build.Name, line)
			d.note(s.format.Advice)
			d.undo[undoServer] = "added"
			delete(d.undo, undoCommand)
			return list.add(s)
		case !entry.isBrimline():
			return fmt.Errorf("another MCP server is already named %q; rename or remove it", build.Name)
		case entry.command == s.command && slices.Equal(entry.args, s.args):
			return nil
		case d.undo[undoCommand] == "" && !addedByConnect(d, entry):
			// The user added this entry by hand, so disconnect puts its command back and leaves it there.
			d.undo[undoCommand] = entry.rawCommand
			d.undo[undoArgs] = entry.rawArgs
		}
		d.updated("MCP server %s: %s", build.Name, line)
		return list.rewrite(Quote(s.command), QuoteList(s.args))
	})
}

func (s server) takeOut(d *draft) error {
	return s.edit(d, func(list serverList) error {
		entry, found := list.find()
		switch {
		case !found || !entry.isBrimline():
		case d.undo[undoCommand] != "":
			d.updated("MCP server %s: back to the entry you had", build.Name)
			return list.rewrite(d.undo[undoCommand], d.undo[undoArgs])
		case addedByConnect(d, entry):
			d.removed("MCP server %s", build.Name)
			return list.remove()
		default:
			d.note("The MCP server " + build.Name + " stays: `connect` has no record of adding it. " +
				"Remove it as you added it.")
		}
		return nil
	})
}

// addedByConnect goes by connections.json or, if that is lost, by --folder, which only `connect` writes.
func addedByConnect(d *draft, entry serverEntry) bool {
	return d.undo[undoServer] != "" || slices.Contains(entry.args, folderFlag)
}

// jsonServers is the usual "mcpServers" object.
type jsonServers struct{ *jsonFile }

func serverKey() key { return key{"mcpServers", build.Name} }

func (f jsonServers) find() (serverEntry, bool) {
	value := f.at(serverKey())
	command := jsonc.Member(value, "command")
	args := jsonc.Member(value, "args")
	entry := serverEntry{
		command: jsonc.StringOf(command), rawCommand: jsonc.RawText(command), rawArgs: jsonc.RawText(args),
		disabled: jsonc.RawText(jsonc.Member(value, "disabled")) == "true",
	}
	for _, arg := range jsonc.ItemsOf(args).All {
		entry.args = append(entry.args, jsonc.StringOf(arg.Value))
	}
	return entry, value != nil
}

func (f jsonServers) add(s server) error {
	return f.set(serverKey(), fmt.Sprintf(`{"command": %s, "args": %s}`, Quote(s.command), QuoteList(s.args)))
}

func (f jsonServers) rewrite(rawCommand, rawArgs string) error {
	f.at(serverKey().with("command")).Value = jsonc.ParseValue(rawCommand)
	f.at(serverKey().with("args")).Value = jsonc.ParseValue(rawArgs)
	return nil
}

func (f jsonServers) remove() error {
	f.restore(serverKey())
	return nil
}

// listServers is OpenCode's format, in which the program and its arguments are one list. rawCommand holds it all.
type listServers struct{ *jsonFile }

func listServerKey() key { return key{"mcp", build.Name} }

func (f listServers) find() (serverEntry, bool) {
	value := f.at(listServerKey())
	command := jsonc.Member(value, "command")
	entry := serverEntry{
		rawCommand: jsonc.RawText(command),
		disabled:   jsonc.RawText(jsonc.Member(value, "enabled")) == "false",
	}
	for _, word := range jsonc.ItemsOf(command).All {
		entry.args = append(entry.args, jsonc.StringOf(word.Value))
	}
	if len(entry.args) > 0 {
		entry.command = entry.args[0]
		entry.args = entry.args[1:]
	}
	return entry, value != nil
}

func (f listServers) add(s server) error {
	return f.set(
		listServerKey(),
		fmt.Sprintf(`{"type": "local", "command": %s}`, QuoteList(append([]string{s.command}, s.args...))),
	)
}

func (f listServers) rewrite(rawCommand, rawArgs string) error {
	if rawArgs != "" {
		rawCommand = "[" + rawCommand + ", " + rawArgs[1:]
	}
	f.at(listServerKey().with("command")).Value = jsonc.ParseValue(rawCommand)
	return nil
}

func (f listServers) remove() error {
	f.restore(listServerKey())
	return nil
}
