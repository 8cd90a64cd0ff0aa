package connect

import "cmp"

// Connection says whether an agent can ask Brimline.
type Connection struct {
	Agent, Folder string
	Connected     bool
	// Problem and its fix, where the agent was connected once but that no longer works.
	Problem string
	// Extras are the other parts that work, such as "guard hooks".
	Extras []string
}

// Connections sums up each folder of each installed agent.
func (m Machine) Connections() ([]Connection, error) {
	targets, err := m.Targets()
	var all []Connection
	for _, target := range targets {
		server := m.Server(target)
		c := Connection{Agent: target.Agent.Name, Folder: m.Host.Abbreviate(target.Folder), Connected: server.OK()}
		for _, part := range []struct {
			extra string
			Check
		}{{"", server}, {"guard hooks", m.Guard(target)}, {"status line", m.StatusLine(target)}} {
			switch {
			case part.OK() && part.extra != "":
				c.Extras = append(c.Extras, part.extra)
			case !part.OK() && part.State != Missing && part.State != Unsupported:
				c.Problem = cmp.Or(c.Problem, part.Sentence())
			}
		}
		all = append(all, c)
	}
	return all, err
}
