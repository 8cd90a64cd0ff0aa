package guard_test

import (
	"strconv"
	"testing"
	"time"

	"brimline/app/guard"
	"brimline/app/usage"
)

var noon = time.Date(2026, 3, 2, 12, 0, 0, 0, time.UTC)

func TestASessionNeedsReadingsOnlyWhileItWorks(t *testing.T) {
	var arming guard.Arming
	ref := usage.AccountRef{Provider: "claude"}
	for _, key := range []string{"working", "ended"} {
		arming.Set(key, guard.Session{AccountRef: ref, Armed: true}, noon)
	}
	now := noon
	for range 30 {
		now = now.AddDate(0, 0, 1)
		if arming.NeedsRenewal("working", ref, now) {
			arming.Renew("working", ref, now)
		}
	}
	afterHold := now.Add(guard.HookTimeout - time.Hour)
	if len(arming.ArmedSessions(afterHold)) != 1 ||
		!arming.Covers("ended", now) {
		t.Errorf("after a month: %+v", arming)
	}
}

func TestRecordsKeepTheNewestFiveHundred(t *testing.T) {
	var arming guard.Arming
	var pauses guard.Pauses
	var checkpoint guard.Checkpoint
	for i := range 600 {
		at := noon.Add(time.Duration(i) * time.Second)
		arming.Set(strconv.Itoa(i), guard.Session{Armed: true}, at)
		pauses.Record(guard.Pause{Start: at})
		checkpoint.Advance(guard.Checkpoint{Done: []string{strconv.Itoa(i)}})
	}
	if len(arming.Sessions) != 500 || arming.Covers("99", noon) || !arming.Covers("100", noon) {
		t.Errorf("%d sessions are kept", len(arming.Sessions))
	}
	if len(pauses.Pauses) != 500 || !pauses.Pauses[0].Start.Equal(noon.Add(100*time.Second)) {
		t.Errorf("%d pauses are kept, from %s", len(pauses.Pauses), pauses.Pauses[0].Start)
	}
	if len(checkpoint.Done) != 500 || checkpoint.Done[0] != "100" {
		t.Errorf("%d steps are kept, from %s", len(checkpoint.Done), checkpoint.Done[0])
	}
}
