package spend_test

import (
	"cmp"
	"math/rand/v2"
	"slices"
	"testing"

	"brimline/app/spend"
)

func TestATimelineGivesItsEventsInOrderOfTime(t *testing.T) {
	random := rand.New(rand.NewPCG(7, 7))
	labels := []*spend.Label{{Model: "a"}, {Model: "b", Session: "s"}}
	var timeline spend.Timeline
	var got, want []spend.Event
	for range 10_000 { // several blocks
		e := spend.Event{Key: random.Uint64(), Label: labels[random.IntN(2)]}
		e.At = spend.Day(20820).UnixMilli() + random.Int64N(1000)*86_400
		e.Output = random.Int64N(1 << random.IntN(34))
		timeline.Add(e)
		want = append(want, e)
	}
	slices.SortStableFunc(want, func(a, b spend.Event) int { return cmp.Compare(a.At, b.At) })
	timeline.Each(func(e spend.Event) { got = append(got, e) })
	if !slices.Equal(got, want) {
		t.Error("the events or their order differ")
	}
}

func FuzzPackedRecords(f *testing.F) {
	var packer spend.Packer
	packer.Add(spend.Event{Key: 1, At: 1000, Label: &spend.Label{}, Tokens: spend.Tokens{Output: 300}})
	f.Add(packer.Records)
	f.Fuzz(func(t *testing.T, records []byte) {
		packed := spend.Packed{Labels: []spend.Label{{Model: "a"}}, Records: records}
		_ = packed.Each(0, func(e spend.Event) {
			if e.Label.Model != "a" {
				t.Errorf("an event has the label %+v", e.Label)
			}
		})
	})
}
