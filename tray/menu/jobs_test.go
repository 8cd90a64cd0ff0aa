package menu_test

import (
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"brimline/app/guard/job"
	"brimline/app/report"
	"brimline/app/report/jobs"
	"brimline/tray/menu"
)

func TestJobsUnderWayAndInTroubleComeFirst(t *testing.T) {
	began := now.Add(-time.Hour)
	used := job.Use{Percent: 6, Weight: 1, Rated: true}
	records := []job.Record{
		{Name: "tax.py", Outcome: job.OutcomeDenied, Denied: 3, Start: began},
		{Name: "cart.py", Outcome: job.OutcomeRunning, Start: began, Guarded: true, Use: used, Budget: 20},
		{Name: "user.py", Outcome: job.OutcomeFinished, Start: began},
	}
	v := report.View{Now: now}
	var got []string
	for _, row := range menu.Build(menu.State{View: v, Jobs: jobs.Of(v).Jobs(records, now.Add(-day))}).Rows {
		if row.Text == "Jobs: 1 finished, 1 needs you, 1 running" {
			for _, item := range row.Items {
				got = append(got, item.Text)
			}
		}
	}
	want := []string{"cart.py · running · ~6% of 20%", "tax.py · 3 calls were denied", "user.py · finished"}
	diff := cmp.Diff(want, got)
	if diff != "" {
		t.Error(diff)
	}
}
