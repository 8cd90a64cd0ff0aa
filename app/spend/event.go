// Package spend holds logged requests, their prices and their totals. It is
// pure: providers find the requests, and the ledger stores them.
package spend

import (
	"cmp"
	"hash/fnv"
)

// Tokens are five disjoint classes. Output includes reasoning.
type Tokens struct {
	Input        int64 `json:"input"`
	CacheRead    int64 `json:"cacheRead"`
	CacheWrite   int64 `json:"cacheWrite"`
	CacheWrite1h int64 `json:"cacheWrite1h"`
	Output       int64 `json:"output"`
}

// Prompt is the size of what was sent, cached or not.
func (t Tokens) Prompt() int64 { return t.Input + t.CacheRead + t.CacheWrite + t.CacheWrite1h }

// Sum counts all five classes.
func (t Tokens) Sum() int64 { return t.Prompt() + t.Output }

// Plus adds other tokens, class by class.
func (t Tokens) Plus(u Tokens) Tokens {
	return Tokens{
		t.Input + u.Input,
		t.CacheRead + u.CacheRead,
		t.CacheWrite + u.CacheWrite,
		t.CacheWrite1h + u.CacheWrite1h,
		t.Output + u.Output,
	}
}

// Minus takes other tokens away, and reports whether every class had enough.
func (t Tokens) Minus(u Tokens) (rest Tokens, fits bool) {
	rest = t.Plus(Tokens{-u.Input, -u.CacheRead, -u.CacheWrite, -u.CacheWrite1h, -u.Output})
	return rest, min(rest.Input, rest.CacheRead, rest.CacheWrite, rest.CacheWrite1h, rest.Output) >= 0
}

// Rules is the version of the rules by which logs are counted. When it rises, every log is read again, and each
// request replaces the one that the earlier rules stored. A parser that stops giving a key must retire that key.
const Rules = 2

// Route says who served a request, and so who is credited with it.
type Route string

// The routes of a request.
const (
	RoutePlan   Route = ""       // the subscription of the tool that logged it
	RouteKey    Route = "key"    // that tool's own provider, charged by the token
	RouteOther  Route = "other"  // some other hosted service
	RouteLocal  Route = "local"  // a model on this machine, as its caller logged it
	RouteServer Route = "server" // a model on this machine, as its server logged it
)

// OnThisMachine is true for use that no list price applies to.
func (r Route) OnThisMachine() bool { return r == RouteLocal || r == RouteServer }

// Label is what many requests have in common. It never holds a path.
type Label struct {
	Source  string `json:"source"` // the provider whose log it is
	Route   Route  `json:"route,omitempty"`
	Runtime string `json:"runtime,omitempty"` // the local server, where it may log the request too
	// Service is the logging agent's name for another service that it sent the request to, and Plan is the id of that
	// service's provider. Each is "" if it is unknown.
	Service string `json:"service,omitempty"`
	Plan    string `json:"plan,omitempty"`
	Account string `json:"account,omitempty"`
	Folder  string `json:"folder,omitempty"`  // see FolderID
	Session string `json:"session,omitempty"` // the id by which the agent resumes it
	Agent   string `json:"agent,omitempty"`   // a subagent's type or id; "" is the main thread
	Project string `json:"project,omitempty"`
	Model   string `json:"model,omitempty"`
	Tier    string `json:"tier,omitempty"`   // "" is the standard speed
	Region  string `json:"region,omitempty"` // "" is anywhere
	Rules   int    `json:"rules,omitempty"`  // those that it was counted by
	// Headless means that a program drove the agent, as with `claude -p`, an SDK or `codex exec`.
	Headless bool `json:"headless,omitempty"`
	// Machine is the source that brought the request in, or "". It is set when the ledger is read.
	Machine string `json:"machine,omitempty"`
	// Guessed means that the account is a guess, so any other copy of the request overrides it. It is not stored.
	Guessed bool `json:"-"`
}

// Event is one logged reply. One with no tokens is a request whose size was not logged.
type Event struct {
	// Key is equal in every copy of the reply, whichever file it is found in.
	Key   uint64
	At    int64 // Unix milliseconds
	Label *Label
	Tokens
	ExtraCalls int64 // requests beyond the first, where a log sums a whole turn
	Searches   int64 // web searches, which are charged apart
	Ticks      int64 // the value that the log states, in ten-billionths of a dollar
}

// Merge joins a counted reply with another copy of it. Newer rules win, and then the
// fuller copy, since early lines of a reply hold placeholders.
func (e Event) Merge(other Event) Event {
	e.At = min(e.At, other.At)
	order := cmp.Or(
		cmp.Compare(other.Label.Rules, e.Label.Rules),
		cmp.Compare(other.Output, e.Output),
		cmp.Compare(other.Sum()+other.Searches+other.Ticks, e.Sum()+e.Searches+e.Ticks),
	)
	if order < 0 || (order == 0 && !other.Label.outranks(e.Label)) {
		return e
	}
	other.At = e.At
	billedElsewhere := other.Label.Route == RouteOther || other.Label.Route == RouteKey
	if e.Label.Settled() && (other.Label.Settled() || billedElsewhere) {
		// The copy was read later, when the agent may have had another key or none.
		label := *other.Label
		label.Plan = e.Label.Plan
		label.Account = e.Label.Account
		label.Route = e.Label.Route
		other.Label = &label
	} else if other.Label.Guessed && *other.Label != *e.Label {
		label := *other.Label
		label.Account = e.Label.Account
		label.Folder = e.Label.Folder
		label.Route = cmp.Or(label.Route, e.Label.Route)
		other.Label = &label
	}
	return other
}

// outranks chooses between the labels of two equal copies, so that the order of reading does not matter.
func (l *Label) outranks(other *Label) bool {
	switch {
	case l.Tier != other.Tier:
		return l.Tier > other.Tier
	case (l.Model == "") != (other.Model == ""): // a log may name a reply's model only later
		return l.Model != ""
	case (l.Agent == "") != (other.Agent == ""):
		// Within one session, the main thread wins, since a subagent may repeat its reply. Across sessions, the
		// subagent's label wins, since a parent may claim the replies of a session that it started.
		return (l.Agent == "") == (l.Session == other.Session)
	case l.Session != other.Session:
		return l.Session < other.Session
	}
	return !l.Guessed && (other.Guessed || (other.Account == UnknownAccount && l.Account != UnknownAccount))
}

// Hash makes a key of its parts. Keys are stored, so it must never change.
func Hash(parts ...[]byte) uint64 {
	h := fnv.New64a()
	for _, part := range parts {
		_, _ = h.Write(part)
		_, _ = h.Write([]byte{0})
	}
	return h.Sum64()
}
