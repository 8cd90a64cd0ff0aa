package connect

import (
	"slices"
	"sync"

	"brimline/app/agent"
)

// Connection says how far one agent is connected, over all its folders.
type Connection struct {
	Agent agent.Agent
	// Folders have "~" for the home folder.
	Folders                 []string
	Guard, StatusLine, Rule Coverage
	// Server is checked only on demand, because Claude Code keeps its entry in a file that can have many megabytes.
	Server func() Coverage
	// Restart is set from a change to the agent's files until the user says that its sessions were restarted.
	Restart *Restart
}

// Coverage is the state of one part in each of an agent's folders.
type Coverage []Check

// Supported reports whether the agent can have the part at all.
func (c Coverage) Supported() bool { return len(c) > 0 && !c.Has(Unsupported) }

// Has reports whether the part is in one of those states in any folder.
func (c Coverage) Has(states ...State) bool {
	return slices.ContainsFunc(c, func(check Check) bool { return slices.Contains(states, check.State) })
}

// Present reports whether any folder has the part, working or not.
func (c Coverage) Present() bool { return c.Has(Connected, Moved, Outdated, Disabled, Untrusted) }

// Complete reports whether every folder has the part, working or not.
func (c Coverage) Complete() bool { return c.Present() && !c.Has(Missing, Unreadable) }

// Stale reports whether the part is there but fails in a way that connecting again would mend.
func (c Coverage) Stale() bool { return c.Has(Moved, Outdated) }

// Checks lists the checks of all four parts.
func (c Connection) Checks() Coverage {
	return slices.Concat(c.Server(), c.Guard, c.StatusLine, c.Rule)
}

// Connections checks each installed agent. If config.json is broken, it returns both the agents and that fault.
func (m Machine) Connections() ([]Connection, error) {
	targets, err := m.Targets()
	var all []Connection
	for _, a := range agent.All() {
		own := slices.DeleteFunc(slices.Clone(targets), func(t Target) bool { return t.Agent.ID != a.ID })
		if len(own) > 0 {
			all = append(all, m.connection(a, own))
		}
	}
	return all, err
}

func (m Machine) connection(a agent.Agent, targets []Target) Connection {
	each := func(check func(Target) Check) (coverage Coverage) {
		for _, t := range targets {
			coverage = append(coverage, check(t))
		}
		return coverage
	}
	c := Connection{
		Agent:      a,
		Guard:      each(m.Guard),
		StatusLine: each(m.StatusLine),
		Rule:       each(m.Rule),
		Server:     sync.OnceValue(func() Coverage { return each(m.Server) }),
		Restart:    m.record().Restarts[a.ID],
	}
	for _, t := range targets {
		c.Folders = append(c.Folders, m.Host.Abbreviate(t.Folder))
	}
	return c
}

// NoteRestarted records that the user has restarted an agent's sessions.
func (m Machine) NoteRestarted(agentID string) error {
	return m.Dir.Exclusively(lockName, func() error {
		record, err := RecordFile(m.Dir).LoadOrReset()
		if err != nil {
			return err
		}
		delete(record.Restarts, agentID)
		return RecordFile(m.Dir).Save(record)
	})
}
