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
	// checkInterval is how often an idle Scanner checks that the day files are as it left them, and dates the summary
	// anew.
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
	checkedAt time.Time
	passedOn  map[uint64]spend.Event // see dayTotals
	stamps    map[spend.Day]uint64   // of the day files, as this Scanner left them
	summary   storedSummary
}

// Scan counts what was appended to the logs, and stores it before it returns.
func (s *Scanner) Scan(
	ctx context.Context,
	accounts []usage.Account,
	settings config.Settings,
	thorough bool,
) (usage.LogUpdate, error) {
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

func (s *Scanner) scan(
	ctx context.Context,
	accounts []usage.Account,
	settings config.Settings,
	thorough bool,
	update *usage.LogUpdate,
) (err error) {
	defer func() {
		if err != nil { // what is in memory may be ahead of what is stored
			s.logs = nil
			s.totals = nil
		}
	}()
	now := s.Now()
	due := thorough || usage.Age(s.checkedAt, now) >= checkInterval
	if s.totals == nil { // a month of the ledger is read
		defer limitMemory()()
	}
	if err := s.prepare(ctx, now, due); err != nil {
		return err
	}
	s.logs.named = s.Store.TakeNamedLogs()
	found, err := s.logs.look(ctx, accounts, settings, now, thorough)
	if err != nil {
		return err
	}
	large := found.total > largeScanBytes || found.looked > largeScanFiles
	if due || large {
		defer debug.FreeOSMemory()
	}
	if large {
		defer limitMemory()()
	}
	if s.logs.signInsChanged {
		if err := s.Store.SaveSignIns(s.logs.signIns); err != nil {
			return err
		}
		s.logs.signInsChanged = false
	}
	count := func() error { return s.count(ctx, found, accounts, now, update) }
	if err := s.logs.read(ctx, found, count); err != nil {
		return err
	}
	update.Readings = append(update.Readings, found.readings...)
	if err := count(); err != nil || (!due && found.total == 0 && len(s.totals.changed) == 0) {
		return err
	}
	return s.saveSummary(ctx, now)
}

// count stores the events that were found, and only then the cursors.
func (s *Scanner) count(
	ctx context.Context,
	found *scanResult,
	accounts []usage.Account,
	now time.Time,
	update *usage.LogUpdate,
) error {
	// Storing a reply would change its day's stamp, and hide that someone else has.
	for day := range found.events {
		if s.Store.DayStamp(day) != s.stamps[day] {
			return cmp.Or(s.Store.ForgetCursors(), errRecount)
		}
	}
	err := s.totals.enter(ctx, found.events, nil, now)
	for _, r := range s.totals.replies {
		r.Account = spend.PlanAccount(accounts, r.label)
		if r.Account != "" {
			update.Replies = append(update.Replies, r.Reply)
		}
	}
	slices.SortFunc(update.Replies, func(a, b usage.Reply) int { return a.At.Compare(b.At) })
	for day := range found.events {
		s.stamps[day] = s.Store.DayStamp(day)
	}
	s.totals.replies = nil
	found.events = nil
	if err == nil && len(s.totals.damaged) > 0 {
		return errRecount
	}
	for _, f := range found.folders {
		if err == nil {
			err = f.cursors.save(s.Store)
		}
	}
	return err
}

// prepare digests the stored ledger at the start, and again when the date, the zone or a price changes.
func (s *Scanner) prepare(ctx context.Context, now time.Time, check bool) error {
	basis := spend.NewBasis(spend.FirstDay(now, spend.MonthDays), now.Location(), s.Store.PricesHash())
	if s.totals != nil && basis == s.basis && !check {
		return nil
	}
	if err := s.checkDays(); err != nil {
		return err
	}
	s.checkedAt = now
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
	s.basis = basis
	if s.passedOn == nil {
		s.passedOn = map[uint64]spend.Event{}
	}
	s.totals = &dayTotals{
		store:    s.Store,
		writer:   s.Store,
		from:     basis.From,
		digests:  map[spend.Day]spend.Digest{},
		passedOn: s.passedOn,
	}
	s.summary = storedSummary{}
	// Counting goes on while a price file is broken; answers report the fault.
	s.totals.prices, s.pricesErr = s.Store.Prices()
	return s.totals.enter(ctx, nil, days, now)
}

// checkDays has every log read again, unless the day files are those that the cursors belong to.
func (s *Scanner) checkDays() error {
	known := JoinStamps(s.stamps)
	if s.totals == nil {
		stored, _, err := s.Store.SpendOverview()
		if err != nil {
			return err
		}
		known = stored.Stamp
	}
	var err error
	if s.stamps, err = s.Store.DayStamps(0); err != nil || JoinStamps(s.stamps) == known {
		return err
	}
	s.logs = nil
	s.totals = nil
	return s.Store.ForgetCursors()
}
