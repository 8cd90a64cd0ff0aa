package guarding

import (
	"brimline/app/guard"
	"brimline/app/report"
	"brimline/app/usage"
)

// WouldHold is false for a paused account whose agent has no hook, and for the caller's own if that was let go.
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
