package report

import (
	"cmp"
	"slices"
	"time"

	"brimline/app/agent"
	"brimline/app/guard"
	"brimline/app/text"
	"brimline/app/usage"
)

// GuardStore is the part of Brimline's folder that the guard's state is read from.
type GuardStore interface {
	Arming() (guard.Arming, error)
	GuardControl() (guard.Control, error)
	HeldCalls() []guard.Held
	HookRanAt(provider string) time.Time
}

// Guard is the guard's state across all accounts.
type Guard struct {
	// Armed is true when anything is guarded, and AllSessions when every session is.
	Armed         bool `json:"armed"`
	AllSessions   bool `json:"all_sessions"`
	ArmedSessions int  `json:"armed_sessions"`
	// Accounts are those that can be guarded, hidden ones too, and a mock if there is one.
	Accounts  []GuardAccount `json:"accounts"`
	Held      []HeldSession  `json:"held_sessions"`
	HookRanAt *time.Time     `json:"last_hook_at"`
	Reserve   guard.Reserve  `json:"-"`

	view    View
	arming  guard.Arming
	control guard.Control

	hookProblem func(usage.AccountRef) string
}

// GuardAccount is the guard's state for one account.
type GuardAccount struct {
	guard.Status
	SecondsUntilResume *int64 `json:"seconds_until_resume"`
	// HookProblem says why an armed account's agent would not be held, and the fix.
	HookProblem *string `json:"hook_problem"`
}

// StateWords says how the account stands, and never "guarded" unless its agent can be held.
func (a GuardAccount) StateWords(now time.Time) string {
	switch {
	case a.HookProblem == nil:
		return a.Status.StateWords(now)
	case a.State == guard.StatePause:
		return a.Status.StateWords(now) + ", but no hook holds its agent"
	}
	return "not guarded: no hook holds its agent"
}

// Words is StateWords with the figures: "paused until 03:10 for the 5-hour limit · 5h 91% · week 40%".
func (a GuardAccount) Words(now time.Time) string {
	return text.Join(" · ", a.StateWords(now), a.Figures())
}

// WithHooks marks the armed accounts whose agents cannot be held. problem gives a folder's, or "".
func (g Guard) WithHooks(problem func(usage.AccountRef) string) Guard {
	g.hookProblem = problem
	g.Accounts = slices.Clone(g.Accounts)
	for i, entry := range g.Accounts {
		if account, ok := usage.WithID(g.view.All, entry.Account); ok && entry.Armed && account.EverSignedIn() &&
			!g.arming.ShownToHold("", account.Provider, account.Folders, g.view.Now) {
			var problems []string
			for _, ref := range agent.HeldOn(account.Account) {
				problems = append(problems, problem(ref))
			}
			g.Accounts[i].HookProblem = orNull(text.Join(" ", problems...))
		}
	}
	return g
}

// HeldSession is a session with calls that wait: its own, or its subagents'.
type HeldSession struct {
	Session string     `json:"session"`
	Account string     `json:"account"`
	Tool    string     `json:"tool"` // "Claude Code"
	Project string     `json:"project"`
	Calls   int        `json:"calls"`
	Since   time.Time  `json:"since"`
	Until   *time.Time `json:"until"`
}

// Guard reads the guard's state. It writes nothing.
func (v View) Guard(store GuardStore) (Guard, error) {
	arming, armingErr := store.Arming()
	control, err := store.GuardControl()
	g := Guard{
		Armed:         arming.Any(v.Now),
		AllSessions:   arming.All,
		ArmedSessions: len(arming.ArmedSessions(v.Now)),
		Accounts:      []GuardAccount{},
		Held:          []HeldSession{},
		Reserve:       arming.Reserve.AsOf(v.Now),
		view:          v,
		arming:        arming,
		control:       control,
	}
	mock := control.Find(guard.MockAccount)
	if arming.Mock != nil && mock.Mock && v.Now.Before(arming.Mock.ResetsAt) {
		g.Accounts = append(g.Accounts, g.account(mock.At(g.Armed, v.Now)))
	}
	for _, account := range v.All {
		if agent.CanHold(account.Account) {
			g.Accounts = append(
				g.Accounts,
				g.account(g.entry(account).At(arming.Watches(account.Provider, account.Folders, v.Now), v.Now)),
			)
		}
	}
	for _, client := range agent.Guardable() {
		at := store.HookRanAt(client.Provider)
		if g.HookRanAt == nil || at.After(*g.HookRanAt) {
			g.HookRanAt = stamp(at)
		}
	}
	calls := store.HeldCalls()
	slices.SortFunc(calls, func(a, b guard.Held) int { return a.Since.Compare(b.Since) })
	for _, call := range calls {
		g.addHeld(call)
	}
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

func (g Guard) account(entry guard.Entry) GuardAccount {
	account := GuardAccount{Status: entry.Status}
	account.Limits, account.PauseLimits = append(
		[]guard.LimitStatus{},
		entry.Limits...), append(
		[]string{},
		entry.PauseLimits...)
	if entry.ResumeAt != nil {
		account.SecondsUntilResume = wholeSeconds(entry.ResumeAt.Sub(g.view.Now) + time.Second - 1)
	}
	return account
}

func (g *Guard) addHeld(call guard.Held) {
	i := slices.IndexFunc(g.Held, func(h HeldSession) bool { return h.Session == call.Session })
	if i >= 0 {
		g.Held[i].Calls++
		return
	}
	info, _ := g.view.Catalog.Find(call.Provider)
	g.Held = append(g.Held, HeldSession{
		Session: call.Session,
		Account: call.Account,
		Tool:    info.Tool,
		Project: call.Project,
		Calls:   1,
		Since:   *stamp(call.Since),
		Until:   g.control.Find(call.Account).ForModel(call.Model, g.view.Now).ResumeAt,
	})
}

// For is the state that one session must follow. A script's session is "".
func (g Guard) For(ref usage.AccountRef, session string) GuardAccount {
	own := g.control.EntryAt(ref)
	caller := guard.Caller{AccountRef: ref, Session: session}
	if account, ok := ref.Find(g.view.All); ok {
		own = g.entry(account)
		caller.Model = account.Model
	}
	account := g.account(g.control.EffectiveFor(own, g.arming, caller, g.view.Now))
	if account.Armed && g.hookProblem != nil && !g.arming.ShownToHold(session, own.Provider, own.Folders, g.view.Now) {
		account.HookProblem = orNull(g.hookProblem(ref))
	}
	return account
}
