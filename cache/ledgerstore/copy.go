package ledgerstore

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"golang.org/x/sync/errgroup"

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
	return s.alone(func() error { return s.replaceCopy(now) })
}

func (s Store) replaceCopy(now time.Time) error {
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

// verify reads every record, and compares it with its checksum. A second connection shares the work.
func (db *database) verify() error {
	days, err := db.Days()
	if err != nil {
		return err
	}
	third := len(days) / 3
	var other errgroup.Group
	var readHere, readThere int64
	other.Go(func() error {
		return readDatabase(db.path, func(second *database) (err error) {
			readThere, err = second.verifyDays(days[third:])
			return err
		})
	})
	stored, err := db.verifyTheRest()
	if err == nil {
		readHere, err = db.verifyDays(days[:third])
	}
	err = cmp.Or(err, other.Wait())
	if err == nil && readHere+readThere != stored {
		return db.damaged("a day is missing")
	}
	return err
}

func (db *database) verifyDays(days []spend.Day) (requests int64, err error) {
	for _, day := range days {
		if err := db.Day(day, func(ledger.Request) { requests++ }); err != nil {
			return 0, err
		}
	}
	return requests, nil
}

// verifyTheRest checks all but the requests, which it only counts. It names each column, so that it also meets damage
// to the schema.
func (db *database) verifyTheRest() (requests int64, err error) {
	checks := []struct {
		query string
		check func(row) error
	}{
		{`PRAGMA integrity_check(1)`, func(r row) error {
			if r.text(0) != "ok" {
				return db.damaged(r.text(0))
			}
			return nil
		}},
		{`SELECT count(*) FROM requests`, func(r row) error {
			requests = r.int(0)
			return nil
		}},
		{selectTotals + `true`, func(r row) error {
			_, err := db.totalIn(r)
			return err
		}},
		{`SELECT id, json, session, first_day FROM labels`, db.checkText},
		{`SELECT checksum, json, folder, log, stamp, rules, faulty FROM cursors`, db.checkText},
	}
	for _, c := range checks {
		if err := db.query(c.query, nil, c.check); err != nil {
			return 0, err
		}
	}
	return requests, nil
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
