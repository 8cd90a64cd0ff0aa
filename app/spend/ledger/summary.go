package ledger

import (
	"context"
	"slices"
	"sync"
	"time"

	"brimline/app/spend"
)

// storedSummary is what a Scanner remembers of the summary that it last saved whole.
type storedSummary struct {
	edition, stamp uint64
	settled        spend.Day     // see lastSettledDay
	recent         spend.Summary // from the local day that later UTC days can reach
	changes        spend.Summary // as last stored
}

// saveSummary stores only the changes while they are few and of recent days.
func (s *Scanner) saveSummary(ctx context.Context, now time.Time) (err error) {
	stored := &s.summary
	changed := s.totals.changed
	s.totals.changed = nil
	dated := func(summary spend.Summary) spend.Summary {
		summary.Overview.ScannedAt = now.UTC()
		summary.Overview.Health = s.logs.health(now)
		summary.Overview.Stamp = JoinStamps(s.stamps)
		return summary
	}
	basis := s.basis
	if s.pricesErr != nil {
		basis.Prices = 0 // matches no prices, so every answer adds up the ledger and meets the error
	}
	settled := lastSettledDay(now)
	recent := sync.OnceValue(func() spend.Summary { return spend.Summarize(s.totals.digests, settled) })
	few := stored.edition != 0 && stored.settled == settled && stored.stamp == s.Store.SummaryStamp()
	if few && len(changed) > 0 {
		stored.changes, few = recent().ChangesSince(stored.recent)
		few = few && slices.Min(changed) > settled
	}
	if few {
		return s.Store.SaveSpendChanges(dated(stored.changes), basis, stored.edition)
	}
	*stored = storedSummary{settled: settled, recent: recent()}
	if stored.edition, err = s.Store.SaveSpendSummary(
		dated(spend.Summarize(s.totals.digests, basis.From)),
		basis,
	); err == nil &&
		s.pricesErr == nil {
		err = saveDaily(ctx, s.Store, now)
	}
	stored.stamp = s.Store.SummaryStamp()
	return err
}
