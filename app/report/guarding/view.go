package guarding

import (
	"brimline/app/guard"
	"brimline/app/report"
	"brimline/app/usage"
)

// WouldHold reports whether a pause of the account would really hold the caller. It would not if the account's agent
// has no hook, or if the caller's own session was let go.
func (g Guard) WouldHold(account usage.NamedAccount, caller report.Caller) bool {
	if g.has(func(a GuardAccount) bool { return a.Account == account.ID && a.Protection == ProtectionNone }) {
		return false
	}
	if caller.Session == "" || caller.Account == nil || caller.Account.ID != account.ID {
		return true
	}
	asking := g.source.Caller(g.control, usage.AccountRef{}, guard.SessionKey(caller.Session), account.Model)
	return g.control.EffectiveFor(g.control.Find(account.ID), g.arming, asking, g.view.Now).Excuse == nil
}
