package guarding

import (
	"cmp"
	"time"

	"brimline/app/agent"
	"brimline/app/guard"
	"brimline/app/report"
	"brimline/app/spend"
	"brimline/app/usage"
)

// GuardSource gives the facts from which the guard's state follows. A session is named by its guard.SessionKey.
type GuardSource interface {
	Arming() (guard.Arming, error)
	GuardControl() (guard.Control, error)
	HeldCalls() []guard.Held
	HookRanAt(provider string) time.Time
	HookCalled(session string) bool
	// Caller describes a session. Without a model, that of its last logged reply counts.
	Caller(control guard.Control, ref usage.AccountRef, session, model string) guard.Caller
	// HookProblem and StatusLineProblem say why that part does not work in an agent's folder, with the fix, or "".
	HookProblem(usage.AccountRef) string
	StatusLineProblem(usage.AccountRef) string
	// LoggedSessions are the sessions that are active by the agents' logs, newest first.
	LoggedSessions() []spend.Session
}

// Guard is the guard's state across all accounts. Every surface draws it, and none works it out again.
type Guard struct {
	// Armed is true when anything is guarded, and AllSessions when every session is.
	Armed         bool `json:"armed"`
	AllSessions   bool `json:"all_sessions"`
	ArmedSessions int  `json:"armed_sessions"`
	// Accounts are those that can be guarded, hidden ones too, and a mock if there is one.
	Accounts []GuardAccount `json:"accounts"`
	GuardedSessions
	HookRanAt *time.Time    `json:"last_hook_at"`
	Reserve   guard.Reserve `json:"-"`

	view    View
	source  GuardSource
	arming  guard.Arming
	control guard.Control
}

// Guard reads the guard's state. It writes nothing.
func (v View) Guard(source GuardSource) (Guard, error) {
	g, err := v.SessionsGuard(source)
	arming := g.arming
	mock := g.control.Find(guard.MockAccount)
	if arming.Mock != nil && mock.Mock && v.Now.Before(arming.Mock.ResetsAt) {
		g.Accounts = append(g.Accounts, g.account(mock.At(g.Armed, v.Now), nil))
	}
	for _, account := range v.All {
		if !agent.CanHold(account.Account) {
			continue
		}
		entry := g.entry(account).At(arming.Watches(account.Provider, account.Folders, v.Now), v.Now)
		var refs []usage.AccountRef
		if account.EverSignedIn() && !arming.HooksHaveCalled("", account.Provider, account.Folders, v.Now) {
			refs = agent.HeldOn(account.Account)
		}
		g.Accounts = append(g.Accounts, g.account(entry, refs))
	}
	for _, client := range agent.Guardable() {
		at := source.HookRanAt(client.Provider)
		if g.HookRanAt == nil || at.After(*g.HookRanAt) {
			g.HookRanAt = report.Stamp(at)
		}
	}
	return g, err
}

// SessionsGuard is Guard without its list of accounts, for which each folder's hooks are checked. For still works.
func (v View) SessionsGuard(source GuardSource) (Guard, error) {
	arming, armingErr := source.Arming()
	control, err := source.GuardControl()
	g := Guard{
		Armed:         arming.Any(v.Now),
		AllSessions:   arming.All,
		ArmedSessions: len(arming.ArmedSessions(v.Now)),
		Accounts:      []GuardAccount{},
		Reserve:       arming.Reserve.AsOf(v.Now),
		view:          v,
		source:        source,
		arming:        arming,
		control:       control,
	}
	g.GuardedSessions = g.sessions()
	return g, cmp.Or(armingErr, err)
}

// entry fills in the plain readings for an account that the guard is not judging.
func (g Guard) entry(account usage.NamedAccount) guard.Entry {
	entry := g.control.Find(account.ID)
	if entry.Armed && g.Armed {
		return entry
	}
	return guard.Unjudged(account, g.view.Now)
}

// For is the state that one session must follow. A script's session is "".
func (g Guard) For(ref usage.AccountRef, session string) GuardAccount {
	own := g.control.EntryAt(ref)
	caller := g.source.Caller(g.control, ref, session, "")
	account, found := ref.Find(g.view.All)
	if found {
		own = g.entry(account)
		caller.Model = cmp.Or(caller.Model, account.Model)
	}
	refs := []usage.AccountRef{ref}
	if g.arming.HooksHaveCalled(session, own.Provider, own.Folders, g.view.Now) {
		refs = nil
	}
	state := g.account(g.control.EffectiveFor(own, g.arming, caller, g.view.Now), refs)
	for _, unhooked := range g.Unhooked {
		if unhooked.Session == session {
			state.Protection = ProtectionNone
			state.Problem = new(unhooked.Words(g.view.Now))
		}
	}
	return state
}
