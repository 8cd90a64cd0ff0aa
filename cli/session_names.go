package cli

import (
	"strings"

	"brimline/app/report"
	"brimline/app/text"
)

// shortID is how many characters of a session's id are shown where there is no room for all of it.
const shortID = 8

// sessionCell is a table's last cell: the session's name, and the id by which its agent resumes it. In a terminal the
// id has a line of its own, so that it is not wrapped and can be copied.
func (s *screen) sessionCell(name report.SessionName, id string) string {
	if name.String() == "" {
		return id
	}
	if !s.terminal {
		return name.String() + " · " + id
	}
	return name.String() + "\n" + s.paint(toneQuiet, id)
}

// innerSessionCell names a session in a column that is not the last, so it shortens both the name and the id.
func innerSessionCell(name report.SessionName, id string) string {
	const longestName = 32
	if name.String() == "" {
		return id
	}
	return text.Printable(name.String(), longestName) + " · " + text.Printable(id, shortID)
}

// sessionTable draws a table whose rows end in a sessionCell. It wraps names, but never an id.
func (s *screen) sessionTable(indent string, rows [][]string) {
	for i, lead := range alignLeads(rows) {
		lead = indent + lead
		name, id, named := strings.Cut(rows[i][len(rows[i])-1], "\n")
		if strings.Contains(name, " ") {
			s.hanging(lead, name)
		} else {
			s.WriteString(lead + name + "\n")
		}
		if named {
			s.WriteString(strings.Repeat(" ", cellWidth(lead)) + id + "\n")
		}
	}
}
