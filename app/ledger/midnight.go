package ledger

import (
	"brimline/app/spend"
)

// joinAcrossMidnight moves a reply that has copies in two UTC days to the earlier one,
// since keys are otherwise compared only within a day.
func joinAcrossMidnight(store Reader, events map[spend.Day][]spend.Packed) {
	// Each midnight is named by the day that it starts.
	before, after := map[spend.Day][]spend.Event{}, map[spend.Day][]spend.Event{}
	collect := func(e spend.Event) {
		if day := e.UTCDay(); spend.UTCDay(e.At-spend.LongestReply) < day {
			after[day] = append(after[day], e)
		} else if spend.UTCDay(e.At+spend.LongestReply) > day {
			before[day+1] = append(before[day+1], e)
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
	for _, side := range []map[spend.Day][]spend.Event{before, after} {
		for midnight := range side {
			adjacent[midnight-1], adjacent[midnight] = true, true
		}
	}
	for day := range adjacent {
		_ = store.ReadDay(day, collect)
	}
	for midnight, later := range after {
		began := map[uint64]int64{}
		for _, e := range before[midnight] {
			began[e.Key] = e.At
		}
		var moved spend.Packer
		var left spend.Packed
		for _, e := range later {
			if e.At = began[e.Key]; e.At != 0 {
				moved.Add(e)
				left.Discarded = append(left.Discarded, e.Key)
			}
		}
		if left.Discarded != nil {
			events[midnight-1], events[midnight] = append(events[midnight-1], moved.Packed), append(events[midnight], left)
		}
	}
}
