package config

import (
	"errors"
	"fmt"
	"strings"

	"brimline/app/jsonc"
)

// Source is a command whose output is read at each interval.
type Source struct {
	Command []string `json:"command"`
}

const (
	sourcesKey = "sources"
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

// TouchesSources reports a change at or below the key "sources".
func (c Change) TouchesSources() bool {
	return len(c.Key) == 0 || strings.ToLower(strings.TrimSpace(c.Key[0])) == sourcesKey
}

func (p *parser) source(n jsonc.Node) {
	var command []string
	p.Object(n, func(n jsonc.Node) {
		if n.Key != "command" {
			p.Unknown(n)
			return
		}
		p.List(n, func(word jsonc.Node) { command = append(command, p.Verbatim(word)) })
	})
	switch {
	case !IsName(n.Key):
		p.Fail(n, "must have a name of "+NameRule)
	case len(command) == 0 || command[0] == "":
		p.Fail(n, `must have a command, such as ["ssh", "devbox", "brimline", "export"]`)
	case strings.IndexByte(command[0], '/') > 0 && !strings.HasPrefix(command[0], "~/"):
		p.Fail(n, "must start with a program's name, or with a full path that starts with / or ~/")
	case len(p.settings.Sources) == maxSources:
		p.Fail(n, fmt.Sprintf("is one too many; there can be %d sources", maxSources))
	}
	p.settings.Sources[n.Key] = Source{Command: command}
}
