package sharestore

import (
	"encoding/json"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"brimline/app/forecast/share"
	"brimline/app/spend"
)

func fullWindow() share.Window {
	start := time.Date(2026, time.March, 2, 9, 0, 0, 0, time.UTC)
	slots := share.Slots{{At: start.Unix(), Amount: share.Amount{Points: 1.5, USD: 0.25}}, {At: start.Unix() + 900}}
	label := spend.Label{Source: "a", Session: "s", Agent: "b", Project: `"<shöp>\`, Model: "m", Machine: "box"}
	row := share.Row{Label: label, Unread: 1, Unpriced: true, Unrated: true, Started: 17, Last: 18, Slots: slots}
	row.Amount = share.Amount{Points: 3, USD: 1e-7}
	return share.Window{
		Method: 1, Seconds: 18000, Scope: "Opus", Start: start, End: start.Add(5 * time.Hour), Restarted: true,
		Used: new(41.5), ReadAt: start.Add(time.Hour), Readings: slots, USD: 12.5, UnreadUSD: 2, Rated: true,
		Unread: 3, UnreadHigh: 4, Elsewhere: new(-0.5), ElsewhereSlots: slots[:1], Confidence: share.ConfidenceHigh,
		Unassigned: 5, Unreached: []share.Unreached{{Name: "box", Since: start}}, Gap: &share.Gap{From: start},
		SlotSeconds: 900, Rows: []share.Row{row, {Slots: slots}},
		Causes: map[share.Cause]share.CauseTotal{"long_context": {Session: "s", SessionPoints: 2}},
	}
}

func TestAWindowIsReadAsItWasWritten(t *testing.T) {
	for _, want := range []share.Window{fullWindow(), {SlotSeconds: 900}} {
		compact, _ := json.Marshal(want)
		indented, _ := json.MarshalIndent(want, "", "  ")
		for _, data := range [][]byte{compact, indented} {
			var got share.Window
			if err := decodeWindow(data, &got); err != nil {
				t.Fatal(err)
			}
			diff := cmp.Diff(want, got)
			if diff != "" {
				t.Error(diff)
			}
		}
		for size := range len(compact) {
			if decodeWindow(compact[:size], new(share.Window)) == nil {
				t.Errorf("a file that was cut short was accepted: %s", compact[:size])
			}
		}
	}
}

// FuzzWindow holds the decoder to encoding/json, on any window that both accept once it has been written again.
func FuzzWindow(f *testing.F) {
	seed, _ := json.Marshal(fullWindow())
	f.Add(seed)
	f.Fuzz(func(t *testing.T, data []byte) {
		var first, got, want share.Window
		if decodeWindow(data, &first) != nil {
			return
		}
		written, err := json.Marshal(first)
		if err != nil || json.Unmarshal(written, &want) != nil || decodeWindow(written, &got) != nil {
			return
		}
		diff := cmp.Diff(want, got)
		if diff != "" {
			t.Error(diff)
		}
	})
}
