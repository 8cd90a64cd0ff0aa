package service

import (
	"errors"

	"brimline/app/agent"
	"brimline/app/config"
	"brimline/app/guard"
	"brimline/app/report"
	"brimline/app/usage"
	"brimline/cache"
)

// Sessions are the agents' sessions that this process runs in.
func (s *Service) Sessions() []agent.Session {
	return agent.Sessions(s.Host, func(provider string) []usage.Folder {
		control, _ := s.Guard.GuardControl() // it only tells which spelling of a folder is in use
		return control.Folders(provider)
	})
}

// keyOfFirst is the first session's key, or "" in a terminal.
func keyOfFirst(sessions []agent.Session) string {
	if len(sessions) == 0 {
		return ""
	}
	return guard.SessionKey(sessions[0].ID)
}

// GuardView gives a view even with a broken config.json or usage.json, because a pause holds without them.
func (s *Service) GuardView() (report.View, error) {
	v, faults := s.LastGoodView(s.ShellCaller())
	if faults.NoSettings {
		allOn := config.Defaults(s.Catalog)
		for id := range allOn.Providers {
			allOn.Providers[id] = true
		}
		snapshot, _ := s.Limits.Snapshot() // faults has its error
		v = s.ViewOf(snapshot, allOn, s.ShellCaller())
	}
	return v, errors.Join(faults.Settings, faults.Snapshot)
}

// GuardStatus is the state of the session that this process runs in or, in a terminal, of the main plan.
func (s *Service) GuardStatus(v report.View) (report.GuardStatus, error) {
	g, err := v.Guard(s.Guard)
	sessions := s.Sessions()
	return g.Status(s.guardedAccount(v, sessions), keyOfFirst(sessions), s.Dir.Taken(cache.RoleWriter)), err
}

func (s *Service) guardedAccount(v report.View, sessions []agent.Session) usage.AccountRef {
	if len(sessions) > 0 {
		return sessions[0].AccountRef
	}
	main, _ := v.Main()
	for _, account := range append([]usage.NamedAccount{main}, v.All...) {
		if _, ok := agent.GuardableOn(account.Provider); ok {
			return usage.AccountRef{Provider: account.Provider, Folder: account.Folder().Path}
		}
	}
	return agent.Guardable()[0].AccountRef(s.Host, nil)
}
