package ledger

import (
	"cmp"
	"maps"
	"math/bits"
	"slices"

	"brimline/app/spend"
)

// partSize is about how many requests are unpacked at a time. maxParts bounds how often a batch is gone through.
const partSize, maxParts = 16_000, 64

// Batch is what one machine has found, by UTC day.
type Batch struct {
	Source int64
	Days   map[spend.Day][]spend.Packed
}

// parts is into how many parts the batch is split, by key, so that all copies of a request fall in the same one.
func (b Batch) parts() uint64 { return uint64(min(1+b.size()/partSize, maxParts)) }

// partOf gives each part one range of keys. The database keeps a day's requests in order of key, so a part then reaches
// only its own share of the day's pages. Keys are signed there.
func partOf(key, parts uint64) uint64 {
	part, _ := bits.Mul64(key^1<<63, parts)
	return part
}

// size is a little more than the number of the batch's events.
func (b Batch) size() (events int) {
	const smallRecord = 24
	for _, packs := range b.Days {
		for _, packed := range packs {
			events += len(packed.Records)/smallRecord + len(packed.Retired) + len(packed.Discarded) + 1
		}
	}
	return events
}

// unpack gives one part's findings. The Status of each says whether its key is to be counted, retired or discarded.
func (b Batch) unpack(part, parts uint64) (found []Request, err error) {
	found = make([]Request, 0, b.size()/int(parts))
	days := slices.Sorted(maps.Keys(b.Days))
	wanted := func(key uint64) bool { return partOf(key, parts) == part }
	withdraw := func(day spend.Day, keys []uint64, status Status) {
		for _, key := range keys {
			if wanted(key) {
				e := spend.Event{Key: key, At: day.UnixMilli(), Label: &spend.Label{}}
				found = append(found, Request{Event: e, Source: b.Source, Status: status})
			}
		}
	}
	for _, day := range days {
		for _, packed := range b.Days[day] {
			withdraw(day, packed.Retired, Retired)
			withdraw(day, packed.Discarded, Discarded)
		}
	}
	for _, day := range days {
		for _, packed := range b.Days[day] {
			err = cmp.Or(err, packed.EachOf(day, wanted, func(e spend.Event) {
				found = append(found, Request{Event: e, Source: b.Source})
			}))
		}
	}
	return found, err
}

// entry works out what a batch changes. It writes nothing itself.
type entry struct {
	tables  Tables
	chooser chooser
	days    []spend.Day // those that the ledger has
	// corrects makes a plug-in's row replace its earlier one, even with smaller numbers.
	corrects bool
	// restore, if set, may adjust a stored record before it is weighed against another copy.
	restore func(*Request)
	// put is given each record that is new or has changed.
	put func(Request)
	// changed is given each request that now counts differently. One that came or went is the zero Event on one side.
	changed func(before, after spend.Event)
}

func newEntry(tables Tables) (entry, error) {
	days, err := tables.Days()
	return entry{
		tables:  tables,
		chooser: newChooser(tables.State()),
		days:    days,
		put:     func(Request) {},
		changed: func(_, _ spend.Event) {},
	}, err
}

// enter weighs findings against the stored records, key by key.
func (n *entry) enter(found []Request) error {
	stored, err := n.lookUp(found)
	if err != nil {
		return err
	}
	type position struct {
		key   uint64
		index int
	}
	order := make([]position, len(found))
	for i := range found {
		order[i] = position{found[i].Key, i}
	}
	slices.SortFunc(order, func(a, b position) int {
		if a.key != b.key {
			return cmp.Compare(a.key, b.key)
		}
		return a.index - b.index
	})
	var records []Request
	for len(order) > 0 {
		key := order[0].key
		records = append(records[:0], stored[key]...)
		for ; len(order) > 0 && order[0].key == key; order = order[1:] {
			records = n.apply(records, found[order[0].index])
		}
		n.report(stored[key], records)
	}
	return nil
}

// lookUp reads, by key, the stored records that the findings could be copies of.
func (n *entry) lookUp(found []Request) (map[uint64][]Request, error) {
	keys := map[spend.Day][]uint64{}
	for i := range found {
		r := &found[i]
		for day := spend.UTCDay(r.At - spend.LongestReply); day <= spend.UTCDay(r.At+spend.LongestReply); day++ {
			keys[day] = append(keys[day], r.Key)
		}
	}
	stored := map[uint64][]Request{}
	for _, day := range n.days {
		if keys[day] == nil {
			continue
		}
		err := n.tables.Find(day, keys[day], func(r Request) {
			if n.restore != nil {
				n.restore(&r)
			}
			stored[r.Key] = append(stored[r.Key], r)
		})
		if err != nil {
			return nil, err
		}
	}
	return stored, nil
}

