package reviewer

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"brimline/app/config"
	"brimline/app/engine"
	"brimline/app/guard"
	"brimline/app/report"
	"brimline/app/text"
	"brimline/app/usage"
)

// lostGrace gives a machine that has just woken, or a process that has just started, time for a reading.
const lostGrace = time.Minute

// notices compares an entry with the last. Entries are stored, so none repeats after a restart.
func (r *Observer) notices(e *guard.Entry, arming guard.Arming, s engine.Situation) []engine.Notice {
	last := r.control.Find(e.Account)
	figures := func() string { return text.Sentence(report.GuardAccount{Status: e.Status}.Figures()) }
	var title, body string
	switch lost := r.newlyLost(e, arming, s); {
	case !e.Armed:
		return nil
	case e.State == guard.StatePause && !e.PausedAt.Equal(last.PausedAt):
		title, body = "agents paused", fmt.Sprintf("%s The %s holds them until %s.", figures(), e.PauseReason.Words(), text.Clock(*e.ResumeAt, s.Now))
	case e.State == guard.StatePause:
		return nil
	case last.State == guard.StatePause && last.Since.Equal(e.Since):
		title, body = "the pause is over", "Held agents go on by themselves."
		if s.Settings.Guard.Mode == config.ModeStop {
			body = "Run /usage-guard resume to go on."
		}
	case !e.FiveHour.WarnedFor.Equal(last.FiveHour.WarnedFor) && e.FiveHour.Warning, !e.Weekly.WarnedFor.Equal(last.Weekly.WarnedFor) && e.Weekly.Warning:
		title, body = "the guard will pause soon", figures()+" Agents are told to save their progress."
	case lost != nil:
		title, body = "the guard has no readings", report.Join(" ", "Work goes on, and may reach the limit.", report.Advice(lost.Account, s.Now))
	default:
		return nil
	}
	return []engine.Notice{{Title: e.Name + ": " + title, Body: report.WithRoomElsewhere(body, e.Account, config.Visible(s.Accounts), s.Now)}}
}

// newlyLost returns the entry's lane, once, when its readings have stopped and that matters.
func (r *Observer) newlyLost(e *guard.Entry, arming guard.Arming, s engine.Situation) *usage.NamedAccount {
	i := slices.IndexFunc(s.Accounts, func(l usage.NamedAccount) bool { return l.ID == e.Account })
	if i < 0 {
		return nil
	}
	account, w := &s.Accounts[i], r.watch(e.Account)
	if e.Phase != guard.PhaseLost {
		w.lostAt, e.ToldLost = time.Time{}, e.ToldLost && e.State != guard.StateRun
		return nil
	}
	w.lostAt = cmp.Or(w.lostAt, s.Now)
	// Arming every session also arms accounts that are idle, or were never signed in to.
	unused := !w.InUse(s.Now) && (account.Status == usage.StatusExpired || (arming.All && account.Status == usage.StatusSignedOut))
	if e.ToldLost || unused || usage.Age(w.lostAt, s.Now) < lostGrace {
		return nil
	}
	e.ToldLost = true
	return account
}
