// Package ledgerstore stores the ledger of logged requests in SQLite, with its verified copy, and beside it the
// summary, the sign-ins and the prices.
package ledgerstore

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io/fs"
	"math"
	"os"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sys/unix"

	"brimline/app/host"
	"brimline/app/spend"
	"brimline/app/spend/ledger"
	"brimline/app/usage"
	"brimline/cache"
)

const (
	ledgerDir     = "ledger"
	databaseFile  = ledgerDir + "/ledger.db"
	copyFile      = ledgerDir + "/verified-copy.db"
	damagedSuffix = ".damaged"
	// deletedNote is an empty file that records the restoring of a database that was gone.
	deletedNote = ledgerDir + "/was-missing"
	// SourcesDir has a folder for each source.
	SourcesDir = "sources"
)

// Store implements ledger.Store. It keeps no connection open, so the folder can be copied or replaced at any time.
type Store struct {
	dir     cache.Dir
	catalog usage.Catalog
	// suspect is set once this process has met damage, until the database has been repaired.
	suspect *atomic.Bool
	// builtInPrices are parsed once, and shared: nobody may change them.
	builtInPrices func() (spend.Table, error)
}

// New returns the store in Brimline's folder.
func New(dir cache.Dir, builtIn usage.Catalog) Store {
	return Store{
		dir:           dir,
		catalog:       builtIn,
		suspect:       new(atomic.Bool),
		builtInPrices: sync.OnceValues(func() (spend.Table, error) { return spend.BuiltInTable(builtIn) }),
	}
}

// Holdings implements ledger.Reader.
func (s Store) Holdings() (holdings ledger.Holdings, err error) {
	names, err := s.dir.Names(ledgerDir)
	for _, name := range names {
		name = ledgerDir + "/" + name
		switch {
		case name == databaseFile || name == copyFile:
			holdings.Database = true
		case isDayFile(name):
			holdings.DayFiles = true
		case strings.HasSuffix(name, damagedSuffix) || name == deletedNote:
			holdings.Warnings = append(holdings.Warnings, setAsideWarning(s.dir.Path(name)))
		}
	}
	return holdings, err
}

// View implements ledger.Reader.
func (s Store) View(read func(ledger.Tables) error) (warning string, err error) {
	return s.ViewDays(0, math.MaxInt32, read)
}

// ViewDays implements ledger.Reader. Day files that wait to be migrated are taken in too, but only in memory.
func (s Store) ViewDays(first, last spend.Day, read func(ledger.Tables) error) (warning string, err error) {
	old, err := s.dayFiles()
	if err != nil {
		return "", err
	}
	old = slices.DeleteFunc(old, func(o oldDay) bool { return o.day < first || o.day > last })
	view := func(name string) error {
		return s.read(name, func(db *database) error {
			if len(old) == 0 {
				return read(db)
			}
			return s.withDayFiles(db, old, read)
		})
	}
	err = view(databaseFile)
	if err == nil || !errors.Is(err, ledger.ErrDamaged) {
		return "", err
	}
	s.suspect.Store(true)
	warning = s.dir.Path(databaseFile) + " is damaged, so the totals may be too low. `brimline refresh` repairs it."
	if err := view(copyFile); !errors.Is(err, ledger.ErrDamaged) {
		return warning, err
	}
	return warning, view("")
}

// read opens a file for reading. If it is "", or if there has never been a database, the tables are empty.
func (s Store) read(name string, use func(*database) error) error {
	path := s.dir.Path(name)
	if name != "" {
		_, err := os.Stat(path)
		if err == nil {
			return readDatabase(path, use)
		}
		if !errors.Is(err, fs.ErrNotExist) {
			return err
		}
		if host.Exists(s.dir.Path(copyFile)) {
			return fmt.Errorf("%s %w: it is missing", path, ledger.ErrDamaged)
		}
	}
	db, err := createDatabase(inMemory, ledger.State{})
	if err != nil {
		return err
	}
	defer db.close()
	return use(db)
}

// Update implements ledger.Writer.
func (s Store) Update(change func(ledger.Tx) error) error {
	return s.write(func(db *database) error {
		return db.transaction(func() error { return change(db) })
	})
}

// write opens the database for writing, and creates it if there is none.
func (s Store) write(use func(*database) error) error {
	if !host.Exists(s.dir.Path(databaseFile)) {
		if err := s.alone(s.create); err != nil {
			return err
		}
	}
	return s.noting(writeDatabase(s.dir.Path(databaseFile), use))
}

// create makes the database, unless another writer has just done so.
func (s Store) create() error {
	if host.Exists(s.dir.Path(databaseFile)) {
		return nil
	}
	return s.restore(time.Time{})
}

// alone runs work that builds a whole database file, which SQLite's own locks do not cover. The writer's lock is not
// enough: when the folder is deleted, the writer that held it may still be in a scan as the next one starts.
func (s Store) alone(build func() error) error { return s.dir.Exclusively(ledgerDir, build) }

// noting has the next Stamp differ if the error is damage, so that the writer repairs it.
func (s Store) noting(err error) error {
	if errors.Is(err, ledger.ErrDamaged) {
		s.suspect.Store(true)
	}
	return err
}

// Stamp implements ledger.Writer. Changing the file's mode or linking to it does not change it.
func (s Store) Stamp() uint64 {
	if s.suspect.Load() {
		return 1
	}
	return filesStamp(s.dir.Path(databaseFile))
}

// filesStamp changes when one of the files is written, replaced or deleted.
func filesStamp(paths ...string) uint64 {
	var facts []byte
	for _, path := range paths {
		var info unix.Stat_t
		if unix.Stat(path, &info) == nil {
			facts = binary.AppendUvarint(facts, info.Ino)
			facts = binary.AppendVarint(facts, info.Mtim.Nano())
			facts = binary.AppendVarint(facts, info.Size)
		}
	}
	return spend.Hash(facts)
}
