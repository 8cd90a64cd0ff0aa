// Package connect puts Brimline into agents' own files, takes it out again, says
// whether it is there, and holds the texts for doing so by hand.
//
// It edits the files itself. Each agent's own `mcp add` rewrites the whole file
// in its own layout, which no later command could undo.
package connect

import (
	"slices"
	"strings"

	"brimline/app/agent"
	"brimline/app/build"
)

// Request says what to connect or disconnect.
type Request struct {
	// Agents are names that agent.Find takes. None means every installed one.
	Agents []string
	// Disconnect takes out everything, whatever the three options say.
	Disconnect              bool
	Rule, Guard, StatusLine bool
}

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

// Plan says what Apply would do, and writes nothing.
func (m Machine) Plan(r Request) (Outcome, error) { return m.run(r, map[string]content{}) }

// Apply changes the files as they are now, so it loses no edit made since Plan.
func (m Machine) Apply(r Request) (outcome Outcome, err error) {
	err = m.Dir.Exclusively("connections", func() error {
		outcome, err = m.run(r, nil)
		return err
	})
	return outcome, err
}

// job is the parts that Brimline keeps in one file.
type job struct {
	agent.ConfigFile
	path  string
	parts []choice
}

type choice struct {
	part
	add bool
}

// jobs includes parts that were not asked for, so that those already there follow a move of Brimline.
func (r *run) jobs(t Target) []job {
	var jobs []job
	a := t.Agent
	plan := func(file agent.ConfigFile, path string, p part, add bool) {
		add = add && !t.former
		last := len(jobs) - 1
		switch {
		case file.Name == "":
		case last >= 0 && jobs[last].path == path:
			jobs[last].parts = append(jobs[last].parts, choice{p, add})
		default:
			jobs = append(jobs, job{file, path, []choice{{p, add}}})
		}
	}
	plan(a.Server.File, t.serverPath, r.server(t), true)
	plan(a.Server.Permissions, t.path(a.Server.Permissions.Name), permission{}, true)
	var guard part = hooks{r.identity, a}
	if a.Hooks.PlugIn {
		guard = plugIn(r.identity)
	}
	plan(a.Hooks.File, t.path(a.Hooks.File.Name), guard, r.Request.Guard)
	plan(a.StatusLine.File, t.path(a.StatusLine.File.Name), statusLine{r.identity, a}, r.Request.StatusLine)
	plan(agent.ConfigFile{Name: a.Skill}, t.path(a.Skill), skill(r.identity), r.Request.Guard)
	plan(agent.ConfigFile{Name: a.Rule}, t.path(a.Rule), rule{r.identity}, r.Rule)
	// Both files get the rule, since an override is often temporary. A blank one must stay so, or it would hide the
	// other.
	override, err := read(t.path(a.RuleOverride))
	overrides := err != nil || strings.TrimSpace(override.text) != ""
	plan(agent.ConfigFile{Name: a.RuleOverride}, t.path(a.RuleOverride), rule{r.identity}, r.Rule && overrides)
	return jobs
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
	a := t.Agent
	for _, each := range []struct {
		applies bool
		note    string
	}{
		{t.former, "This folder is no longer in the settings, so nothing is added to it. `" + build.Name + " disconnect` clears it too."},
		{!t.installed, a.Name + " was not found; it will be connected once you install it."},
		{r.Request.Guard && a.Hooks.File.Name == "", "The guard cannot hold " + a.Name + "."},
		{r.Request.StatusLine && a.StatusLine.File.Name == "", "Brimline has no status line for " + a.Name + "."},
		{r.Rule && a.Rule == "", a.Name + " has no file of global instructions that Brimline can add to; paste the rule from `" + build.Name + " prompt` into its settings."},
	} {
		if each.applies && !r.Disconnect {
			notes = append(notes, each.note)
		}
	}
	return notes
}
