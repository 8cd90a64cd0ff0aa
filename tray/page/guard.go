package page

import (
	"cmp"
	"context"
	"slices"
	"time"

	"brimline/app/guard"
	"brimline/app/report"
	"brimline/app/setup"
	"brimline/app/text"
)

// How much of the guard's past is listed.
const (
	pausesShown      = 8
	checkpointsShown = 5
)

type guardTab struct {
	Line string
	Tone tone
	Arm  field
	// Disarm is offered while only single sessions are armed, which the switch does not show.
	Disarm *field
	// HookRan is empty if no hook ever ran.
	HookRan      string
	HookProblems []string
	Install      setup.Snippet

	Accounts, Held, Pauses []entry
	Checkpoints            []checkpoint
	Settings               guardSettings
}

// entry is a line of a list, with a remark below it and a value at its end.
type entry struct {
	Title, Remark, Value string
	Tone                 tone
}

type checkpoint struct {
	guard.Checkpoint
	Saved string
}

func (sc *scene) guard() guardTab {
	state, err := sc.Guard(sc.Folder)
	sc.note(err)
	g := guardTab{
		Line: state.Line(), Tone: toneQuiet, Arm: sc.armSwitch(state.AllSessions),
		Pauses: sc.pastPauses(), Checkpoints: sc.checkpoints(), Settings: sc.guardSettings(),
		HookProblems: sc.HookProblems(),
		Install:      sc.command("hooks", "Hook Set-up Command", "An agent is held only through its hook. To add the hooks, run this once in a terminal.", "connect", "--guard"),
	}
	if state.HookRanAt != nil {
		g.HookRan = report.Ago(*state.HookRanAt, sc.Now)
	}
	if state.Armed {
		if g.Tone = toneCalm; len(g.HookProblems) > 0 {
			g.Tone = toneWatch
		}
		g.addAccounts(state.Accounts, sc.Now)
	}
	if state.Armed && !state.AllSessions {
		g.Disarm = new(sc.disarmButton())
	}
	for _, held := range state.Held {
		row := entry{Title: held.Project, Remark: held.Tool + " · " + text.Count(held.Calls, "call") + " held since " + text.Clock(held.Since, sc.Now)}
		if held.Until != nil {
			row.Value = "until " + text.Clock(*held.Until, sc.Now)
		}
		g.Held = append(g.Held, row)
	}
	return g
}

func (g *guardTab) addAccounts(accounts []report.GuardAccount, now time.Time) {
	for _, account := range accounts {
		row := entry{Title: account.Name, Remark: account.Figures(), Value: text.Capital(account.StateWords(now))}
		if account.Phase == guard.PhaseCooldown || account.Phase == guard.PhaseWarning {
			row.Tone, g.Tone = toneWatch, toneWatch
		}
		g.Accounts = append(g.Accounts, row)
	}
}

func (sc *scene) armSwitch(on bool) field {
	return toggle(field{
		Name: "armed", On: on, Label: "Guard every session",
		Help: "Pauses Claude Code and Codex just before a limit, and lets them go on after the reset.",
	}, func(_ context.Context, on bool) error {
		if on {
			return sc.Folder.ArmAll()
		}
		return sc.Folder.DisarmAll(sc.Now)
	})
}

func (sc *scene) disarmButton() field {
	return field{
		Name: "disarm", Label: "Sessions that armed themselves", Help: "Disarming frees every call that is held.", Control: controlButton, Value: "Disarm",
		apply: func(context.Context, string) error { return sc.Folder.DisarmAll(sc.Now) },
	}
}

func (sc *scene) pastPauses() []entry {
	pauses, err := sc.Folder.Pauses()
	sc.note(err)
	names := map[string]string{guard.MockAccount: "Mock"}
	for _, lane := range sc.All {
		names[lane.ID] = lane.Name
	}
	var rows []entry
	for _, pause := range slices.Backward(pauses) {
		if name, known := names[pause.Account]; known && !pause.End.After(sc.Now) && len(rows) < pausesShown {
			rows = append(rows, entry{
				Title: name, Remark: text.Clock(pause.Start, sc.Now) + " · " + pause.Reason.Words(), Value: text.Span(pause.End.Sub(pause.Start)),
			})
		}
	}
	return rows
}

func (sc *scene) checkpoints() []checkpoint {
	saved, err := sc.Folder.Checkpoints("", checkpointsShown)
	sc.note(err)
	var rows []checkpoint
	for _, c := range saved {
		c.Task = cmp.Or(c.Task, "Unnamed task")
		rows = append(rows, checkpoint{c, report.Ago(c.UpdatedAt, sc.Now)})
	}
	return rows
}
