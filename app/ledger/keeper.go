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

// Keeper writes the ledger. It implements engine.LogReader.
type Keeper struct {
	Providers []provider.Provider
	Store     Store
	Now       func() time.Time
	Progress  Progress // optional

	logs      *collector // nil before the first scan and after a failed one
	book      *book
	basis     spend.Basis
	pricesErr error
	overview  spend.Overview // as last stored
}

// Scan counts what was appended to the logs, and stores it before it returns.
func (k *Keeper) Scan(ctx context.Context, accounts []usage.Account, settings config.Settings, thorough bool) (engine.LogNews, error) {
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

func (k *Keeper) scan(ctx context.Context, accounts []usage.Account, settings config.Settings, thorough bool, news *engine.LogNews) (err error) {
	defer func() {
		if err != nil { // what is in memory may be ahead of what is stored
			k.logs, k.book = nil, nil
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
	news.Sightings = append(news.Sightings, found.sightings...)
	// Entering a reply would start a deleted day anew, and hide its loss.
	if len(found.events) > 0 {
		if _, err := k.intactPages(); err != nil {
			return err
		}
	}
	err = k.book.enter(ctx, found.events, nil, now)
	for _, r := range k.book.replies {
		r.Account = spend.Owner(accounts, r.label)
		news.Replies = append(news.Replies, r.Reply)
	}
	k.book.replies, found.events = nil, nil
	slices.SortFunc(news.Replies, func(a, b engine.Reply) int { return a.At.Compare(b.At) })
	if err != nil {
		return err
	}
	if len(k.book.damaged) > 0 {
		return errRecount
	}
	if due || found.total > 0 || k.book.changed {
		return k.store(now)
	}
	return nil
}

// prepare digests the stored ledger at the start, and again when the date, the zone or a price changes.
func (k *Keeper) prepare(ctx context.Context, now time.Time, check bool) error {
	basis := spend.NewBasis(spend.FirstDay(now, spend.MonthDays), now.Location(), k.Store.PricesHash())
	if k.book != nil && basis == k.basis && !check {
		return nil
	}
	pages, _, err := k.Store.Pages()
	if err != nil {
		return err
	}
	if k.book == nil {
		if k.overview, _, err = k.Store.SpendOverview(); err != nil {
			return err
		}
	}
	if lostAny(k.overview.Pages, pages) {
		k.logs, k.book, k.overview.Pages = nil, nil, nil
		if err := k.Store.ForgetCursors(); err != nil {
			return err
		}
	}
	if k.logs == nil {
		k.logs = newCollector(k.Providers, k.Store, k.Progress)
	}
	if k.book != nil && basis == k.basis {
		return nil
	}
	k.basis = basis
	k.book = &book{store: k.Store, writer: k.Store, from: basis.From, digests: map[spend.Day]spend.Digest{}, changed: true}
	// Counting goes on while a price file is broken; answers report the fault.
	k.book.prices, k.pricesErr = k.Store.Prices()
	return k.book.enter(ctx, nil, pages, now)
}

// intactPages lists the pages, or has the logs read again if one is gone since the last scan.
func (k *Keeper) intactPages() ([]spend.Day, error) {
	pages, _, err := k.Store.Pages()
	if err == nil && lostAny(k.overview.Pages, pages) {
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
func (k *Keeper) store(now time.Time) error {
	summary := spend.Summary{Overview: k.overview}
	if k.book.changed {
		summary = spend.Summarize(k.book.digests, k.basis.From)
	}
	pages, err := k.intactPages()
	if err != nil {
		return err
	}
	summary.Overview.ScannedAt, summary.Overview.Health, summary.Overview.Pages = now.UTC(), k.logs.health(), pages
	basis := k.basis
	if k.pricesErr != nil {
		basis.Prices = 0 // serves no answer
	}
	if k.book.changed {
		err = k.Store.SaveSpendSummary(summary, basis)
	} else {
		err = k.Store.SaveSpendOverview(summary.Overview, basis)
	}
	if err != nil {
		return err
	}
	k.overview, k.book.changed = summary.Overview, false
	for _, f := range k.logs.folders {
		if err := f.cursors.save(k.Store); err != nil {
			return err
		}
	}
	return nil
}
