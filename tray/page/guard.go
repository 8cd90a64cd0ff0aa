package page

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"brimline/app/agent"
	"brimline/app/guard"
	"brimline/app/report"
	"brimline/app/text"
	"brimline/app/usage"
)

// How much of the guard's past is listed.
const (
	pausesShown      = 8
	checkpointsShown = 5
)

type guardTab struct {
	Line, Remark string
	Tone         tone
	Arm          field
	// Problems say why the guard, which is on, would let calls through. Hooks offers to mend missing hooks.
	Problems []step
	Hooks    offer
	// Disarm is offered while only single sessions are armed, which the switch does not show.
	Disarm *field
	// RemoveHooks is offered while the guard is off.
	RemoveHooks *field

	Accounts, Held, Pauses []entry
	Reserve                reserveForm
	Checkpoints            []checkpoint
	// Settings is nil if config.json has been broken from the start.
	Settings *guardSettings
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

func (st *state) guardFields() []field {
	return []field{st.armSwitch(false), st.disarmButton(), st.reserveForm().Save}
}

func (st *state) guard() guardTab {
	state, err := st.guardState()
	st.note(err)
	g := guardTab{
		Line: state.Line(),
		Remark: "It pauses " + text.List(
			agent.Names(agent.Guardable()),
		) + " just before a limit, until the reset.",
		Tone:        toneQuiet,
		Arm:         st.armSwitch(state.AllSessions),
		Reserve:     st.reserveForm(),
		Pauses:      st.pastPauses(),
		Checkpoints: st.checkpoints(),
	}
	if !st.noSettings {
		g.Settings = new(st.guardSettings())
	}
	if !state.Armed {
		g.RemoveHooks = st.removeHooksButton()
		return g
	}
	g.Tone = toneCalm
	g.Remark = "No hook has run yet."
	if state.HookRanAt != nil {
		g.Remark = "A hook last ran " + text.Ago(*state.HookRanAt, st.Now) + "."
	}
	g.Hooks = st.hooksOffer()
	for _, c := range st.guardableConnections() {
		g.Problems = append(g.Problems, problemSteps(c.Guard)...)
	}
	g.addAccounts(state.Accounts, st.Now)
	if !state.AllSessions {
		g.Disarm = new(st.disarmButton())
	}
	for _, held := range state.Held {
		row := entry{
			Title: held.Project,
			Remark: held.Tool + " · " + text.Count(held.Calls, "call") + " held since " + text.Clock(
				held.Since,
				st.Now,
			),
		}
		if held.Until != nil {
			row.Value = "until " + text.Clock(*held.Until, st.Now)
		}
		g.Held = append(g.Held, row)
	}
	return g
}

func (g *guardTab) addAccounts(accounts []report.GuardAccount, now time.Time) {
	for _, account := range accounts {
		row := entry{Title: account.Name, Remark: account.Figures(), Value: text.Capital(account.StateWords(now))}
		if account.HookProblem != nil || account.WatchesNothing() || account.Phase == guard.PhaseCooldown ||
			account.Phase == guard.PhaseWarning {
			row.Tone = toneWatch
			g.Tone = toneWatch
		}
		g.Accounts = append(g.Accounts, row)
	}
}

func (st *state) pastPauses() []entry {
	pauses, err := st.Service.Guard.Pauses()
	st.note(err)
	var rows []entry
	for _, pause := range slices.Backward(pauses) {
		if !pause.End.After(st.Now) && len(rows) < pausesShown {
			rows = append(rows, entry{
				Title:  st.pausedName(pause.Account),
				Remark: text.Clock(pause.Start, st.Now) + " · " + pause.Words(),
				Value:  text.Span(pause.End.Sub(pause.Start)),
			})
		}
	}
	return rows
}

// pausedName is the provider's name for an account that is no longer listed, as while its provider is off.
func (st *state) pausedName(id string) string {
	if id == guard.MockAccount {
		return "Mock"
	}
	account, _ := usage.WithID(st.All, id)
	providerID, _, _ := strings.Cut(id, ":")
	info, _ := st.Catalog.Find(providerID)
	return cmp.Or(account.Name, info.Name, providerID)
}

func (st *state) checkpoints() []checkpoint {
	saved, err := st.Service.Guard.Checkpoints("", checkpointsShown)
	st.note(err)
	var rows []checkpoint
	for _, c := range saved {
		c.Task = cmp.Or(c.Task, "Unnamed task")
		rows = append(rows, checkpoint{c, text.Ago(c.UpdatedAt, st.Now)})
	}
	return rows
}
