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
	// Advice says why there are no readings, or soon will be none, and what to do.
	Advice        *string           `json:"message"`
	AllSessions   bool              `json:"all_sessions"`
	ArmedSessions int               `json:"armed_sessions"`
	Others        []GuardAccount    `json:"other_accounts"`
	Held          []HeldSession     `json:"held_sessions"`
	Checkpoint    *guard.Checkpoint `json:"last_checkpoint"`
	HookRanAt     *time.Time        `json:"last_hook_at"`

	exempt int
}

// Status is the guard's state as one session sees it. reading says whether some process takes readings.
func (g Guard) Status(ref usage.AccountRef, session string, reading bool) GuardStatus {
	status := GuardStatus{
		GuardAccount: g.For(ref, session), AllSessions: g.AllSessions, ArmedSessions: g.ArmedSessions,
		Held: g.Held, HookRanAt: g.HookRanAt, exempt: g.arming.Exempt(g.view.Now),
	}
	status.Others = slices.DeleteFunc(slices.Clone(g.Accounts), func(a GuardAccount) bool { return !a.Armed || a.Account == status.Account })
	switch {
	case status.Armed && !reading:
		status.Advice = new("Nothing is taking readings. Open Brimline, or run `brimline guard arm` again.")
	case status.State == guard.StateUnknown:
		status.Advice = orNull(g.whyNoReadings(ref))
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
