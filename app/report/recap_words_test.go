package report_test

import (
	"testing"

	"brimline/app/report"
)

func TestAPlanWithPastWindowsAndNoReadingHasNoLineOfUse(t *testing.T) {
	for _, line := range (report.PlanRecap{ElsewherePercent: new(40.0)}).Lines() {
		t.Errorf("got %+v", line)
	}
}
