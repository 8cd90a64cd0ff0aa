package page

import (
	"strings"

	"brimline/app/report"
	"brimline/app/setup"
)

type agentsTab struct {
	// Unfit says why agents cannot be given this executable.
	Unfit    error
	Agents   []entry
	Connect  setup.Snippet
	Prompt   setup.Snippet
	Snippets []setup.Snippet
}

func (st *state) agents() agentsTab {
	path, err := setup.CommandPath(st.Host)
	if err != nil {
		return agentsTab{Unfit: err, Agents: st.connections()}
	}
	snippets := setup.Snippets(path)
	return agentsTab{
		Agents:  st.connections(),
		Connect: st.command("connect", "Connect Command", "Run it in a terminal. It shows each change before making it.", "connect"),
		Prompt:  snippets[0], Snippets: snippets[1:],
	}
}

func (st *state) connections() []entry {
	connections, err := st.Connections()
	if st.broken == nil { // else it is that same fault
		st.note(err)
	}
	var rows []entry
	for _, c := range connections {
		row := entry{Title: c.Agent, Remark: report.Join(" · ", c.Folder, strings.Join(c.Extras, ", "), c.Problem), Value: "Not connected"}
		switch {
		case c.Problem != "":
			row.Value, row.Tone = "Needs attention", toneWatch
		case c.Connected:
			row.Value, row.Tone = "✓ Connected", toneCalm
		}
		rows = append(rows, row)
	}
	return rows
}

// command is a line to copy that runs Brimline.
func (st *state) command(id, title, hint string, args ...string) setup.Snippet {
	path, err := setup.CommandPath(st.Host)
	if err != nil {
		path = setup.Name
	}
	return setup.Snippet{ID: id, Title: title, Hint: hint, Text: setup.ShellLine(append([]string{path}, args...)...)}
}
