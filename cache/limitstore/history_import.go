package limitstore

import (
	"slices"
	"time"

	"brimline/app/usage"
)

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
			days[day].Of(series.Limit()).Extend(usage.Series{Times: series.Times[from:to], Percent: series.Percent[from:to], Resets: resets[:announced]})
			from, resets = to, resets[announced:]
		}
	}
	return days
}
