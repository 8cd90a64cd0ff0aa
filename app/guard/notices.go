package guard

import (
	"cmp"
	"fmt"
	"time"

	"brimline/app/config"
	"brimline/app/observer"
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
	switch lost := o.newlyLost(e, arming, in); {
	case !e.Armed:
		return nil
	case e.State == StatePause && !e.PausedAt.Equal(last.PausedAt):
		title, body = "agents paused", fmt.Sprintf("%s The %s holds them until %s.", figures(), e.PauseReason.Words(), text.Clock(*e.ResumeAt, in.Now))
	case e.State == StatePause:
		return nil
	case last.State == StatePause && last.Since.Equal(e.Since):
		title, body = "the pause is over", "Held agents go on by themselves."
		if in.Settings.Guard.Mode == config.ModeStop {
			body = "Run /usage-guard resume to go on."
		}
	case !e.FiveHour.WarnedFor.Equal(last.FiveHour.WarnedFor) && e.FiveHour.Warning, !e.Weekly.WarnedFor.Equal(last.Weekly.WarnedFor) && e.Weekly.Warning:
		title, body = "the guard will pause soon", figures()+" Agents are told to save their progress."
	case lost != nil:
		title, body = "the guard has no readings", text.Join(" ", "Work goes on, and may reach the limit.", lost.Advice(in.Now))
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
		w.lostAt, e.ToldLost = time.Time{}, e.ToldLost && e.State != StateRun
		return nil
	}
	w.lostAt = cmp.Or(w.lostAt, in.Now)
	// Arming every session also arms accounts that are idle, or were never signed in to.
	unused := !w.InUse(in.Now) && (account.Status == usage.StatusExpired || (arming.All && account.Status == usage.StatusSignedOut))
	if e.ToldLost || unused || usage.Age(w.lostAt, in.Now) < lostGrace {
		return nil
	}
	e.ToldLost = true
	return &account
}

// Words says how the account stands: "paused until 03:10 for the 5-hour limit · 5h 91% · week 40%".
func (s Status) Words(now time.Time) string {
	return text.Join(" · ", s.StateWords(now), s.Figures())
}

// StateWords is the first part of Words.
func (s Status) StateWords(now time.Time) string {
	switch s.Phase {
	case PhaseCooldown:
		return "paused until " + text.Clock(*s.ResumeAt, now) + " for the " + s.PauseReason.Words()
	case PhaseWarning:
		return "near the limit"
	case PhaseNormal:
		return "guarded"
	case PhaseWaiting:
		return "waiting for the first reading; work goes on"
	case PhaseLost:
		return "no recent reading; work goes on"
	}
	return "not guarded"
}

// Figures is the second part of Words.
func (s Status) Figures() string {
	figure := func(window string, percent *float64) string {
		if percent == nil {
			return ""
		}
		return window + " " + text.Percent(*percent)
	}
	figures := text.Join(" · ", figure("5h", s.FiveHourPercent), figure("week", s.WeeklyPercent))
	if s.Estimated {
		return text.Join(" · ", figures, "estimated")
	}
	return figures
}
