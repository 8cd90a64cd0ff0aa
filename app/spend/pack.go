package spend

import (
	"cmp"
	"encoding/binary"
	"errors"
	"slices"
	"time"
)

const (
	keySize = 8
	// LongestReply is how many milliseconds can lie between the lines of one reply.
	LongestReply = 3600 * 1000
)

var errBadRecord = errors.New("a record is cut short or has no label")

// ErrDamagedDay is a day file that fails its checksum.
var ErrDamagedDay = errors.New("a day of the ledger is damaged")

// DayReader reads one machine's day files.
type DayReader interface {
	// DayStamps has, for each day from the given one on, a number that changes when its file does.
	DayStamps(from Day) (map[Day]uint64, error)
	ReadDay(day Day, visit func(Event)) error
}

// Packed holds the events of one UTC day, at about 25 bytes each.
type Packed struct {
	Labels []Label
	// Records has, for each event, its key and then the varints that numbers lists.
	Records []byte

	// The rest is what a scan also passes on, and is not stored.

	// Discarded keys turned out to be no request. Retired ones are none if earlier Rules counted them.
	Discarded, Retired []uint64
	// Took is by the key of a recent request.
	Took map[uint64]time.Duration
	// NearMidnight means that an event is within LongestReply of the day's start or end.
	NearMidnight bool
	count        int
}

func numbers(e *Event, label *int64) [10]*int64 {
	return [...]*int64{&e.At, label, &e.Input, &e.CacheRead, &e.CacheWrite, &e.CacheWrite1h, &e.Output,
		&e.ExtraCalls, &e.Searches, &e.Ticks}
}

// Packer builds a Packed.
type Packer struct {
	Packed
	indexOf map[Label]int64
	last    int64
}

// Add appends an event, and copies its label.
func (p *Packer) Add(e Event) {
	index := p.labelIndex(e.Label)
	p.count++
	p.NearMidnight = p.NearMidnight || UTCDay(e.At-LongestReply) != UTCDay(e.At+LongestReply)
	e.At %= daySeconds * 1000
	p.Records = binary.LittleEndian.AppendUint64(p.Records, e.Key)
	fields := numbers(&e, &index)
	p.appendNumbers(fields[:]...)
}

func (p *Packer) labelIndex(label *Label) int64 {
	if p.indexOf == nil {
		p.indexOf = map[Label]int64{}
	} else if p.Labels[p.last] == *label {
		return p.last
	}
	index, known := p.indexOf[*label]
	if !known {
		index = int64(len(p.Labels))
		p.indexOf[*label], p.Labels = index, append(p.Labels, *label)
	}
	p.last = index
	return index
}

// Each visits the events, which belong to the given day.
func (p Packed) Each(day Day, visit func(Event)) error {
	var e Event
	var index int64
	fields := numbers(&e, &index)
	for rest := p.Records; len(rest) > 0; {
		if len(rest) < keySize {
			return errBadRecord
		}
		var ok bool
		e.Key = binary.LittleEndian.Uint64(rest)
		if rest, ok = readNumbers(rest[keySize:], fields[:]...); !ok || uint64(index) >= uint64(len(p.Labels)) {
			return errBadRecord
		}
		e.At += int64(day) * daySeconds * 1000
		e.Label = &p.Labels[index]
		visit(e)
	}
	return nil
}

// EachAmended is Each for a day with an amendment, whose events replace those of the same key. Both are in order of time, and so is the visit.
func (p Packed) EachAmended(amendment Packed, day Day, visit func(Event)) error {
	if len(amendment.Records) == 0 {
		return p.Each(day, visit)
	}
	var newer DayFile
	if err := amendment.Each(day, func(e Event) { newer.Add(e) }); err != nil {
		return err
	}
	waiting := newer.Events
	err := p.Each(day, func(e Event) {
		for ; len(waiting) > 0 && byTime(&waiting[0], &e) < 0; waiting = waiting[1:] {
			visit(waiting[0])
		}
		if _, replaced := newer.indexOf[e.Key]; !replaced {
			visit(e)
		}
	})
	for _, e := range waiting {
		visit(e)
	}
	return err
}

func byTime(a, b *Event) int { return cmp.Or(cmp.Compare(a.At, b.At), cmp.Compare(a.Key, b.Key)) }

// DayFile is one UTC day of the ledger, open for counting. Adding an event twice
// changes nothing, so any log can safely be read again.
type DayFile struct {
	Events  []Event
	indexOf map[uint64]int32
}

// Clear removes the events and keeps their memory for reuse.
func (f *DayFile) Clear() {
	f.Events = f.Events[:0]
	clear(f.indexOf)
}

// Reserve makes room for packed events at once, since growing by steps would need twice the memory.
func (f *DayFile) Reserve(packs []Packed) {
	count := 0
	for _, p := range packs {
		count += p.count
	}
	f.Events = slices.Grow(f.Events, count)
}

// Add counts an event. It returns what stood under its key before, if anything, and what does now.
func (f *DayFile) Add(e Event) (before, after Event) {
	if i, known := f.indexOf[e.Key]; known {
		before = f.Events[i]
		f.Events[i] = before.Merge(e)
		return before, f.Events[i]
	}
	if f.indexOf == nil {
		f.indexOf = map[uint64]int32{}
	}
	f.indexOf[e.Key], f.Events = int32(len(f.Events)), append(f.Events, e)
	return Event{}, e
}

// Find returns the event with that key, or the zero Event.
func (f *DayFile) Find(key uint64) Event {
	if i, known := f.indexOf[key]; known {
		return f.Events[i]
	}
	return Event{}
}

// Discard removes the event with that key, and reports whether there was one.
func (f *DayFile) Discard(key uint64) bool {
	i, known := f.indexOf[key]
	if known {
		last := len(f.Events) - 1
		f.Events[i], f.indexOf[f.Events[last].Key] = f.Events[last], i
		f.Events = f.Events[:last]
		delete(f.indexOf, key)
	}
	return known
}

// Pack gives the same bytes for the same events, in whatever order they came.
func (f *DayFile) Pack() Packed {
	order := make([]*Event, len(f.Events))
	for i := range order {
		order[i] = &f.Events[i]
	}
	slices.SortFunc(order, byTime)
	var packer Packer
	var label Label
	for _, e := range order {
		stored := *e
		label = *e.Label
		stored.Label, label.Guessed = &label, false
		packer.Add(stored)
	}
	return packer.Packed
}
