// Package ledger keeps the lasting record of logged requests: it has the
// providers' logs read, counts each request once, and derives the summary that
// answers are made from.
//
// Requests, their totals and the cursors are committed together, so a scan that is killed at any point loses nothing
// and doubles nothing. Entering a request twice changes nothing, so any log can safely be read again.
package ledger

import (
	"errors"
	"time"

	"brimline/app/spend"
)

// ErrDamaged is a database that SQLite refuses, or that fails a checksum.
var ErrDamaged = errors.New("is damaged")

// Status says whether a stored request counts.
type Status int64

// The statuses are stored, so their numbers must not change.
const (
	Counted Status = iota
	// Retired is a request that is now counted under another key or day. A later copy can bring it back.
	Retired
	// Discarded is a key that turned out to be no request.
	Discarded
)

// ThisMachine is the Source of the requests that were read from the logs here.
const ThisMachine = 0

// Request is one machine's record of a request. Several machines can have the same one.
type Request struct {
	spend.Event
	Source int64
	Status Status
	// Revision is that of the ledger when the record last changed.
	Revision int64
	// Checksum is set by the store on reading, and is 0 for a record that is not stored.
	Checksum uint64
}

// State is what the ledger knows of itself.
type State struct {
	// ID tells this ledger from that of another or a rebuilt machine.
	ID uint64 `json:"id"`
	// Revision rises with each change of the requests. It follows the clock, so that a machine which has gone back to
	// a snapshot does not use a revision twice.
	Revision int64 `json:"revision"`
	// Basis stands for the prices, zone and sources with which the stored totals were added up.
	Basis   uint64   `json:"basis"`
	Sources []Source `json:"sources,omitempty"`
	// Keys stands for the agents' keys by which the stored requests were last given to the plans that served them.
	Keys uint64 `json:"keys,omitempty"`
}

// Tables is the database at one moment. Requests are visited in order of day, key and source.
type Tables interface {
	State() State
	// Days lists the UTC days that have requests, oldest first.
	Days() ([]spend.Day, error)
	// DaysRevised lists those on which one of this machine's requests has changed after a revision.
	DaysRevised(after int64) ([]spend.Day, error)
	// Day visits all of a day's requests, and then fails with ErrDamaged if they do not match their checksum.
	Day(day spend.Day, visit func(Request)) error
	Find(day spend.Day, keys []uint64, visit func(Request)) error
	// SessionsSince lists the ids of the sessions with a request since a time, in Unix milliseconds.
	SessionsSince(at int64) ([]string, error)
	// SessionLabels are all the labels that those sessions have ever had.
	SessionLabels(sessions []string) ([]spend.Label, error)
	SessionRequests(sessions []string, from spend.Day, visit func(Request)) error
	// Totals are the stored rows from a local day on, oldest first.
	Totals(from spend.Day) ([]spend.Row, error)
}

// Tx changes the database.
type Tx interface {
	Tables
	SaveState(State) error
	// Put stores requests. One that replaces a stored record must carry that record's Checksum.
	Put([]Request) error
	AddTotals([]spend.Row) error
	ClearTotals() error
	SaveCursors(folder string, cursors map[uint64]spend.Cursor, gone []uint64) error
}

// Reader reads the stored ledger, its summary and the prices. It writes nothing.
type Reader interface {
	// View calls read with the database. If that is damaged, read is called again with the verified copy, and the
	// warning says so.
	View(read func(Tables) error) (warning string, err error)
	// ViewDays is View for a reader that needs only some UTC days. Until the ledger is migrated that is much quicker.
	ViewDays(first, last spend.Day, read func(Tables) error) (warning string, err error)
	// Holdings opens no database.
	Holdings() (Holdings, error)
	// Cursors visits the stamp and faults of each log that the present rules have read.
	Cursors(folder string, visit func(id uint64, cursor spend.Cursor)) error
	// WholeCursors gives those logs' cursors with all their fields.
	WholeCursors(folder string, ids []uint64) (map[uint64]spend.Cursor, error)
	SignIns() (map[string]spend.SignIns, error)
	PricesHash() uint64
	Prices() (spend.Prices, error)
	SpendOverview() (spend.Overview, spend.Basis, error)
	SpendDetail() ([]spend.Row, spend.Basis, error)
	SpendSessions() ([]spend.Session, spend.Basis, error)
}

// Holdings is what the ledger's folder has in it.
type Holdings struct {
	// Database is true if there is one, or a copy of one. DayFiles is true while an earlier release's wait to be
	// migrated.
	Database, DayFiles bool
	// Warnings tell of the damaged files that were set aside.
	Warnings []string
}

// Writer is what only the holder of the writer's lock may do, and only one goroutine at a time.
type Writer interface {
	// Update commits all of a change or none of it. It creates the database if there is none.
	Update(change func(Tx) error) error
	// Stamp changes when the database's file is written, replaced or deleted, or has been found damaged.
	Stamp() uint64
	// Repair checks the whole database. If it is damaged or missing, it is restored from the verified copy.
	Repair(now time.Time) error
	// KeepCopy replaces the verified copy if that is missing or a day old, or if force is set.
	KeepCopy(now time.Time, force bool) error
	// Migrate takes in the day files of earlier releases, and reports whether there were any.
	Migrate(now time.Time) (found bool, err error)

	SaveSpendSummary(spend.Summary, spend.Basis) (edition uint64, err error)
	SaveSpendChanges(changes spend.Summary, basis spend.Basis, edition uint64) error
	SummaryStamp() uint64
	TakeNamedLogs() []spend.NamedLog
	SaveSignIns(map[string]spend.SignIns) error
}

// Store is a Reader and a Writer.
type Store interface {
	Reader
	Writer
}
