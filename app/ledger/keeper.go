package ledger

import (
	"cmp"
	"context"
	"errors"
	"runtime/debug"
	"slices"
	"time"

	"brimline/app/config"
	"brimline/app/engine"
	"brimline/app/provider"
	"brimline/app/spend"
	"brimline/app/usage"
)

const (
	// checkInterval is how often a quiet keeper checks its pages and says that the summary is still current.
	checkInterval = time.Minute
	// After a scan larger than this, memory is handed back at once and not at the next check.
	largeScanBytes = 32 << 20
	largeScanFiles = 5000
)

// Scanner writes the ledger. It implements engine.LogReader.
type Scanner struct {
	Providers []provider.Provider
	Store     Store
	Now       func() time.Time
	Progress  Progress // optional

	logs      *collector // nil before the first scan and after a failed one
	totals    *dayTotals
	basis     spend.Basis
	pricesErr error
	overview  spend.Overview // as last stored
}

// Scan counts what was appended to the logs, and stores it before it returns.
func (k *Scanner) Scan(ctx context.Context, accounts []usage.Account, settings config.Settings, thorough bool) (engine.LogNews, error) {
	var news engine.LogNews
	err := k.scan(ctx, accounts, settings, thorough, &news)
	if errors.Is(err, errRecount) {
		err = k.scan(ctx, accounts, settings, true, &news)
	}
	if err != nil {
		return news, err
	}
	return news, k.pricesErr
}

var errRecount = errors.New("a day of the ledger was damaged or deleted; the logs will be read again")

func (k *Scanner) scan(ctx context.Context, accounts []usage.Account, settings config.Settings, thorough bool, news *engine.LogNews) (err error) {
	defer func() {
		if err != nil { // what is in memory may be ahead of what is stored
			k.logs, k.totals = nil, nil
		}
	}()
	now := k.Now()
	due := thorough || usage.Age(k.overview.ScannedAt, now) >= checkInterval
	if err := k.prepare(ctx, now, due); err != nil {
		return err
	}
	found, err := k.logs.look(accounts, settings, now, thorough)
	if err != nil {
		return err
	}
	if due || found.total > largeScanBytes || found.looked > largeScanFiles {
		defer debug.FreeOSMemory()
	}
	if err := k.logs.read(ctx, found); err != nil {
		return err
	}
	news.Readings = append(news.Readings, found.readings...)
	// Entering a reply would start a deleted day anew, and hide its loss.
	if len(found.events) > 0 {
		if _, err := k.intactDays(); err != nil {
			return err
		}
	}
	err = k.totals.enter(ctx, found.events, nil, now)
	for _, r := range k.totals.replies {
		r.Account = spend.Owner(accounts, r.label)
		news.Replies = append(news.Replies, r.Reply)
	}
	k.totals.replies, found.events = nil, nil
	slices.SortFunc(news.Replies, func(a, b engine.Reply) int { return a.At.Compare(b.At) })
	if err != nil {
		return err
	}
	if len(k.totals.damaged) > 0 {
		return errRecount
	}
	if due || found.total > 0 || k.totals.changed {
		return k.store(now)
	}
	return nil
}

// prepare digests the stored ledger at the start, and again when the date, the zone or a price changes.
func (k *Scanner) prepare(ctx context.Context, now time.Time, check bool) error {
	basis := spend.NewBasis(spend.FirstDay(now, spend.MonthDays), now.Location(), k.Store.PricesHash())
	if k.totals != nil && basis == k.basis && !check {
		return nil
	}
	pages, _, err := k.Store.Days()
	if err != nil {
		return err
	}
	if k.totals == nil {
		if k.overview, _, err = k.Store.SpendOverview(); err != nil {
			return err
		}
	}
	if lostAny(k.overview.Days, pages) {
		k.logs, k.totals, k.overview.Days = nil, nil, nil
		if err := k.Store.ForgetCursors(); err != nil {
			return err
		}
	}
	if k.logs == nil {
		k.logs = newCollector(k.Providers, k.Store, k.Progress)
	}
	if k.totals != nil && basis == k.basis {
		return nil
	}
	k.basis = basis
	k.totals = &dayTotals{store: k.Store, writer: k.Store, from: basis.From, digests: map[spend.Day]spend.Digest{}, changed: true}
	// Counting goes on while a price file is broken; answers report the fault.
	k.totals.prices, k.pricesErr = k.Store.Prices()
	return k.totals.enter(ctx, nil, pages, now)
}

// intactDays lists the pages, or has the logs read again if one is gone since the last scan.
func (k *Scanner) intactDays() ([]spend.Day, error) {
	pages, _, err := k.Store.Days()
	if err == nil && lostAny(k.overview.Days, pages) {
		return nil, cmp.Or(k.Store.ForgetCursors(), errRecount)
	}
	return pages, err
}

func lostAny(before, now []spend.Day) bool {
	return slices.ContainsFunc(before, func(day spend.Day) bool {
		_, found := slices.BinarySearch(now, day)
		return !found
	})
}

// store saves the summary, and only then the cursors.
func (k *Scanner) store(now time.Time) error {
	summary := spend.Summary{Overview: k.overview}
	if k.totals.changed {
		summary = spend.Summarize(k.totals.digests, k.basis.From)
	}
	pages, err := k.intactDays()
	if err != nil {
		return err
	}
	summary.Overview.ScannedAt, summary.Overview.Health, summary.Overview.Days = now.UTC(), k.logs.health(), pages
	basis := k.basis
	if k.pricesErr != nil {
		basis.Prices = 0 // serves no answer
	}
	if k.totals.changed {
		err = k.Store.SaveSpendSummary(summary, basis)
	} else {
		err = k.Store.SaveSpendOverview(summary.Overview, basis)
	}
	if err != nil {
		return err
	}
	k.overview, k.totals.changed = summary.Overview, false
	for _, f := range k.logs.folders {
		if err := f.cursors.save(k.Store); err != nil {
			return err
		}
	}
	return nil
}
