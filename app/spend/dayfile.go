package spend

import (
	"cmp"
	"encoding/binary"
	"hash/maphash"
	"math/bits"
	"slices"
)

// discarded is the label of a record that takes an event back.
const discarded = -1

// memorySeed is for hashes that are never stored.
var memorySeed = maphash.MakeSeed()

// DayFile is one UTC day of the ledger, open for counting. Adding an event twice changes nothing, so any log
// can safely be read again. Events stay packed, at a quarter of the memory that a slice and a map of them would take.
type DayFile struct {
	// records has every version of each event. Only the latest counts.
	records  []byte
	outdated bool // some no longer do
	// places is a hash table by key. An entry is 1 more than the offset of that latest record, or 0.
	places []uint32
	keys   int

	labels  []*Label
	indexOf map[*Label]int64
}

// Clear removes the events and keeps their memory for reuse.
func (f *DayFile) Clear() {
	clear(f.places)
	clear(f.indexOf)
	f.records, f.outdated, f.keys, f.labels = f.records[:0], false, 0, nil
}

// Reserve makes room for packed events at once, since growing by steps would need twice the memory.
func (f *DayFile) Reserve(packs []Packed) {
	const dateSize = 2 // what a whole time takes beyond the time of day
	count, size := 0, 0
	for _, p := range packs {
		count, size = count+p.count, size+len(p.Records)+dateSize*p.count
	}
	f.records = slices.Grow(f.records, size)
	f.makeRoom(count)
}

// makeRoom keeps the table at most three quarters full with so many more keys.
func (f *DayFile) makeRoom(more int) {
	needed := (f.keys + more) * 4 / 3
	if needed < len(f.places) {
		return
	}
	old := f.places
	f.places = make([]uint32, 1<<bits.Len(uint(max(needed, 32))))
	for _, place := range old {
		if place != 0 {
			*f.placeOf(f.keyAt(place)) = place
		}
	}
}

// placeOf is the table's entry for a key, or the empty one that it would take.
func (f *DayFile) placeOf(key uint64) *uint32 {
	for i := maphash.Comparable(memorySeed, key); ; i++ {
		if place := &f.places[i&uint64(len(f.places)-1)]; *place == 0 || f.keyAt(*place) == key {
			return place
		}
	}
}

func (f *DayFile) keyAt(place uint32) uint64 { return binary.LittleEndian.Uint64(f.records[place-1:]) }

// eventAt gives the zero Event for a discarded one, and the place of the next record.
func (f *DayFile) eventAt(place uint32) (e Event, next uint32) {
	label, rest, _ := readRecord(f.records[place-1:], &e)
	if next = uint32(len(f.records)-len(rest)) + 1; label == discarded {
		return Event{}, next
	}
	e.Label = f.labels[label]
	return e, next
}

func (f *DayFile) put(place *uint32, e *Event, label int64) {
	if f.outdated = f.outdated || *place != 0; *place == 0 {
		f.keys++
	}
	*place, f.records = uint32(len(f.records))+1, appendRecord(f.records, e, label)
}

func (f *DayFile) labelIndex(label *Label) int64 {
	index, known := f.indexOf[label]
	if !known {
		if f.indexOf == nil {
			f.indexOf = map[*Label]int64{}
		}
		index = int64(len(f.labels))
		f.indexOf[label], f.labels = index, append(f.labels, label)
	}
	return index
}

// Add counts an event. It returns what stood under its key before, if anything, and what does now.
func (f *DayFile) Add(e Event) (before, after Event) {
	f.makeRoom(1)
	place := f.placeOf(e.Key)
	if *place != 0 {
		if before, _ = f.eventAt(*place); before.Label != nil {
			e = before.Merge(e)
		}
	}
	if e != before {
		f.put(place, &e, f.labelIndex(e.Label))
	}
	return before, e
}

// Find returns the event with that key, or the zero Event.
func (f *DayFile) Find(key uint64) (e Event) {
	if f.keys > 0 {
		if place := *f.placeOf(key); place != 0 {
			e, _ = f.eventAt(place)
		}
	}
	return e
}

// Discard removes the event with that key, and reports whether there was one.
func (f *DayFile) Discard(key uint64) bool {
	known := f.Find(key).Label != nil
	if known {
		f.put(f.placeOf(key), &Event{Key: key}, discarded)
	}
	return known
}

// Labels are those of the events, also of any that have been replaced.
func (f *DayFile) Labels() []*Label { return f.labels }

// Events ranges over the events, in the order in which they last changed.
func (f *DayFile) Events(yield func(Event) bool) {
	f.placedEvents(func(_ uint32, e Event) bool { return yield(e) })
}

func (f *DayFile) placedEvents(yield func(uint32, Event) bool) {
	for place := uint32(1); int(place) <= len(f.records); {
		e, next := f.eventAt(place)
		if e.Label != nil && (!f.outdated || *f.placeOf(e.Key) == place) && !yield(place, e) {
			return
		}
		place = next
	}
}

// Pack gives the same bytes for the same events, in whatever order they came.
func (f *DayFile) Pack() Packed {
	type entry struct{ timeOfDay, place uint32 }
	order := make([]entry, 0, f.keys)
	for place, e := range f.placedEvents {
		order = append(order, entry{uint32(e.At % (daySeconds * 1000)), place})
	}
	slices.SortFunc(order, func(a, b entry) int {
		if a.timeOfDay != b.timeOfDay {
			return cmp.Compare(a.timeOfDay, b.timeOfDay)
		}
		return cmp.Compare(f.keyAt(a.place), f.keyAt(b.place))
	})
	packer := Packer{Packed: Packed{Records: make([]byte, 0, len(f.records))}}
	var label Label
	for _, next := range order {
		e, _ := f.eventAt(next.place)
		label = *e.Label
		e.Label, label.Guessed = &label, false
		packer.Add(e)
	}
	return packer.Packed
}
