package engine

import "time"

// scanInterval is under the tick, so that every tick starts a scan.
const scanInterval = tickInterval - time.Second

// scanner is the state of log reading, which runs beside polling so that
// limits never wait for it.
type scanner struct {
	startedAt time.Time
	running   bool
	thorough  bool
	demand    demand
	err       error
	replies   []Reply // not yet shown to the reviewers
}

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
	accounts, settings, thorough := r.accounts(), r.settings, s.demand != demandNone
	s.startedAt, s.running, s.thorough, s.demand = r.Now(), true, thorough, demandNone
	r.background(func() func() {
		news, err := r.Logs.Scan(r.ctx, accounts, settings, thorough)
		return func() {
			s.running, s.err = false, err
			s.replies = append(s.replies, news.Replies...)
			r.sightings = append(r.sightings, news.Sightings...)
			r.placeSightings()
		}
	})
}
