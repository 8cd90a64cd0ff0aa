package page

import (
	"context"
	"slices"

	"brimline/app/agent"
	"brimline/app/guard"
	"brimline/app/report/guarding"
	"brimline/app/service"
	"brimline/app/setup/connect"
	"brimline/app/text"
	"brimline/app/usage"
)

// armSwitch sends the reserve's form along, so that a reserve which is typed but not saved is not lost.
func (st *state) armSwitch(on bool) field {
	f := field{Name: "armed", On: on, Label: "Guard every session", Sends: reserveFormID}
	return toggle(f, func(ctx context.Context, on bool) error {
		if !on {
			return st.disarm()
		}
		reserve, err := st.typedReserve()
		if err != nil {
			return err
		}
		return st.turnGuardOn(ctx, reserve)
	})
}

// turnGuardOn arms the guard. It first offers to add any missing hooks, because the guard holds agents through them.
func (st *state) turnGuardOn(ctx context.Context, reserve guard.Reserve) error {
	lacking := st.agentsLackingHooks()
	if len(lacking) > 0 {
		err := st.changeAgents(ctx, connect.Request{Agents: agent.IDs(lacking), Guard: true}, review{
			Title:   "Turn the guard on",
			Intro:   "The guard pauses an agent through hooks in the agent's own settings.",
			Confirm: "Add and turn on",
			Skip:    "Turn on without them",
		})
		if err != nil {
			return err
		}
	}
	st.done = "Guard on"
	return st.Service.Arm(ctx, service.ArmRequest{Reserve: func(r *guard.Reserve) { *r = reserve }})
}

func (st *state) disarm() error {
	lifted, err := st.Service.Disarm(nil, false)
	st.done = text.Join(". ", "Guard off", lifted)
	return err
}

func (st *state) disarmButton(state guarding.Guard) field {
	effects := text.Join(", and lifts ", "Disarming frees every call that is held", state.BudgetWords())
	return field{
		Name:    "disarm",
		Label:   "Stop guarding " + state.Singles(),
		Help:    effects + ".",
		Control: controlButton,
		Value:   "Disarm",
		apply:   func(context.Context, string) error { return st.disarm() },
	}
}

// guardableConnections are the installed agents that the guard can hold, and that use a plan which Brimline reads.
func (st *state) guardableConnections() (guardable []connect.Connection) {
	connections, _ := st.connections() // the Agents tab shows the fault
	for _, c := range connections {
		ofAgent := func(ref usage.AccountRef) bool { return ref.Provider == c.Agent.Provider }
		usedByAgent := func(a usage.NamedAccount) bool { return slices.ContainsFunc(agent.HeldOn(a.Account), ofAgent) }
		if !c.Guard.Supported() {
			continue
		}
		if st.Settings.Providers[c.Agent.Provider] || slices.ContainsFunc(st.All, usedByAgent) {
			guardable = append(guardable, c)
		}
	}
	return guardable
}

func (st *state) agentsLackingHooks() (agents []agent.Agent) {
	for _, c := range st.guardableConnections() {
		if c.Guard.Has(connect.Missing) || c.Guard.Stale() {
			agents = append(agents, c.Agent)
		}
	}
	return agents
}

func (st *state) agentsWithHooks() (agents []agent.Agent) {
	connections, _ := st.connections() // the Agents tab shows the fault
	for _, c := range connections {
		if c.Guard.Present() {
			agents = append(agents, c.Agent)
		}
	}
	return agents
}

// hookFields lists a button only if it has an agent to change, since a request that names none means all of them.
func (st *state) hookFields() (fields []field) {
	for _, button := range []*field{st.addHooksButton(), st.removeHooksButton()} {
		if button != nil {
			fields = append(fields, *button)
		}
	}
	return fields
}

// addHooksButton is nil if no agent lacks the hooks.
func (st *state) addHooksButton() *field {
	lacking := st.agentsLackingHooks()
	if len(lacking) == 0 {
		return nil
	}
	f := field{Name: "add_hooks", Label: "hooks for " + text.List(agent.Names(lacking)), Value: "Add…"}
	request := connect.Request{Agents: agent.IDs(lacking), Guard: true}
	return new(st.reviewedButton(f, request, review{Title: "Add the guard's hooks", Confirm: "Add"}, "Added"))
}

// removeHooksButton is nil if no agent has the hooks.
func (st *state) removeHooksButton() *field {
	hooked := st.agentsWithHooks()
	if len(hooked) == 0 {
		return nil
	}
	help := "While the guard is off, they hold only jobs and the sessions that arm themselves."
	bringsOwn := func(a agent.Agent) bool { return a.Launch.PlugInFlag != "" }
	needing := slices.DeleteFunc(slices.Clone(hooked), bringsOwn)
	if len(needing) > 0 {
		help += " Without them, `brimline run` cannot guard " + text.List(agent.Names(needing)) + "."
	}
	f := field{
		Name:  "remove_hooks",
		Label: "Hooks in " + text.List(agent.Names(hooked)),
		Help:  help,
		Value: "Remove…",
	}
	request := connect.Request{Agents: agent.IDs(hooked), Guard: true, Disconnect: true}
	return new(st.reviewedButton(f, request, review{Title: "Remove the guard's hooks", Confirm: "Remove"}, "Removed"))
}

// guardOffers is what is left to do before the guard, which is on, can hold every agent.
func (st *state) guardOffers() (offers []offer) {
	button := st.addHooksButton()
	if button != nil {
		args := slices.Concat([]string{"connect"}, agent.IDs(st.agentsLackingHooks()), []string{"--guard"})
		command := st.command("hooks", "Add the "+button.Label, "The guard holds an agent only through them.", args...)
		offers = append(offers, offer{Command: &command, Button: button})
	}
	for _, c := range st.guardableConnections() {
		if !st.Settings.ReadTokens && !st.noSettings && c.StatusLine.Has(connect.Missing) {
			offers = append(offers, st.statusLineOffer(c.Agent))
		}
		if c.Guard.Present() {
			offers = append(offers, offer{Steps: st.restartSteps(c)})
		}
	}
	return offers
}
