package engine

import (
	"slices"
	"time"
)

// sourcePatience is how long a reading waits for the sources, unless its caller asked to wait until they end.
// A source is someone else's program, and must not hold up the guard or a job.
const sourcePatience = 2 * time.Second

// startRound asks for every account and source to be read, at the user's request.
func (r *run) startRound() {
	r.demandAll(demandUser)
	r.patience = time.After(sourcePatience)
}

// takeRefreshRequests starts a round for the callers that are new, unless one is under way.
func (r *run) takeRefreshRequests() {
	if r.refreshing != nil {
		return
	}
	known := func(request string) bool { return slices.Contains(r.awaitingSources, request) }
	requests := slices.DeleteFunc(r.Store.RefreshRequests(), known)
	for _, request := range requests {
		if r.Store.WaitsForSources(request) {
			r.awaitingSources = append(r.awaitingSources, request)
		} else {
			r.refreshing = append(r.refreshing, request)
		}
	}
	if len(requests) > 0 {
		r.startRound()
	}
}

// releaseAwaitingSources moves the callers that wait for the sources into the current round, once no source is
// running. They are answered when the round ends.
func (r *run) releaseAwaitingSources() {
	if !r.syncsBusy() {
		r.refreshing = append(r.refreshing, r.awaitingSources...)
		r.awaitingSources = nil
	}
}

// heldBySources reports whether the round under way still waits for a source.
func (r *run) heldBySources() bool { return (r.patience != nil || r.WaitForSources) && r.syncsBusy() }

// round reads everything once.
func (r *run) round(afterStep func() error) error {
	r.startRound()
	for {
		r.dispatchDemanded()
		if err := afterStep(); err != nil || r.settled() {
			return err
		}
		select {
		case <-r.ctx.Done():
			return r.ctx.Err()
		case <-r.patience:
			r.patience = nil
		case apply := <-r.results:
			apply()
		}
	}
}