// apply enters one finding into the records of its key. A key is compared only within a day and across its midnights,
// because logs without ids can give one key to two requests.
func (n *entry) apply(records []Request, found Request) []Request {
	i := slices.IndexFunc(records, func(r Request) bool {
		return r.Source == found.Source && r.UTCDay() == found.UTCDay()
	})
	if i < 0 {
		if found.Status == Retired {
			return records
		}
		records = append(records, found)
		joinAcrossMidnight(records, &records[len(records)-1])
		return records
	}
	known := &records[i]
	imported := found.Source != ThisMachine
	switch {
	case known.Status == Discarded:
	case found.Status == Discarded:
		known.Status = Discarded
	case found.Status == Retired:
		if imported || known.Label.Rules <= spend.RetiredRules {
			known.Status = Retired
		}
	case known.Status == Retired:
		if imported || found.Label.Rules > spend.RetiredRules {
			known.Event = found.Event
			known.Status = Counted
		}
	case n.corrects && found.Label.Rules == 0:
		known.Event = found.Event
	case n.corrects:
		// Another Brimline's later word on whose a request is holds, but it cannot shrink one by going back in time.
		fuller := known.Merge(found.Event)
		if fuller.Tokens == found.Tokens && found.Label.Rules >= known.Label.Rules {
			fuller.Label = found.Label
		}
		known.Event = fuller
	default:
		known.Event = known.Merge(found.Event)
	}
	joinAcrossMidnight(records, known)
	return records
}

// joinAcrossMidnight keeps a reply whose lines lie on both sides of midnight on the earlier day.
func joinAcrossMidnight(records []Request, one *Request) {
	for i := range records {
		early := &records[i]
		late := one
		if late.At < early.At {
			early, late = late, early
		}
		midnight := late.UTCDay().UnixMilli()
		straddles := early.At < midnight && early.At >= midnight-spend.LongestReply &&
			late.At < midnight+spend.LongestReply
		if straddles && early.Source == late.Source && early.Status == Counted && late.Status == Counted {
			early.Event = early.Merge(late.Event)
			late.Status = Retired
		}
	}
}

// report compares the records of one key before and after. Those after begin with the stored ones.
func (n *entry) report(before, after []Request) {
	differs := false
	for i, r := range after {
		var unchanged bool
		if i < len(before) {
			unchanged = r.Status == before[i].Status && (r.Status != Counted || sameEvent(r.Event, before[i].Event))
		} else {
			unchanged = r.Status == Retired
		}
		if !unchanged {
			n.put(r)
			differs = true
		}
	}
	if !differs {
		return
	}
	var oldSpace, newSpace [2]spend.Event
	old := n.counted(oldSpace[:0], before)
	present := n.counted(newSpace[:0], after)
	for _, e := range present {
		i := slices.IndexFunc(old, func(o spend.Event) bool { return o.UTCDay() == e.UTCDay() })
		if i < 0 && len(old) == 1 && len(present) == 1 {
			i = 0 // it has moved across midnight
		}
		if i < 0 {
			n.changed(spend.Event{}, e)
			continue
		}
		if !sameEvent(old[i], e) {
			n.changed(old[i], e)
		}
		old = slices.Delete(old, i, i+1)
	}
	for _, e := range old {
		n.changed(e, spend.Event{})
	}
}

// counted appends what counts of one key's records, which is at most one request a day.
func (n *entry) counted(events []spend.Event, records []Request) []spend.Event {
	if len(records) > 1 {
		// A day's requests are chosen in this order when they are read.
		bySource := func(a, b Request) int { return cmp.Compare(a.Source, b.Source) }
		records = slices.SortedStableFunc(slices.Values(records), bySource)
	}
	for i := range records {
		r := &records[i]
		j := slices.IndexFunc(events, func(e spend.Event) bool { return e.UTCDay() == r.UTCDay() })
		if j >= 0 {
			events[j] = n.chooser.choose(events[j], r)
			continue
		}
		first := n.chooser.choose(spend.Event{}, r)
		if first.Label != nil {
			events = append(events, first)
		}
	}
	return events
}

// sameEvent compares what is stored of two events.
func sameEvent(a, b spend.Event) bool {
	first := *a.Label
	second := *b.Label
	first.Guessed = second.Guessed
	a.Label = b.Label
	return a == b && first == second
}

// write enters a batch into the database, part by part, and reports whether it changed any record.
func (n *entry) write(tx Tx, batch Batch, revision int64) (changed bool, err error) {
	var records []Request
	n.put = func(r Request) {
		r.Revision = revision
		records = append(records, r)
	}
	parts := batch.parts()
	for part := range parts {
		found, err := batch.unpack(part, parts)
		if err != nil {
			return false, err
		}
		records = slices.Grow(records[:0], len(found))
		if err := n.enter(found); err != nil {
			return false, err
		}
		if err := tx.Put(records); err != nil {
			return false, err
		}
		changed = changed || len(records) > 0
	}
	return changed, nil
}
