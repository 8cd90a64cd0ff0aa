package ledgerstore

import (
	"cmp"
	"database/sql/driver"
	"slices"
	"strings"

	"brimline/app/spend"
	"brimline/app/spend/ledger"
)

const (
	requestColumns = 15
	// rowsPerInsert spreads the cost of running a statement.
	rowsPerInsert = 32
)

// columnsOf lists a request's columns in the order of the table.
func columnsOf(r *ledger.Request, label int64) [requestColumns]int64 {
	return [...]int64{
		int64(r.UTCDay()), int64(r.Key), r.Source, r.At, label,
		r.Input, r.CacheRead, r.CacheWrite, r.CacheWrite1h, r.Output,
		r.ExtraCalls, r.Searches, r.Ticks, int64(r.Status), r.Revision,
	}
}

const (
	// A request's day follows from its time.
	selectRequests = `SELECT requests.key, source, at, label, input, cache_read, cache_write, cache_write_1h, output,
		extra_calls, searches, ticks, status, revision FROM `
	inOrder = ` ORDER BY day, key, source`
)

// requests visits those that a query selects, which begins with selectRequests.
func (db *database) requests(query string, args []driver.Value, visit func(ledger.Request)) error {
	return db.query(query, args, func(c row) error {
		label, err := db.label(c.int(3))
		if err != nil {
			return err
		}
		r := ledger.Request{Source: c.int(1), Status: ledger.Status(c.int(12)), Revision: c.int(13)}
		r.Event = spend.Event{Key: uint64(c.int(0)), At: c.int(2), Label: label}
		r.Tokens = spend.Tokens{
			Input: c.int(4), CacheRead: c.int(5), CacheWrite: c.int(6), CacheWrite1h: c.int(7), Output: c.int(8),
		}
		r.ExtraCalls = c.int(9)
		r.Searches = c.int(10)
		r.Ticks = c.int(11)
		stored := columnsOf(&r, c.int(3))
		r.Checksum = checksumOf(stored[:]...)
		visit(r)
		return nil
	})
}

// Days implements ledger.Tables.
func (db *database) Days() ([]spend.Day, error) { return db.DaysRevised(-1) }

// DaysRevised implements ledger.Tables.
func (db *database) DaysRevised(after int64) (days []spend.Day, err error) {
	err = db.query(`SELECT day FROM days WHERE revision > ? ORDER BY day`, []driver.Value{after}, func(r row) error {
		days = append(days, spend.Day(r.int(0)))
		return nil
	})
	return days, err
}

// daySum is a row of the table of days. Its checksum is the sum of those of the day's requests, so a change to one
// request costs the same however many there are.
type daySum struct {
	checksum uint64
	revision int64
}

func (db *database) daySum(day spend.Day) (sum daySum, err error) {
	err = db.query(`SELECT checksum, revision FROM days WHERE day = ?`, []driver.Value{int64(day)}, func(r row) error {
		sum = daySum{checksum: uint64(r.int(0)), revision: r.int(1)}
		return nil
	})
	return sum, err
}

// Day implements ledger.Tables.
func (db *database) Day(day spend.Day, visit func(ledger.Request)) error {
	if len(db.labels) > maxLabels {
		db.labels = nil
	}
	stored, err := db.daySum(day)
	if err != nil {
		return err
	}
	var found daySum
	err = db.requests(
		selectRequests+`requests WHERE day = ?`+inOrder,
		[]driver.Value{int64(day)},
		func(r ledger.Request) {
			found.add(&r, r.Checksum)
			visit(r)
		},
	)
	if err == nil && found != stored {
		return db.damaged("the requests of " + day.String() + " fail their checksum")
	}
	return err
}

func (s *daySum) add(r *ledger.Request, checksum uint64) {
	s.checksum += checksum
	if r.Source == ledger.ThisMachine {
		s.revision = max(s.revision, r.Revision)
	}
}

// Find implements ledger.Tables.
func (db *database) Find(day spend.Day, keys []uint64, visit func(ledger.Request)) error {
	// A join spares SQLite the temporary index that it would build for IN.
	const query = selectRequests + `json_each(?2) AS wanted CROSS JOIN requests
		ON day = ?1 AND requests.key = wanted.value`
	keys = slices.Clone(keys)
	slices.SortFunc(keys, func(a, b uint64) int { return cmp.Compare(int64(a), int64(b)) })
	return db.requests(query, []driver.Value{int64(day), list(slices.Compact(keys))}, visit)
}

// SessionRequests implements ledger.Tables. It goes through only the days since the first of the sessions began.
func (db *database) SessionRequests(sessions []string, from spend.Day, visit func(ledger.Request)) error {
	const labels = `FROM labels WHERE session IN (SELECT value FROM json_each(?2))`
	const condition = `day >= max(?1, (SELECT min(first_day) ` + labels + `)) AND label IN (SELECT id ` + labels + `)`
	const query = selectRequests + `requests WHERE ` + condition + inOrder
	return db.requests(query, []driver.Value{int64(from), sessionList(sessions)}, visit)
}

// Put implements ledger.Tx.
func (db *database) Put(requests []ledger.Request) error {
	// Rows that come in the table's own order touch each of its pages once.
	type position struct {
		day   spend.Day
		index int32
		key   int64
	}
	order := make([]position, len(requests))
	for i := range requests {
		order[i] = position{day: requests[i].UTCDay(), index: int32(i), key: int64(requests[i].Key)}
	}
	slices.SortFunc(order, func(a, b position) int {
		if a.day != b.day {
			return int(a.day - b.day)
		}
		return cmp.Compare(a.key, b.key)
	})
	var values []driver.Value
	for len(order) > 0 {
		day := order[0].day
		sum, err := db.daySum(day)
		if err != nil {
			return err
		}
		for ; len(order) > 0 && order[0].day == day; order = order[1:] {
			r := &requests[order[0].index]
			id, err := db.labelID(r.Label, day)
			if err != nil {
				return err
			}
			columns := columnsOf(r, id)
			sum.add(r, checksumOf(columns[:]...)-r.Checksum)
			for _, n := range columns {
				values = append(values, n)
			}
			if len(values) == rowsPerInsert*requestColumns {
				if err := db.exec(insertMany, values...); err != nil {
					return err
				}
				values = values[:0]
			}
		}
		err = db.exec(`REPLACE INTO days VALUES (?, ?, ?)`, int64(day), int64(sum.checksum), sum.revision)
		if err != nil {
			return err
		}
	}
	for one := range slices.Chunk(values, requestColumns) {
		if err := db.exec(insertOne, one...); err != nil {
			return err
		}
	}
	return nil
}

// writtenLabel is a label's id, and the first day for which this connection has stored it.
type writtenLabel struct {
	id  int64
	day spend.Day
}

// labelID stores a label only once, although every part of a batch has it.
func (db *database) labelID(label *spend.Label, day spend.Day) (int64, error) {
	known, written := db.written[label]
	if written && known.day <= day {
		return known.id, nil
	}
	if db.written == nil || len(db.written) > maxLabels {
		db.written = map[*spend.Label]writtenLabel{}
	}
	id, err := db.putLabel(label, day)
	db.written[label] = writtenLabel{id: id, day: day}
	return id, err
}

const (
	placeholders = `(?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)`
	insertOne    = `REPLACE INTO requests VALUES ` + placeholders
)

var insertMany = insertOne + strings.Repeat(", "+placeholders, rowsPerInsert-1)
