package ledgerstore

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"brimline/app/host"
	"brimline/app/spend"
	"brimline/app/spend/ledger"
)

// Repair implements ledger.Writer.
func (s Store) Repair(now time.Time) error {
	var err error
	if host.Exists(s.dir.Path(databaseFile)) {
		err = writeDatabase(s.dir.Path(databaseFile), func(db *database) error {
			if err := db.transaction(db.verify); err != nil {
				return err
			}
			return s.catchUpWithCopy(db, now)
		})
	} else if host.Exists(s.dir.Path(copyFile)) {
		err = ledger.ErrDamaged
	}
	if errors.Is(err, ledger.ErrDamaged) {
		err = s.alone(func() error { return s.restore(now) })
	}
	if err == nil {
		s.suspect.Store(false)
	}
	return err
}

// catchUpWithCopy takes in the verified copy if the database is an older backup, which would else replace that copy.
func (s Store) catchUpWithCopy(db *database, now time.Time) error {
	var copied ledger.State
	_ = readDatabase(s.dir.Path(copyFile), func(c *database) error { // a copy that cannot be read is soon replaced
		copied = c.State()
		return nil
	})
	if copied.ID != db.State().ID || copied.Revision <= db.State().Revision {
		return nil
	}
	return db.transaction(func() error { return salvage(s.dir.Path(copyFile), db, now) })
}

// restore builds a database from the verified copy, or from nothing, and adds the days that are intact in the damaged
// one. It has the copy's cursors, so logs and sources give again what came after. Nothing is moved until it is whole.
func (s Store) restore(now time.Time) error {
	pending, err := s.pendingFile(databaseFile)
	if err != nil {
		return err
	}
	defer func() { _ = os.Remove(pending) }()
	var damaged []string
	var db *database
	if host.Exists(s.dir.Path(copyFile)) {
		db, err = verifiedCopy(s.dir.Path(copyFile), pending)
		if errors.Is(err, ledger.ErrDamaged) {
			damaged = append(damaged, copyFile)
			_, err = s.pendingFile(databaseFile)
		}
	}
	if err == nil && db == nil {
		db, err = createDatabase(pending, ledger.State{ID: rand.Uint64()>>11 + 1})
	}
	if err != nil {
		return err
	}
	wasDeleted := !host.Exists(s.dir.Path(databaseFile)) && host.Exists(s.dir.Path(copyFile))
	if host.Exists(s.dir.Path(databaseFile)) {
		damaged = append(damaged, databaseFile)
	}
	err = db.transaction(func() error {
		for _, name := range damaged {
			if err := salvage(s.dir.Path(name), db, now); err != nil {
				return err
			}
		}
		return nil
	})
	if err == nil {
		err = db.script(`PRAGMA journal_mode = WAL`)
	}
	db.close()
	if err == nil && wasDeleted {
		err = s.dir.WriteFile(deletedNote)
	}
	if err != nil {
		return err
	}
	// The database's own name is never left empty, or a kill would have the next start do without what was salvaged.
	for _, name := range damaged {
		if err := s.keepAside(name, filepath.Base(name)); err != nil {
			return err
		}
	}
	if err := s.install(pending, databaseFile); err != nil || !slices.Contains(damaged, copyFile) {
		return err
	}
	return os.Remove(s.dir.Path(copyFile))
}

// salvage takes in each day of a damaged database that passes its checksum.
func salvage(path string, into *database, now time.Time) (failed error) {
	err := readDatabase(path, func(damaged *database) error {
		days, err := damaged.Days()
		for _, day := range days {
			bySource := map[int64]*spend.Packer{}
			err := damaged.Day(day, func(r ledger.Request) {
				if bySource[r.Source] == nil {
					bySource[r.Source] = &spend.Packer{}
				}
				packer := bySource[r.Source]
				switch r.Status {
				case ledger.Counted:
					packer.Add(r.Event)
				case ledger.Retired:
					packer.Retired = append(packer.Retired, r.Key)
				case ledger.Discarded:
					packer.Discarded = append(packer.Discarded, r.Key)
				}
			})
			if errors.Is(err, ledger.ErrDamaged) {
				continue
			}
			failed = err
			if failed == nil {
				failed = adoptSalvaged(into, damaged.State(), day, bySource, now)
			}
			if failed != nil {
				return nil
			}
		}
		return err
	})
	if failed != nil || errors.Is(err, ledger.ErrDamaged) {
		return failed
	}
	return err
}

func adoptSalvaged(
	into *database,
	damaged ledger.State,
	day spend.Day,
	bySource map[int64]*spend.Packer,
	now time.Time,
) error {
	// Sources are only ever appended, so the copy has the first of the damaged database's, under the same ids.
	state := into.State()
	for _, source := range damaged.Sources[min(len(state.Sources), len(damaged.Sources)):] {
		source.Cursor = ""
		state.Sources = append(state.Sources, source)
	}
	if err := into.SaveState(state); err != nil {
		return err
	}
	for source, packer := range bySource {
		if err := ledger.Adopt(into, source, day, packer.Packed, now); err != nil {
			return err
		}
	}
	return nil
}

// keepAside gives a damaged file a second name in the ledger's folder, which begins with base.
func (s Store) keepAside(name, base string) error {
	original, err := os.Stat(s.dir.Path(name))
	if err != nil {
		return err
	}
	for n := 1; ; n++ {
		aside := s.dir.Path(ledgerDir, fmt.Sprintf("%s.%d%s", base, n, damagedSuffix))
		taken, err := os.Stat(aside)
		if err != nil {
			return os.Link(s.dir.Path(name), aside)
		}
		if os.SameFile(original, taken) {
			return nil // a writer that was killed has done this much
		}
	}
}

func setAsideWarning(path string) string {
	const dismiss = " Move or delete that file to dismiss this."
	const shortfall = " Requests that none of these hold are missing, so totals may be too low."
	name := filepath.Base(path)
	switch {
	case name == filepath.Base(deletedNote):
		return "The ledger's database was missing, as " + path + " records. It was restored from its daily copy, and " +
			"the logs and sources that remain." + shortfall + dismiss
	case strings.HasPrefix(name, filepath.Base(databaseFile)):
		return "The ledger was damaged, and was kept as " + path + ". It was restored from its intact days, its " +
			"daily copy if there was one, and the logs and sources that remain." + shortfall + dismiss
	case strings.HasPrefix(name, filepath.Base(copyFile)):
		return "The ledger's copy was damaged too, and was kept as " + path + ". A day that was damaged in both " +
			"may be too low." + dismiss
	}
	return "A damaged day of the ledger was kept as " + path + ". That day was counted again from the logs or " +
		"source that remain, and may be too low." + dismiss
}
