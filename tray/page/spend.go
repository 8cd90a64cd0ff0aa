package page

import (
	"cmp"
	"fmt"
	"slices"

	"brimline/app/ledger"
	"brimline/app/report"
	"brimline/app/spend"
	"brimline/app/text"
)

// How much is listed. The commands give the rest.
const (
	sharesShown   = 8
	sessionsShown = 20
)

type spendTab struct {
	// Unknown is set when a fault, which the frame shows, hides the figures.
	Unknown bool
	// LogsRead is false before the first scan. Used is false while the last 30 days have no use.
	LogsRead, Used bool
	// Charged is set when some of that was on an API key or a cloud.
	Charged          bool
	Tiles            []entry
	Days             dayChart
	Providers        []providerSpend
	Models, Projects []portion
	Sessions         []activeSession
	SessionsNote     string
	Notes            []string
}

type providerSpend struct {
	Name, Plan, Multiple string
	Ink                  int
	NoLogs               bool
	Cells                [3]string
	Charged              []string // like Cells; nil if nothing was
}

// portion is a model's or project's part of the month. Its bar is in percent of the largest.
type portion struct {
	Name, Value, Tokens string
	Bar                 []segment
}

// segment is one provider's stretch of a bar.
type segment struct {
	At, Size float64
	Ink      int
}

type activeSession struct {
	report.ActiveSession
	Active string
	Ink    int
}

func (st *state) spend() spendTab {
	result, err := ledger.Read(st.Service.Ledger, ledger.Need{DetailDays: spend.MonthDays, Sessions: true}, st.Now)
	if st.note(err); err != nil {
		return spendTab{Unknown: true}
	}
	by := func(key report.RowKey) report.Spend {
		return st.SpendFrom(result, report.RowQuery{By: []report.RowKey{key}, Days: spend.MonthDays})
	}
	daily := by(report.ByDay)
	s := spendTab{
		LogsRead: result.Found, Used: len(daily.Rows) > 0, Charged: daily.Total.Charged != nil, Tiles: tiles(daily.Total), Days: st.dayChart(daily),
		Models: st.portions(by(report.ByModel).Rows, report.ByModel), Projects: st.portions(by(report.ByProject).Rows, report.ByProject),
		Notes: daily.Caveats(daily.ReadingAgeSeconds),
	}
	if s.Used {
		s.Notes = slices.Insert(s.Notes, 0, daily.Note)
	}
	for _, p := range daily.Providers {
		s.Providers = append(s.Providers, providerSpend{
			Name: p.Name, Plan: p.Plan.Words(), Multiple: multiple(p.ValueMultiple), Ink: st.ink(p.Provider), Cells: p.Cells(), Charged: p.ChargedCells(),
			NoLogs: p.Tokens.Month == nil && p.UncountedRequests == 0,
		})
	}
	sessions := st.ActivityFrom(result).Sessions
	for _, session := range sessions[:min(len(sessions), sessionsShown)] {
		s.Sessions = append(s.Sessions, activeSession{session, text.Ago(session.LastActiveAt, st.Now), st.ink(session.Provider)})
	}
	if len(sessions) > sessionsShown {
		s.SessionsNote = fmt.Sprintf("These are the newest %d of %d. `brimline activity` lists them all.", sessionsShown, len(sessions))
	}
	return s
}

func tiles(total report.TotalSpend) []entry {
	period := func(title string, usd *float64, tokens *int64) entry {
		tile := entry{Title: title, Value: text.Value(usd), Remark: "Tokens not logged"}
		if tokens != nil {
			tile.Remark = text.Compact(*tokens) + " tokens"
		}
		return tile
	}
	worth := entry{Title: "Value multiple", Value: multiple(total.ValueMultipleMonth), Remark: "Set a plan’s price in Accounts"}
	if total.ValueMultipleMonth != nil {
		worth.Remark = "Of the plan price, 30 days"
	}
	return []entry{
		period("API value today", total.APIValue.Today, total.Tokens.Today),
		period("Last 7 days", total.APIValue.Week, total.Tokens.Week),
		period("Last 30 days", total.APIValue.Month, total.Tokens.Month),
		worth,
	}
}

func multiple(times *float64) string {
	if times == nil {
		return "–"
	}
	return text.Multiple(*times)
}

// portions joins the providers' rows of each name, dearest first, and the smallest into one.
func (st *state) portions(rows []report.SpendRow, key report.RowKey) []portion {
	type group struct {
		name string
		rows []report.SpendRow
	}
	var groups []group
	places := map[string]int{}
	for _, row := range rows {
		name := row.Get(key)
		if _, known := places[name]; !known {
			places[name], groups = len(groups), append(groups, group{name: name})
		}
		groups[places[name]].rows = append(groups[places[name]].rows, row)
	}
	slices.SortStableFunc(groups, func(a, b group) int { return cmp.Compare(sumUSD(b.rows), sumUSD(a.rows)) })
	if len(groups) > sharesShown {
		rest := group{name: text.Count(len(groups)-sharesShown+1, "other")}
		for _, g := range groups[sharesShown-1:] {
			rest.rows = append(rest.rows, g.rows...)
		}
		groups = append(groups[:sharesShown-1], rest)
	}
	var largest float64
	for _, g := range groups {
		largest = max(largest, sumUSD(g.rows))
	}
	var portions []portion
	for _, g := range groups {
		portions = append(portions, st.portion(g.name, g.rows, largest))
	}
	return portions
}

func (st *state) portion(name string, rows []report.SpendRow, largest float64) portion {
	var tokens int64
	var usd *float64
	for _, row := range rows {
		if tokens += row.Sum(); usd == nil && row.APIValueUSD != nil {
			usd = new(sumUSD(rows))
		}
	}
	return portion{Name: name, Value: text.Value(usd), Tokens: text.Compact(tokens), Bar: st.stack(rows, largest)}
}
