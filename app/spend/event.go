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
	Account string `json:"account,omitempty"`
	Folder  string `json:"folder,omitempty"` // see FolderID
	Session string `json:"session,omitempty"`
	Project string `json:"project,omitempty"`
	Model   string `json:"model,omitempty"`
	Tier    string `json:"tier,omitempty"`   // "" is the standard speed
	Region  string `json:"region,omitempty"` // "" is anywhere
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

// Merge joins two copies of one reply. Early lines of a reply hold placeholders,
// so the fuller copy wins; the order of the two does not matter.
func (e Event) Merge(other Event) Event {
	at := min(e.At, other.At)
	if cmp.Or(
		cmp.Compare(other.Output, e.Output),
		cmp.Compare(other.Sum()+other.Searches+other.Ticks, e.Sum()+e.Searches+e.Ticks),
		cmp.Compare(other.Label.Tier, e.Label.Tier),
		cmp.Compare(e.Label.Session, other.Label.Session),
	) > 0 {
		e = other
	}
	e.At = at
	return e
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
