package usage

import "time"

// Reply is one recent model reply, newly counted against a plan.
type Reply struct {
	Account string
	Model   string
	Session string // a subagent has its parent's
	At      time.Time
	Weight  float64 // its cost in API dollars
	// CacheRead is the part of Weight that is for reading the prompt cache.
	CacheRead float64
	Headless  bool          // as spend.Label's
	Took      time.Duration // from the request to the reply's end; 0 when unknown
}

// LogUpdate is what a scan of the logs found that bears on limits.
type LogUpdate struct {
	Readings []PassiveReading
	Replies  []Reply
	// CompleteFrom is set if only the newest logs were read. The ledger is then complete from that time on.
	CompleteFrom time.Time
}
