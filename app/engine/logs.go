package engine

import (
	"time"

	"brimline/app/engine/observer"
	"brimline/app/usage"
)

const (
	// scanInterval is under the tick, so that every tick starts a scan.
	scanInterval = tickInterval - time.Second
	// A named log grows when the model has answered, which can take a while and brings no hook at the end of a turn.
	// So for quickScansLast after a log is named, scans start every quickScanInterval.
	quickScanInterval = 1500 * time.Millisecond
	quickScansLast    = time.Minute
	// A scan looks into every account's folders. Once no agent has replied for quietAfter, the wait between scans is
	// at least quietWaitPerAccount times the number of accounts, so that many accounts cost no more than ten.
	quietAfter          = 10 * time.Minute
	quietWaitPerAccount = 400 * time.Millisecond
	longestQuietWait    = 30 * time.Second
	// A scan that cannot store its result reads the same logs again. After two failures
	// in a row, the next waits 100 times as long as the last one took, up to 30 minutes.
	backoffFactor  = 100
	longestBackoff = 30 * time.Minute
)

// scanner is the state of log reading, which runs beside polling so that
// limits never wait for it.
type scanner struct {
	startedAt time.Time
	readAt    time.Time     // the start of the last scan that has ended
	repliedAt time.Time     // when a scan last found a reply
	namedAt   time.Time     // when a hook or the status line last named a log
	backoff   time.Duration // added to the wait after failed scans
	running   bool
	thorough  bool
	demand    demand
	err       error
	ledger    observer.Ledger
	replies   []usage.Reply // not yet passed to the observers
}

// quick reports whether scans are running at the faster rate that follows the naming of a log.
func (s scanner) quick(now time.Time) bool {
	return s.err == nil && usage.Age(s.namedAt, now) < quickScansLast
}

func (s scanner) due(now time.Time) bool {
	if s.quick(now) {
		return usage.Age(s.startedAt, now) >= quickScanInterval
	}
	return usage.Age(s.startedAt, now) >= scanInterval+s.backoff
}

// nextQuickScan signals when a scan is due between two ticks. It is nil if none is.
func (s scanner) nextQuickScan(now time.Time) <-chan time.Time {
	// A scan that is due and not running waits for the accounts, whose arrival wakes the loop.
	if !s.quick(now) || s.running || s.due(now) {
		return nil
	}
	return time.After(quickScanInterval - usage.Age(s.startedAt, now))
}

// scanCanWait reports whether a scan that is due can be put off, because nothing suggests that an agent is at work.
func (r *run) scanCanWait(now time.Time) bool {
	s := r.scanner
	wait := min(time.Duration(len(r.tracked()))*quietWaitPerAccount, longestQuietWait)
	quiet := usage.Age(s.repliedAt, now) >= quietAfter && usage.Age(s.namedAt, now) >= quietAfter
	return quiet && usage.Age(s.startedAt, now) < wait && r.Guarded != nil && !r.Guarded()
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
	accounts := r.accounts()
	settings := r.settings
	thorough := s.demand != demandNone
	s.startedAt = r.Now()
	s.running = true
	s.thorough = thorough
	s.demand = demandNone
	// This does not use r.background, which marks every result as a change. Most scans find nothing.
	r.workers.Go(func() {
		update, err := r.Logs.Scan(r.ctx, accounts, settings, thorough)
		r.send(func() {
			r.dirty = r.dirty || thorough || err != nil || s.err != nil
			if len(update.Replies) > 0 {
				s.repliedAt = r.Now()
			}
			s.backoff = 0
			if err != nil && s.err != nil {
				s.backoff = min(usage.Age(s.startedAt, r.Now()), longestBackoff/backoffFactor) * backoffFactor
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
