package cache

import (
	"errors"
	"os"
	"path/filepath"
	"time"

	"brimline/app/usage"
)

const historyDir = "history"

// historyOf is one account's file for one UTC day, which keeps each rewrite small.
func (f Folder) historyOf(account string, day time.Time) document[usage.History] {
	name := filepath.Join(historyDir, day.UTC().Format(time.DateOnly), usage.ShortHash(account)+".json")
	return document[usage.History]{folder: f, name: name, version: 1}
}

// RecordHistory adds the limits' figures to the account's history.
func (f Folder) RecordHistory(account string, limits []usage.Limit) error {
	byDay := map[time.Time][]usage.Limit{}
	for _, l := range limits {
		day := l.ReadAt.UTC().Truncate(24 * time.Hour)
		byDay[day] = append(byDay[day], l)
	}
	for day, limits := range byDay {
		file := f.historyOf(account, day)
		history, err := file.loadOrReset()
		if err != nil {
			return err
		}
		changed := false
		for _, l := range limits {
			changed = history.Of(l).Record(l) || changed
		}
		if changed {
			if err := file.save(history); err != nil {
				return err
			}
		}
	}
	return nil
}

// History returns the account's readings on the UTC days that from and to
// span. A day that cannot be read is reported, and left as a gap.
func (f Folder) History(account string, from, to time.Time) (usage.History, error) {
	var whole usage.History
	var faults []error
	for day := from.UTC().Truncate(24 * time.Hour); !day.After(to); day = day.AddDate(0, 0, 1) {
		history, err := f.historyOf(account, day).load()
		faults = append(faults, err)
		for _, series := range history.Series {
			whole.Of(series.Limit()).Extend(series)
		}
	}
	return whole, errors.Join(faults...)
}

// pruneHistory counts days that have readings, not days on the calendar, so a
// clock that jumps ahead deletes nothing.
func (f Folder) pruneHistory() {
	days, _ := os.ReadDir(f.Path(historyDir))
	for _, day := range days[:max(len(days)-usage.HistoryDays-1, 0)] {
		_ = os.RemoveAll(f.Path(historyDir, day.Name())) // the next sweep tries again
	}
}

// Tidy removes old history, and what killed processes left behind.
func (f Folder) Tidy(now time.Time) {
	f.pruneHistory()
	f.removeOlderThan(scratchDir, now.Add(-time.Hour))
}
