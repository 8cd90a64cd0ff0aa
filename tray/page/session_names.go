package page

import (
	"brimline/app/report"
	"brimline/app/text"
)

// sessionName is a row's name, and the smaller line below it.
type sessionName struct{ Name, Detail string }

// sessionNames reads no title or branch while addresses are hidden, since those say as much about the user's work.
func (st *state) sessionNames(listed []report.ListedSession) map[string]report.SessionName {
	if st.hideAddresses {
		return report.NameSessions(listed, nil)
	}
	return st.Service.NameSessions(st.View, listed)
}

// nameOf names a session by its title or, if it has none, by its project.
func nameOf(name report.SessionName, project string, details ...string) sessionName {
	detail := text.Join(" · ", name.Where, text.Join(" · ", details...))
	if name.Title == "" {
		return sessionName{project, detail}
	}
	return sessionName{name.Title, text.Join(" · ", project, detail)}
}
