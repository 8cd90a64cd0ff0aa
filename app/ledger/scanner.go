package ledger

import (
	"cmp"
	"context"
	"errors"
	"runtime/debug"
	"slices"
	"time"

	"brimline/app/config"
	"brimline/app/provider"
	"brimline/app/spend"
	"brimline/app/usage"
)

const (
	// checkInterval is how often an idle Scanner checks that the day files are as it left them, and dates the summary anew.
	checkInterval = time.Minute
	// After a scan larger than this, memory is handed back at once and not at the next check.
	largeScanBytes = 32 << 20
	largeScanFiles = 5000
)

// Scanner writes the ledger. It implements engine.LogReader.
type Scanner struct {
	Providers provider.List
	Store     Store
	Now       func() time.Time
	Progress  Progress // optional

	logs      *collector // nil before the first scan and after a failed one
	totals    *dayTotals
	basis     spend.Basis
	pricesErr error
	passedOn  map[uint64]spend.Event // see dayTotals
	overview  spend.Overview         // as last stored
}

// Scan counts what was appended to the logs, and stores it before it returns.
func (s *Scanner) Scan(ctx context.Context, accounts []usage.Account, settings config.Settings, thorough bool) (usage.LogUpdate, error) {
	var update usage.LogUpdate
	err := s.scan(ctx, accounts, settings, thorough, &update)
	if errors.Is(err, errRecount) {
		err = s.scan(ctx, accounts, settings, true, &update)
	}
	if err != nil {
		return update, err
	}
	return update, s.pricesErr
}

var errRecount = errors.New("a day of the ledger was damaged, deleted or restored; the logs will be read again")

func (s *Scanner) scan(ctx context.Context, accounts []usage.Account, settings config.Settings, thorough bool, update *usage.LogUpdate) (err error) {
	defer func() {
		if err != nil { // what is in memory may be ahead of what is stored
			s.logs, s.totals = nil, nil
		}
	}()
	now := s.Now()
	due := thorough || usage.Age(s.overview.ScannedAt, now) >= checkInterval
	if err := s.prepare(ctx, now, due); err != nil {
		return err
	}
	found, err := s.logs.look(ctx, accounts, settings, now, thorough)
	if err != nil {
		return err
	}
	if due || found.total > largeScanBytes || found.looked > largeScanFiles {
		defer debug.FreeOSMemory()
	}
	if err := s.logs.read(ctx, found); err != nil {
		return err
	}
	update.Readings = append(update.Readings, found.readings...)
	if s.logs.signInsChanged {
		if err := s.Store.SaveSignIns(s.logs.signIns); err != nil {
			return err
		}
		s.logs.signInsChanged = false
	}
	// Storing a reply would change the day files' stamp, and hide that someone else has.
	if len(found.events) > 0 {
		if intact, err := s.checkDays(); !intact {
			return cmp.Or(err, errRecount)
		}
	}
	err = s.totals.enter(ctx, found.events, nil, now)
	for _, r := range s.totals.replies {
		if r.Account = spend.PlanAccount(accounts, r.label); r.Account != "" {
			update.Replies = append(update.Replies, r.Reply)
		}
	}
	if len(found.events) > 0 && err == nil {
		s.overview.Stamp, err = s.Store.DaysStamp()
	}
	s.totals.replies, found.events = nil, nil
	slices.SortFunc(update.Replies, func(a, b usage.Reply) int { return a.At.Compare(b.At) })
	if err != nil {
		return err
	}
	if len(s.totals.damaged) > 0 {
		return errRecount
	}
	if due || found.total > 0 || s.totals.changed {
		return s.store(now)
	}
	return nil
}

// prepare digests the stored ledger at the start, and again when the date, the zone or a price changes.
func (s *Scanner) prepare(ctx context.Context, now time.Time, check bool) error {
	basis := spend.NewBasis(spend.FirstDay(now, spend.MonthDays), now.Location(), s.Store.PricesHash())
	if s.totals != nil && basis == s.basis && !check {
		return nil
	}
	if s.totals == nil {
		var err error
		if s.overview, _, err = s.Store.SpendOverview(); err != nil {
			return err
		}
	}
	if intact, err := s.checkDays(); err != nil {
		return err
	} else if !intact {
		s.logs, s.totals = nil, nil
	}
	if s.logs == nil {
		s.logs = &collector{providers: s.Providers, store: s.Store, progress: s.Progress}
	}
	if s.totals != nil && basis == s.basis {
		return nil
	}
	days, _, err := s.Store.Days()
	if err != nil {
		return err
	}
	if s.basis = basis; s.passedOn == nil {
		s.passedOn = map[uint64]spend.Event{}
	}
	s.totals = &dayTotals{store: s.Store, writer: s.Store, from: basis.From, digests: map[spend.Day]spend.Digest{}, passedOn: s.passedOn, changed: true}
	// Counting goes on while a price file is broken; answers report the fault.
	s.totals.prices, s.pricesErr = s.Store.Prices()
	return s.totals.enter(ctx, nil, days, now)
}

// checkDays reports whether the day files are those that the cursors belong to. If not, every log will be read again.
func (s *Scanner) checkDays() (intact bool, err error) {
	stamp, err := s.Store.DaysStamp()
	if err != nil || stamp == s.overview.Stamp {
		return err == nil, err
	}
	s.overview.Stamp = stamp
	return false, s.Store.ForgetCursors()
}

// store saves the summary, and only then the cursors.
func (s *Scanner) store(now time.Time) (err error) {
	summary := spend.Summary{Overview: s.overview}
	if s.totals.changed {
		summary = spend.Summarize(s.totals.digests, s.basis.From)
	}
	summary.Overview.ScannedAt, summary.Overview.Health, summary.Overview.Stamp = now.UTC(), s.logs.health(now), s.overview.Stamp
	basis := s.basis
	if s.pricesErr != nil {
		basis.Prices = 0 // matches no prices, so every answer adds up the ledger and meets the error
	}
	if s.totals.changed {
		err = s.Store.SaveSpendSummary(summary, basis)
	} else {
		err = s.Store.SaveSpendOverview(summary.Overview, basis)
	}
	if err != nil {
		return err
	}
	s.overview, s.totals.changed = summary.Overview, false
	for _, f := range s.logs.folders {
		if err := f.cursors.save(s.Store); err != nil {
			return err
		}
	}
	return nil
}
