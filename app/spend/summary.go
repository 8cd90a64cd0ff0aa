package spend

import (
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
	// Stamp is that of the day files, so that a deleted or restored one is noticed.
	Stamp uint64 `json:"stamp"`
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
	From      Day    `json:"from"` // its first local day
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

// Summarize joins digests, leaving out the local days before from.
func Summarize(digests map[Day]Digest, from Day) Summary {
	var detail rowSet
	var inOrder []Digest
	for _, day := range slices.Sorted(maps.Keys(digests)) {
		inOrder = append(inOrder, digests[day])
		for _, row := range digests[day].Rows {
			if row.Day >= from {
				detail.add(row)
			}
		}
	}
	return Summary{
		Overview: Overview{Rows: OverviewRows(slices.Values(detail.rows))},
		Detail:   detail.rows,
		Sessions: activeSessions(inOrder),
	}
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
