package guard

import (
	"cmp"
	"maps"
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
	if last.Unheld && !e.Unheld {
		last = Entry{} // No warning or pause was announced, so one that still stands is news, and none is over.
	}
	figures := func() string { return text.Sentence(e.Figures()) }
	var title, body string
	newWarning := func(g Gauge) bool {
		return g.Warning && !g.WarnedFor.Equal(last.gauge(g.limit(), g.Reserve).WarnedFor)
	}
	// A pause is announced again when a second limit makes it longer, or when it is no longer only for a reserve.
	longer := e.State == StatePause && last.ResumeAt != nil && len(e.PauseLimits) > len(last.PauseLimits) &&
		e.ResumeAt.After(*last.ResumeAt)
	wider := last.ForReserve && !e.ForReserve
	newModels := e.modelPauses()
	for scope := range last.modelPauses() {
		delete(newModels, scope)
	}
	lost := o.newlyLost(e, arming, in)
	switch {
	case !e.Armed:
		return nil
	case e.Unheld && last.Unheld && (e.State != StatePause || last.State == StatePause):
		return nil
	case e.Unheld:
		title = "not guarded"
		body = text.Join(
			" ",
			figures(),
			"No hook holds its agent, so work goes on. `brimline guard status` has the fix.",
		)
	case e.State == StatePause && (longer || wider || !e.PausedAt.Equal(last.PausedAt)):
		title = "agents paused"
		body = text.Join(" ", figures(), e.holdWords(in.Now))
	case len(newModels) > 0:
		scope := slices.Min(slices.Collect(maps.Keys(newModels)))
		title = "agents on " + scope + " paused"
		body = "Other models go on. " + newModels[scope].holdWords(in.Now)
	case e.State == StatePause:
		return nil
	case last.State == StatePause && last.Since.Equal(e.Since):
		title = "the pause is over"
		body = "Held agents go on by themselves."
		if in.Settings.Guard.Mode == config.ModeStop {
			body = "Run /usage-guard resume to go on."
		}
	case slices.ContainsFunc(e.Gauges, newWarning):
		title = "the guard will pause soon"
		if e.NearReserve {
			title += ", to keep the reserve"
		}
		body = figures() + " Agents are told to save their progress."
	case lost != nil:
		title = "the guard has no readings"
		body = text.Join(" ", "Work goes on, and may reach the limit.", lost.Advice(in.Now))
	default:
		return nil
	}
	return []observer.Notice{{Title: e.Name + ": " + title, Body: body, Account: e.Account}}
}

// newlyLost returns the entry's account when it has had no readings for a minute, so that the user can be told. It
// does so only once for each outage, and never for an account that is not in use.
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
