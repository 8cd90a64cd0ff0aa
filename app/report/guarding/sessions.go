package guarding

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"time"

	"brimline/app/agent"
	"brimline/app/guard"
	"brimline/app/report"
	"brimline/app/spend"
	"brimline/app/text"
	"brimline/app/usage"
)

// unhookedFor is how long after its last reply a session that calls no hook is still named.
const unhookedFor = 15 * time.Minute

// GuardedSessions are the sessions that the user should know about by name.
type GuardedSessions struct {
	Held     []HeldSession     `json:"held_sessions"`
	LetGo    []LetGoSession    `json:"let_go_sessions"`
	Unhooked []UnhookedSession `json:"unhooked_sessions"`
}

// NamedSession is a session as a person knows it.
type NamedSession struct {
	// Session is its key, which `guard allow` takes.
	Session string `json:"session"`
	// Title is "" until it is looked up, or if the agent gave the session none. It can reveal what the user works on,
	// so it is shown on screen but never put in JSON.
	Title string `json:"-"`
	// Job is the name of the run that it is part of, if that has one.
	Job     string `json:"job,omitempty"`
	Project string `json:"project"`
	Tool    string `json:"tool"` // "Claude Code"
}

// Name is "Fix cart totals · shop", or the project alone. A job's name takes the place of the title.
func (n NamedSession) Name() string {
	return cmp.Or(text.Join(" · ", cmp.Or(n.Job, n.Title), n.Project), n.Session)
}

// GoesBy reports whether a person means the session by its job, title, project or id, or by the start of its key.
func (n NamedSession) GoesBy(name string) bool {
	same := func(own string) bool { return strings.EqualFold(own, name) }
	return strings.HasPrefix(n.Session, name) || n.Session == guard.SessionKey(name) ||
		slices.ContainsFunc([]string{n.Job, n.Title, n.Project}, same)
}

// NameAndTool is "Fix cart totals · shop (Claude Code)".
func (n NamedSession) NameAndTool() string {
	if n.Tool == "" {
		return n.Name()
	}
	return n.Name() + " (" + n.Tool + ")"
}

// HeldSession is a session with calls that wait: its own, or its subagents'.
type HeldSession struct {
	NamedSession
	Account string     `json:"account"`
	Calls   int        `json:"calls"`
	Since   time.Time  `json:"since"`
	Until   *time.Time `json:"until"`
	// On is "on Claude (b)", or "" if only one account can be guarded.
	On string `json:"-"`
}

// Words describes the session: "shop (Claude Code) · 3 calls held until 03:10".
func (h HeldSession) Words(now time.Time) string {
	words := text.Join(" ", h.NameAndTool(), "·", text.Count(h.Calls, "call"), "held", h.On)
	if h.Until != nil {
		words += " until " + text.Clock(*h.Until, now)
	}
	return words
}

// excuseDisarmed is that of a session that was disarmed from within, while every other is guarded.
const excuseDisarmed guard.Excuse = "disarmed"

// LetGoSession is a session that goes on although the guard would hold others.
type LetGoSession struct {
	NamedSession
	Why guard.Excuse `json:"why"`
	// Ceilings say how far an allowed session may go.
	Ceilings []guard.Ceiling `json:"ceilings,omitempty"`
	// Waiting means that an allowed session is held for now, since going on could overrun the limit.
	Waiting bool `json:"waiting,omitempty"`
}

// Words describes the session: "shop (Claude Code) may go on until the 5-hour limit reaches 96%".
func (l LetGoSession) Words(time.Time) string {
	switch l.Why {
	case guard.ExcuseAllowed:
		words := l.NameAndTool() + " may go on " + guard.Allowance{Ceilings: l.Ceilings}.Words()
		if l.Waiting {
			words += ", but waits while its next requests could overrun the limit; `guard allow --paid` ends that wait"
		}
		return words
	case guard.ExcuseTyped:
		return l.NameAndTool() + " may use the reserve, since you typed in it"
	}
	return l.NameAndTool() + " was disarmed from within"
}

// UnhookedSession is a session that should be guarded and uses its plan, but has never called a hook.
type UnhookedSession struct {
	NamedSession
	Account string `json:"account"`
}

// Words names the session, with the fix.
func (u UnhookedSession) Words(time.Time) string {
	return u.NameAndTool() + " uses the plan but calls no hook, so it is not guarded. Restart it, or if it runs " +
		`under the Agent SDK, add "user" to its settingSources.`
}

// NameSession describes the session with that key.
func (g Guard) NameSession(key string, who guard.Who) NamedSession {
	client, _ := agent.GuardableOn(who.Client)
	return NamedSession{Session: key, Job: g.arming.JobOf(key), Project: who.Folder, Tool: client.Name}
}

