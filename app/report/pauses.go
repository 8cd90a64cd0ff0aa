package report

import (
	"sync"
	"time"

	"brimline/app/guard"
	"brimline/app/usage"
)

// GuardState is what other answers need to know of the guard's state.
type GuardState interface {
	Problems() []string
	WouldHold(usage.NamedAccount, Caller) bool
}

// WithGuard lets the view's answers go by the guard's state. That is read only once an answer needs it.
func (v View) WithGuard(read func(View) GuardState) View {
	plain := v
	v.guard = sync.OnceValue(func() GuardState { return read(plain) })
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
	if entry.State == guard.StatePause && (v.guard == nil || v.guard().WouldHold(*a, v.Caller)) {
		a.PausedUntil = entry.Until(v.Now)
		a.PausedForReserve = entry.ForReserve
	}
}
