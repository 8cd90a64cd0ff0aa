package engine

import (
	"time"

	"brimline/app/engine/observer"
	"brimline/app/usage"
)

const (
	// scanInterval is under the tick, so that every tick starts a scan.
	scanInterval = tickInterval - time.Second
	// A scan that cannot store its result reads the same logs again. After two failures
	// in a row, the next waits 100 times as long as the last one took, up to 30 minutes.
	restFactor  = 100
	longestRest = 30 * time.Minute
)

// scanner is the state of log reading, which runs beside polling so that
// limits never wait for it.
type scanner struct {
	startedAt time.Time
	readAt    time.Time // the start of the last scan that has ended
	repliedAt time.Time // when a scan last found a reply
	rest      time.Duration
	running   bool
	thorough  bool
	demand    demand
	err       error
	ledger    observer.Ledger
	replies   []usage.Reply // not yet passed to the observers
}

func (s scanner) due(now time.Time) bool { return usage.Age(s.startedAt, now) >= scanInterval+s.rest }

func (s scanner) busy() bool { return s.demand != demandNone || (s.running && s.thorough) }

func (r *run) scan() {
	s := &r.scanner
	if r.Logs == nil {
		s.demand = demandNone
		return
	}
	// Tokens are credited to the account of their folder, so that must be known first.
	if s.running || !r.accountsKnown() {
		return
	}
	accounts := r.accounts()
	settings := r.settings
	thorough := s.demand != demandNone
	s.startedAt = r.Now()
	s.running = true
	s.thorough = thorough
	s.demand = demandNone
	// Most scans find nothing, and so are no news.
	r.workers.Go(func() {
		update, err := r.Logs.Scan(r.ctx, accounts, settings, thorough)
		r.send(func() {
			r.news = r.news || thorough || err != nil || s.err != nil
			if len(update.Replies) > 0 {
				s.repliedAt = r.Now()
			}
			s.rest = 0
			if err != nil && s.err != nil {
				s.rest = min(usage.Age(s.startedAt, r.Now()), longestRest/restFactor) * restFactor
			}
			if err == nil {
				s.ledger.ScannedAt = r.Now()
				s.ledger.Asked = s.ledger.Asked || thorough
				s.ledger.CompleteFrom = update.CompleteFrom
			}
			if err == nil && !update.CompleteFrom.IsZero() {
				s.demand = max(s.demand, demandEngine) // the older logs are read next
			}
			s.running = false
			s.err = err
			s.readAt = s.startedAt
			s.replies = append(s.replies, update.Replies...)
			r.passive = append(r.passive, update.Readings...)
			r.mergePassiveReadings()
		})
	})
}
