package ledger

import (
	"maps"
	"slices"

	"brimline/app/spend"
)

// joinAcrossMidnight moves a reply that has copies in two UTC days to the earlier one,
// since keys are otherwise compared only within a day.
func joinAcrossMidnight(store Reader, events map[spend.Day][]spend.Packed) {
	// Each midnight is named by the day that it starts. Of the replies before it, only the times are kept, by key.
	before := map[spend.Day]map[uint64]int64{}
	after := map[spend.Day][]spend.Event{}
	collect := func(e spend.Event) {
		day := e.UTCDay()
		if spend.UTCDay(e.At-spend.LongestReply) < day {
			e.Label = new(*e.Label) // or it would pin all the labels of its day
			after[day] = append(after[day], e)
		} else if spend.UTCDay(e.At+spend.LongestReply) > day {
			if before[day+1] == nil {
				before[day+1] = map[uint64]int64{}
			}
			before[day+1][e.Key] = e.At
		}
	}
	for day, packs := range events {
		for _, packed := range packs {
			if packed.NearMidnight {
				_ = packed.Each(day, collect) // entering the day reports any fault
			}
		}
	}
	adjacent := map[spend.Day]bool{}
	for _, midnight := range slices.AppendSeq(slices.Collect(maps.Keys(before)), maps.Keys(after)) {
		adjacent[midnight-1], adjacent[midnight] = true, true
	}
	for day := range adjacent {
		_ = store.ReadDay(day, collect)
	}
	for midnight, later := range after {
		var moved spend.Packer
		var left spend.Packed
		for _, e := range later {
			e.At = before[midnight][e.Key]
			if e.At != 0 {
				moved.Add(e)
				left.Discarded = append(left.Discarded, e.Key)
			}
		}
		if left.Discarded != nil {
			events[midnight-1], events[midnight] = append(events[midnight-1], moved.Packed), append(
				events[midnight],
				left,
			)
		}
	}
}
