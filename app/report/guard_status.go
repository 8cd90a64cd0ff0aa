package report

import (
	"slices"
	"time"

	"brimline/app/guard"
	"brimline/app/text"
	"brimline/app/usage"
)

// GuardStatus is the answer of `guard status`: the caller's own state first.
type GuardStatus struct {
	GuardAccount
	// Advice says what is not guarded, or how a long pause can be ended, and what to do.
	Advice        *string           `json:"message"`
	AllSessions   bool              `json:"all_sessions"`
	ArmedSessions int               `json:"armed_sessions"`
	Others        []GuardAccount    `json:"other_accounts"`
	Held          []HeldSession     `json:"held_sessions"`
	Checkpoint    *guard.Checkpoint `json:"last_checkpoint"`
	HookRanAt     *time.Time        `json:"last_hook_at"`
	Reserve       ReserveStatus     `json:"reserve"`
	Budget        *BudgetStatus     `json:"budget"`

	exempt int
}

// ReserveStatus is the reserve that the guard was armed with. A share of 0 is none.
type ReserveStatus struct {
	Keep     float64    `json:"keep"`
	At       *time.Time `json:"at"`
	KeepWeek float64    `json:"keep_week"`

	Words string `json:"-"`
}

// BudgetStatus is how the session's job stands against its budget.
type BudgetStatus struct {
	Points float64 `json:"points"`
	Used   float64 `json:"used"`
}

// Status is the guard's state as one session sees it. reading says whether some process takes readings.
func (g Guard) Status(ref usage.AccountRef, session string, reading bool) GuardStatus {
	status := GuardStatus{
		GuardAccount: g.For(ref, session), AllSessions: g.AllSessions, ArmedSessions: g.ArmedSessions,
		Held: g.Held, HookRanAt: g.HookRanAt, exempt: g.arming.Exempt(g.view.Now),
	}
	status.Reserve = ReserveStatus{g.Reserve.Keep, stamp(g.Reserve.At), g.Reserve.KeepWeek, g.Reserve.Words(g.view.Now)}
	spending := g.control.Spending(g.arming, session)
	if spending.Budget > 0 {
		status.Budget = &BudgetStatus{spending.Budget, spending.Used}
	}
	status.Others = slices.DeleteFunc(
		slices.Clone(g.Accounts),
		func(a GuardAccount) bool { return !a.Armed || a.Account == status.Account },
	)
	switch {
	case !status.Armed && ref.Service != "":
		status.Advice = new(
			"This session does not use a plan that Brimline reads (" + ref.Service + "), so no pause holds it.",
		)
	case status.Armed && !reading:
		status.Advice = new(
			"Nothing is taking readings. A guarded agent's next call starts that again, and so does `brimline guard arm`.",
		)
	case status.State == guard.StateUnknown:
		status.Advice = orNull(g.whyNoReadings(ref))
	case status.LongPause(g.view.Now):
		status.Advice = new(guard.WayOn)
	case status.Armed && slices.ContainsFunc(status.Limits, func(l guard.LimitStatus) bool { return !l.Watched }):
		setting := "guard.weekly_enabled is false"
		if g.view.Settings.Guard.WeeklyEnabled {
			setting = "guard.weekly_pause_within_hours is set"
		}
		status.Advice = new(
			"A limit that is not watched can be reached, and use past it may be charged. " + text.Sentence(
				"The cause is that "+setting,
			),
		)
	}
	return status
}

func (g Guard) whyNoReadings(ref usage.AccountRef) string {
	v := g.view
	info, _ := v.Catalog.Find(ref.Provider)
	if account, ok := ref.Find(g.view.All); ok {
		return account.Advice(v.Now)
	}
	if !v.Settings.Providers[info.ID] {
		return offAdvice(info)
	}
	if ref.Folder == "" {
		return ""
	}
	return unknownFolderAdvice(info, ref.Folder)
}

// Scope says what is armed.
func (s GuardStatus) Scope() string {
	switch {
	case s.AllSessions && !s.Armed:
		return "every session but this one"
	case s.AllSessions && s.exempt > 0:
		return "every session, apart from " + text.Count(s.exempt, "session") + " disarmed from within"
	case s.AllSessions:
		return "every session"
	case s.ArmedSessions > 0:
		return text.Count(s.ArmedSessions, "session")
	}
	return "nothing; `brimline guard arm` turns the guard on"
}

// Line sums the guard up for the menu: "Guard on · 4 sessions held until 03:10".
func (g Guard) Line() string {
	if !g.Armed {
		return "Guard off"
	}
	lead := "Guard on"
	if !g.AllSessions {
		lead += " for " + text.Count(g.ArmedSessions, "session")
	}
	var until time.Time
	for _, account := range g.Accounts {
		// Beside a count of held sessions, only their accounts' times belong.
		counts := len(g.Held) == 0 ||
			slices.ContainsFunc(g.Held, func(h HeldSession) bool { return h.Account == account.Account })
		if counts && account.ResumeAt != nil && account.ResumeAt.After(until) {
			until = *account.ResumeAt
		}
	}
	var news, mock string
	switch {
	case !until.IsZero() && len(g.Held) > 0:
		lead = "Guard on"
		news = text.Count(len(g.Held), "session") + " held until " + text.Clock(until, g.view.Now)
	case !until.IsZero():
		news = "paused until " + text.Clock(until, g.view.Now)
	case len(g.Held) > 0:
		lead = "Guard on"
		news = text.Count(len(g.Held), "session") + " held"
	case g.has(func(a GuardAccount) bool { return a.Phase == guard.PhaseWarning }):
		news = "near the limit"
	case !g.has(func(a GuardAccount) bool { return a.State == guard.StateRun }):
		news = "no readings"
	}
	if g.has(func(a GuardAccount) bool { return a.Mock }) {
		mock = "mock"
	}
	var unguarded []string
	for _, a := range g.Accounts {
		if a.Armed && (a.HookProblem != nil || a.WatchesNothing()) {
			unguarded = append(unguarded, a.Name)
		}
	}
	if len(unguarded) > 0 {
		news = text.Join(" · ", news, text.List(unguarded)+" not guarded")
	}
	return text.Join(" · ", lead, news, mock)
}

func (g Guard) has(wanted func(GuardAccount) bool) bool {
	return slices.ContainsFunc(g.Accounts, wanted)
}

// Title is the menu bar's title while that account, or the mock, is paused: "Paused 1h 12m". Otherwise it is "".
func (g Guard) Title(account string) string {
	for _, a := range g.Accounts {
		if a.ResumeAt != nil && (a.Account == account || a.Mock) {
			return "Paused " + text.Span(max(a.ResumeAt.Sub(g.view.Now), time.Minute))
		}
	}
	return ""
}

// Words describes the session: "shop (Claude Code) · 3 calls held until 03:10".
func (h HeldSession) Words(now time.Time) string {
	words := h.Project + " (" + h.Tool + ") · " + text.Count(h.Calls, "call") + " held"
	if h.Until != nil {
		words += " until " + text.Clock(*h.Until, now)
	}
	return words
}

// StatusLineFigures is short enough for an agent's status line: "5h 42% (resets 03:10) · week 18%".
func StatusLineFigures(limits []usage.Limit, now time.Time) string {
	var parts []string
	for _, limit := range limits {
		if !limit.Live(now) {
			continue
		}
		part := limit.Title() + " " + text.Percent(*limit.Percent)
		if len(parts) == 0 && !limit.ResetsAt.IsZero() {
			part += " (resets " + text.Clock(limit.ResetsAt, now) + ")"
		}
		parts = append(parts, part)
	}
	return text.Join(" · ", parts...)
}
