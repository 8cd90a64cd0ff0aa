package report

import (
	"testing"

	"brimline/app/forecast"
	"brimline/app/forecast/share"
)

func TestAnEarlySizeIsGivenOnlyIfTheRowsFitIt(t *testing.T) {
	early := forecast.Size{USD: 40, Doubt: 0.1, Sittings: 1}
	settled := forecast.Size{USD: 40, Doubt: 0.1, Sittings: 9}
	for name, c := range map[string]struct {
		size  forecast.Size
		w     share.Window
		given bool
	}{
		"$8 for 20%":          {early, share.Window{Used: new(20.0), USD: 8}, true},
		"$2 for 20%":          {early, share.Window{Used: new(20.0), USD: 2}, false},
		"$20 for 20%":         {early, share.Window{Used: new(20.0), USD: 20}, false},
		"$12 not read yet":    {early, share.Window{Used: new(20.0), USD: 20, UnreadUSD: 12}, true},
		"15% elsewhere":       {early, share.Window{Used: new(20.0), USD: 2, Elsewhere: new(15.0)}, true},
		"a window that's off": {settled, share.Window{Used: new(20.0), USD: 2}, true},
	} {
		got := sizeOf(c.size, c.w)
		if (got != nil) != c.given {
			t.Errorf("%s: got %+v", name, got)
		}
	}
}
