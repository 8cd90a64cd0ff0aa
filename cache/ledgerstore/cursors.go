package ledgerstore

import (
	"database/sql/driver"

	"brimline/app/host"
	"brimline/app/spend"
)

// readCursors runs a query on the database itself, since no copy's cursors can stand in for its own.
func (s Store) readCursors(query string, args []driver.Value, visit func(*database, row) error) error {
	if !host.Exists(s.dir.Path(databaseFile)) {
		return nil
	}
	return s.noting(readDatabase(s.dir.Path(databaseFile), func(db *database) error {
		return db.query(query, args, func(r row) error { return visit(db, r) })
	}))
}

// Cursors implements ledger.Reader. It parses only the few cursors that have a fault, since there can be 100,000.
func (s Store) Cursors(folder string, visit func(id uint64, cursor spend.Cursor)) error {
	const query = `SELECT log, stamp, checksum, iif(faulty, json, NULL) FROM cursors WHERE folder = ? AND rules = ?`
	return s.readCursors(query, []driver.Value{folder, int64(spend.Rules)}, func(db *database, r row) error {
		if r.text(3) == "" {
			visit(uint64(r.int(0)), spend.Cursor{Stamp: uint64(r.int(1))})
			return nil
		}
		var cursor spend.Cursor
		if err := db.decode(r.int(2), r.text(3), &cursor); err != nil {
			return err
		}
		visit(uint64(r.int(0)), cursor)
		return nil
	})
}

// WholeCursors implements ledger.Reader.
func (s Store) WholeCursors(folder string, ids []uint64) (map[uint64]spend.Cursor, error) {
	const query = `SELECT log, checksum, json FROM cursors
		WHERE folder = ? AND rules = ? AND log IN (SELECT value FROM json_each(?))`
	cursors := map[uint64]spend.Cursor{}
	err := s.readCursors(query, []driver.Value{folder, int64(spend.Rules), list(ids)}, func(db *database, r row) error {
		var cursor spend.Cursor
		err := db.decode(r.int(1), r.text(2), &cursor)
		cursors[uint64(r.int(0))] = cursor
		return err
	})
	return cursors, err
}

// SaveCursors implements ledger.Tx.
func (db *database) SaveCursors(folder string, cursors map[uint64]spend.Cursor, gone []uint64) error {
	if len(gone) > 0 {
		const forget = `DELETE FROM cursors WHERE folder = ? AND log IN (SELECT value FROM json_each(?))`
		if err := db.exec(forget, folder, list(gone)); err != nil {
			return err
		}
	}
	for id, cursor := range cursors {
		checksum, text, err := encode(cursor)
		if err != nil {
			return err
		}
		const put = `REPLACE INTO cursors VALUES (?, ?, ?, ?, ?, ?, ?)`
		err = db.exec(put, folder, int64(id), int64(cursor.Stamp), int64(cursor.Rules), cursor.Faulty(), checksum, text)
		if err != nil {
			return err
		}
	}
	return nil
}
