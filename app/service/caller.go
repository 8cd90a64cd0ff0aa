package service

import (
	"slices"
	"time"

	"brimline/app/agent"
	"brimline/app/spend"
	"brimline/app/usage"
)

// recentSession is how long a session counts as one that may be asking.
const recentSession = 15 * time.Minute

// withService names the service of a caller that cannot tell, if its logged sessions leave no doubt.
func (s *Service) withService(caller agent.Caller) agent.Caller {
	if len(caller.Accounts) != 1 || caller.Accounts[0].Service != agent.ServiceUnknown {
		return caller
	}
	ref := caller.Accounts[0]
	since := s.Host.Now().Add(-recentSession).UnixMilli()
	logged, _, _ := s.Ledger.SpendSessions() // newest first; one that cannot be read names none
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
