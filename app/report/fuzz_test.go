package report_test

import (
	"testing"
	"time"

	"brimline/app/report"
	"brimline/app/usage"
)

// FuzzTypedValues gives the same text to every flag that takes a time or a size. What is accepted must be in range.
func FuzzTypedValues(f *testing.F) {
	for _, typed := range []string{
		"22:00", "8am", "12h", "30d", "yesterday", "2026-03-01", "20%", "NaN", "9999999999d",
	} {
		f.Add(typed)
	}
	now := time.Date(2026, 3, 2, 12, 0, 0, 0, time.UTC)
	f.Fuzz(func(t *testing.T, typed string) {
		if at, err := report.ParsePast("--since", typed, now); err == nil && at.After(now) {
			t.Errorf("%s is not past", at)
		}
		if at, err := report.ParseAhead("--at", typed, now); err == nil &&
			(!at.After(now) || at.After(now.AddDate(0, 0, 1))) {
			t.Errorf("%s is not within a day", at)
		}
		for _, parse := range []func(what, s string) (float64, error){usage.ParsePoints, usage.ParseReserve} {
			if n, err := parse("--need", typed); err == nil && (n != min(max(n, 0), 1e6)) {
				t.Errorf("%v points", n)
			}
		}
	})
}
