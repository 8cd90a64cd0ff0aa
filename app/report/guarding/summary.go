package guarding

import (
	"slices"
	"time"

	"brimline/app/guard"
	"brimline/app/text"
)

// Problems are what keeps work from being guarded, each with its fix.
func (g Guard) Problems() (problems []string) {
	if g.arming.Damaged() {
		problems = append(problems, guard.DamageWords)
	}
	for _, a := range g.Accounts {
		if a.Problem != nil && !slices.Contains(problems, *a.Problem) {
			problems = append(problems, *a.Problem)
		}
	}
	for _, session := range g.unhookedDespiteHooks() {
		problems = append(problems, session.Words(g.view.Now))
	}
	return problems
}

// unhookedDespiteHooks lists the sessions that call no hook although their account has working hooks. An account with
// no hooks at all is reported once, and not for each session.
func (g Guard) unhookedDespiteHooks() []UnhookedSession {
	return slices.DeleteFunc(slices.Clone(g.Unhooked), func(u UnhookedSession) bool {
		return g.has(func(a GuardAccount) bool { return a.Account == u.Account && a.Protection == ProtectionNone })
	})
}

// Trouble reports whether the guard should be drawn in amber: it has a problem, has paused, or is about to.
func (g Guard) Trouble() bool {
	return len(g.Problems()) > 0 || len(g.accountsWith(ProtectionPaused))+len(g.accountsWith(ProtectionWarning)) > 0
}

// Line sums the guard up for the menu: "Guard on · 4 sessions held until 03:10".
func (g Guard) Line() string { return g.summary(g.pauseNews()) }

// Headline is Line with each pause's cause and figure, for a surface that has the room.
func (g Guard) Headline() string {
	var pauses []string
	for _, a := range g.accountsWith(ProtectionPaused) {
		pauses = append(pauses, a.Name+" is paused "+a.PauseWords(g.view.Now))
	}
	if len(pauses) == 0 {
		return g.Line()
	}
	return g.summary(text.Join(" · ", pauses...))
}

func (g Guard) summary(news string) string {
	var damage, mock, unhooked string
	if g.arming.Damaged() {
		damage = "armed.json was damaged"
	}
	if !g.Armed {
		return text.Join(" · ", "Guard off", damage)
	}
	lead := "Guard on"
	if !g.AllSessions {
		lead = "Guarding only " + g.Singles()
	}
	if g.has(func(a GuardAccount) bool { return a.Mock }) {
		mock = "mock"
	}
	count := len(g.unhookedDespiteHooks())
	if count > 0 {
		unhooked = text.Count(count, "session") + " not guarded"
	}
	hasNoProblem := func(a GuardAccount) bool { return a.Problem == nil }
	unread := slices.DeleteFunc(g.accountsWith(ProtectionNoReadings), hasNoProblem)
	if news == "" && len(unread) == 0 && len(g.accountsWith(ProtectionOn))+len(g.accountsWith(ProtectionNone)) == 0 {
		news = "no readings"
	}
	unguarded := namesThen(g.accountsWith(ProtectionNone), " not guarded")
	return text.Join(" · ", lead, news, namesThen(unread, " cannot be read"), unguarded, unhooked, damage, mock)
}

// Singles says what is guarded while not every session is: "2 jobs and 1 session".
func (g Guard) Singles() string {
	var parts []string
	jobs := g.arming.GuardedRuns()
	if jobs > 0 {
		parts = append(parts, text.Count(jobs, "job"))
	}
	sessions := len(g.arming.SelfArmed(g.view.Now))
	if sessions > 0 {
		parts = append(parts, text.Count(sessions, "session"))
	}
	return text.List(parts)
}

// BudgetWords names the budgets that disarming would lift, or is "".
func (g Guard) BudgetWords() string { return g.arming.BudgetWords() }

