package spend

import (
	"iter"
	"math"
	"slices"
)

// DayRows is one UTC day of the ledger, priced and added up.
type DayRows struct {
	// Stamp stands for all that the rows were made from.
	Stamp uint64
	Count int
	// Rows are unpacked only as they are read, because a year of them is megabytes.
	Rows iter.Seq[Row]
}

// NewDayRows holds rows that are at hand.
func NewDayRows(stamp uint64, rows []Row) DayRows {
	return DayRows{Stamp: stamp, Count: len(rows), Rows: slices.Values(rows)}
}

// rowNumbers lists the varints of a packed row.
func rowNumbers(r *Row, day, label, usd *int64) [11]*int64 {
	return [...]*int64{day, label, usd, &r.Requests, &r.Input, &r.CacheRead, &r.CacheWrite, &r.CacheWrite1h, &r.Output, &r.UnpricedTokens, &r.Uncounted}
}

// PackRows writes, for each day, its date, stamp, number of rows and rows.
func PackRows(days map[Day]DayRows) Packed {
	var p Packer
	for date, day := range days {
		p.Records = appendNumbers(p.Records, new(int64(date)), new(int64(day.Stamp)), new(int64(day.Count)))
		for row := range day.Rows {
			numbers := rowNumbers(&row, new(int64(row.Day)), new(p.labelIndex(&row.Label)), new(int64(math.Float64bits(row.USD))))
			p.Records = appendNumbers(p.Records, numbers[:]...)
		}
	}
	return p.Packed
}

// Rows reads what PackRows wrote. It gives nothing if that is damaged.
func (p Packed) Rows() map[Day]DayRows {
	days := map[Day]DayRows{}
	for rest := p.Records; len(rest) > 0; {
		var date, stamp, count int64
		rows, ok := readNumbers(rest, &date, &stamp, &count)
		if ok {
			rest, ok = p.readRows(rows, uint64(count), nil)
		}
		if !ok {
			return nil
		}
		days[Day(date)] = DayRows{Stamp: uint64(stamp), Count: int(count), Rows: func(yield func(Row) bool) { p.readRows(rows, uint64(count), yield) }}
	}
	return days
}

// readRows only checks the rows if yield is nil.
func (p Packed) readRows(data []byte, count uint64, yield func(Row) bool) (rest []byte, ok bool) {
	var row Row
	var day, label, usd int64
	fields := rowNumbers(&row, &day, &label, &usd)
	for range count {
		if data, ok = readNumbers(data, fields[:]...); !ok || uint64(label) >= uint64(len(p.Labels)) {
			return nil, false
		}
		if yield != nil {
			if row.Day, row.Label, row.USD = Day(day), p.Labels[label], math.Float64frombits(uint64(usd)); !yield(row) {
				break
			}
		}
	}
	return data, true
}
