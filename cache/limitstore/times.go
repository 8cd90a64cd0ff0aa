package limitstore

import (
	"errors"
	"time"

	"brimline/app/jsonwalk"
	"brimline/app/usage"
	"brimline/cache"
)

// ReadingTimes gives the times of one limit's readings on the UTC days that from and to span, in Unix seconds. It is
// many times quicker than History. A day that cannot be read is left as a gap.
func (s Store) ReadingTimes(account string, limit usage.Limit, from, to time.Time) (times []int64) {
	key := limit.Key()
	var ofDay []int64
	for day := from.UTC().Truncate(24 * time.Hour); !day.After(to); day = day.AddDate(0, 0, 1) {
		file := cache.Document[[]int64]{Dir: s.dir, Name: s.historyOf(account, day).Name, Version: historyVersion}
		file.Decode = func(data []byte, found *[]int64) (err error) {
			*found, err = appendTimes(ofDay[:0], data, key)
			return err
		}
		ofDay, _ = file.Load()
		if times == nil && len(ofDay) > 0 { // the days are much alike
			times = make([]int64, 0, len(ofDay)*min(int(to.Sub(day).Hours()/24)+1, usage.HistoryDays))
		}
		times = append(times, ofDay...)
	}
	return times
}

// appendTimes walks a day's file only as far as the times of the series with that key.
func appendTimes(times []int64, data []byte, key string) ([]int64, error) {
	j := jsonwalk.Open(data)
	for name := range j.Keys {
		if string(name) != "series" {
			continue
		}
		for range j.Items {
			var limit usage.Limit
			for field := range j.Keys {
				switch {
				case string(field) == "window_seconds":
					limit.Seconds = j.Count()
				case string(field) == "scope":
					limit.Scope = jsonwalk.Unescape(j.Text())
				case string(field) == "times" && limit.Key() == key:
					for range j.Items {
						times = append(times, j.Count())
					}
					return times, faultOf(&j)
				}
			}
		}
	}
	return times, faultOf(&j)
}

func faultOf(j *jsonwalk.JSON) error {
	if !j.OK() {
		return errors.New("it is not a day of readings")
	}
	return nil
}
