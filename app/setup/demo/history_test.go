package demo

import (
	"slices"
	"testing"
	"time"

	"brimline/app/host"
	"brimline/app/provider"
	"brimline/app/service"
	"brimline/app/usage"
)

func TestHistoryLeadsUpToTheCurrentFigures(t *testing.T) {
	for _, hour := range []int{0, 3, 15} {
		now := time.Date(2026, 3, 2, hour, 7, 0, 0, time.FixedZone("", 9*3600))
		account := usage.Account{Identity: usage.Identity{ID: "claude:a", Provider: "claude"}, Limits: []usage.Limit{
			{Seconds: usage.FiveHours, Percent: new(96.0), ResetsAt: now.Add(time.Hour), ReadAt: now},
			{Seconds: usage.OneWeek, Percent: new(62.0), ResetsAt: now.Add(100 * time.Hour), ReadAt: now},
			{Scope: "pool", Percent: new(7.0), ReadAt: now},
		}}
		s := service.New(
			host.Host{Home: t.TempDir(), Now: func() time.Time { return now }},
			func(host.Host) provider.List { return provider.Fixed() },
		)
		if err := WriteHistory(s, []usage.NamedAccount{{Account: account}, {}}, now); err != nil {
			t.Fatal(err)
		}
		history, err := s.Limits.History(account.ID, now.AddDate(0, 0, -30), now)
		if err != nil {
			t.Fatal(err)
		}
		for _, l := range account.Limits {
			series := history.Of(l)
			last := len(series.Times) - 1
			if series.Times[last] != now.Unix() || series.Percent[last] != *l.Percent ||
				now.Unix()-series.Times[0] < 20*usage.OneDay {
				t.Errorf(
					"%s at %d o'clock: from %d to %d, ending at %g",
					l.Title(),
					hour,
					series.Times[0],
					series.Times[last],
					series.Percent[last],
				)
			}
			for i := range last {
				reset := slices.ContainsFunc(
					series.Resets,
					func(at int64) bool { return at > series.Times[i] && at <= series.Times[i+1] },
				)
				if series.Percent[i] > 100 || (series.Percent[i+1] < series.Percent[i] && !reset) {
					t.Fatalf("%s goes from %g to %g with no reset", l.Title(), series.Percent[i], series.Percent[i+1])
				}
			}
		}
	}
}
