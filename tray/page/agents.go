package page

import (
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
	Agents   []entry
	Connect  connect.Snippet
	Prompt   connect.Snippet
	Snippets []connect.Snippet
}

// Known names every agent that Brimline looks for.
func (agentsTab) Known() string { return text.List(agent.Names(agent.All())) }

func (st *state) agents() agentsTab {
	path, err := connect.CommandPath(st.Service.Host)
	if err != nil {
		return agentsTab{Unfit: err, Agents: st.connections()}
	}
	snippets := connect.Snippets(path)
	return agentsTab{
		Agents: st.connections(),
		Connect: st.command(
			"connect",
			"Connect Command",
			"Run it in a terminal. It shows each change before making it.",
			"connect",
		),
		Prompt:   snippets[0],
		Snippets: snippets[1:],
	}
}

func (st *state) connections() []entry {
	connections, err := st.Service.Agents().Connections()
	if st.broken == nil { // else it is that same fault
		st.note(err)
	}
	var rows []entry
	for _, c := range connections {
		row := entry{
			Title:  c.Agent,
			Remark: text.Join(" · ", c.Folder, strings.Join(c.Extras, ", "), c.Problem),
			Value:  "Not connected",
		}
		switch {
		case c.Problem != "":
			row.Value = "Needs attention"
			row.Tone = toneWatch
		case c.Connected:
			row.Value = "✓ Connected"
			row.Tone = toneCalm
		}
		rows = append(rows, row)
	}
	return rows
}

// command is a line to copy that runs Brimline.
func (st *state) command(id, title, hint string, args ...string) connect.Snippet {
	path, err := connect.CommandPath(st.Service.Host)
	if err != nil {
		path = build.Name
	}
	return connect.Snippet{ID: id, Title: title, Hint: hint, Text: shell.Line(append([]string{path}, args...)...)}
}
