package page

import (
	"slices"

	"brimline/app/guard"
	"brimline/app/report"
	"brimline/app/text"
	"brimline/app/usage"
)

// tone is how much attention something needs. It is a class in the styles.
type tone string

const (
	toneCalm  tone = "calm"
	toneQuiet tone = "quiet"
	toneWatch tone = "watch"
	toneStop  tone = "stop"
)

type overviewTab struct {
	Verdict  report.Verdict
	Tone     tone
	Headline string
	RoomLine string
	Guard    string
	Accounts []accountRow
	// Columns is how many limits stand side by side.
	Columns int
	History []accountHistory
	// Welcome, AllHidden and Found explain a page with no figures.
	Welcome, AllHidden bool
	Found              []providerSettings
}

type accountRow struct {
	ID, Name, Plan, Address string
	Main, Stale, Paused     bool
	Read, Source            string
	Problem, Note           string
	NoteTone                tone
	Wallet                  *gauge
	Limits                  []gauge
}

// gauge is one limit's bar.
type gauge struct {
	Title, Reset, ResetClock, Forecast string
	Used, Even                         *float64
	Tone                               tone
}

func (sc *scene) overview() overviewTab {
	const mostColumns = 3
	status := sc.Status()
	o := overviewTab{Verdict: status.Verdict, Tone: verdictTone(status.Verdict.Mode), Columns: 1, History: sc.histories()}
	main, found := sc.Main()
	if !found {
		o.AllHidden = len(sc.All) > 0
	} else {
		o.Headline, o.RoomLine = main.Name+": "+report.Reason(main, sc.Now), status.RoomLine
	}
	state, _ := sc.Guard(sc.Folder) // the Guard tab shows its faults
	if state.Armed {
		o.Guard = state.Line()
	}
	for _, lane := range sc.Lanes {
		row := sc.accountRow(lane)
		row.Main = lane.ID == main.ID && len(sc.Lanes) > 1
		row.Paused = slices.ContainsFunc(state.Accounts, func(a report.GuardAccount) bool {
			return a.Account == lane.ID && a.Phase == guard.PhaseCooldown
		})
		o.Accounts, o.Columns = append(o.Accounts, row), min(max(o.Columns, len(row.Limits)), mostColumns)
	}
	if sc.Ready() != nil {
		o.Welcome = !o.AllHidden && sc.NeedsSetUp()
		o.Found = slices.DeleteFunc(sc.providers(), func(p providerSettings) bool { return !p.Installed })
	}
	return o
}

func (sc *scene) accountRow(lane usage.Lane) accountRow {
	described := sc.Describe(lane)
	row := accountRow{
		ID: lane.ID, Name: lane.Name, Plan: lane.Plan, Problem: report.StatusWords(lane.Status), NoteTone: toneQuiet,
	}
	row.Address, _ = sc.whose(lane)
	if at, source := lane.LastRead(sc.Now); !at.IsZero() {
		row.Read, row.Source, row.Stale = report.Ago(at, sc.Now), report.SourceWords(source), described.Stale
	}
	if described.Note != nil {
		row.Note = *described.Note
	}
	if slices.Contains([]usage.Status{usage.StatusReconnect, usage.StatusUnavailable, usage.StatusFormatChanged}, lane.Status) {
		row.NoteTone = toneWatch
	}
	if lane.Wallet != nil && lane.Wallet.Enabled && len(lane.Limits) > 0 {
		row.Wallet = walletGauge(*lane.Wallet)
	}
	for _, l := range lane.Limits {
		row.Limits = append(row.Limits, sc.gauge(lane, l))
	}
	return row
}

func (sc *scene) gauge(lane usage.Lane, l usage.Limit) gauge {
	pace := lane.Pace(l, sc.Now)
	g := gauge{Title: limitTitle(l), Reset: report.ResetWords(l, sc.Now), Forecast: text.Capital(pace.Words()), Tone: paceTone(pace)}
	if !l.ResetsAt.IsZero() {
		g.ResetClock = text.Clock(l.ResetsAt, sc.Now)
	}
	if !l.Live(sc.Now) {
		g.Forecast, g.Tone = "Waiting for a reading", toneQuiet
		return g
	}
	g.Used = l.Percent
	if even, known := l.EvenPercent(sc.Now); known {
		g.Even = &even
	}
	if empty := lane.EmptyAt(l, sc.Now); !empty.IsZero() {
		g.Forecast += " · empty " + text.Clock(empty, sc.Now)
	}
	if g.Tone == toneCalm && lane.Stale(sc.Now) {
		g.Tone = toneQuiet
	}
	return g
}

func walletGauge(w usage.Wallet) *gauge {
	g := &gauge{Forecast: text.Capital(report.WalletWords(w))}
	if w.Used != nil && w.Limit != nil && *w.Limit > 0 {
		g.Used = new(100 * *w.Used / *w.Limit)
	}
	return g
}

func limitTitle(l usage.Limit) string {
	if l.AccountWide() {
		return text.Capital(l.Title())
	}
	return l.Title()
}

func paceTone(pace usage.Pace) tone {
	switch {
	case pace.NearlyOut():
		return toneStop
	case pace == usage.PaceRunningHot:
		return toneWatch
	}
	return toneCalm
}

func verdictTone(verdict usage.Verdict) tone {
	switch verdict {
	case usage.VerdictGo:
		return toneCalm
	case usage.VerdictWatch:
		return toneWatch
	case usage.VerdictStop:
		return toneStop
	}
	return toneQuiet
}
