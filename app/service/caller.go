package service

import (
	"slices"
	"time"

	"brimline/app/agent"
	"brimline/app/provider"
	"brimline/app/report"
	"brimline/app/spend"
	"brimline/app/usage"
)

// recentSession is how long a session counts as one that may be asking.
const recentSession = 15 * time.Minute

// resolve is the one place that decides whose account a question is about, and which plans the caller can reach.
func (s *Service) resolve(caller agent.Caller, v report.View) report.View {
	resolved := report.Caller{IsAgent: caller.IsAgent, Session: caller.Session, Model: caller.Model}
	directory := agent.Directory{Host: s.Host, Catalog: v.Catalog, Settings: v.Settings, Accounts: v.All}
	directory.SignedIn = func(id string, folder usage.Folder) []string {
		for _, p := range s.Providers(v.Settings) {
			if reader, ok := p.(provider.CallerReader); ok && p.Info().ID == id {
				return reader.CallerSignIn(folder)
			}
		}
		return []string{folder.Mark}
	}
	if account, found := directory.AccountOf(s.withService(caller)); found {
		resolved.Account = &account
	}
	routeOf := func(account usage.NamedAccount) agent.Route { return directory.RouteOf(account, caller) }
	return v.WithCaller(resolved).WithRoutes(routeOf)
}

// withService fills in which service a caller uses, if the caller does not say and its recent logged sessions agree.
func (s *Service) withService(caller agent.Caller) agent.Caller {
	if len(caller.Accounts) != 1 || caller.Accounts[0].Service != agent.ServiceUnknown {
		return caller
	}
	ref := caller.Accounts[0]
	since := s.Host.Now().Add(-recentSession).UnixMilli()
	logged, _, _ := s.Ledger.SpendSessions() // The newest is first. After an error the list is empty.
	logged = slices.DeleteFunc(logged, func(l spend.Session) bool {
		return l.Source != ref.Provider || l.Last < since || (caller.Session != "" && l.Session != caller.Session)
	})
	other := func(l spend.Session) bool { return l.Session != logged[0].Session && l.Service != logged[0].Service }
	if len(logged) > 0 && logged[0].Service != "" && !slices.ContainsFunc(logged, other) {
		ref.Service = logged[0].Service
	}
	caller.Accounts = []usage.AccountRef{ref}
	return caller
}
