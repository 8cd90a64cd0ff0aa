package limitstore

import (
	"os"
	"slices"
	"testing"
	"time"

	"brimline/app/host"
	"brimline/app/usage"
	"brimline/cache"
)

func TestReadingTimesAreOneLimitsAndADamagedDayIsAGap(t *testing.T) {
	store := New(cache.Open(host.Host{Home: t.TempDir()}))
	first := time.Date(2026, time.March, 2, 9, 0, 0, 0, time.UTC)
	limits := []usage.Limit{
		{Seconds: usage.OneWeek, Scope: "Opus & co"}, {Seconds: usage.OneWeek}, {Seconds: usage.FiveHours},
	}
	want := make([][]int64, len(limits))
	for day := range 3 {
		for i, limit := range limits {
			limit.Percent = new(10.5)
			limit.ReadAt = first.AddDate(0, 0, day).Add(time.Duration(i) * time.Hour)
			if err := store.RecordHistory("a", []usage.Limit{limit}); err != nil {
				t.Fatal(err)
			}
			if day != 1 {
				want[i] = append(want[i], limit.ReadAt.Unix())
			}
		}
	}
	if err := os.Truncate(store.dir.Path(store.historyOf("a", first.AddDate(0, 0, 1)).Name), 90); err != nil {
		t.Fatal(err)
	}
	for i, limit := range limits {
		got := store.ReadingTimes("a", limit, first.AddDate(0, 0, -1), first.AddDate(0, 0, 3))
		if !slices.Equal(got, want[i]) {
			t.Errorf("%s was read at %v, want %v", limit.Title(), got, want[i])
		}
	}
}
