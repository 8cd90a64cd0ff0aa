package page

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"brimline/app/agent"
	"brimline/app/guard"
	"brimline/app/report/guarding"
	"brimline/app/service"
	"brimline/app/setup/connect"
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
	// Problems say why the guard would let calls through although it is on. Offers are the page's fixes for them.
	Problems []step
	Offers   []offer
	// Disarm is offered when there is something to disarm although the switch is off, such as single sessions.
	Disarm *field
	// RemoveHooks is offered while the guard is off.
	RemoveHooks *field

	Held                    []heldRow
	LetGo, Accounts, Pauses []entry
	Jobs                    jobList
	Reserve                 reserveForm
	Checkpoints             []checkpoint
	// Settings is nil if config.json has been broken from the start.
	Settings *guardSettings
}

// entry is a line of a list, with a remark below it and a value at its end.
type entry struct {
	Title, Remark, Value string
	Tone                 tone
}

// heldRow is a session that waits, with the button that lets it go on.
type heldRow struct {
	Name, Remark string
	Allow        field
}

type checkpoint struct {
	guard.Checkpoint
	Saved string
}

func (st *state) guardFields() []field {
	state, _ := st.guardState() // the Guard tab shows the fault
	fields := []field{st.armSwitch(false), st.disarmButton(state), st.reserveForm().Save}
	for _, held := range state.Held {
		fields = append(fields, st.allowButton(held))
	}
	return fields
}

func (st *state) guard() guardTab {
	state, err := st.guardState()
	st.noteFault(err)
	if !st.hideAddresses { // Titles reveal the user's work, which someone who shares a screen may want hidden.
		st.Service.AddTitles(st.View, state.GuardedSessions)
	}
	g := guardTab{
		Line:        state.Headline(),
		Remark:      st.guardRemark(state),
		Tone:        guardTone(state),
		Arm:         st.armSwitch(state.AllSessions),
		Problems:    st.guardProblems(state),
		Held:        st.heldRows(state.Held),
		Jobs:        st.jobs(),
		Reserve:     st.reserveForm(),
		Pauses:      st.pastPauses(),
		Checkpoints: st.checkpoints(),
	}
	if !st.noSettings {
		g.Settings = new(st.guardSettings())
	}
	if !state.Armed {
		g.RemoveHooks = st.removeHooksButton()
		if len(g.Problems) > 0 { // armed.json was damaged, and disarming acknowledges that.
			leaveOff := st.disarmButton(state)
			leaveOff.Label = "Leave the guard off"
			leaveOff.Help = "Or turn it on again with the switch above."
			g.Disarm = &leaveOff
		}
		return g
	}
	// A job can bring its own hooks, so those that are not installed matter only if something goes unguarded.
	if state.AllSessions || len(g.Problems) > 0 {
		g.Offers = st.guardOffers()
	}
	g.Accounts = st.guardAccounts(state.Accounts)
	for _, session := range state.LetGo {
		g.LetGo = append(g.LetGo, entry{Title: session.Words(st.Now)})
	}
	if !state.AllSessions {
		g.Disarm = new(st.disarmButton(state))
	}
	return g
}

func guardTone(state guarding.Guard) tone {
	switch {
	case state.Trouble():
		return toneWatch
	case state.Armed:
		return toneCalm
	}
	return toneQuiet
}

func (st *state) guardRemark(state guarding.Guard) string {
	switch {
	case !state.Armed:
		return "Turn it on to pause " + text.List(agent.Names(agent.Guardable())) + " just before a limit."
	case !state.AllSessions:
		return "Turn the guard on to guard every other session too."
	case state.HookRanAt == nil:
		return "No hook has run yet."
	}
	return "A hook last ran " + text.Ago(*state.HookRanAt, st.Now) + "."
}

// guardProblems lists the guard's problems. It removes any advice to run a command that a button below would run.
func (st *state) guardProblems(state guarding.Guard) (steps []step) {
	for _, problem := range state.Problems() {
		for _, c := range st.guardableConnections() {
			for _, check := range slices.Concat(c.Guard, c.StatusLine) {
				if check.State == connect.Missing {
					problem = strings.ReplaceAll(problem, " "+check.Fix, "")
				}
			}
		}
		steps = append(steps, step{Text: problem})
	}
	return steps
}

func (st *state) heldRows(sessions []guarding.HeldSession) (rows []heldRow) {
	for _, held := range sessions {
		remark := text.Join(" ", held.Tool, held.On) + " · " + text.Count(held.Calls, "call") + " held for " +
			text.Span(st.Now.Sub(held.Since))
		if held.Until != nil {
			remark += " · until " + text.Clock(*held.Until, st.Now)
		}
		rows = append(rows, heldRow{Name: held.Name(), Remark: remark, Allow: st.allowButton(held)})
	}
	return rows
}

func (st *state) allowButton(held guarding.HeldSession) field {
	return field{
		Name:    "allow." + held.Session,
		Label:   text.Join(" ", held.Name(), held.On),
		Control: controlButton,
		Value:   "Let it finish",
		apply: func(context.Context, string) error {
			letGo, err := st.Service.Allow(service.AllowRequest{Session: held.Session})
			if st.hideAddresses {
				letGo.Title = ""
			}
			st.done = letGo.Words(st.Now)
			return err
		},
	}
}

func (st *state) guardAccounts(accounts []guarding.GuardAccount) (rows []entry) {
	for _, account := range accounts {
		row := entry{Title: account.Name, Remark: account.Figures(), Value: text.Capital(account.StateWords(st.Now))}
		if account.Problem != nil || account.Protection == guarding.ProtectionPaused ||
			account.Protection == guarding.ProtectionWarning {
			row.Tone = toneWatch
		}
		rows = append(rows, row)
	}
	return rows
}

func (st *state) pastPauses() []entry {
	pauses, err := st.Service.Pauses()
	st.noteFault(err)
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

// pausedName names the account of a past pause. If it is no longer listed, the provider's name is used.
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
	saved, err := st.Service.RecentCheckpoints(checkpointsShown)
	st.noteFault(err)
	var rows []checkpoint
	for _, c := range saved {
		c.Task = cmp.Or(c.Task, "Unnamed task")
		rows = append(rows, checkpoint{c, text.Ago(c.UpdatedAt, st.Now)})
	}
	return rows
}
