// Package ledger keeps the lasting record of logged requests: it has the
// providers' logs read, counts each request once, and derives the summary that
// answers are made from.
//
// Counting is idempotent, and day files are stored before cursors, so a scan that
// is killed at any point loses nothing and doubles nothing.
package ledger

import "brimline/app/spend"

// Reader reads the stored ledger, its summary and the prices.
type Reader interface {
	Days() (days []spend.Day, setAside []string, err error)
	DaysStamp() (uint64, error)
	DayStamps(from spend.Day) (map[spend.Day]uint64, error)
	SignIns() (map[string]spend.SignIns, error)
	ReadDay(day spend.Day, visit func(spend.Event)) error
	PricesHash() uint64
	Prices() (spend.Prices, error)
	SpendOverview() (spend.Overview, spend.Basis, error)
	SpendDetail() ([]spend.Row, spend.Basis, error)
	SpendSessions() ([]spend.Session, spend.Basis, error)
	DailyRows() map[spend.Day]spend.DayRows
	Cursors(folder string, visit func(id uint64, cursor spend.Cursor, at Place)) error
	Cursor(folder string, id uint64, at Place) spend.Cursor
}

// Writer is what only the holder of the writer's lock may do.
type Writer interface {
	SaveDay(spend.Day, spend.Packed) error
	AmendDay(day spend.Day, changed []spend.Event) (done bool, err error)
	SetDayAside(spend.Day) error
	DayStamp(spend.Day) uint64
	SaveSpendSummary(spend.Summary, spend.Basis) (edition uint64, err error)
	SaveSpendChanges(changes spend.Summary, basis spend.Basis, edition uint64) error
	SaveDailyRows(map[spend.Day]spend.DayRows) error
	SummaryStamp() uint64
	AppendCursors(folder string, cursors map[uint64]spend.Cursor) (map[uint64]Place, error)
	KeepCursors(folder string, places []Place) error
	TakeNamedLogs() []spend.NamedLog
	SaveSignIns(map[string]spend.SignIns) error
	ForgetCursors() error
}

// Store is a Reader and a Writer.
type Store interface {
	Reader
	Writer
}

// JoinStamps makes one stamp of those of all days. It is never 0.
func JoinStamps(stamps map[spend.Day]uint64) (sum uint64) {
	for _, stamp := range stamps {
		sum += stamp
	}
	return sum | 1
}

// DamagedError is a day file that fails its checksum.
type DamagedError struct{ Path string }

func (e *DamagedError) Error() string {
	return e.Path + " is damaged, so that day's totals may be too low"
}

func (*DamagedError) Unwrap() error { return spend.ErrDamagedDay }

func setAsideWarnings(paths []string) (warnings []string) {
	for _, path := range paths {
		warnings = append(
			warnings,
			"A damaged day of the ledger was kept as "+path+". That day was counted again from the logs that remain, "+
				"and may be too low. Delete the file to dismiss this.",
		)
	}
	return warnings
}
