package service

import (
	"errors"
	"slices"

	"brimline/app/agent"
	"brimline/app/config"
	"brimline/app/guard"
	"brimline/app/report"
	"brimline/app/setup/connect"
	"brimline/app/spend"
	"brimline/app/usage"
	"brimline/cache"
	"brimline/cache/guardstore"
)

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

// GuardState is the guard's state for every account and session, with the health of the agents' hooks.
func (s *Service) GuardState(v report.View) (report.Guard, error) {
	return v.Guard(guardSource{Store: s.Guard, service: s, machine: s.Agents()})
}

// AddTitles gives the sessions their titles, for a surface that a person reads. It reads the agents' files.
func (s *Service) AddTitles(v report.View, sessions report.GuardedSessions) {
	var keys []string
	for _, session := range sessions.Named() {
		keys = append(keys, session.Session)
	}
	if len(keys) == 0 {
		return
	}
	titles := s.SessionTitles(v, keys...)
	for _, session := range sessions.Named() {
		session.Title = titles[session.Session].Title
	}
}

// GuardStatus is the state of the session that this process runs in or, in a terminal, of the main plan.
func (s *Service) GuardStatus(v report.View) (report.GuardStatus, error) {
	g, err := s.GuardState(v)
	sessions := s.Sessions()
	return g.Status(s.guardedAccount(v, sessions), keyOfFirst(sessions), s.Dir.Taken(cache.RoleWriter)), err
}

func (s *Service) guardedAccount(v report.View, sessions []agent.Session) usage.AccountRef {
	if len(sessions) > 0 {
		return sessions[0].AccountRef
	}
	main, _ := v.Main()
	for _, account := range append([]usage.NamedAccount{main}, v.All...) {
		refs := agent.HeldOn(account.Account)
		if len(refs) > 0 {
			return refs[0]
		}
	}
	return agent.Guardable()[0].AccountRef(s.Host, nil)
}

// SessionEntry is the decision that the session with that id must follow.
func (s *Service) SessionEntry(
	arming guard.Arming,
	control guard.Control,
	ref usage.AccountRef,
	id, model string,
) guard.Entry {
	return control.EffectiveFor(control.EntryAt(ref), arming, s.sessionCaller(control, ref, id, model), s.Host.Now())
}

// sessionCaller describes the session with that id. Without a model, that of its last logged reply counts.
func (s *Service) sessionCaller(control guard.Control, ref usage.AccountRef, id, model string) guard.Caller {
	if model == "" && control.EntryAt(ref).ModelMatters() {
		logged := guardSource{service: s}.LoggedSessions()
		i := slices.IndexFunc(logged, func(l spend.Session) bool { return l.Session == id })
		if i >= 0 {
			model = logged[i].Model
		}
	}
	key := guard.SessionKey(id)
	return guard.Caller{AccountRef: ref, Session: key, Model: model, TypedAt: s.Guard.TypedAt(key)}
}

// guardSource implements report.GuardSource.
type guardSource struct {
	guardstore.Store
	service *Service
	machine connect.Machine
}

func (g guardSource) HookProblem(ref usage.AccountRef) string {
	return g.machine.Guard(g.target(ref)).Sentence()
}

func (g guardSource) StatusLineProblem(ref usage.AccountRef) string {
	return g.machine.StatusLine(g.target(ref)).Sentence()
}

func (g guardSource) target(ref usage.AccountRef) connect.Target {
	a, _ := agent.GuardableOn(ref.Provider)
	// Such an agent has its hooks in one place, wherever its keys are.
	if a.Folders.Variable == "" {
		ref.Folder = ""
	}
	return g.machine.Target(a, ref.Folder)
}

func (g guardSource) LoggedSessions() []spend.Session {
	logged, _, _ := g.service.Ledger.SpendSessions() // A summary that cannot be read names no session.
	return logged
}
