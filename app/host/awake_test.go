package host

import (
	"testing"
	"testing/fstest"
)

func TestOnlyTheMachinesOwnBatteryCounts(t *testing.T) {
	supplies := fstest.MapFS{
		"BAT0/status":  {Data: []byte("Not charging\n")},
		"mouse/status": {Data: []byte("Discharging\n")},
		"mouse/scope":  {Data: []byte("Device\n")},
	}
	if onBattery(supplies) {
		t.Error("a machine on mains power is taken to be on battery")
	}
	supplies["BAT0/status"].Data = []byte("Discharging\n")
	if !onBattery(supplies) {
		t.Error("a machine on battery is taken to be on mains power")
	}
}
