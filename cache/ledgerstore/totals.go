package ledgerstore

import (
	"database/sql/driver"
	"math"

	"brimline/app/spend"
)

const selectTotals = `SELECT day, label, requests, input, cache_read, cache_write, cache_write_1h, output,
	unpriced_tokens, uncounted, usd, checksum FROM totals WHERE `

// totalColumns lists a row's whole numbers in the order of the table, and gives the row's checksum.
func totalColumns(day spend.Day, label int64, t spend.Total) (columns [10]int64, checksum int64) {
	columns = [...]int64{
		int64(day), label, t.Requests, t.Input, t.CacheRead, t.CacheWrite, t.CacheWrite1h, t.Output,
		t.UnpricedTokens, t.Uncounted,
	}
	// SQLite stores -0 as 0.
	usd := math.Float64bits(math.Abs(t.USD))
	if t.USD < 0 {
		usd = ^usd
	}
	return columns, int64(checksumOf(int64(checksumOf(columns[:]...)), int64(usd)))
}

func (db *database) totalIn(r row) (spend.Total, error) {
	total := spend.Total{Requests: r.int(2), UnpricedTokens: r.int(8), Uncounted: r.int(9), USD: r.float(10)}
	total.Tokens = spend.Tokens{
		Input: r.int(3), CacheRead: r.int(4), CacheWrite: r.int(5), CacheWrite1h: r.int(6), Output: r.int(7),
	}
	_, checksum := totalColumns(spend.Day(r.int(0)), r.int(1), total)
	if checksum != r.int(11) {
		return total, db.damaged("a total fails its checksum")
	}
	return total, nil
}

// Totals implements ledger.Tables.
func (db *database) Totals(from spend.Day) (rows []spend.Row, err error) {
	args := []driver.Value{int64(from)}
	// A row is large, so growing the slice would cost more than counting first.
	err = db.query(`SELECT count(*) FROM totals WHERE day >= ?`, args, func(r row) error {
		rows = make([]spend.Row, 0, r.int(0))
		return nil
	})
	if err != nil {
		return nil, err
	}
	err = db.query(selectTotals+`day >= ? ORDER BY day, label`, args, func(r row) error {
		total, err := db.totalIn(r)
		if err != nil {
			return err
		}
		label, err := db.label(r.int(1))
		if err == nil {
			rows = append(rows, spend.Row{Day: spend.Day(r.int(0)), Label: *label, Total: total})
		}
		return err
	})
	return rows, err
}

// AddTotals implements ledger.Tx.
func (db *database) AddTotals(rows []spend.Row) error {
	labelIDs := map[spend.Label]int64{}
	for _, added := range rows {
		id, known := labelIDs[added.Label]
		if !known {
			var err error
			id, err = db.putLabel(&added.Label, added.Day)
			if err != nil {
				return err
			}
			labelIDs[added.Label] = id
		}
		if err := db.addTotal(added.Day, id, added.Total); err != nil {
			return err
		}
	}
	return nil
}

func (db *database) addTotal(day spend.Day, label int64, added spend.Total) error {
	var total spend.Total
	key := []driver.Value{int64(day), label}
	err := db.query(selectTotals+`day = ? AND label = ?`, key, func(r row) (err error) {
		total, err = db.totalIn(r)
		return err
	})
	if err != nil {
		return err
	}
	total.Accrue(added)
	if total.Empty() {
		return db.exec(`DELETE FROM totals WHERE day = ? AND label = ?`, key...)
	}
	columns, checksum := totalColumns(day, label, total)
	values := make([]driver.Value, 0, len(columns)+2)
	for _, n := range columns {
		values = append(values, n)
	}
	values = append(values, total.USD, checksum)
	return db.exec(`REPLACE INTO totals VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)`, values...)
}

// ClearTotals implements ledger.Tx.
func (db *database) ClearTotals() error { return db.exec(`DELETE FROM totals`) }
