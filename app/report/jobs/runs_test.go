package jobs

import (
	"testing"
	"time"

	"brimline/app/report"
)

func TestATimeOfDayIsTheNextOneOrRefused(t *testing.T) {
	berlin, err := time.LoadLocation("Europe/Berlin")
	if err != nil {
		t.Fatal(err)
	}
	// Clocks there go ahead at 02:00 on 28 March 2027, and back at 03:00 on 31 October.
	for _, c := range []struct{ now, given, want string }{
		{"01-04 22:00", "08:00", "01-05 08:00"},
		{"01-04 01:00", " 8 AM", "01-04 08:00"},
		{"01-04 08:00", "08:00", "01-05 08:00"},
		{"01-04 12:00", "8:30pm", "01-04 20:30"},
		{"03-27 22:00", "08:00", "03-28 08:00"},
		{"03-27 22:00", "02:30", ""},
		{"10-30 22:00", "02:30", ""},
		{"01-04 22:00", "8:00", ""},
		{"01-04 22:00", "24:00", ""},
	} {
		now, _ := time.ParseInLocation("2006-01-02 15:04", "2027-"+c.now, berlin)
		if got, err := report.ParseAhead("--at", c.given, now); (err != nil) != (c.want == "") ||
			(err == nil && got.Format("01-02 15:04") != c.want) {
			t.Errorf("%q at %s: got %v, %v", c.given, c.now, got, err)
		}
	}
}
