package page

import (
	"slices"

	"brimline/app/agent"
	"brimline/app/setup/connect"
	"brimline/app/usage"
)

// offer proposes a change to agents' files, by a button or by a command to copy.
// Once the user has followed it, only the steps that are left remain.
type offer struct {
	Command *connect.Snippet
	// Button is nil for an agent that is not installed.
	Button *field
	Steps  []step
}

// statusLineOffers has an entry for each of a provider's agents whose status line does not feed Brimline yet.
func (st *state) statusLineOffers(info usage.ProviderInfo) (offers []offer) {
	for _, a := range agent.Where(agent.Agent.HasStatusLine) {
		if a.Provider != info.ID {
			continue
		}
		o := st.statusLineOffer(a)
		if o.Command != nil || len(o.Steps) > 0 {
			offers = append(offers, o)
		}
	}
	return offers
}

func (st *state) statusLineOffer(a agent.Agent) offer {
	command := st.command(
		"statusline-"+a.ID,
		"Use "+a.Name+"'s status line",
		"Limits then arrive while you work in "+a.Name+".",
		"connect", a.ID, "--statusline",
	)
	connections, _ := st.connections() // the Agents tab shows the fault
	i := slices.IndexFunc(connections, func(c connect.Connection) bool { return c.Agent.ID == a.ID })
	if i < 0 {
		return offer{Command: &command}
	}
	c := connections[i]
	if c.StatusLine.Has(connect.Missing) || c.StatusLine.Stale() {
		return offer{Command: &command, Button: new(st.statusLineButton(a))}
	}
	return offer{Steps: slices.Concat(problemSteps(c.StatusLine), st.restartSteps(c))}
}

func (st *state) statusLineButton(a agent.Agent) field {
	f := field{Name: "offer." + a.ID, Label: a.Name + "'s status line", Value: "Set up…"}
	r := review{Title: "Status line for " + a.Name, Confirm: "Add"}
	return st.reviewedButton(f, connect.Request{Agents: []string{a.ID}, StatusLine: true}, r, "Added")
}
