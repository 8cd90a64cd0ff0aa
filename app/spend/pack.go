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
}

func numbers(e *Event, label *int64) [10]*int64 {
	return [...]*int64{&e.At, label, &e.Input, &e.CacheRead, &e.CacheWrite, &e.CacheWrite1h, &e.Output,
		&e.ExtraCalls, &e.Searches, &e.Ticks}
}

func appendRecord(records []byte, e *Event, label int64) []byte {
	fields := numbers(e, &label)
	return appendNumbers(binary.LittleEndian.AppendUint64(records, e.Key), fields[:]...)
}

func readRecord(records []byte, e *Event) (label int64, rest []byte, ok bool) {
	if len(records) < keySize {
		return 0, nil, false
	}
	e.Key = binary.LittleEndian.Uint64(records)
	fields := numbers(e, &label)
	rest, ok = readNumbers(records[keySize:], fields[:]...)
	return label, rest, ok
}

func appendNumbers(data []byte, numbers ...*int64) []byte {
	for _, n := range numbers {
		data = binary.AppendUvarint(data, uint64(*n))
	}
	return data
}

func readNumbers(data []byte, numbers ...*int64) (rest []byte, ok bool) {
	for _, number := range numbers {
		n, size := binary.Uvarint(data)
		if size <= 0 {
			return nil, false
		}
		*number = int64(n)
		data = data[size:]
	}
	return data, true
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
	p.NearMidnight = p.NearMidnight || UTCDay(e.At-LongestReply) != UTCDay(e.At+LongestReply)
	e.At %= daySeconds * 1000
	p.Records = appendRecord(p.Records, &e, index)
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
	for records := p.Records; len(records) > 0; {
		index, rest, ok := readRecord(records, &e)
		if !ok || uint64(index) >= uint64(len(p.Labels)) {
			return errBadRecord
		}
		records = rest
		e.At += int64(day) * daySeconds * 1000
		e.Label = &p.Labels[index]
		visit(e)
	}
	return nil
}

// EachAmended is Each for a day with an amendment, whose events replace those of the same key. Both are in order of
// time, and so is the visit.
func (p Packed) EachAmended(amendment Packed, day Day, visit func(Event)) error {
	if len(amendment.Records) == 0 {
		return p.Each(day, visit)
	}
	var newer DayFile
	if err := amendment.Each(day, func(e Event) { newer.Add(e) }); err != nil {
		return err
	}
	waiting := slices.Collect(newer.Events)
	err := p.Each(day, func(e Event) {
		for ; len(waiting) > 0 && byTime(&waiting[0], &e) < 0; waiting = waiting[1:] {
			visit(waiting[0])
		}
		if newer.Find(e.Key).Label == nil {
			visit(e)
		}
	})
	for _, e := range waiting {
		visit(e)
	}
	return err
}

func byTime(a, b *Event) int { return cmp.Or(cmp.Compare(a.At, b.At), cmp.Compare(a.Key, b.Key)) }
