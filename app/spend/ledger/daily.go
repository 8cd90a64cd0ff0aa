package ledger

import (
	"context"
	"fmt"
	"iter"
	"maps"
	"slices"
	"time"

	"brimline/app/spend"
)

// dailyStamps has, for each UTC day from the given one on, a number that stands for all that its rows depend on.
func dailyStamps(store Reader, from spend.Day, zone *time.Location) (map[spend.Day]uint64, error) {
	stamps, err := store.DayStamps(from)
	if err != nil {
		return nil, err
	}
	for day, imported := range importStamps(machinesOf(store), from) {
		stamps[day] += imported
	}
	prices := store.PricesHash()
	for day, stamp := range stamps {
		stamps[day] = spend.Hash(fmt.Append(nil, stamp, prices, day.Start(zone).Unix(), (day + 1).Start(zone).Unix()))
	}
	return stamps, nil
}

// dailyRows gives the rows of the stamped days: the stored ones where the stamp is the same, and else the ledger's.
func dailyRows(
	ctx context.Context,
	store Reader,
	stamps map[spend.Day]uint64,
	now time.Time,
) (days map[spend.Day]spend.DayRows, anew bool, damaged []string, err error) {
	stored := store.DailyRows()
	days = make(map[spend.Day]spend.DayRows, len(stamps))
	var missing []spend.Day
	for day, stamp := range stamps {
		days[day] = stored[day]
		if stored[day].Stamp != stamp || stored[day].Rows == nil {
			missing = append(missing, day)
		}
	}
	if len(missing) == 0 {
		return days, false, nil, nil
	}
	totals := &dayTotals{store: store, machines: machinesOf(store), digests: map[spend.Day]spend.Digest{}}
	if totals.prices, err = store.Prices(); err == nil {
		err = totals.enterDays(ctx, missing, nil, now)
	}
	for day, digest := range totals.digests {
		days[day] = spend.DayRows{Stamp: stamps[day], Rows: slices.Values(digest.Rows)}
	}
	return days, true, totals.damaged, err
}

// readDaily answers a question about more days than the summary has.
func readDaily(store Reader, from spend.Day, now time.Time) (Result, error) {
	stamps, err := dailyStamps(store, from-1, now.Location())
	if err != nil {
		return Result{}, err
	}
	days, _, damaged, err := dailyRows(context.Background(), store, stamps, now)
	if err != nil {
		return Result{}, err
	}
	month := spend.OverviewRows(rowsFrom(days, spend.FirstDay(now, spend.MonthDays)))
	return Result{Overview: spend.Overview{Rows: month}, Detail: rowsFrom(days, from), Warnings: damaged}, nil
}

// rowsFrom ranges over the rows from a local day on, oldest first.
func rowsFrom(days map[spend.Day]spend.DayRows, from spend.Day) iter.Seq[spend.Row] {
	return func(yield func(spend.Row) bool) {
		for _, day := range slices.Sorted(maps.Keys(days)) {
			if day < from-1 {
				continue
			}
			for row := range days[day].Rows {
				if row.Day >= from && !yield(row) {
					return
				}
			}
		}
	}
}

// lastSettledDay is the latest UTC day that new replies no longer reach.
func lastSettledDay(now time.Time) spend.Day {
	return spend.UTCDay(now.UnixMilli()-spend.LongestReply) - 1
}

// saveDaily brings the stored rows of the settled days up to date.
func saveDaily(ctx context.Context, store Store, now time.Time) error {
	stamps, err := dailyStamps(store, 0, now.Location())
	maps.DeleteFunc(stamps, func(day spend.Day, _ uint64) bool { return day > lastSettledDay(now) })
	if err != nil || len(stamps) == 0 {
		return err
	}
	days, anew, damaged, err := dailyRows(ctx, store, stamps, now)
	if err != nil || !anew || len(damaged) > 0 { // answers must go on meeting a damaged day, and warn of it
		return err
	}
	return store.SaveDailyRows(days)
}
