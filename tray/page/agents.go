package page

import (
	"context"
	"slices"
	"strings"

	"brimline/app/agent"
	"brimline/app/build"
	"brimline/app/setup/connect"
	"brimline/app/shell"
	"brimline/app/text"
)

type agentsTab struct {
	// Unfit says why agents cannot be given this executable.
	Unfit    error
	Agents   []agentCard
	Snippets []connect.Snippet
}

// Known names every agent that Brimline looks for.
func (agentsTab) Known() string { return text.List(agent.Names(agent.All())) }

// agentCard is one agent, with all its folders.
type agentCard struct {
	ID, Name, Folders, State string
	Tone                     tone
	// Buttons connect and disconnect the agent. Parts are the switches for its optional extras, such as the hooks.
	Buttons, Parts []field
	Steps          []step
}

// step is something that only the user can do. It has a Done button if Brimline may not notice by itself.
type step struct {
	Text string
	Done *field
}

func (st *state) agents() agentsTab {
	var tab agentsTab
	connections, err := st.connections()
	if st.broken == nil { // Otherwise err is the fault in the settings, which has a banner of its own.
		st.noteFault(err)
	}
	for _, c := range connections {
		tab.Agents = append(tab.Agents, st.agentCard(c))
	}
	path, err := connect.CommandPath(st.Service.Host)
	if err != nil {
		tab.Unfit = err
		return tab
	}
	all := st.command("connect", "Connect Command", "Run it in a terminal to connect every agent.", "connect")
	tab.Snippets = append([]connect.Snippet{all}, connect.Snippets(path)...)
	return tab
}

func (st *state) agentCard(c connect.Connection) agentCard {
	card := agentCard{
		ID:      c.Agent.ID,
		Name:    c.Agent.Name,
		Folders: strings.Join(c.Folders, " · "),
		Steps:   slices.Concat(problemSteps(c.Checks()), st.restartSteps(c)),
	}
	switch {
	case len(problemSteps(c.Checks())) > 0:
		card.State = "Needs attention"
		card.Tone = toneWatch
	case c.Server().Complete():
		card.State = "✓ Connected"
		card.Tone = toneCalm
	case c.Server().Present():
		card.State = "Connected in some folders"
	default:
		card.State = "Not connected"
	}
	if c.Server().Has(connect.Missing) || c.Checks().Stale() {
		card.Buttons = append(card.Buttons, st.connectButton(c))
	}
	if c.Checks().Present() {
		card.Buttons = append(card.Buttons, st.disconnectButton(c))
		card.Parts = st.partSwitches(c)
	}
	return card
}

// agentFields lists every control that changes an agent's files, whichever of them are drawn now.
func (st *state) agentFields() (fields []field) {
	connections, _ := st.connections() // the Agents tab shows the fault
	for _, c := range connections {
		fields = append(fields, st.connectButton(c), st.disconnectButton(c), st.restartedButton(c.Agent))
		fields = append(fields, st.partSwitches(c)...)
		if c.StatusLine.Supported() {
			fields = append(fields, st.statusLineButton(c.Agent))
		}
	}
	return fields
}

// reviewedButton is a button that shows what a request would change, and carries it out once that is confirmed.
func (st *state) reviewedButton(f field, request connect.Request, r review, done string) field {
	f.Control = controlButton
	f.Locked = st.broken != nil && !request.Disconnect
	f.apply = func(ctx context.Context, _ string) error {
		st.done = done
		return st.changeAgents(ctx, request, r)
	}
	return f
}

func (st *state) connectButton(c connect.Connection) field {
	f := field{Name: "connect." + c.Agent.ID, Label: c.Agent.Name, Value: "Connect…"}
	if c.Checks().Stale() {
		f.Value = "Repair…"
	}
	r := review{Title: "Connect " + c.Agent.Name, Confirm: "Connect"}
	return st.reviewedButton(f, connect.Request{Agents: []string{c.Agent.ID}}, r, "Connected")
}

func (st *state) disconnectButton(c connect.Connection) field {
	f := field{Name: "disconnect." + c.Agent.ID, Label: c.Agent.Name, Value: "Disconnect…"}
	request := connect.Request{Agents: []string{c.Agent.ID}, Disconnect: true}
	r := review{Title: "Disconnect " + c.Agent.Name, Confirm: "Disconnect"}
	return st.reviewedButton(f, request, r, "Disconnected. Open sessions notice when they restart.")
}

func (st *state) partSwitches(c connect.Connection) (fields []field) {
	add := func(id, label, help string, coverage connect.Coverage, request connect.Request) {
		if !coverage.Supported() {
			return
		}
		if coverage.Present() && !coverage.Complete() {
			help += " Only some of the folders have it now."
		}
		f := field{
			Name:   id + "." + c.Agent.ID,
			Label:  label,
			Help:   help,
			On:     coverage.Complete(),
			Locked: st.broken != nil && !coverage.Complete(),
		}
		fields = append(fields, toggle(f, func(ctx context.Context, on bool) error {
			request.Agents = []string{c.Agent.ID}
			request.Disconnect = !on
			r := review{Title: label + " for " + c.Agent.Name, Confirm: "Add"}
			if !on {
				r.Confirm = "Remove"
			}
			return st.changeAgents(ctx, request, r)
		}))
	}
	add("hooks", "Guard hooks", "They let the guard pause it before a limit, while the guard is on.",
		c.Guard, connect.Request{Guard: true})
	add("status_line", "Status line", "Shows limits under the prompt, and gives Brimline a reading with each reply.",
		c.StatusLine, connect.Request{StatusLine: true})
	add("rule", "Rule to ask first", "Two lines in its instructions: ask Brimline before long or parallel work.",
		c.Rule, connect.Request{Rule: true})
	return fields
}

// problemSteps lists, without repeats, why each part that is set up would not run, and how to fix it.
func problemSteps(checks connect.Coverage) (steps []step) {
	for _, check := range checks {
		fails := !check.OK() && check.State != connect.Missing && check.State != connect.Unsupported
		problem := step{Text: check.Sentence()}
		if fails && !slices.Contains(steps, problem) {
			steps = append(steps, problem)
		}
	}
	return steps
}

// restartSteps is empty unless sessions that were open at the last change may still be running.
func (st *state) restartSteps(c connect.Connection) []step {
	if c.Restart == nil {
		return nil
	}
	sentence := "Restart the " + c.Agent.Name + " sessions that were open at " + text.Clock(c.Restart.Since, st.Now) +
		", so that they see the change."
	return []step{{Text: text.Join(" ", sentence, c.Agent.Server.Advice), Done: new(st.restartedButton(c.Agent))}}
}

func (st *state) restartedButton(a agent.Agent) field {
	return field{
		Name:    "restarted." + a.ID,
		Label:   "restarting " + a.Name,
		Control: controlButton,
		Value:   "Done",
		apply:   func(context.Context, string) error { return st.Service.Agents().NoteRestarted(a.ID) },
	}
}

// command is a line to copy that runs Brimline.
func (st *state) command(id, title, hint string, args ...string) connect.Snippet {
	path, err := connect.CommandPath(st.Service.Host)
	if err != nil {
		path = build.Name
	}
	return connect.Snippet{ID: id, Title: title, Hint: hint, Text: shell.Line(append([]string{path}, args...)...)}
}
