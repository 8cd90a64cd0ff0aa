package ledgerstore

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"brimline/app/host"
	"brimline/app/spend"
	"brimline/app/spend/ledger"
	"brimline/app/usage"
	"brimline/cache"
)

const copyInterval = 24 * time.Hour

// KeepCopy implements ledger.Writer. The new copy is read through and checked before it replaces the old one.
func (s Store) KeepCopy(now time.Time, force bool) error {
	info, err := os.Stat(s.dir.Path(copyFile))
	fresh := err == nil && usage.Age(info.ModTime(), now) < copyInterval
	if (fresh && !force) || !host.Exists(s.dir.Path(databaseFile)) {
		return nil
	}
	pending, err := s.pendingFile(copyFile)
	if err != nil {
		return err
	}
	defer func() { _ = os.Remove(pending) }()
	copied, err := verifiedCopy(s.dir.Path(databaseFile), pending)
	if err != nil {
		return s.noting(err)
	}
	copied.close()
	if err := os.Chtimes(pending, now, now); err != nil {
		return err
	}
	return s.install(pending, copyFile)
}

// verifiedCopy returns the copy open for writing. It has no write-ahead log, so it is one file whoever opens it.
func verifiedCopy(from, to string) (*database, error) {
	db := &database{}
	err := readDatabase(from, func(original *database) (err error) {
		db.connection, err = original.copyTo(to)
		return err
	})
	if err != nil {
		return nil, err
	}
	err = db.script(`PRAGMA locking_mode = EXCLUSIVE; PRAGMA journal_mode = MEMORY`)
	if err == nil {
		err = db.transaction(db.verify)
	}
	if err != nil {
		db.close()
		return nil, err
	}
	return db, nil
}

// verify reads every record, and compares it with its checksum.
func (db *database) verify() error {
	err := db.query(`PRAGMA integrity_check(1)`, nil, func(r row) error {
		if r.text(0) != "ok" {
			return db.damaged(r.text(0))
		}
		return nil
	})
	if err != nil {
		return err
	}
	days, err := db.Days()
	if err != nil {
		return err
	}
	read := int64(0)
	for _, day := range days {
		if err := db.Day(day, func(ledger.Request) { read++ }); err != nil {
			return err
		}
	}
	checks := map[string]func(row) error{
		`SELECT count(*) FROM requests`: func(r row) error {
			if r.int(0) != read {
				return db.damaged("a day is missing")
			}
			return nil
		},
		selectTotals + `true`: func(r row) error {
			_, err := db.totalIn(r)
			return err
		},
		`SELECT id, json, session, first_day FROM labels`:                       db.checkText,
		`SELECT checksum, json, folder, log, stamp, rules, faulty FROM cursors`: db.checkText,
	}
	for query, check := range checks {
		if err := db.query(query, nil, check); err != nil {
			return err
		}
	}
	return nil
}

// checkText takes a row that begins with a checksum and its text.
func (db *database) checkText(r row) error {
	if int64(spend.Hash([]byte(r.text(1)))) != r.int(0) {
		return db.damaged("a record fails its checksum")
	}
	return nil
}

// pendingFile makes an empty file that is to become the named one. A killed writer's is replaced.
func (s Store) pendingFile(name string) (path string, err error) {
	if err := s.dir.MakeDirs(cache.ScratchDir, ledgerDir); err != nil {
		return "", err
	}
	path = s.dir.Path(cache.ScratchDir, filepath.Base(name))
	if err := errors.Join(removeSideFiles(path), os.RemoveAll(path)); err != nil {
		return "", err
	}
	return path, os.WriteFile(path, nil, cache.FileMode)
}

// removeSideFiles removes what SQLite keeps beside a database, which must never be applied to another one.
func removeSideFiles(path string) error {
	for _, suffix := range []string{"-wal", "-shm", "-journal"} {
		if err := os.Remove(path + suffix); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	return nil
}

// install moves a finished database into place, and waits for the disk.
func (s Store) install(pending, name string) error {
	err := syncFile(pending)
	if err == nil {
		err = removeSideFiles(s.dir.Path(name))
	}
	if err == nil {
		err = os.Rename(pending, s.dir.Path(name))
	}
	if err == nil {
		err = syncFile(s.dir.Path(ledgerDir))
	}
	if err != nil {
		return fmt.Errorf("writing %s: %w", s.dir.Path(name), err)
	}
	return nil
}

func syncFile(path string) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	return errors.Join(file.Sync(), file.Close())
}
