package ledgerstore

import (
	"database/sql/driver"
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"sync"
	"time"

	"brimline/app/host"
	"brimline/app/spend"
	"brimline/app/spend/ledger"
	"brimline/cache"
)

// formatVersion is the database's user_version. Version 1 was the day files.
const formatVersion = 2

// lastPlausibleVersion tells a flipped bit from the format of a later release.
const lastPlausibleVersion = 64

//go:embed schema.sql
var schema string

// errStarting is met by a reader in the instant in which a writer builds the index of the write-ahead log.
var errStarting = errors.New("is being opened by another process")

// opening keeps a writer from opening while a reader of this process is open. The connections of one process share
// the write-ahead log's index, and one that a reader has mapped first cannot be written.
var opening sync.RWMutex

// database implements ledger.Tx on one connection.
type database struct {
	*connection
	state ledger.State
	// labels are those that have been read, by id.
	labels  map[int64]*spend.Label
	written map[*spend.Label]writtenLabel
}

func createDatabase(path string, state ledger.State) (*database, error) {
	c, err := connect(path, "")
	if err != nil {
		return nil, err
	}
	db := &database{connection: c}
	err = c.script(
		fmt.Sprintf("PRAGMA journal_mode = MEMORY; BEGIN; %s PRAGMA user_version = %d", schema, formatVersion),
	)
	if err == nil {
		err = db.SaveState(state)
	}
	if err == nil {
		err = c.script(`COMMIT`)
	}
	if err != nil {
		c.close()
		return nil, err
	}
	return db, nil
}

// readDatabase creates and changes no file, so it also works in a folder that cannot be written.
func readDatabase(path string, use func(*database) error) (err error) {
	opening.RLock()
	defer opening.RUnlock()
	const patience, pause = 10 * time.Second, 2 * time.Millisecond
	for began := time.Now(); ; time.Sleep(pause) {
		if usesLog(path) {
			err = readWith(path, "mode=ro&readonly_shm=1", use)
		} else {
			// Such a connection takes no lock, so what it read holds only if no writer came meanwhile.
			before := filesStamp(path)
			err = readWith(path, "mode=ro&immutable=1", use)
			if filesStamp(path) != before {
				err = fmt.Errorf("%s %w", path, errStarting)
			}
		}
		if !errors.Is(err, errStarting) || time.Since(began) > patience {
			return err
		}
	}
}

// usesLog reports whether the database is to be read through its write-ahead log. Without the side files, which
// Brimline's writer leaves in place, SQLite would create them. A log that has only its header, as a kill can leave it,
// holds nothing, and a read-only connection would wait on it for ever.
func usesLog(path string) bool {
	const headerSize = 32
	log, err := os.Stat(path + "-wal")
	return err == nil && log.Size() != headerSize && host.Exists(path+"-shm")
}

func readWith(path, options string, use func(*database) error) error {
	c, err := connect(path, options)
	if err != nil {
		return err
	}
	defer c.close()
	db := &database{connection: c}
	if err := db.begin(`BEGIN`); err != nil {
		return err
	}
	return use(db)
}

// writeDatabase leaves the write-ahead log empty when it is done, so that the one file is the whole ledger.
func writeDatabase(path string, use func(*database) error) error {
	db, err := openForWriting(path)
	if err != nil {
		return err
	}
	defer db.close()
	return use(db)
}

func openForWriting(path string) (*database, error) {
	opening.Lock()
	defer opening.Unlock()
	c, err := connect(path, "mode=rw")
	if err != nil {
		return nil, err
	}
	db := &database{connection: c}
	_, err = c.conn.FileControlPersistWAL("main", 1)
	if err == nil {
		err = db.checkVersion()
	}
	if err == nil {
		err = c.script(`PRAGMA journal_mode = WAL; PRAGMA journal_size_limit = 0; PRAGMA wal_autocheckpoint = 0;
			PRAGMA synchronous = NORMAL; PRAGMA checkpoint_fullfsync = ON; PRAGMA cache_size = -4000;
			SELECT count(*) FROM state`)
	}
	if err != nil {
		c.close()
		return nil, err
	}
	return db, nil
}

func (db *database) checkVersion() error {
	return db.query(`PRAGMA user_version`, nil, func(r row) error {
		version := r.int(0)
		switch {
		case version > lastPlausibleVersion:
			return db.damaged("its format version makes no sense")
		case version > formatVersion:
			return fmt.Errorf("%s %w (format %d; this one reads %d); upgrade Brimline to use it",
				db.path, cache.ErrNewer, version, formatVersion)
		case version < formatVersion:
			return db.damaged("it has no format version")
		}
		return nil
	})
}

// begin starts a transaction, and reads the state.
func (db *database) begin(statement string) error {
	if err := db.script(statement); err != nil {
		return err
	}
	if err := db.checkVersion(); err != nil {
		return err
	}
	found := false
	err := db.query(`SELECT checksum, json FROM state WHERE id = 1`, nil, func(r row) error {
		found = true
		db.state = ledger.State{}
		return db.decode(r.int(0), r.text(1), &db.state)
	})
	if err == nil && !found {
		return db.damaged("its state is missing")
	}
	return err
}

func (db *database) transaction(change func() error) error {
	if err := db.begin(`BEGIN IMMEDIATE`); err != nil {
		return err
	}
	if err := change(); err != nil {
		return err
	}
	return db.script(`COMMIT`)
}

// State implements ledger.Tables.
func (db *database) State() ledger.State { return db.state }

// SaveState implements ledger.Tx.
func (db *database) SaveState(state ledger.State) error {
	checksum, text, err := encode(state)
	if err != nil {
		return err
	}
	db.state = state
	return db.exec(`REPLACE INTO state VALUES (1, ?, ?)`, checksum, text)
}

// encode gives a value as JSON, with its checksum. SQLite has no checksums, and would not notice a changed digit.
func encode[T any](value T) (checksum int64, text string, err error) {
	data, err := json.Marshal(value)
	return int64(spend.Hash(data)), string(data), err
}

func (db *database) decode(checksum int64, text string, value any) error {
	data := []byte(text)
	if int64(spend.Hash(data)) != checksum || json.Unmarshal(data, value) != nil {
		return db.damaged("a record fails its checksum")
	}
	return nil
}

// checksumOf mixes numbers so that a change of any one of them changes the result. It is stored, so it must never
// change.
func checksumOf(numbers ...int64) (sum uint64) {
	for _, n := range numbers {
		sum = (sum ^ uint64(n) + 1) * 0x9e3779b97f4a7c15
		sum ^= sum >> 29
	}
	return sum
}

// list writes numbers as one argument, which a statement unpacks with json_each.
func list[T int64 | uint64](numbers []T) driver.Value {
	signed := make([]int64, len(numbers))
	for i, n := range numbers {
		signed[i] = int64(n)
	}
	data, _ := json.Marshal(signed) // numbers always encode
	return string(data)
}
