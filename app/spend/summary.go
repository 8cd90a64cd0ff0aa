package spend

import (
	"cmp"
	"encoding/binary"
	"iter"
	"maps"
	"slices"
	"time"
)

// MonthDays is how many local days the stored summary covers, today among them.
const MonthDays = 30

// Summary is the recent ledger, priced and added up. It comes in three parts,
// so that each answer reads only the one it needs.
type Summary struct {
	Overview Overview  `json:"overview"`
	Detail   []Row     `json:"detail,omitempty"`
	Sessions []Session `json:"sessions,omitempty"`
}

// Overview is the part of a summary that every answer needs.
type Overview struct {
	ScannedAt time.Time `json:"scanned_at"`
	// Health is by provider.
	Health map[string]Health `json:"health"`
	// Stamp identifies the state in which the writer left the database. It lets the next writer notice an outside
	// change, such as a restored backup.
	Stamp uint64 `json:"stamp"`
	// CompleteFrom is set while older logs are still to be read. The totals are complete from this time on.
	CompleteFrom time.Time `json:"complete_from,omitzero"`
	// Rows have no project, and a model only where it is unpriced.
	Rows []Row `json:"rows"`
}

// Health says what a scan could not read.
type Health struct {
	SkippedLines int      `json:"skipped_lines,omitempty"`
	Problems     []string `json:"problems,omitempty"`
	// Unreadable counts the last month's logs that hold replies but no tokens, by their client's version.
	Unreadable map[string]int `json:"unreadable,omitempty"`
}

// Basis is what a summary depends on besides the ledger.
type Basis struct {
	From Day `json:"from"` // its first local day
	// Prices is a hash of the price tables, and Midnights a hash of the times at which the local days begin.
	Prices    uint64 `json:"prices"`
	Midnights uint64 `json:"midnights"`
}

// NewBasis describes a summary of the month that starts on a day, in a zone, at the prices with that hash.
func NewBasis(from Day, zone *time.Location, prices uint64) Basis {
	var midnights []byte
	for day := from; day <= from+MonthDays; day++ {
		midnights = binary.AppendVarint(midnights, day.Start(zone).Unix())
	}
	return Basis{From: from, Prices: prices, Midnights: Hash(midnights)}
}

// Serves reports whether the summary is right for a question about the days from a given one on.
func (b Basis) Serves(from Day, zone *time.Location, prices uint64) bool {
	return b.From <= from && b == NewBasis(b.From, zone, prices)
}

// FirstDay is the first of the last so many local days.
func FirstDay(now time.Time, days int) Day { return DayOf(now) - Day(days) + 1 }

// Totals are the rows from some local day on, and the sessions that are active. They follow the ledger by taking in
// what each scan adds.
type Totals struct {
	from       Day
	rows       rowSet
	sessions   sessionSet
	sessionIDs map[string]bool // the ids of the sessions that have been added
}

// NewTotals starts with nothing, and will leave out the local days before from.
func NewTotals(from Day) *Totals {
	return &Totals{from: from, sessions: sessionSet{}, sessionIDs: map[string]bool{}}
}

// From is the first local day.
func (t *Totals) From() Day { return t.from }

// AddRows adds rows, or differences to them.
func (t *Totals) AddRows(rows []Row) {
	for _, row := range rows {
		if row.Day >= t.from {
			t.rows.add(row)
		}
	}
}

// Holds reports whether the session with that id has been added.
func (t *Totals) Holds(session string) bool { return t.sessionIDs[session] }

// AddSessions adds sessions, or differences to them.
func (t *Totals) AddSessions(sessions []Session) {
	for _, session := range sessions {
		t.sessionIDs[session.Session] = true
		t.sessions.add(session)
	}
}

// ForgetSessions drops the sessions with those ids.
func (t *Totals) ForgetSessions(ids map[string]bool) {
	maps.DeleteFunc(t.sessions, func(key sessionKey, _ *Session) bool { return ids[key.session] })
	maps.DeleteFunc(t.sessionIDs, func(id string, _ bool) bool { return ids[id] })
}

// Summary has the rows from a local day on, oldest first, and the sessions that are active, newest first.
func (t *Totals) Summary(from Day, now time.Time) (s Summary) {
	for _, row := range t.rows.rows {
		if row.Day >= from && !row.Empty() {
			s.Detail = append(s.Detail, row)
		}
	}
	slices.SortStableFunc(s.Detail, func(a, b Row) int { return cmp.Compare(a.Day, b.Day) })
	s.Overview.Rows = OverviewRows(slices.Values(s.Detail))
	activeSince := ActiveSince(now)
	recent := now.Add(-BurnWindow).UnixMilli()
	for _, session := range slices.SortedFunc(maps.Values(t.sessions), newestFirst) {
		if session.Last >= activeSince && !session.Empty() {
			session.Recent = joinCharges(session.Recent, recent)
			s.Sessions = append(s.Sessions, *session)
		}
	}
	return s
}

// joinCharges drops the charges made at or before after, and merges those of one reply that was logged in parts.
func joinCharges(charges []Charge, after int64) (joined []Charge) {
	byTime := func(a, b Charge) int { return cmp.Compare(a.At, b.At) }
	for _, charge := range slices.SortedStableFunc(slices.Values(charges), byTime) {
		last := len(joined) - 1
		if last >= 0 && joined[last].At == charge.At {
			joined[last].USD += charge.USD
		} else if charge.At > after {
			joined = append(joined, charge)
		}
	}
	return joined
}

// OverviewRows adds the detail up to the rows of an Overview.
func OverviewRows(detail iter.Seq[Row]) []Row {
	var overview rowSet
	for row := range detail {
		row.Project = ""
		if row.UnpricedTokens == 0 {
			row.Model = ""
		}
		overview.add(row)
	}
	return overview.rows
}
