package ledgerstore

import (
	"database/sql/driver"

	"brimline/app/spend"
)

// maxLabels is how many labels a connection keeps from one day to the next.
const maxLabels = 4096

// label reads one label. The requests that share it share the pointer.
func (db *database) label(id int64) (*spend.Label, error) {
	label := db.labels[id]
	if label != nil {
		return label, nil
	}
	err := db.query(`SELECT json FROM labels WHERE id = ?`, []driver.Value{id}, func(r row) error {
		label = new(spend.Label)
		return db.decode(id, r.text(0), label)
	})
	if err != nil {
		return nil, err
	}
	if label == nil {
		return nil, db.damaged("a label is missing")
	}
	if db.labels == nil {
		db.labels = map[int64]*spend.Label{}
	}
	db.labels[id] = label
	return label, nil
}

// putLabel stores a label that is in use on a day, and returns its id.
func (db *database) putLabel(label *spend.Label, day spend.Day) (id int64, err error) {
	id, text, err := encode(label)
	if err != nil {
		return 0, err
	}
	const put = `INSERT INTO labels VALUES (?, ?, ?, ?)
		ON CONFLICT DO UPDATE SET first_day = excluded.first_day WHERE excluded.first_day < first_day`
	return id, db.exec(put, id, sessionHash(label.Session), int64(day), text)
}

func sessionHash(session string) int64 { return int64(spend.Hash([]byte(session))) }

func sessionList(sessions []string) driver.Value {
	hashes := make([]int64, len(sessions))
	for i, session := range sessions {
		hashes[i] = sessionHash(session)
	}
	return list(hashes)
}

// labelsOf reads the labels whose ids a query selects.
func (db *database) labelsOf(query string, args ...driver.Value) (labels []spend.Label, err error) {
	err = db.query(query, args, func(r row) error {
		label, err := db.label(r.int(0))
		if err == nil {
			labels = append(labels, *label)
		}
		return err
	})
	return labels, err
}

// SessionLabels implements ledger.Tables.
func (db *database) SessionLabels(sessions []string) ([]spend.Label, error) {
	const query = `SELECT id FROM labels WHERE session IN (SELECT value FROM json_each(?)) ORDER BY first_day`
	return db.labelsOf(query, sessionList(sessions))
}

// SessionsSince implements ledger.Tables.
func (db *database) SessionsSince(at int64) (sessions []string, err error) {
	const query = `SELECT DISTINCT label FROM requests WHERE day >= ? AND at >= ?`
	labels, err := db.labelsOf(query, int64(spend.UTCDay(at)), at)
	for _, label := range labels {
		if label.Session != "" {
			sessions = append(sessions, label.Session)
		}
	}
	return sessions, err
}
