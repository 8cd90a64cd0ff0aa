// Package doctor checks all that Brimline depends on, in words that are safe to paste into a bug report.
package doctor

import (
	"context"
	"runtime"
	"slices"

	"brimline/app/agent"
	"brimline/app/config"
	"brimline/app/guard"
	"brimline/app/service"
	"brimline/app/setup/connect"
	"brimline/app/text"
	"brimline/app/usage"
	"brimline/cache"
)

// Doctor holds what the checks need.
type Doctor struct {
	*service.Service
	// Repository is "" for a build that does not know where its releases are.
	Version, Repository string
	ShowFolders         bool
}

// Level is how a check went. Only Fail makes the report not OK.
type Level string

// The levels.
const (
	OK   Level = "ok"
	Info Level = "info"
	Warn Level = "warn"
	Fail Level = "fail"
)

// Report is the answer of `doctor`.
type Report struct {
	Version string  `json:"version"`
	System  string  `json:"system"`
	OK      bool    `json:"ok"`
	Summary string  `json:"summary"`
	Checks  []Check `json:"checks"`
}

// Check is one finding.
type Check struct {
	Subject string  `json:"subject"`
	Name    string  `json:"check"`
	Level   Level   `json:"level"`
	Detail  string  `json:"detail"`
	Fix     *string `json:"fix"`
}

// examination is one run of the checks.
type examination struct {
	Doctor
	machine connect.Machine
	checks  []Check
	// extraFolders are the account folders whose names the user chose.
	extraFolders []string
}

const brimline = "Brimline"

// Examine runs every check.
func (d Doctor) Examine(ctx context.Context) Report {
	e := &examination{Doctor: d, machine: d.Agents()}
	e.release(ctx)
	if settings, ok := e.settings(); ok {
		if _, err := e.Ledger.Prices(); err != nil {
			e.add(brimline, "prices", Fail, err.Error(), "Mend the file, or delete it. Tokens are counted meanwhile.")
		}
		e.app(ctx, settings)
		e.proxyScript(ctx)
		e.accounts(ctx, settings)
		e.logs(ctx, settings)
		e.agents()
	}
	counts := map[Level]int{}
	hide := e.redactor()
	for i, check := range e.checks {
		counts[check.Level]++
		e.checks[i].Subject = hide(check.Subject)
		e.checks[i].Detail = hide(check.Detail)
		if check.Fix != nil {
			e.checks[i].Fix = new(hide(*check.Fix))
		}
	}
	summary := text.Count(counts[Fail], "failure") + ", " + text.Count(counts[Warn], "warning") + "."
	if len(e.extraFolders) > 0 && !d.ShowFolders {
		summary += " `brimline doctor --show-folders` names the numbered folders."
	}
	return Report{
		Version: d.Version,
		System:  d.Host.OS + "/" + runtime.GOARCH,
		OK:      counts[Fail] == 0,
		Summary: summary,
		Checks:  e.checks,
	}
}

func (e *examination) add(subject, name string, level Level, detail, fix string) {
	check := Check{Subject: subject, Name: name, Level: level, Detail: detail}
	if fix != "" {
		check.Fix = &fix
	}
	e.checks = append(e.checks, check)
}

func (e *examination) settings() (config.Settings, bool) {
	settings, err := e.Settings.Load()
	if err != nil {
		const fix = "Mend the file, or delete it to get the defaults. The other checks need it."
		e.add(brimline, "settings", Fail, err.Error(), fix)
		return settings, false
	}
	snapshot, _ := e.Limits.Snapshot() // the app's check reports its fault
	warnings := e.ViewOf(snapshot, settings, agent.Caller{}).Settings.Warnings
	for _, warning := range warnings {
		e.add(brimline, "settings", Warn, warning, "Correct or remove it.")
	}
	if len(warnings) == 0 {
		e.add(brimline, "settings", OK, "The settings are valid.", "")
	}
	return settings, true
}

