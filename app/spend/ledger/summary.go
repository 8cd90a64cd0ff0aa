package ledger

import (
	"time"

	"brimline/app/spend"
)

// storedSummary is what the writer remembers of the summary that it last saved whole.
type storedSummary struct {
	edition, stamp uint64
	from           spend.Day     // the first local day of recent
	recent         spend.Summary // the days that new replies can still reach
	changes        spend.Summary // as last stored
	// outdated means that the totals have changed since. wholly means that they have before the recent days.
	outdated, wholly bool
}

func (s *storedSummary) note(changed []spend.Row) {
	s.outdated = true
	for _, row := range changed {
		s.wholly = s.wholly || row.Day < s.from
	}
}

func (s *storedSummary) due() bool { return s.outdated || s.edition == 0 }

// saveSummary writes the small files that hooks and most answers read in place of the database. It stores only the
// changes while they are few and of recent days.
func (b *book) saveSummary(health map[string]spend.Health, completeFrom time.Time) error {
	stored := &b.summary
	now := b.pricing.now
	dated := func(summary spend.Summary) spend.Summary {
		summary.Overview.ScannedAt = now.UTC()
		summary.Overview.Health = health
		summary.Overview.Stamp = b.stamp
		summary.Overview.CompleteFrom = completeFrom.UTC()
		return summary
	}
	basis := b.basis
	basis.Prices = b.pricing.hash // a broken file's matches no prices, so every answer meets the error
	few := stored.edition != 0 && !stored.wholly && stored.stamp == b.store.SummaryStamp()
	if few && stored.outdated {
		stored.changes, few = b.totals.Summary(stored.from, now).ChangesSince(stored.recent)
	}
	if few {
		err := b.store.SaveSpendChanges(dated(stored.changes), basis, stored.edition)
		stored.outdated = err != nil
		return err
	}
	from := spend.DayOf(now.Add(-spend.LongestReply * time.Millisecond))
	*stored = storedSummary{from: from, recent: b.totals.Summary(from, now)}
	edition, err := b.store.SaveSpendSummary(dated(b.totals.Summary(basis.From, now)), basis)
	stored.edition = edition
	stored.stamp = b.store.SummaryStamp()
	return err
}