// pauseNews describes the pauses or, failing that, the warnings. It names accounts only if there are several.
func (g Guard) pauseNews() string {
	paused := g.accountsWith(ProtectionPaused)
	if len(g.Held) > 0 {
		// Beside a count of held sessions, only their own accounts belong.
		paused = slices.DeleteFunc(paused, func(a GuardAccount) bool {
			return !slices.ContainsFunc(g.Held, func(h HeldSession) bool { return h.Account == a.Account })
		})
	}
	end := g.endWords(paused)
	if len(paused) > 0 && !slices.ContainsFunc(paused, func(a GuardAccount) bool { return !a.ForReserve }) {
		end += " for the reserve"
	}
	warned := g.accountsWith(ProtectionWarning)
	switch {
	case len(g.Held) > 0 && g.distinguishingNames(paused) != "":
		return text.Join(" ", text.Count(len(g.Held), "session"), "held on", g.distinguishingNames(paused), end)
	case len(g.Held) > 0:
		return text.Join(" ", text.Count(len(g.Held), "session"), "held", end)
	case len(paused) > 0:
		return text.Join(" ", g.distinguishingNames(paused), "paused", end)
	case len(warned) > 0:
		return text.Join(" ", g.distinguishingNames(warned), warned[0].NearWords())
	}
	return ""
}

// endWords says when some pauses end: "until 03:10", or "until 03:10 and 04:25" in the order of their accounts.
func (g Guard) endWords(paused []GuardAccount) string {
	var ends []string
	for _, a := range paused {
		ends = append(ends, text.Clock(a.Until(g.view.Now), g.view.Now))
	}
	switch len(slices.Compact(slices.Clone(ends))) {
	case 0:
		return ""
	case 1:
		return "until " + ends[0]
	}
	return "until " + text.List(ends)
}

// distinguishingNames names some accounts. It is "" if there is only one account, or they are only the mock.
func (g Guard) distinguishingNames(some []GuardAccount) string {
	isMock := func(a GuardAccount) bool { return a.Mock }
	if len(slices.DeleteFunc(slices.Clone(g.Accounts), isMock)) < 2 {
		return ""
	}
	return namesThen(slices.DeleteFunc(slices.Clone(some), isMock), "")
}

// namesThen lists the accounts' names before some words, or gives "" for no accounts.
func namesThen(accounts []GuardAccount, words string) string {
	if len(accounts) == 0 {
		return ""
	}
	var names []string
	for _, a := range accounts {
		names = append(names, a.Name)
	}
	return text.List(names) + words
}

func (g Guard) accountsWith(protection Protection) []GuardAccount {
	return slices.DeleteFunc(slices.Clone(g.Accounts), func(a GuardAccount) bool { return a.Protection != protection })
}

func (g Guard) has(wanted func(GuardAccount) bool) bool {
	return slices.ContainsFunc(g.Accounts, wanted)
}

// Title is the menu bar's title while that account, or the mock, is paused: "Paused 1h 12m". Otherwise it is "".
func (g Guard) Title(account string) string {
	for _, a := range g.accountsWith(ProtectionPaused) {
		if a.Account == account || a.Mock {
			return "Paused " + text.Span(max(a.Until(g.view.Now).Sub(g.view.Now), time.Minute))
		}
	}
	return ""
}

// PauseCause says why one of an account's limits pauses work. It is "" if it does not, or only for a reserve.
func (g Guard) PauseCause(account, limit string) string {
	for _, a := range g.Accounts {
		pauses := slices.ContainsFunc(a.Limits, func(l guard.LimitStatus) bool {
			return l.Name == limit && l.ResumeAt != nil && g.view.Now.Before(*l.ResumeAt)
		})
		switch {
		case a.Account != account || !pauses || a.ForReserve || !a.Armed || a.Protection == ProtectionNone:
		case a.Early:
			return "paused early, as the work under way could overrun it"
		default:
			return "paused by the guard"
		}
	}
	return ""
}