// Named lists every session, for a caller that fills in their titles.
func (s GuardedSessions) Named() (all []*NamedSession) {
	for i := range s.Held {
		all = append(all, &s.Held[i].NamedSession)
	}
	for i := range s.LetGo {
		all = append(all, &s.LetGo[i].NamedSession)
	}
	for i := range s.Unhooked {
		all = append(all, &s.Unhooked[i].NamedSession)
	}
	return all
}

// Allowed describes a session that has an allowance, and works with that model.
func (g Guard) Allowed(key string, allowance guard.Allowance, model string) LetGoSession {
	return LetGoSession{
		NamedSession: g.NameSession(key, allowance.Who),
		Why:          guard.ExcuseAllowed,
		Ceilings:     allowance.Ceilings,
		Waiting:      g.control.Find(allowance.Account).Restrains(allowance, model, g.view.Now),
	}
}

func (g Guard) sessions() GuardedSessions {
	found := GuardedSessions{Held: g.heldSessions(), LetGo: []LetGoSession{}, Unhooked: []UnhookedSession{}}
	if !g.Armed {
		return found
	}
	now := g.view.Now
	for _, key := range slices.Sorted(maps.Keys(g.arming.Allowed)) {
		allowance := g.arming.Allowed[key]
		if g.control.Find(allowance.Account).Lets(allowance, now) {
			found.LetGo = append(found.LetGo, g.Allowed(key, allowance, ""))
		}
	}
	for _, key := range g.arming.Exempt(now) {
		named := g.NameSession(key, g.arming.Sessions[key].Who)
		found.LetGo = append(found.LetGo, LetGoSession{NamedSession: named, Why: excuseDisarmed})
	}
	for _, logged := range g.source.LoggedSessions() {
		g.checkLogged(logged, &found)
	}
	return found
}

func (g Guard) heldSessions() []HeldSession {
	held := []HeldSession{}
	calls := g.source.HeldCalls()
	slices.SortFunc(calls, func(a, b guard.Held) int { return a.Since.Compare(b.Since) })
	guardable := slices.DeleteFunc(slices.Clone(g.view.All), func(a usage.NamedAccount) bool {
		return !agent.CanHold(a.Account) || !a.EverSignedIn()
	})
	for _, call := range calls {
		if !g.arming.Covers(call.Session, g.view.Now) {
			continue // It was freed, though its hook takes a moment to notice.
		}
		i := slices.IndexFunc(held, func(h HeldSession) bool { return h.Session == call.Session })
		if i >= 0 {
			held[i].Calls++
			continue
		}
		session := HeldSession{
			NamedSession: g.NameSession(call.Session, call.Who()),
			Account:      call.Account,
			Calls:        1,
			Since:        *report.Stamp(call.Since),
		}
		entry := g.control.Find(call.Account).ForModel(call.Model, g.view.Now)
		if entry.ResumeAt != nil {
			session.Until = report.Stamp(entry.Until(g.view.Now))
		}
		account, found := usage.WithID(guardable, call.Account)
		if found && len(guardable) > 1 {
			session.On = "on " + account.Name
		}
		held = append(held, session)
	}
	// An order by time would move a session's row, and its button, each time that it is held again.
	slices.SortFunc(held, func(a, b HeldSession) int {
		return cmp.Or(cmp.Compare(a.On, b.On), cmp.Compare(a.Name(), b.Name()), cmp.Compare(a.Session, b.Session))
	})
	return held
}

// checkLogged adds a session from the agents' logs, if it works unguarded or on the reserve. Only a reply that came
// while its account was armed counts as unguarded work.
func (g Guard) checkLogged(logged spend.Session, found *GuardedSessions) {
	now := g.view.Now
	last := time.UnixMilli(logged.Last)
	_, guardable := agent.GuardableOn(logged.Source)
	if !guardable || logged.Machine != "" || logged.Session == "" || usage.Age(last, now) > unhookedFor {
		return
	}
	key := guard.SessionKey(logged.Session)
	entry := g.control.Find(spend.PlanAccount(usage.Accounts(g.view.All), logged.Label))
	if !entry.Armed || !g.arming.Covers(key, now) {
		return
	}
	who := guard.Who{Client: logged.Source, Folder: logged.Project}
	if !g.source.HookCalled(key) && last.After(entry.Since) {
		found.Unhooked = append(found.Unhooked, UnhookedSession{g.NameSession(key, who), entry.Account})
		return
	}
	caller := g.source.Caller(g.control, usage.AccountRef{}, key, logged.Model)
	excuse := g.control.EffectiveFor(entry, g.arming, caller, now).Excuse
	if excuse != nil && *excuse == guard.ExcuseTyped {
		found.LetGo = append(found.LetGo, LetGoSession{NamedSession: g.NameSession(key, who), Why: *excuse})
	}
}
