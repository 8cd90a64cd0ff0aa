package config

import (
	"errors"
	"fmt"
	"strings"

	"brimline/app/jsonc"
)

// Source is a program that the settings name, such as one whose output is read at each interval.
type Source struct {
	Command []string `json:"command"`
}

const (
	sourcesKey = "sources"
	onEventKey = "on_event"
	maxSources = 20
	// NameRule says what IsName accepts.
	NameRule = "up to 32 letters, digits, dashes and underscores"
)

// ErrSourcesLocked refuses a change to the sources that did not come from SetSource.
var ErrSourcesLocked = errors.New("a source runs a program, so only config.json and `brimline sources` can change one")

// IsName reports text in lower case that can name a source or a plug-in's provider, and so a folder.
func IsName(s string) bool {
	return s != "" && len(s) <= 32 && s[0] != '-' && strings.Trim(s, "abcdefghijklmnopqrstuvwxyz0123456789-_") == ""
}

// SetSource is the one change that can add or replace a source or, with no command, remove it.
func SetSource(name string, command []string) Change {
	change := Change{Key: []string{sourcesKey, name}, setsSource: true}
	if command != nil {
		change.Value = Source{Command: command}
	}
	return change
}

// Refusal is the error for a change that could make Brimline run a program, and nil for any other.
func (c Change) Refusal() error {
	key := sourcesKey // A change without a key would replace them all.
	if len(c.Key) > 0 {
		key = strings.ToLower(strings.TrimSpace(c.Key[0]))
	}
	switch {
	case key == sourcesKey && !c.setsSource:
		return ErrSourcesLocked
	case key == onEventKey:
		return errors.New("on_event runs a program, so only config.json can set it")
	}
	return nil
}

func (p *parser) source(n jsonc.Node) {
	switch {
	case !IsName(n.Key):
		p.Fail(n, "must have a name of "+NameRule)
	case len(p.settings.Sources) == maxSources:
		p.Fail(n, fmt.Sprintf("is one too many; there can be %d sources", maxSources))
	}
	p.settings.Sources[n.Key] = p.program(n, `["ssh", "devbox", "brimline", "export"]`)
}

// program reads an object that has a command.
func (p *parser) program(n jsonc.Node, example string) Source {
	var command []string
	p.Object(n, func(n jsonc.Node) {
		if n.Key != "command" {
			p.Unknown(n)
			return
		}
		p.List(n, func(word jsonc.Node) { command = append(command, p.Verbatim(word)) })
	})
	switch {
	case len(command) == 0 || command[0] == "":
		p.Fail(n, "must have a command, such as "+example)
	case strings.IndexByte(command[0], '/') > 0 && !strings.HasPrefix(command[0], "~/"):
		p.Fail(n, "must start with a program's name, or with a full path that starts with / or ~/")
	}
	return Source{Command: command}
}
