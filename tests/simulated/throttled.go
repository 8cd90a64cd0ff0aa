package simulated

import (
	"time"

	"brimline/app/engine/observer"
)

// Throttled calls an observer less often than the engine would, to save a simulation's time.
type Throttled struct {
	Observer observer.Observer
	Every    time.Duration

	next time.Time
}

// Observe implements observer.Observer. It waits for the first scan of the logs.
func (t *Throttled) Observe(in observer.Input) (observer.Output, error) {
	if in.Now.Before(t.next) || in.Ledger.ScannedAt.IsZero() {
		return observer.Output{}, nil
	}
	t.next = in.Now.Add(t.Every)
	return t.Observer.Observe(in)
}
