package spend

import (
	"cmp"
	"encoding/binary"
	"errors"
	"slices"
)

const keySize = 8

var errBadRecord = errors.New("a record is cut short or has no label")

// Packed holds the events of one UTC day, at about 25 bytes each.
type Packed struct {
	Labels []Label
	// Records has, for each event, its key and then the varints that numbers lists.
	Records []byte
}

func numbers(e *Event, label *int64) [10]*int64 {
	return [...]*int64{&e.At, label, &e.Input, &e.CacheRead, &e.CacheWrite, &e.CacheWrite1h, &e.Output,
		&e.ExtraCalls, &e.Searches, &e.Ticks}
}

// Packer builds a Packed.
type Packer struct {
	Packed
	places map[Label]int64
	last   int64
}

// Add appends an event, and copies its label.
func (p *Packer) Add(e Event) {
	place := p.place(e.Label)
	e.At %= daySeconds * 1000
	p.Records = binary.LittleEndian.AppendUint64(p.Records, e.Key)
	for _, n := range numbers(&e, &place) {
		p.Records = binary.AppendUvarint(p.Records, uint64(*n))
	}
}

func (p *Packer) place(label *Label) int64 {
	if p.places == nil {
		p.places = map[Label]int64{}
	} else if p.Labels[p.last] == *label {
		return p.last
	}
	place, known := p.places[*label]
	if !known {
		place = int64(len(p.Labels))
		p.places[*label], p.Labels = place, append(p.Labels, *label)
	}
	p.last = place
	return place
}

// Each visits the events, which belong to the given day.
func (p Packed) Each(day Day, visit func(Event)) error {
	var e Event
	var place int64
	fields := numbers(&e, &place)
	for rest := p.Records; len(rest) > 0; {
		if len(rest) < keySize {
			return errBadRecord
		}
		e.Key, rest = binary.LittleEndian.Uint64(rest), rest[keySize:]
		for _, field := range fields {
			n, size := binary.Uvarint(rest)
			if size <= 0 {
				return errBadRecord
			}
			*field, rest = int64(n), rest[size:]
		}
		if place < 0 || place >= int64(len(p.Labels)) {
			return errBadRecord
		}
		e.At += int64(day) * daySeconds * 1000
		e.Label = &p.Labels[place]
		visit(e)
	}
	return nil
}

// DayFile is one UTC day of the ledger, open for counting. Adding an event twice
// changes nothing, so any log can safely be read again.
type DayFile struct {
	Events []Event
	places map[uint64]int32
}

// Clear empties the page and keeps its memory.
func (p *DayFile) Clear() {
	p.Events = p.Events[:0]
	clear(p.places)
}

// Add counts an event. It returns what stood under its key before, if anything, and what does now.
func (p *DayFile) Add(e Event) (before, after Event) {
	if i, known := p.places[e.Key]; known {
		before = p.Events[i]
		p.Events[i] = before.Merge(e)
		return before, p.Events[i]
	}
	if p.places == nil {
		p.places = map[uint64]int32{}
	}
	p.places[e.Key], p.Events = int32(len(p.Events)), append(p.Events, e)
	return Event{}, e
}

// Pack gives the same bytes for the same events, in whatever order they came.
func (p *DayFile) Pack() Packed {
	order := make([]*Event, len(p.Events))
	for i := range order {
		order[i] = &p.Events[i]
	}
	slices.SortFunc(order, func(a, b *Event) int { return cmp.Or(cmp.Compare(a.At, b.At), cmp.Compare(a.Key, b.Key)) })
	var packer Packer
	for _, e := range order {
		packer.Add(*e)
	}
	return packer.Packed
}
