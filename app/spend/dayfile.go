package spend

import (
	"cmp"
	"encoding/binary"
	"hash/maphash"
	"slices"
)

const (
	// discarded is the label of a record that takes an event back.
	discarded = -1
	// Records are kept in blocks, since a growing slice would need twice their memory.
	blockSize, maxRecordSize = 1 << 16, keySize + 10*binary.MaxVarintLen64
)

// memorySeed is for hashes that are never stored.
var memorySeed = maphash.MakeSeed()

// DayFile is one UTC day of the ledger, open for counting. Adding an event twice changes nothing, so any log
// can safely be read again. Events stay packed, since a slice and a map of them would take far more memory.
type DayFile struct {
	// blocks have a record for every version of each event. Only the latest counts.
	blocks   [][]byte
	outdated bool // some no longer do
	// places is a hash table by key. An entry is the place of that latest record, counted from 1 over all blocks, or 0.
	places []uint32
	keys   int

	labels  []*Label
	indexOf map[*Label]int64
}

// Clear removes the events, and keeps the table for reuse.
func (f *DayFile) Clear() {
	clear(f.places)
	*f = DayFile{places: f.places}
}

// makeRoom keeps the table at most three quarters full.
func (f *DayFile) makeRoom() {
	if f.keys < len(f.places)/4*3 {
		return
	}
	old := f.places
	f.places = make([]uint32, max(2*len(old), 64))
	for _, place := range old {
		if place != 0 {
			*f.placeOf(f.keyAt(place)) = place
		}
	}
}

// placeOf is the table's entry for a key, or the empty one that it would take.
func (f *DayFile) placeOf(key uint64) *uint32 {
	for i := maphash.Comparable(memorySeed, key); ; i++ {
		place := &f.places[i&uint64(len(f.places)-1)]
		if *place == 0 || f.keyAt(*place) == key {
			return place
		}
	}
}

func (f *DayFile) recordAt(place uint32) []byte {
	return f.blocks[(place-1)/blockSize][(place-1)%blockSize:]
}

func (f *DayFile) keyAt(place uint32) uint64 { return binary.LittleEndian.Uint64(f.recordAt(place)) }

// eventAt gives the zero Event for a discarded one, and the size of the record.
func (f *DayFile) eventAt(place uint32) (e Event, size int) {
	record := f.recordAt(place)
	label, rest, _ := readRecord(record, &e)
	size = len(record) - len(rest)
	if label == discarded {
		return Event{}, size
	}
	e.Label = f.labels[label]
	return e, size
}

func (f *DayFile) put(place *uint32, e *Event, label int64) {
	f.outdated = f.outdated || *place != 0
	if *place == 0 {
		f.keys++
	}
	if len(f.blocks) == 0 {
		f.blocks = [][]byte{nil} // most days are small, so the first grows as needed
	} else if len(f.blocks[len(f.blocks)-1]) > blockSize-maxRecordSize {
		f.blocks = append(f.blocks, make([]byte, 0, blockSize))
	}
	last := len(f.blocks) - 1
	*place = uint32(last*blockSize + len(f.blocks[last]) + 1)
	f.blocks[last] = appendRecord(f.blocks[last], e, label)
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
	f.makeRoom()
	place := f.placeOf(e.Key)
	if *place != 0 {
		before, _ = f.eventAt(*place)
		if before.Label != nil {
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
		place := *f.placeOf(key)
		if place != 0 {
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
	for i, block := range f.blocks {
		for offset := 0; offset < len(block); {
			place := uint32(i*blockSize + offset + 1)
			e, size := f.eventAt(place)
			if e.Label != nil && (!f.outdated || *f.placeOf(e.Key) == place) && !yield(place, e) {
				return
			}
			offset += size
		}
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
	var packer Packer
	if len(f.blocks) > 1 {
		packer.Records = make([]byte, 0, len(f.blocks)*blockSize)
	}
	var label Label
	for _, next := range order {
		e, _ := f.eventAt(next.place)
		label = *e.Label
		e.Label = &label
		label.Guessed = false
		packer.Add(e)
	}
	return packer.Packed
}
