package jobs

import (
	"testing"
	"time"

	"brimline/app/forecast/share"
	"brimline/app/guard/job"
	"brimline/app/report"
	"brimline/app/spend"
	"brimline/app/usage"
)

func TestAReadingInTheSecondOfAJobsEndGivesItsShare(t *testing.T) {
	second := time.Date(2027, 1, 5, 9, 33, 48, 0, time.UTC)
	record := job.Record{
		Sessions: []string{usage.ShortHash("a")},
		Start:    second.Add(-time.Minute),
		End:      second.Add(400 * time.Millisecond),
	}
	slots := share.Slots{{At: record.Start.Unix(), Amount: share.Amount{Points: 2}}}
	window := share.Window{
		Start:       second.Add(-time.Hour),
		End:         second.Add(4 * time.Hour),
		SlotSeconds: 900,
		Used:        new(12.0),
		Rows:        []share.Row{{Label: spend.Label{Session: "a"}, Slots: slots}},
	}
	v := Of(report.View{Now: second.Add(time.Second)})

	window.ReadAt = second
	percent, known := v.storedShare(record, []share.Window{window})
	if !known || percent != 2 {
		t.Errorf("got %v, %v", percent, known)
	}

	window.ReadAt = second.Add(-time.Second)
	_, known = v.storedShare(record, []share.Window{window})
	if known {
		t.Error("a reading from before the job's end gave its share")
	}
}
