package service

import (
	"errors"
	"slices"
	"sync"

	"brimline/app/agent"
	"brimline/app/build"
	"brimline/app/config"
	"brimline/app/engine/observer"
	"brimline/app/guard"
	"brimline/app/report"
	"brimline/app/report/guarding"
	"brimline/app/setup/connect"
	"brimline/app/shell"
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
func (s *Service) GuardState(v report.View) (guarding.Guard, error) {
	return guarding.Of(v).Guard(s.guardSource())
}

// wouldHold gives the guard the answer that every surface shows. It goes by the engine's accounts, which may not have
// been stored yet.
func (s *Service) wouldHold(in observer.Input, account usage.NamedAccount) bool {
	v := s.ViewOf(usage.Snapshot{Accounts: usage.Accounts(in.Accounts)}, in.Settings, agent.Caller{})
	state, _ := s.GuardState(v) // `guard status` reports a file that cannot be read.
	return state.WouldHold(account, report.Caller{})
}

// AddTitles gives the sessions their titles, for a surface that a person reads. It reads the agents' files.
func (s *Service) AddTitles(v report.View, sessions guarding.GuardedSessions) {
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
func (s *Service) GuardStatus(v report.View) (guarding.GuardStatus, error) {
	g, err := s.GuardState(v)
	return s.OwnStatus(v, g), err
}

// OwnStatus is GuardStatus for a state that is already at hand.
func (s *Service) OwnStatus(v report.View, g guarding.Guard) guarding.GuardStatus {
	sessions := s.Sessions()
	ref := s.guardedAccount(v, sessions)
	status := g.Status(ref, keyOfFirst(sessions), s.Dir.Taken(cache.RoleWriter))
	// The user should hear what an administrator forbids before relying on the guard, and not only once it is armed.
	source := s.guardSource()
	target := source.target(ref)
	if !status.Armed && target.Agent.PolicyIn(s.Host, target.Folder) != (agent.Policy{}) {
		problem := source.HookProblem(ref)
		if problem != "" && !slices.Contains(status.Problems, problem) {
			status.Problems = append(status.Problems, problem)
		}
	}
	return status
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
	caller := s.guardSource().Caller(control, ref, guard.SessionKey(id), model)
	return control.EffectiveFor(control.EntryAt(ref), arming, caller, s.Host.Now())
}

// ShellName is how the user runs Brimline in a shell: by its name if that finds it, and otherwise by its path.
func (s *Service) ShellName() string {
	if _, found := s.Host.FindProgram(build.Name); found {
		return build.Name
	}
	return shell.QuotePath(s.Host.Abbreviate(s.Host.Executable))
}

// guardSource implements report.GuardSource.
type guardSource struct {
	guardstore.Store
	service *Service
	machine func() connect.Machine
}

func (s *Service) guardSource() guardSource {
	return guardSource{Store: s.Guard, service: s, machine: sync.OnceValue(s.Agents)}
}

func (g guardSource) Caller(control guard.Control, ref usage.AccountRef, session, model string) guard.Caller {
	if model == "" && control.EntryAt(ref).ModelMatters() {
		logged := g.LoggedSessions()
		i := slices.IndexFunc(logged, func(l spend.Session) bool { return guard.SessionKey(l.Session) == session })
		if i >= 0 {
			model = logged[i].Model
		}
	}
	return guard.Caller{AccountRef: ref, Session: session, Model: model, TypedAt: g.TypedAt(session)}
}

func (g guardSource) HookProblem(ref usage.AccountRef) string {
	return g.machine().Guard(g.target(ref)).Sentence()
}

func (g guardSource) StatusLineProblem(ref usage.AccountRef) string {
	return g.machine().StatusLine(g.target(ref)).Sentence()
}

func (g guardSource) target(ref usage.AccountRef) connect.Target {
	a, _ := agent.GuardableOn(ref.Provider)
	// An agent with no folder variable has its hooks in one place, whichever folder its keys are in.
	if a.Folders.Variable == "" {
		ref.Folder = ""
	}
	return g.machine().Target(a, ref.Folder)
}

func (g guardSource) LoggedSessions() []spend.Session {
	logged, _, _ := g.service.Ledger.SpendSessions() // A summary that cannot be read names no session.
	return logged
}
