package service

import (
	"slices"

	"brimline/app/guard"
	"brimline/app/report"
	"brimline/app/spend"
)

// SessionTitles reads the titles of some sessions from the agents' own files. A session may be given by its id or by
// its guard.SessionKey, and is found under the same name in the result. One that has no title is the zero value there.
// Call it once for all the rows that are shown, and only where a person reads them.
func (s *Service) SessionTitles(v report.View, sessions ...string) map[string]spend.SessionTitle {
	missing := map[string]bool{}
	for _, session := range sessions {
		missing[session] = true
	}
	delete(missing, "")
	// Hashing the name of every log is worth it only if some session is given by its key.
	keyLength := len(guard.SessionKey(""))
	byKey := slices.ContainsFunc(sessions, func(session string) bool { return len(session) == keyLength })
	wanted := func(id string) bool { return missing[id] || (byKey && missing[guard.SessionKey(id)]) }
	titles := map[string]spend.SessionTitle{}
	for _, p := range s.Providers(v.Settings) {
		titler, ok := p.(spend.Titler)
		if !ok {
			continue
		}
		for _, folder := range v.OwnFolders(p.Info().ID) {
			if len(missing) == 0 {
				return titles
			}
			for id, title := range titler.SessionTitles(folder, wanted) {
				for _, name := range []string{id, guard.SessionKey(id)} {
					titles[name] = title
					delete(missing, name)
				}
			}
		}
	}
	return titles
}

// mostTitles bounds the files that one list opens. Rows after that many go by their project and id.
const mostTitles = 200

// NameSessions names the rows of one list of sessions, by id.
func (s *Service) NameSessions(v report.View, listed []report.ListedSession) map[string]report.SessionName {
	var ids []string
	for _, session := range listed[:min(len(listed), mostTitles)] {
		if session.Machine == "" {
			ids = append(ids, session.ID)
		}
	}
	return report.NameSessions(listed, s.SessionTitles(v, ids...))
}
