package guarding

import (
	"cmp"
	"slices"
	"time"

	"brimline/app/agent"
	"brimline/app/guard"
	"brimline/app/report"
	"brimline/app/text"
	"brimline/app/usage"
)

// Protection is the one answer to "is this guarded?". Unlike guard.State, which scripts follow, it takes into account
// whether a hook would hold the agent.
type Protection string

// The kinds of protection. Calls are held only under ProtectionPaused.
const (
	ProtectionOff     Protection = "off"
	ProtectionOn      Protection = "on"
	ProtectionWarning Protection = "warning"
	ProtectionPaused  Protection = "paused"
	// ProtectionNoReadings means that the guard cannot see how much is used.
	ProtectionNoReadings Protection = "no_readings"
	// ProtectionNone means that the guard is armed, but would hold nothing.
	ProtectionNone Protection = "not_guarded"
)

// GuardAccount is the guard's state for one account, or for one session on it.
type GuardAccount struct {
	guard.Status
	Protection Protection `json:"protection"`
	// Problem says what the user must mend before all work is guarded, and how.
	Problem            *string `json:"problem"`
	SecondsUntilResume *int64  `json:"seconds_until_resume"`
	// HookProblem is the part of the Problem that is about hooks.
	HookProblem *string `json:"hook_problem"`
}

// account decides an entry's protection. refs are the agents' folders whose hooks it depends on.
func (g Guard) account(entry guard.Entry, refs []usage.AccountRef) GuardAccount {
	a := GuardAccount{Status: entry.Status, Protection: ProtectionOff}
	a.Limits = append([]guard.LimitStatus{}, entry.Limits...)
	account, _ := usage.WithID(g.view.All, entry.Account)
	for i := range a.Limits {
		a.Limits[i].ShowLeft = g.view.Settings.Preferences().ShowLeft && !g.view.ForPrograms
		// A stored entry does not age by itself, so the view says which figures are old.
		for _, l := range account.Limits {
			if l.Title() == a.Limits[i].Name && l.Figure(g.view.Now).Basis == usage.BasisOld {
				a.Limits[i].Basis = usage.BasisOld
				a.Limits[i].Age = usage.Age(l.ReadAt, g.view.Now)
			}
		}
	}
	a.PauseLimits = append([]string{}, entry.PauseLimits...)
	if entry.ResumeAt != nil {
		a.SecondsUntilResume = report.WholeSeconds(entry.ResumeAt.Sub(g.view.Now) + time.Second - 1)
	}
	if !entry.Armed {
		return a
	}
	var hookProblems []string
	for _, ref := range refs {
		problem := g.source.HookProblem(ref)
		if problem != "" {
			hookProblems = append(hookProblems, problem)
		}
	}
	// A held call proves that some hook works, such as one in a project's own settings.
	holding := slices.ContainsFunc(g.Held, func(h HeldSession) bool { return h.Account == entry.Account })
	noHook := len(refs) > 0 && len(hookProblems) == len(refs) && !holding
	readingProblem := g.readingProblem(entry)
	a.HookProblem = report.OrNull(text.Join(" ", hookProblems...))
	if noHook {
		hookProblems = slices.Insert(hookProblems, 0, cmp.Or(entry.Name, "This session")+" is not guarded.")
	}
	a.Problem = report.OrNull(text.Join(" ", append(hookProblems, readingProblem, g.watchProblem(entry))...))
	switch {
	case noHook || entry.WatchesNothing():
		a.Protection = ProtectionNone
	case entry.State == guard.StatePause:
		a.Protection = ProtectionPaused
	case entry.State == guard.StateUnknown || readingProblem != "":
		a.Protection = ProtectionNoReadings
	case entry.Phase == guard.PhaseWarning:
		a.Protection = ProtectionWarning
	default:
		a.Protection = ProtectionOn
	}
	return a
}

// readingProblem says why an account's readings have stopped or cannot come. An account that is merely idle has none.
func (g Guard) readingProblem(entry guard.Entry) string {
	account, found := usage.WithID(g.view.All, entry.Account)
	if !found || !account.EverSignedIn() {
		return ""
	}
	lead := "The guard cannot read " + account.Name
	lost := entry.Phase == guard.PhaseLost
	client, _ := agent.GuardableOn(account.Provider)
	if !g.view.Settings.ReadTokens && client.HasStatusLine() {
		ref := usage.AccountRef{Provider: account.Provider, Folder: account.Folder().Path}
		problem := g.source.StatusLineProblem(ref)
		if problem != "" && entry.State == guard.StateUnknown {
			return lead + ": with read_tokens off, it needs the status line. " + problem
		}
		return ""
	}
	failing := account.Status == usage.StatusUnavailable || account.Status == usage.StatusFormatChanged
	if !account.Status.CanWork() || (lost && failing) {
		return lead + ". " + account.Advice(g.view.Now)
	}
	return ""
}

func (g Guard) watchProblem(entry guard.Entry) string {
	if !entry.WatchesNothing() {
		return ""
	}
	return "The guard watches none of " + entry.Name + "'s limits, because " + g.unwatchedCause() + "."
}

func (g Guard) unwatchedCause() string {
	if g.view.Settings.Guard.WeeklyEnabled {
		return "guard.weekly_pause_within_hours is set"
	}
	return "guard.weekly_enabled is false"
}

// StateWords says how the account stands. It never says "guarded" or "paused" of an agent that no hook would hold.
func (a GuardAccount) StateWords(now time.Time) string {
	switch {
	case a.Protection == ProtectionNone && !a.WatchesNothing():
		return "not guarded: no hook holds its agent"
	case a.Protection == ProtectionNoReadings && a.Problem != nil:
		return "cannot be read; work goes on"
	case a.Protection == ProtectionPaused && a.Early:
		return "paused " + a.PauseWords(now)
	}
	return a.Status.StateWords(now)
}

// Words is StateWords with the figures: "paused until 03:10 for the 5-hour limit · 5h 91% · week 40%".
func (a GuardAccount) Words(now time.Time) string {
	return text.Join(" · ", a.StateWords(now), a.Figures())
}
