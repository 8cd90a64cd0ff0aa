package page

import (
	"slices"

	"brimline/app/report/spending"
	"brimline/app/spend"
	"brimline/app/spend/ledger"
	"brimline/app/text"
)

// sessionsShown is how many are listed until the rest are opened.
const sessionsShown = 20

type spendTab struct {
	// Unknown is set when a fault, which the frame shows, hides the figures.
	Unknown bool
	// LogsRead is false before the first scan. Used is false while the last 30 days have no use.
	LogsRead, Used bool
	// Charged is set when some of the use was billed to an API key or a cloud account.
	Charged   bool
	Tiles     []entry
	Days      dayChart
	Providers []providerSpend
	Period    periodUse
	// Sessions holds the newest sessions. OlderSessions holds the rest, once MoreSessions has been opened.
	Sessions, OlderSessions []activeSession
	MoreSessions            *opener
	Notes                   []string
}

type providerSpend struct {
	Name, Plan, Multiple string
	Ink                  int
	NoLogs               bool
	Cells                [3]string
	Charged              []string // the charged part of Cells, or nil if nothing was charged
}

type activeSession struct {
	spending.ActiveSession
	Name   sessionName
	Active string
	Ink    int
}

func (st *state) spend() spendTab {
	result, err := st.Service.ReadLedger(st.View, ledger.Need{DetailDays: spend.MonthDays, Sessions: true})
	st.noteFault(err)
	if err != nil {
		return spendTab{Unknown: true}
	}
	byDay := spending.RowQuery{By: []spending.RowKey{spending.ByDay}, Days: spend.MonthDays}
	daily := spending.Of(st.View).SpendFrom(result, byDay)
	chosen := st.chosenDays()
	s := spendTab{
		LogsRead: result.Found,
		Used:     len(daily.Rows) > 0,
		Charged:  daily.Total.Charged != nil,
		Tiles:    tiles(daily.Total),
		Days:     st.dayChart(daily, chosen),
		Period:   st.periodUse(result, chosen),
		Notes:    daily.Caveats(daily.ReadingAgeSeconds),
	}
	if s.Used {
		s.Notes = slices.Insert(s.Notes, 0, daily.Note)
	}
	for _, p := range daily.Providers {
		s.Providers = append(s.Providers, providerSpend{
			Name:     p.Name,
			Plan:     p.Plan.Words(),
			Multiple: multiple(p.ValueMultiple, p.Unpriced),
			Ink:      st.ink(p.Provider),
			Cells:    p.Cells(),
			Charged:  p.ChargedCells(),
			NoLogs:   p.Tokens.Month == nil && p.UncountedRequests == 0,
		})
	}
	sessions := spending.Of(st.View).ActivityFrom(result).Sessions
	if len(sessions) > sessionsShown {
		s.MoreSessions = st.opener("sessions", andMore(len(sessions)-sessionsShown))
		if !s.MoreSessions.Open {
			sessions = sessions[:sessionsShown]
		}
	}
	names := st.sessionNames(spending.ListActiveSessions(sessions))
	for _, session := range sessions {
		s.Sessions = append(s.Sessions, activeSession{
			ActiveSession: session,
			Name:          nameOf(names[session.ID], session.Place()),
			Active:        text.Ago(session.LastActiveAt, st.Now),
			Ink:           st.ink(session.Provider),
		})
	}
	newest := min(len(sessions), sessionsShown)
	s.OlderSessions = s.Sessions[newest:]
	s.Sessions = s.Sessions[:newest]
	return s
}

func tiles(total spending.TotalSpend) []entry {
	period := func(title string, usd *float64, tokens *int64, unpriced int64) entry {
		tile := entry{Title: title, Value: text.PartValue(usd, unpriced), Remark: "Tokens not logged"}
		if tokens != nil {
			tile.Remark = text.Compact(*tokens) + " tokens"
		}
		return tile
	}
	worth := entry{
		Title:  "Value multiple",
		Value:  multiple(total.ValueMultipleMonth, total.Unpriced),
		Remark: "Set a plan’s price in Accounts",
	}
	if total.ValueMultipleMonth != nil {
		worth.Remark = "Of the plan price, 30 days"
	}
	return []entry{
		period("API value today", total.APIValue.Today, total.Tokens.Today, total.Unpriced.Today),
		period("Last 7 days", total.APIValue.Week, total.Tokens.Week, total.Unpriced.Week),
		period("Last 30 days", total.APIValue.Month, total.Tokens.Month, total.Unpriced.Month),
		worth,
	}
}

func multiple(times *float64, unpriced spending.Unpriced) string {
	if times == nil {
		return "–"
	}
	return text.Multiple(*times, unpriced.Multiple)
}
