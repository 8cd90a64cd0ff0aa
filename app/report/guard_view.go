package report

import (
	"sync"
	"time"

	"brimline/app/guard"
	"brimline/app/usage"
)

// WithGuard lets the view's answers go by the guard's state. That is read only once an answer needs it.
func (v View) WithGuard(source GuardSource) View {
	plain := v
	v.guard = sync.OnceValue(func() Guard {
		state, _ := plain.Guard(source) // `guard status` reports a file that cannot be read.
		return state
	})
	return v
}

// WithPauses marks the accounts that the guard is pausing, for the model that each would use.
func (v View) WithPauses(arming guard.Arming, control guard.Control) View {
	v.pauseOf = func(a usage.NamedAccount) guard.Entry {
		return control.Find(a.ID).ForModel(a.Model, v.Now).At(arming.Watches(a.Provider, a.Folders, v.Now), v.Now)
	}
	return v.withEach(func(*usage.NamedAccount) {})
}

// GuardProblems say what is armed but not guarded, each with its fix.
func (v View) GuardProblems() []string {
	if v.guard == nil {
		return nil
	}
	return v.guard().Problems()
}

func (v View) markPause(a *usage.NamedAccount) {
	if v.pauseOf == nil {
		return
	}
	a.PausedUntil = time.Time{}
	a.PausedForReserve = false
	entry := v.pauseOf(*a)
	if entry.State == guard.StatePause && (v.guard == nil || v.guard().wouldHold(*a, v.caller)) {
		a.PausedUntil = entry.Until(v.Now)
		a.PausedForReserve = entry.ForReserve
	}
}

// wouldHold is false for a paused account whose agent has no hook, and for the caller's own if that was let go.
func (g Guard) wouldHold(account usage.NamedAccount, caller Caller) bool {
	if g.has(func(a GuardAccount) bool { return a.Account == account.ID && a.Protection == ProtectionNone }) {
		return false
	}
	if caller.Session == "" || caller.Account == nil || caller.Account.ID != account.ID {
		return true
	}
	asking := g.source.Caller(g.control, usage.AccountRef{}, guard.SessionKey(caller.Session), account.Model)
	return g.control.EffectiveFor(g.control.Find(account.ID), g.arming, asking, g.view.Now).Excuse == nil
}
