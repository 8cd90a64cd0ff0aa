package guarding

import (
	"slices"
	"time"

	"brimline/app/agent"
	"brimline/app/guard"
	"brimline/app/report"
	"brimline/app/text"
	"brimline/app/usage"
)

// GuardStatus is the answer of `guard status`: the caller's own state first.
type GuardStatus struct {
	GuardAccount
	// Advice says what is not guarded, or how a pause can be ended, and what to do.
	Advice        *string        `json:"message"`
	AllSessions   bool           `json:"all_sessions"`
	ArmedSessions int            `json:"armed_sessions"`
	Others        []GuardAccount `json:"other_accounts"`
	GuardedSessions
	// Problems has those of every account and session, each with its fix.
	Problems   []string          `json:"problems"`
	Checkpoint *guard.Checkpoint `json:"last_checkpoint"`
	HookRanAt  *time.Time        `json:"last_hook_at"`
	Reserve    ReserveStatus     `json:"reserve"`
	Budget     *BudgetStatus     `json:"budget"`

	exempt int
}

// ReserveStatus is the reserve that the guard was armed with. A share of 0 is none.
type ReserveStatus struct {
	Keep     float64    `json:"keep"`
	At       *time.Time `json:"at"`
	KeepWeek float64    `json:"keep_week"`

	Words string `json:"-"`
	// Standing has a sentence for each account with a reserve of its own.
	Standing []string `json:"-"`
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
		GuardedSessions: g.GuardedSessions, HookRanAt: g.HookRanAt, exempt: len(g.arming.Exempt(g.view.Now)),
		Problems: append([]string{}, g.Problems()...),
	}
	if status.Problem != nil && !slices.Contains(status.Problems, *status.Problem) {
		status.Problems = slices.Insert(status.Problems, 0, *status.Problem)
	}
	status.Reserve = g.reserveStatus()
	spending := g.control.Spending(g.arming, session)
	if spending.Budget > 0 {
		status.Budget = &BudgetStatus{spending.Budget, spending.Used}
	}
	isOwnOrUnarmed := func(a GuardAccount) bool { return !a.Armed || a.Account == status.Account }
	status.Others = slices.DeleteFunc(slices.Clone(g.Accounts), isOwnOrUnarmed)
	switch {
	case !status.Armed && ref.Service != "" && status.Account == "":
		service := agent.ServiceName(ref.Service)
		advice := "This session does not use a plan that Brimline reads (" + service + "), so no pause holds it."
		status.Advice = &advice
	case status.Armed && !reading:
		status.Advice = new("Nothing is taking readings. A guarded agent's next call starts that again, " +
			"and so does `brimline guard arm`.")
	case status.State == guard.StateUnknown:
		status.Advice = report.OrNull(g.whyNoReadings(ref))
	case status.Protection == ProtectionPaused:
		status.Advice = new(guard.WayOn)
	case status.Armed && slices.ContainsFunc(status.Limits, func(l guard.LimitStatus) bool { return !l.Watched }):
		status.Advice = new("A limit that is not watched can be reached, and use past it may be charged. " +
			"The cause is that " + g.unwatchedCause() + ".")
	}
	return status
}

func (g Guard) reserveStatus() ReserveStatus {
	now := g.view.Now
	status := ReserveStatus{
		Keep: g.Reserve.Keep, At: report.Stamp(g.Reserve.At), KeepWeek: g.Reserve.KeepWeek, Words: g.Reserve.Words(now),
	}
	for _, account := range g.view.Visible {
		words := guard.Reserve{Keep: account.Keep, KeepWeek: account.KeepWeek}.Words(now)
		if words == "" {
			continue
		}
		if !g.arming.Watches(account.Provider, account.Folders, now) {
			words += ", but that holds calls only while the guard is on"
		}
		status.Standing = append(status.Standing, account.Name+" keeps "+words)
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
		return info.OffAdvice()
	}
	if ref.Folder == "" {
		return ""
	}
	return info.FolderAdvice(ref.Folder)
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
