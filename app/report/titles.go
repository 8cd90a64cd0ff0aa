package report

import (
	"brimline/app/spend"
	"brimline/app/text"
	"brimline/app/usage"
)

// OwnFolders are the folders of a provider's own tool. There are none while the provider is off.
func (v View) OwnFolders(provider string) (folders []usage.Folder) {
	for _, account := range v.All {
		for _, folder := range account.Folders {
			if account.Provider == provider && folder.Via == nil {
				folders = append(folders, folder)
			}
		}
	}
	return folders
}

// ListedSession is a row of a list of sessions. Machine is "" for this one.
type ListedSession struct{ ID, Project, Machine string }

// SessionName is what a person can tell a session by. Its fields are for drawing only; see spend.SessionTitle.
type SessionName struct {
	// Title is empty for a session that has none.
	Title string
	// Where has the branch and the machine, each only if it tells this row from another.
	Where string
}

// String gives both parts on one line.
func (n SessionName) String() string { return text.Join(" · ", n.Title, n.Where) }

// NameSessions names the sessions of one list, by id.
func NameSessions(listed []ListedSession, titles map[string]spend.SessionTitle) map[string]SessionName {
	type branch struct{ project, name string }
	branches := map[branch]bool{}
	branchCount := map[string]int{} // by project
	machines := map[string]bool{}
	for _, session := range listed {
		own := branch{session.Project, titles[session.ID].Branch}
		if own.name != "" && !branches[own] {
			branches[own] = true
			branchCount[own.project]++
		}
		machines[session.Machine] = true
	}
	names := map[string]SessionName{}
	for _, session := range listed {
		name := SessionName{Title: titles[session.ID].Title}
		if branchCount[session.Project] > 1 {
			name.Where = titles[session.ID].Branch
		}
		if len(machines) > 1 && session.Machine != "" {
			name.Where = text.Join(" · ", name.Where, "on "+session.Machine)
		}
		names[session.ID] = name
	}
	return names
}
