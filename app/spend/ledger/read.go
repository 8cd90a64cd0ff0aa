package ledger

import (
	"iter"
	"slices"
	"sort"
	"time"

	"brimline/app/spend"
)

// Need says which parts of the summary an answer is made from, beyond the overview.
type Need struct {
	DetailDays int // 0 for no detail
	Sessions   bool
}

func (n Need) firstDay(now time.Time) spend.Day {
	return spend.FirstDay(now, max(n.DetailDays, spend.MonthDays))
}

// Result is a summary with what the user should know about the ledger behind it.
type Result struct {
	Overview spend.Overview
	// Detail is a sequence, so that a year's rows need not be held.
	Detail   iter.Seq[spend.Row]
	Sessions []spend.Session
	// Found is false when no log has ever been read.
	Found    bool
	Warnings []string
}

func resultOf(s spend.Summary, warnings []string) Result {
	return Result{Overview: s.Overview, Detail: slices.Values(s.Detail), Sessions: s.Sessions, Warnings: warnings}
}

// Read answers from the stored summary. When that is too short, or was made in
// another zone or at other prices, it opens the database instead. It writes nothing.
func Read(store Reader, need Need, now time.Time) (Result, error) {
	stored, serves, err := readStored(store, need, now)
	if err != nil {
		return Result{}, err
	}
	holdings, err := store.Holdings()
	if err != nil {
		return Result{}, err
	}
	// An earlier release that has run since the migration knows only the logs that remain, and so does its summary.
	serves = serves && (!holdings.Database || !holdings.DayFiles)
	exists := holdings.Database || holdings.DayFiles
	result := resultOf(stored, holdings.Warnings)
	if !serves && !exists {
		result = resultOf(spend.Summary{}, holdings.Warnings)
	} else if !serves {
		summary, warning, err := readDatabase(store, need, now)
		if err != nil {
			return Result{}, err
		}
		result = resultOf(summary, withWarning(holdings.Warnings, warning))
		exists = len(summary.Detail) > 0
	}
	result.Found = exists || !stored.Overview.ScannedAt.IsZero()
	result.Overview.ScannedAt = stored.Overview.ScannedAt
	result.Overview.Health = stored.Overview.Health
	result.Overview.CompleteFrom = stored.Overview.CompleteFrom
	return result, nil
}

func withWarning(warnings []string, warning string) []string {
	if warning == "" {
		return warnings
	}
	return append(warnings, warning)
}

func readDatabase(store Reader, need Need, now time.Time) (summary spend.Summary, warning string, err error) {
	pricing, err := readPricing(store, now)
	if err != nil {
		return summary, "", err
	}
	warning, err = store.ViewDays(need.firstDay(now)-1, spend.DayOf(now)+1, func(tables Tables) (err error) {
		summary.Detail, err = pricing.rows(tables, need.firstDay(now))
		if err != nil || !need.Sessions {
			return err
		}
		totals := spend.NewTotals(need.firstDay(now))
		err = pricing.loadActive(tables, totals)
		summary.Sessions = totals.Summary(0, now).Sessions
		return err
	})
	monthStart := spend.FirstDay(now, spend.MonthDays)
	first := sort.Search(len(summary.Detail), func(i int) bool { return summary.Detail[i].Day >= monthStart })
	summary.Overview.Rows = spend.OverviewRows(slices.Values(summary.Detail[first:]))
	return summary, warning, err
}

func readStored(store Reader, need Need, now time.Time) (s spend.Summary, serves bool, err error) {
	var basis spend.Basis
	if s.Overview, basis, err = store.SpendOverview(); err != nil {
		return s, false, err
	}
	serves = basis.Serves(need.firstDay(now), now.Location(), store.PricesHash())
	var partBasis spend.Basis
	if serves && need.DetailDays > 0 {
		s.Detail, partBasis, err = store.SpendDetail()
		// The parts are replaced one by one, and an answer's totals must be those of its rows.
		serves = partBasis == basis
		s.Overview.Rows = spend.OverviewRows(slices.Values(s.Detail))
	}
	if serves && need.Sessions {
		s.Sessions, partBasis, err = store.SpendSessions()
		serves = partBasis == basis
	}
	return s, serves, err
}
