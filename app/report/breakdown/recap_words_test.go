package breakdown_test

import (
	"testing"

	"brimline/app/report/breakdown"
)

func TestAPlanWithPastWindowsAndNoReadingHasNoLineOfUse(t *testing.T) {
	for _, line := range (breakdown.PlanRecap{ElsewherePercent: new(40.0)}).Lines() {
		t.Errorf("got %+v", line)
	}
}
