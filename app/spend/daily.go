package spend

import (
	"encoding/binary"
	"math"
)

// DayRows is one UTC day of the ledger, priced and added up.
type DayRows struct {
	// Stamp stands for all that the rows were made from.
	Stamp uint64
	Rows  []Row
}

// rowNumbers lists the varints of a packed row.
func rowNumbers(r *Row, day, label, usd *int64) [11]*int64 {
	return [...]*int64{day, label, usd, &r.Requests, &r.Input, &r.CacheRead, &r.CacheWrite, &r.CacheWrite1h, &r.Output, &r.UnpricedTokens, &r.Uncounted}
}

// PackRows writes the number of all rows and then, for each day, its date, stamp, number of rows and rows.
func PackRows(days map[Day]DayRows) Packed {
	var p Packer
	count := 0
	for _, day := range days {
		count += len(day.Rows)
	}
	p.appendNumbers(new(int64(count)))
	for date, day := range days {
		p.appendNumbers(new(int64(date)), new(int64(day.Stamp)), new(int64(len(day.Rows))))
		for _, row := range day.Rows {
			numbers := rowNumbers(&row, new(int64(row.Day)), new(p.labelIndex(&row.Label)), new(int64(math.Float64bits(row.USD))))
			p.appendNumbers(numbers[:]...)
		}
	}
	return p.Packed
}

func (p *Packer) appendNumbers(numbers ...*int64) {
	for _, n := range numbers {
		p.Records = binary.AppendUvarint(p.Records, uint64(*n))
	}
}

// Rows reads what PackRows wrote. It gives nothing if that is damaged.
func (p Packed) Rows() map[Day]DayRows {
	var row Row
	var total, date, stamp, count, day, label, usd int64
	fields := rowNumbers(&row, &day, &label, &usd)
	rest, ok := readNumbers(p.Records, &total)
	if !ok || uint64(total) > uint64(len(rest)) {
		return nil
	}
	days, rows := map[Day]DayRows{}, make([]Row, 0, total)
	for len(rest) > 0 {
		if rest, ok = readNumbers(rest, &date, &stamp, &count); !ok {
			return nil
		}
		first := len(rows)
		for range count {
			if rest, ok = readNumbers(rest, fields[:]...); !ok || uint64(label) >= uint64(len(p.Labels)) {
				return nil
			}
			row.Day, row.Label, row.USD = Day(day), p.Labels[label], math.Float64frombits(uint64(usd))
			rows = append(rows, row)
		}
		days[Day(date)] = DayRows{Stamp: uint64(stamp), Rows: rows[first:len(rows):len(rows)]}
	}
	return days
}

func readNumbers(data []byte, numbers ...*int64) (rest []byte, ok bool) {
	for _, number := range numbers {
		n, size := binary.Uvarint(data)
		if size <= 0 {
			return nil, false
		}
		*number, data = int64(n), data[size:]
	}
	return data, true
}
