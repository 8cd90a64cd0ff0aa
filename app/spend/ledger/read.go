package ledger

import (
	"context"
	"iter"
	"slices"
	"time"

	"brimline/app/config"
	"brimline/app/provider"
	"brimline/app/spend"
	"brimline/app/usage"
)

// Need says which parts of the summary an answer is made from, beyond the overview.
type Need struct {
	DetailDays int // 0 for no detail
	Sessions   bool
}

func (n Need) firstDay(now time.Time) spend.Day {
	return spend.FirstDay(now, max(n.DetailDays, spend.MonthDays))
}

// Result is a summary with what the user should know about the ledger behind it.
type Result struct {
	Overview spend.Overview
	// Detail is a sequence, so that a year's rows need not be held.
	Detail   iter.Seq[spend.Row]
	Sessions []spend.Session
	// Found is false when no log has ever been read.
	Found    bool
	Warnings []string
}

func resultOf(s spend.Summary, warnings []string) Result {
	return Result{Overview: s.Overview, Detail: slices.Values(s.Detail), Sessions: s.Sessions, Warnings: warnings}
}

// Read answers from the stored summary. When that is too short, or was made in
// another zone or at other prices, it adds up the ledger instead. It writes nothing.
func Read(store Reader, need Need, now time.Time) (Result, error) {
	if need.DetailDays > spend.MonthDays {
		go func() { _, _ = store.Prices() }() // so that the built-in ones are parsed by the time today's rows need them
	}
	stored, serves, err := readStored(store, need, now)
	if err != nil {
		return Result{}, err
	}
	days, setAside, err := store.Days()
	if err != nil {
		return Result{}, err
	}
	result := resultOf(stored, nil)
	if !serves && need.DetailDays > spend.MonthDays && !need.Sessions {
		if result, err = readDaily(store, need.firstDay(now), now); err != nil {
			return Result{}, err
		}
	} else if !serves {
		totals, err := readTotals(context.Background(), store, need, days, now)
		if err != nil {
			return Result{}, err
		}
		result = resultOf(spend.Summarize(totals.digests, totals.from), totals.damaged)
	}
	result.Found = len(days) > 0 || !stored.Overview.ScannedAt.IsZero()
	result.Overview.ScannedAt = stored.Overview.ScannedAt
	result.Overview.Health = stored.Overview.Health
	result.Warnings = append(result.Warnings, setAsideWarnings(setAside)...)
	return result, nil
}

func readStored(store Reader, need Need, now time.Time) (s spend.Summary, serves bool, err error) {
	var basis spend.Basis
	if s.Overview, basis, err = store.SpendOverview(); err != nil {
		return s, false, err
	}
	serves = basis.Serves(need.firstDay(now), now.Location(), store.PricesHash())
	var partBasis spend.Basis
	if serves && need.DetailDays > 0 {
		s.Detail, partBasis, err = store.SpendDetail()
		// The parts are replaced one by one, and an answer's totals must be those of its rows.
		serves = partBasis == basis
		s.Overview.Rows = spend.OverviewRows(slices.Values(s.Detail))
	}
	if serves && need.Sessions {
		s.Sessions, partBasis, err = store.SpendSessions()
		serves = partBasis == basis
	}
	return s, serves, err
}

func readTotals(ctx context.Context, store Reader, need Need, days []spend.Day, now time.Time) (*dayTotals, error) {
	prices, err := store.Prices()
	if err != nil {
		return nil, err
	}
	totals := &dayTotals{store: store, prices: prices, from: need.firstDay(now), digests: map[spend.Day]spend.Digest{}}
	return totals, totals.enter(ctx, nil, days, now)
}

// Live reads the logs itself. It adds what is new in them to the ledger, if
// there is one, so that deleted logs still count; but only in memory.
type Live struct {
	Providers provider.List
	Store     Reader
	Progress  Progress // optional
}

// Read is like the function Read, and writes nothing either.
func (l Live) Read(
	ctx context.Context,
	accounts []usage.Account,
	settings config.Settings,
	need Need,
	now time.Time,
) (Result, error) {
	defer limitMemory()()
	stored, _, err := l.Store.SpendOverview()
	if err != nil {
		return Result{}, err
	}
	days, setAside, err := l.Store.Days()
	if err != nil {
		return Result{}, err
	}
	totals, err := readTotals(ctx, l.Store, need, days, now)
	if err != nil {
		return Result{}, err
	}
	stamp, err := l.Store.DaysStamp()
	if err != nil {
		return Result{}, err
	}
	logs := &collector{
		providers: l.Providers,
		store:     l.Store,
		progress:  l.Progress,
		rereading: len(totals.damaged) > 0 || stamp != stored.Stamp,
	}
	found, err := logs.look(ctx, accounts, settings, now, true)
	if err != nil {
		return Result{}, err
	}
	if err := logs.read(ctx, found, nil); err != nil {
		return Result{}, err
	}
	// The Scanner may have stored more after the days were read and before the cursors were.
	var again []spend.Day
	latest, _ := l.Store.DaysStamp()
	if latest != stored.Stamp && !logs.rereading {
		again, _, _ = l.Store.Days()
	}
	if err := totals.enter(ctx, found.events, again, now); err != nil {
		return Result{}, err
	}
	result := resultOf(
		spend.Summarize(totals.digests, totals.from),
		append(totals.damaged, setAsideWarnings(setAside)...),
	)
	result.Found = true
	result.Overview.ScannedAt = now
	result.Overview.Health = logs.health(now)
	return result, nil
}
