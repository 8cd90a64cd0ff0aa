package guard

import (
	"cmp"
	"slices"
	"time"

	"brimline/app/config"
	"brimline/app/engine/observer"
	"brimline/app/text"
	"brimline/app/usage"
)

// lostGrace gives a machine that has just woken, or a process that has just started, time for a reading.
const lostGrace = time.Minute

// notices returns the notification, if any, for an entry's change. Entries are stored, so none repeats after a restart.
func (o *Observer) notices(e *Entry, arming Arming, in observer.Input) []observer.Notice {
	last := o.control.Find(e.Account)
	figures := func() string { return text.Sentence(e.Figures()) }
	var title, body string
	newTrip := func(g Gauge) bool { return g.Scope != "" && g.Trip != nil && last.find(g.limit()).Trip == nil }
	newWarning := func(g Gauge) bool { return g.Warning && !g.WarnedFor.Equal(last.find(g.limit()).WarnedFor) }
	// A pause that a second limit makes longer is news too.
	longer := e.State == StatePause && last.ResumeAt != nil && len(e.PauseLimits) > max(len(last.PauseLimits), 1) &&
		e.ResumeAt.After(*last.ResumeAt)
	lost := o.newlyLost(e, arming, in)
	switch {
	case !e.Armed:
		return nil
	case e.State == StatePause && (longer || !e.PausedAt.Equal(last.PausedAt)):
		title = "agents paused"
		body = text.Join(" ", figures(), e.holdWords(in.Now))
	case slices.ContainsFunc(e.Others, newTrip):
		g := e.Others[slices.IndexFunc(e.Others, newTrip)]
		paused := *e
		paused.pause([]Gauge{g})
		title = "agents on " + g.Scope + " paused"
		body = "Other models go on. " + paused.holdWords(in.Now)
	case e.State == StatePause:
		return nil
	case last.State == StatePause && last.Since.Equal(e.Since):
		title = "the pause is over"
		body = "Held agents go on by themselves."
		if in.Settings.Guard.Mode == config.ModeStop {
			body = "Run /usage-guard resume to go on."
		}
	case slices.ContainsFunc(e.All(), newWarning):
		title = "the guard will pause soon"
		body = figures() + " Agents are told to save their progress."
	case lost != nil:
		title = "the guard has no readings"
		body = text.Join(" ", "Work goes on, and may reach the limit.", lost.Advice(in.Now))
	default:
		return nil
	}
	return []observer.Notice{{Title: e.Name + ": " + title, Body: body, Account: e.Account}}
}

// newlyLost returns the entry's account, once, after a minute without readings, unless it is not in use.
func (o *Observer) newlyLost(e *Entry, arming Arming, in observer.Input) *usage.NamedAccount {
	account, found := usage.WithID(in.Accounts, e.Account)
	if !found {
		return nil
	}
	w := o.watch(e.Account)
	if e.Phase != PhaseLost {
		w.lostAt = time.Time{}
		e.ToldLost = e.ToldLost && e.State != StateRun
		return nil
	}
	w.lostAt = cmp.Or(w.lostAt, in.Now)
	// Arming every session also arms accounts that are idle, or were never signed in to.
	unused := !w.InUse(in.Now) &&
		(account.Status == usage.StatusExpired || (arming.All && account.Status == usage.StatusSignedOut))
	if e.ToldLost || unused || usage.Age(w.lostAt, in.Now) < lostGrace {
		return nil
	}
	e.ToldLost = true
	return &account
}
