package spend

import (
	"iter"
	"math"
)

// DayRows is one UTC day of the ledger, priced and added up.
type DayRows struct {
	// Stamp stands for all that the rows were made from.
	Stamp uint64
	// Rows are unpacked only as they are read, because a year of them is megabytes.
	Rows iter.Seq[Row]
}

// rowNumbers lists the varints of a packed row.
func rowNumbers(r *Row, day, label, usd *int64) [11]*int64 {
	return [...]*int64{
		day,
		label,
		usd,
		&r.Requests,
		&r.Input,
		&r.CacheRead,
		&r.CacheWrite,
		&r.CacheWrite1h,
		&r.Output,
		&r.UnpricedTokens,
		&r.Uncounted,
	}
}

// PackRows writes, for each day, its date, its stamp, the size of its rows and the rows.
func PackRows(days map[Day]DayRows) Packed {
	var p Packer
	for date, day := range days {
		var rows []byte
		for row := range day.Rows {
			numbers := rowNumbers(
				&row,
				new(int64(row.Day)),
				new(p.labelIndex(&row.Label)),
				new(int64(math.Float64bits(row.USD))),
			)
			rows = appendNumbers(rows, numbers[:]...)
		}
		p.Records = append(
			appendNumbers(p.Records, new(int64(date)), new(int64(day.Stamp)), new(int64(len(rows)))),
			rows...)
	}
	return p.Packed
}

// Rows reads what PackRows wrote. The caller has checked its checksum.
func (p Packed) Rows() map[Day]DayRows {
	days := map[Day]DayRows{}
	for records := p.Records; len(records) > 0; {
		var date, stamp, size int64
		rest, ok := readNumbers(records, &date, &stamp, &size)
		if !ok || uint64(size) > uint64(len(rest)) {
			return nil
		}
		days[Day(date)] = DayRows{
			Stamp: uint64(stamp),
			Rows:  Packed{Labels: p.Labels, Records: rest[:size]}.eachRow,
		}
		records = rest[size:]
	}
	return days
}

func (p Packed) eachRow(yield func(Row) bool) {
	var row Row
	var day, label, usd int64
	fields := rowNumbers(&row, &day, &label, &usd)
	for rest, ok := p.Records, true; ok && len(rest) > 0; {
		rest, ok = readNumbers(rest, fields[:]...)
		if ok && uint64(label) < uint64(len(p.Labels)) {
			row.Day, row.Label, row.USD = Day(day), p.Labels[label], math.Float64frombits(uint64(usd))
			ok = yield(row)
		}
	}
}
