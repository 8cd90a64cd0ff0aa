package report_test

import (
	"testing"
	"time"

	"brimline/app/report"
)

func TestTimesInThePast(t *testing.T) {
	now := time.Date(2027, 1, 2, 7, 30, 0, 0, time.FixedZone("", 9*3600))
	for given, want := range map[string]string{
		"22:00":                "Jan 1 22:00",
		"7:00":                 "Jan 2 07:00",
		"10PM":                 "Jan 1 22:00",
		"12h":                  "Jan 1 19:30",
		"1h30m":                "Jan 2 06:00",
		"Yesterday":            "Jan 1 00:00",
		"today":                "Jan 2 00:00",
		"30d":                  "Dec 3 07:30",
		"2w":                   "Dec 19 07:30",
		"2026-12-24":           "Dec 24 00:00",
		"2027-01-01T12:00:00Z": "Jan 1 21:00",
		"12":                   "", "-3h": "", "0d": "", "25:00": "", "2027-01-03": "", "200d": "", "": "",
	} {
		at, err := report.ParsePast("--since", given, now)
		if (err != nil) != (want == "") || (err == nil && at.In(now.Location()).Format("Jan 2 15:04") != want) {
			t.Errorf("%q gives %s, %v", given, at, err)
		}
	}
}
