// Package connect puts Brimline into agents' own files, takes it out again, says
// whether it is there, and holds the texts for doing so by hand.
//
// It edits the files itself. Each agent's own `mcp add` rewrites the whole file
// in its own layout, which no later command could undo.
package connect

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"brimline/app/agent"
	"brimline/app/build"
)

// Request says what to connect or disconnect.
type Request struct {
	// Agents are names that agent.Find takes. None means every installed one.
	Agents []string
	// Disconnect takes out the parts that the three options name or, if they name none, everything.
	Disconnect              bool
	Rule, Guard, StatusLine bool
}

// removesAll reports whether the request leaves nothing of Brimline's with its agents.
func (r Request) removesAll() bool { return r.Disconnect && !r.Rule && !r.Guard && !r.StatusLine }

// Outcome is what happened to each file, or would.
type Outcome struct {
	Targets []TargetOutcome `json:"agents"`
}

// TargetOutcome covers one folder of one agent.
type TargetOutcome struct {
	Agent  string        `json:"agent"`
	Folder string        `json:"folder"`
	Label  string        `json:"label"`
	Files  []FileOutcome `json:"files"`
	Notes  []string      `json:"notes"`
}

// FileOutcome shows none of the file's own content, which may be secret.
type FileOutcome struct {
	Path string `json:"path"`
	// Changes start with "+", "-" or "~".
	Changes []string `json:"changes"`
	Notes   []string `json:"notes"`
	// Error is why the file was left untouched.
	Error *string `json:"error"`
}

// Changed reports whether any file is changed.
func (o Outcome) Changed() bool { return o.any(func(f FileOutcome) bool { return len(f.Changes) > 0 }) }

// Failed reports whether any file was refused.
func (o Outcome) Failed() bool { return o.any(func(f FileOutcome) bool { return f.Error != nil }) }

func (o Outcome) any(matches func(FileOutcome) bool) bool {
	return slices.ContainsFunc(o.Targets, func(t TargetOutcome) bool { return slices.ContainsFunc(t.Files, matches) })
}

// Refusals names each file that was left untouched, with the cause. It is nil if there is none.
func (o Outcome) Refusals() error {
	var errs []error
	for _, target := range o.Targets {
		for _, file := range target.Files {
			if file.Error != nil {
				errs = append(errs, fmt.Errorf("%s was left untouched: %s", file.Path, *file.Error))
			}
		}
	}
	return errors.Join(errs...)
}

// Plan says what Apply would do, and writes nothing.
func (m Machine) Plan(r Request) (Outcome, error) { return m.run(r, map[string]content{}) }

// Apply changes the files as they are now, so it loses no edit made since Plan.
func (m Machine) Apply(r Request) (outcome Outcome, err error) {
	err = m.Dir.Exclusively(lockName, func() error {
		outcome, err = m.run(r, nil)
		return err
	})
	return outcome, err
}

// edit is the work on one file: the parts that Brimline may keep in it.
type edit struct {
	agent.ConfigFile
	path  string
	parts []choice
}

// choice is a part, and whether the request is to add it or, for a disconnect, to take it out.
type choice struct {
	part
	chosen bool
}

func (e edit) anyChosen() bool {
	return slices.ContainsFunc(e.parts, func(c choice) bool { return c.chosen })
}

func (e edit) allChosen() bool {
	return !slices.ContainsFunc(e.parts, func(c choice) bool { return !c.chosen })
}

// edits lists a target's files. It includes the parts that were not asked for, so that
// those which are already there get the new path after Brimline has moved.
func (r *run) edits(t Target) []edit {
	var edits []edit
	include := func(file agent.ConfigFile, path string, p part, asked bool) {
		c := choice{p, asked && !t.former}
		if r.Disconnect {
			c.chosen = asked || r.removesAll()
		}
		last := len(edits) - 1
		switch {
		case file.Name == "":
		case last >= 0 && edits[last].path == path:
			edits[last].parts = append(edits[last].parts, c)
		default:
			edits = append(edits, edit{file, path, []choice{c}})
		}
	}
	a := t.Agent
	include(a.Server.File, t.serverPath, r.server(t), !r.Disconnect)
	include(a.Server.Permissions, t.path(a.Server.Permissions.Name), permission{}, !r.Disconnect)
	var guard part = hooks{r.identity, a}
	if a.Hooks.PlugIn {
		guard = plugIn(r.identity)
	}
	include(a.Hooks.File, t.path(a.Hooks.File.Name), guard, r.Request.Guard)
	include(a.StatusLine.File, t.path(a.StatusLine.File.Name), statusLine{r.identity, a}, r.Request.StatusLine)
	include(agent.ConfigFile{Name: a.Skill}, t.path(a.Skill), skill(r.identity), r.Request.Guard)
	include(agent.ConfigFile{Name: a.Rule}, t.path(a.Rule), rule{r.identity}, r.Request.Rule)
	// Both files get the rule, since an override is often temporary. A blank override must stay blank, or the agent
	// would read it in place of the user's instructions.
	override, err := read(t.path(a.RuleOverride))
	inOverride := r.Request.Rule && (err != nil || strings.TrimSpace(override.text) != "")
	include(agent.ConfigFile{Name: a.RuleOverride}, t.path(a.RuleOverride), rule{r.identity}, inOverride)
	return edits
}

func (r *run) server(t Target) server {
	s := server{
		format: t.Agent.Server, command: r.command, args: []string{"mcp"},
		forwardHome: r.Host.Getenv("BRIMLINE_HOME") != "",
	}
	// A file that is linked into several accounts cannot name one of them.
	shared := slices.ContainsFunc(r.targets, func(other Target) bool {
		return other.Folder != t.Folder && resolve(other.serverPath) == resolve(t.serverPath)
	})
	if t.Agent.Folders.Variable != "" && !shared {
		s.args = append(s.args, folderFlag, t.Folder)
	}
	return s
}

// shortfalls names what was asked for and cannot be had.
func (r *run) shortfalls(t Target) []string {
	notes := []string{}
	note := func(applies bool, sentence string) {
		if applies && !r.Disconnect {
			notes = append(notes, sentence)
		}
	}
	a := t.Agent
	note(t.former, "This folder is no longer in the settings, so nothing is added to it. "+
		"`"+build.Name+" disconnect` clears it too.")
	note(!t.installed, a.Name+" was not found; it will be connected once you install it.")
	note(r.Request.Guard && !a.CanBeGuarded(), "The guard cannot hold "+a.Name+".")
	forbidding := a.PolicyIn(r.Host, t.Folder).UserHooks
	note(r.Request.Guard && forbidding != "", "Managed settings ("+forbidding+") keep "+a.Name+
		" from running these hooks. `"+build.Name+" doctor` says more.")
	note(r.Request.StatusLine && !a.HasStatusLine(), "Brimline has no status line for "+a.Name+".")
	note(r.Request.Rule && a.Rule == "", a.Name+" has no file of global instructions that Brimline can add to; "+
		"paste the rule from `"+build.Name+" prompt` into its settings.")
	return notes
}