// app checks that readings are being taken. If the readings are fresh, a stopped app is only a warning, because some
// people run `refresh` on a timer.
func (e *examination) app(ctx context.Context, settings config.Settings) {
	const start = "Open Brimline, or run `brimline daemon` on a server. `brimline autostart on` starts it at login."
	snapshot, err := e.Limits.Snapshot()
	if err != nil {
		e.add(brimline, "cache", Fail, err.Error(), "Do as that says, or delete the file.")
	}
	if err := e.Dir.WriterFault(); err != nil {
		const fix = "Free some space, or mend the file or folder that it names."
		e.add(brimline, "app", Fail, "Some readings cannot be stored: "+err.Error(), fix)
	}
	accounts := e.ViewOf(snapshot, settings, agent.Caller{}).All
	fresh := slices.ContainsFunc(accounts, func(a usage.NamedAccount) bool { return !a.Stale(e.Host.Now()) })
	switch {
	case e.Dir.Taken(cache.RoleWriter):
		if err := e.Dir.PingWriter(ctx); err != nil {
			e.add(brimline, "app", Fail, text.Sentence(err.Error()), "Resume it, or end it and start Brimline again.")
		} else {
			e.add(brimline, "app", OK, "The app or the daemon is running.", "")
		}
	case fresh:
		e.add(brimline, "app", Warn, "Neither the app nor the daemon is running, so the readings will grow old.", start)
	default:
		const detail = "Neither the app nor the daemon is running, and agents have no fresh reading."
		e.add(brimline, "app", Fail, detail, start)
	}
}

func (e *examination) agents() {
	targets, err := e.machine.Targets()
	if err != nil {
		e.add("Agents", "mcp", Fail, err.Error(), "Do as that says, or delete the file.")
	} else if len(targets) == 0 {
		e.add("Agents", "mcp", Info, "No coding agent was found.", "")
	}
	arming, _ := e.Guard.Arming() // a guard that cannot be read is off
	if arming.Damaged() {
		e.add("Agents", "guard", Fail, guard.DamageWords, "")
	}
	for _, t := range targets {
		if !t.Standard(e.Host) {
			e.extraFolders = append(e.extraFolders, t.Folder)
		}
		e.part(t, "mcp", e.machine.Server(t), Warn, "The MCP server is connected.")
		guardMissing := Info
		if arming.All {
			guardMissing = Fail
		}
		e.part(t, "hook", e.machine.Guard(t), guardMissing, "The guard's hooks are installed; "+e.lastHook(t)+".")
		e.part(t, "statusline", e.machine.StatusLine(t), Info, "The status line feeds Brimline.")
	}
}

func (e *examination) lastHook(t connect.Target) string {
	at := e.Guard.HookRanAt(t.Agent.Provider)
	if at.IsZero() {
		return "none has run yet"
	}
	return "one last ran " + text.AgoExact(at, e.Host.Now())
}

// part reports on one part of an agent's connection, such as its hooks. A broken part fails. One that was never set up
// is reported at the level given as missing, and one that works is described by working.
func (e *examination) part(t connect.Target, name string, check connect.Check, missing Level, working string) {
	switch check.State {
	case connect.Unsupported:
	case connect.Connected:
		e.add(e.machine.Label(t), name, OK, working, "")
	case connect.Forbidden: // the user cannot mend it, so it fails only while the guard is relied on
		level := Warn
		if missing == Fail {
			level = Fail
		}
		e.add(e.machine.Label(t), name, level, check.Problem, check.Fix)
	case connect.Missing:
		e.add(e.machine.Label(t), name, missing, check.Problem, check.Fix)
	default:
		// Two parts can share one broken file.
		last := e.checks[len(e.checks)-1]
		if last.Subject != e.machine.Label(t) || last.Detail != check.Problem {
			e.add(e.machine.Label(t), name, Fail, check.Problem, check.Fix)
		}
	}
}
