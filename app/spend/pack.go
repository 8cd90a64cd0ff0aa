package spend

import (
	"cmp"
	"encoding/binary"
	"errors"
	"slices"
	"time"
)

const (
	keySize          = 8
	numbersPerRecord = 10
	// LongestReply is how many milliseconds can lie between the lines of one reply.
	LongestReply = 3600 * 1000
	// RetiredRules is the last version of Rules that stored keys which the parsers now retire.
	RetiredRules = 0
)

var errBadRecord = errors.New("a record is cut short or has no label")

// UnixMilli is the day's midnight in UTC.
func (d Day) UnixMilli() int64 { return int64(d) * daySeconds * 1000 }

// Packed holds the events of one UTC day on their way to the ledger. At about 25 bytes each, a log with a million
// replies fits in memory.
type Packed struct {
	Labels []Label
	// Records has, for each event, its key and then the varints that numbers lists.
	Records []byte

	// Discarded keys turned out not to be requests.
	// Retired keys are removed only if they were counted under RetiredRules.
	Discarded, Retired []uint64
	// Took is how long each recent request took, by its key.
	Took map[uint64]time.Duration
}

func numbers(e *Event, label *int64) [numbersPerRecord]*int64 {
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

// skipRecord passes over one record without decoding it. A varint ends at a byte whose high bit is clear, so it counts
// such bytes.
func skipRecord(records []byte) (rest []byte) {
	end := keySize
	for ended := 0; ended < numbersPerRecord && end < len(records); end++ {
		ended += int(^records[end] >> 7)
	}
	return records[end:]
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
		p.indexOf[*label] = index
		p.Labels = append(p.Labels, *label)
	}
	p.last = index
	return index
}

// Each visits the events, which belong to the given day.
func (p Packed) Each(day Day, visit func(Event)) error {
	return p.EachOf(day, func(uint64) bool { return true }, visit)
}

// EachOf is Each for the events with the wanted keys. It passes over the others without decoding them.
func (p Packed) EachOf(day Day, wanted func(key uint64) bool, visit func(Event)) error {
	var e Event
	for records := p.Records; len(records) > 0; {
		if len(records) > keySize && !wanted(binary.LittleEndian.Uint64(records)) {
			records = skipRecord(records)
			continue
		}
		index, rest, ok := readRecord(records, &e)
		if !ok || uint64(index) >= uint64(len(p.Labels)) {
			return errBadRecord
		}
		records = rest
		e.At += day.UnixMilli()
		e.Label = &p.Labels[index]
		visit(e)
	}
	return nil
}

// Timeline puts the events of one UTC day in order of time. It keeps them packed, for the sake of a very large day.
type Timeline struct {
	day     Day
	labels  []*Label
	indexOf map[*Label]int64
	// blocks hold the records, since one growing slice would need twice their memory.
	blocks [][]byte
	places []place
}

const blockSize, maxRecordSize = 1 << 15, keySize + numbersPerRecord*binary.MaxVarintLen64

type place struct {
	timeOfDay     uint32
	block, offset uint16
}

// Add appends an event. Events of the same time keep the order in which they were added.
func (t *Timeline) Add(e Event) {
	index, known := t.indexOf[e.Label]
	if !known {
		if t.indexOf == nil {
			t.indexOf = map[*Label]int64{}
		}
		index = int64(len(t.labels))
		t.indexOf[e.Label] = index
		t.labels = append(t.labels, e.Label)
	}
	last := len(t.blocks) - 1
	if last < 0 || len(t.blocks[last]) > blockSize-maxRecordSize {
		t.blocks = append(t.blocks, make([]byte, 0, blockSize))
		last++
	}
	t.day = e.UTCDay()
	e.At %= daySeconds * 1000
	t.places = append(t.places, place{uint32(e.At), uint16(last), uint16(len(t.blocks[last]))})
	t.blocks[last] = appendRecord(t.blocks[last], &e, index)
}

// Each visits the events in order of time.
func (t *Timeline) Each(visit func(Event)) {
	rank := func(p place) uint64 { return uint64(p.timeOfDay)<<32 | uint64(p.block)<<16 | uint64(p.offset) }
	slices.SortFunc(t.places, func(a, b place) int { return cmp.Compare(rank(a), rank(b)) })
	var e Event
	for _, p := range t.places {
		index, _, _ := readRecord(t.blocks[p.block][p.offset:], &e)
		e.At += t.day.UnixMilli()
		e.Label = t.labels[index]
		visit(e)
	}
}
