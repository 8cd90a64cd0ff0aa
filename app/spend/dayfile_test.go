package spend_test

import (
	"bytes"
	"math/rand/v2"
	"testing"

	"brimline/app/spend"
)

func TestADayHoldsWhatAMapOfItsEventsWould(t *testing.T) {
	random := rand.New(rand.NewPCG(7, 7))
	labels := []*spend.Label{{Model: "a"}, {Model: "b", Session: "s"}}
	const day spend.Day = 20820
	var file spend.DayFile
	for _, keys := range []uint64{10, 20_000, 300} { // one block, many, and then a table that is used again
		file.Clear()
		want := map[uint64]spend.Event{}
		for range 3 * keys {
			e := spend.Event{
				Key:   random.Uint64N(keys),
				At:    int64(day)*86_400_000 + random.Int64N(1000),
				Label: labels[random.IntN(2)],
			}
			old, known := want[e.Key]
			e.Output = random.Int64N(1 << random.IntN(34))
			if random.IntN(10) == 0 {
				delete(want, e.Key)
				if file.Discard(e.Key) != known {
					t.Fatalf("discarding %d did not report %v", e.Key, known)
				}
				continue
			}
			want[e.Key] = e
			if known {
				want[e.Key] = old.Merge(e)
			}
			if before, after := file.Add(e); before != old || after != want[e.Key] {
				t.Fatalf("%+v became %+v, want %+v and %+v", before, after, old, want[e.Key])
			}
		}
		var shuffled spend.DayFile
		for _, e := range want {
			shuffled.Add(e)
		}
		for e := range file.Events {
			if e != want[e.Key] || e != file.Find(e.Key) {
				t.Fatalf("%+v is listed, want %+v", e, want[e.Key])
			}
			delete(want, e.Key)
		}
		if len(want) > 0 || !bytes.Equal(file.Pack().Records, shuffled.Pack().Records) {
			t.Errorf("%d events are missing, or the order of adding changes the bytes", len(want))
		}
	}
}

func FuzzPackedRecords(f *testing.F) {
	var packer spend.Packer
	packer.Add(spend.Event{Key: 1, At: 1000, Label: &spend.Label{}, Tokens: spend.Tokens{Output: 300}})
	f.Add(packer.Records)
	f.Fuzz(func(t *testing.T, records []byte) {
		packed := spend.Packed{Labels: []spend.Label{{Model: "a"}}, Records: records}
		var file spend.DayFile
		keys := map[uint64]bool{}
		_ = packed.EachAmended(packed, 0, func(e spend.Event) {
			file.Add(e)
			keys[e.Key] = true
		})
		count := 0
		if err := file.Pack().Each(0, func(spend.Event) { count++ }); err != nil || count != len(keys) {
			t.Errorf("%d events (%v) were packed, want %d", count, err, len(keys))
		}
		for _, day := range packed.Rows() {
			for row := range day.Rows {
				if row.Model != "a" {
					t.Errorf("a row has the label %+v", row.Label)
				}
			}
		}
	})
}
