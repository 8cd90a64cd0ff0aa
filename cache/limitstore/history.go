package limitstore

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"brimline/app/usage"
	"brimline/cache"
)

const (
	historyDir     = "history"
	historyVersion = 1
)

// historyOf is one account's file for one UTC day, which keeps each rewrite small.
func (s Store) historyOf(account string, day time.Time) cache.Document[usage.History] {
	name := filepath.Join(historyDir, day.UTC().Format(time.DateOnly), usage.ShortHash(account)+".json")
	return cache.Document[usage.History]{Dir: s.dir, Name: name, Version: historyVersion}
}

// RecordHistory adds the limits' figures to the account's history.
func (s Store) RecordHistory(account string, limits []usage.Limit) error {
	return s.record(account, limits, func(_ usage.Series, _ usage.Limit) bool { return true })
}

// FillHistory adds past figures where the history has no reading near them. A refusal is always added, since it says
// when the limit was hit.
func (s Store) FillHistory(account string, limits []usage.Limit) error {
	const near = 5 * time.Minute
	return s.record(account, limits, func(stored usage.Series, l usage.Limit) bool {
		i, _ := slices.BinarySearch(stored.Times, l.ReadAt.Add(-near).Unix())
		return i == len(stored.Times) || stored.Times[i] > l.ReadAt.Add(near).Unix() || *l.Percent >= usage.SpentPercent
	})
}

// record adds the figures that are wanted beside those already stored for their day.
func (s Store) record(account string, limits []usage.Limit, wanted func(usage.Series, usage.Limit) bool) error {
	byDay := map[time.Time][]usage.Limit{}
	for _, l := range limits {
		day := l.ReadAt.UTC().Truncate(24 * time.Hour)
		byDay[day] = append(byDay[day], l)
	}
	// Days that are written side by side share their wait for the disk.
	const daysAtOnce = 8
	var writing errgroup.Group
	writing.SetLimit(daysAtOnce)
	for day, limits := range byDay {
		writing.Go(func() error { return recordDay(s.historyOf(account, day), limits, wanted) })
	}
	return writing.Wait()
}

func recordDay(
	file cache.Document[usage.History],
	limits []usage.Limit,
	wanted func(usage.Series, usage.Limit) bool,
) error {
	history, err := loadHistory(file)
	if err != nil && !errors.Is(err, cache.ErrDamaged) {
		return err
	}
	limits = slices.DeleteFunc(limits, func(l usage.Limit) bool { return !wanted(*history.Of(l), l) })
	changed := false
	for _, l := range limits {
		changed = recordInOrder(history.Of(l), l) || changed
	}
	if !changed {
		return nil
	}
	return file.Save(history)
}

// recordInOrder inserts a figure by its time, which can precede the series' end after the clock was set back.
func recordInOrder(series *usage.Series, l usage.Limit) bool {
	end, _ := slices.BinarySearch(series.Times, l.ReadAt.Truncate(time.Minute).Add(time.Minute).Unix())
	later := usage.Series{Times: slices.Clone(series.Times[end:]), Percent: slices.Clone(series.Percent[end:])}
	series.Times = series.Times[:end]
	series.Percent = series.Percent[:end]
	defer series.Extend(later)
	return series.Record(l)
}

// loadHistory reads one day. Unequal numbers of times and figures count as damage.
func loadHistory(file cache.Document[usage.History]) (usage.History, error) {
	history, err := file.Load()
	if slices.ContainsFunc(history.Series, func(s usage.Series) bool { return len(s.Times) != len(s.Percent) }) {
		path := file.Dir.Path(file.Name)
		return usage.History{}, fmt.Errorf("%s %w: its times and figures differ in number", path, cache.ErrDamaged)
	}
	return history, err
}

// History returns the account's readings on the UTC days that from and to
// span. A day that cannot be read is reported, and left as a gap.
func (s Store) History(account string, from, to time.Time) (usage.History, error) {
	var whole usage.History
	var faults []error
	for day := from.UTC().Truncate(24 * time.Hour); !day.After(to); day = day.AddDate(0, 0, 1) {
		history, err := loadHistory(s.historyOf(account, day))
		faults = append(faults, err)
		for _, series := range history.Series {
			whole.Of(series.Limit()).Extend(series)
		}
	}
	return whole, errors.Join(faults...)
}

// pruneHistory keeps the newest 91 days that have readings. It ignores the calendar,
// so a clock that jumps ahead deletes nothing.
func (s Store) pruneHistory() {
	days, _ := os.ReadDir(s.dir.Path(historyDir))
	for _, day := range days[:max(len(days)-usage.HistoryDays-1, 0)] {
		_ = os.RemoveAll(s.dir.Path(historyDir, day.Name())) // the next sweep tries again
	}
}

// Tidy removes old history, and what killed processes left behind.
func (s Store) Tidy(now time.Time) {
	s.pruneHistory()
	s.dir.RemoveOlderThan(cache.ScratchDir, now.Add(-time.Hour))
}

// ImportHistory writes a whole history at once, into a folder that nobody reads
// yet. It waits for no disk, so it suits samples and not real readings.
func (s Store) ImportHistory(account string, whole usage.History) error {
	for day, history := range splitByDay(whole) {
		file := s.historyOf(account, time.Unix(day, 0))
		file.Unsynced = true
		if err := file.Save(*history); err != nil {
			return err
		}
	}
	return nil
}

// splitByDay is keyed by the start of each UTC day. A reset goes to the day of the last reading before it.
func splitByDay(whole usage.History) map[int64]*usage.History {
	days := map[int64]*usage.History{}
	for _, series := range whole.Series {
		resets := series.Resets
		for from := 0; from < len(series.Times); {
			day := series.Times[from] / usage.OneDay * usage.OneDay
			to, _ := slices.BinarySearch(series.Times, day+usage.OneDay)
			announced := len(resets)
			if to < len(series.Times) {
				announced, _ = slices.BinarySearch(resets, series.Times[to]+1)
			}
			if days[day] == nil {
				days[day] = &usage.History{}
			}
			part := usage.Series{Times: series.Times[from:to], Percent: series.Percent[from:to]}
			part.Resets = resets[:announced]
			for _, window := range series.Windows {
				if window.From <= series.Times[to-1] && window.To >= series.Times[from] {
					part.Windows = append(part.Windows, window)
				}
			}
			days[day].Of(series.Limit()).Extend(part)
			from = to
			resets = resets[announced:]
		}
	}
	return days
}
