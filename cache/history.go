package cache

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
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
		history, err := loadHistory(file)
		if err != nil && !errors.Is(err, ErrDamaged) {
			return err
		}
		changed := false
		for _, l := range limits {
			changed = recordInOrder(history.Of(l), l) || changed
		}
		if changed {
			if err := file.save(history); err != nil {
				return err
			}
		}
	}
	return nil
}

// recordInOrder also takes a figure from before the series' end, as after the clock was set back.
func recordInOrder(series *usage.Series, l usage.Limit) bool {
	end, _ := slices.BinarySearch(series.Times, l.ReadAt.Truncate(time.Minute).Add(time.Minute).Unix())
	later := usage.Series{Times: slices.Clone(series.Times[end:]), Percent: slices.Clone(series.Percent[end:])}
	series.Times, series.Percent = series.Times[:end], series.Percent[:end]
	defer series.Extend(later)
	return series.Record(l)
}

// loadHistory also counts columns that do not line up as damage.
func loadHistory(file document[usage.History]) (usage.History, error) {
	history, err := file.load()
	if slices.ContainsFunc(history.Series, func(s usage.Series) bool { return len(s.Times) != len(s.Percent) }) {
		return usage.History{}, fmt.Errorf("%s %w: its times and figures differ in number", file.folder.Path(file.name), ErrDamaged)
	}
	return history, err
}

// History returns the account's readings on the UTC days that from and to
// span. A day that cannot be read is reported, and left as a gap.
func (f Folder) History(account string, from, to time.Time) (usage.History, error) {
	var whole usage.History
	var faults []error
	for day := from.UTC().Truncate(24 * time.Hour); !day.After(to); day = day.AddDate(0, 0, 1) {
		history, err := loadHistory(f.historyOf(account, day))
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
