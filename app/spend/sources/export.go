package sources

import (
	"encoding/binary"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"brimline/app/spend"
)

// pageSize keeps a document under maxOutput, even if each request has a label of its own.
const pageSize = 20_000

// markAges are how far before its end a cursor has marks. A reply that grows, or a log that
// turns up late, spoils the marks after it, and the export goes on from the next older.
var markAges = [...]time.Duration{
	0,
	2 * time.Minute,
	20 * time.Minute,
	3 * time.Hour,
	24 * time.Hour,
	7 * 24 * time.Hour,
	45 * 24 * time.Hour,
}

// exporter reads this machine's own ledger. It keeps nothing about who asked: a cursor
// is a few marks, each a time with a checksum of every request before it.
type exporter struct {
	spend.DayReader
	stamps map[spend.Day]uint64
	days   []spend.Day
	// read keeps the days that were read, so that a mark stands for what was sent, whatever is counted meanwhile.
	read map[spend.Day][]spend.Event
}

// Export gives the accounts that are signed in here, and one page of the requests that the cursor's holder lacks.
// What other sources brought in is left out, so machines can import each other.
func Export(out Outgoing, own spend.DayReader, cursor string, now time.Time) (doc Document, err error) {
	scope := out.scope() + "."
	cursor, inScope := strings.CutPrefix(cursor, scope)
	if !inScope {
		cursor = ""
	}
	// A page that holds only what is not sent is passed over, or the importer would take it for a stuck source.
	for {
		doc, err = exportPage(out, own, cursor, now)
		if err != nil || !doc.More || len(doc.Requests) > 0 {
			doc.Cursor = scope + doc.Cursor
			return doc, err
		}
		cursor = doc.Cursor
	}
}

func exportPage(out Outgoing, own spend.DayReader, cursor string, now time.Time) (Document, error) {
	stamps, err := own.DayStamps(0)
	if err != nil {
		return Document{}, err
	}
	x := exporter{
		DayReader: own,
		stamps:    stamps,
		days:      slices.Sorted(maps.Keys(stamps)),
		read:      map[spend.Day][]spend.Event{},
	}
	doc := Document{Version: documentVersion, Now: now.UTC(), Accounts: out.accounts()}
	end := now.UnixMilli()
	if doc.From, err = x.resume(cursor, end); err != nil {
		return doc, err
	}
	page, until, err := x.page(doc.From, end)
	if err != nil {
		return doc, err
	}
	groups := map[spend.Label]int{}
	for _, e := range page {
		i, known := groups[*e.Label]
		if !known {
			label, sent := out.label(*e.Label)
			if !sent {
				continue
			}
			i = len(groups)
			groups[*e.Label] = len(groups)
			doc.Requests = append(doc.Requests, Requests{Label: label})
		}
		r := rowOf(e)
		if r.plausible(now) {
			doc.Requests[i].Rows = append(doc.Requests[i].Rows, r)
		}
	}
	var marks []string
	for _, age := range markAges {
		mark, err := x.mark(max(until-age.Milliseconds(), 0))
		if err != nil {
			return doc, err
		}
		marks = append(marks, mark)
	}
	doc.Cursor = strings.Join(marks, ".")
	doc.More = until < end
	return doc, nil
}

func (x exporter) events(day spend.Day) (events []spend.Event, err error) {
	if _, known := x.read[day]; !known {
		err = x.ReadDay(day, func(e spend.Event) { events = append(events, e) })
		if errors.Is(err, spend.ErrDamagedDay) {
			err = nil // mending it changes its stamp, and it is sent then
		}
		x.read[day] = events
	}
	return x.read[day], err
}

// resume is the time of the cursor's latest mark that still holds, or 0.
func (x exporter) resume(cursor string, end int64) (int64, error) {
	for _, given := range strings.SplitN(cursor, ".", len(markAges)) {
		digits, _, _ := strings.Cut(given, "-")
		if at, err := strconv.ParseInt(digits, 36, 64); err == nil && at <= end {
			if mark, err := x.mark(at); err != nil || mark == given {
				return at, err
			}
		}
	}
	return 0, nil
}

// mark stands for every request before a time. Earlier days count by their files' stamps, so they are not read.
func (x exporter) mark(at int64) (string, error) {
	var facts []byte
	for _, day := range x.days {
		if day < spend.UTCDay(at) {
			facts = binary.AppendUvarint(facts, x.stamps[day])
		}
	}
	events, err := x.events(spend.UTCDay(at))
	for _, e := range events {
		if e.At < at {
			facts, _ = binary.Append(
				append(facts, e.Label.Account...),
				binary.LittleEndian,
				[2]uint64{e.Key, uint64(e.Sum() + e.Searches + e.Ticks)},
			)
		}
	}
	return fmt.Sprintf("%s-%x", strconv.FormatInt(at, 36), spend.Hash(facts)), err
}

// page gives every request from one time up to another, which is the end unless there are too many.
func (x exporter) page(from, end int64) (page []spend.Event, until int64, err error) {
	for _, day := range x.days {
		if day < spend.UTCDay(from) {
			continue
		}
		events, err := x.events(day)
		if err != nil {
			return nil, 0, err
		}
		for _, e := range events {
			switch {
			case e.At < from || e.At >= end:
			case len(page) >= pageSize && e.At > page[len(page)-1].At:
				return page, e.At, nil
			default:
				page = append(page, e)
			}
		}
	}
	return page, end, nil
}
