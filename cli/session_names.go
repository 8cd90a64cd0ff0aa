package cli

import (
	"strings"

	"brimline/app/report"
	"brimline/app/text"
)

// shortID is how much of a session's id is shown beside its name where the whole has no room.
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

// innerSessionCell is sessionCell for a column that others follow.
func innerSessionCell(name report.SessionName, id string) string {
	const longestName = 32
	if name.String() == "" {
		return id
	}
	return text.Printable(name.String(), longestName) + " · " + text.Printable(id, shortID)
}

// sessionTable is table for rows that end in a sessionCell. It wraps words, but never an id.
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
