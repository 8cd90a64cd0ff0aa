package page

import (
	"slices"

	"brimline/app/report"
	"brimline/app/report/guarding"
	"brimline/app/report/limits"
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
	Verdict     limits.Verdict
	Tone        tone
	Headline    string
	RoomLine    string
	Guard       string
	GuardTone   tone
	MenuBarHelp string
	Accounts    []accountRow
	// Columns is how many limits stand side by side.
	Columns int
	History []accountHistory
	// Welcome, AllHidden and Found explain a page with no figures.
	Welcome, AllHidden bool
	// Asking means that the first run's question, about which tools to count, is shown instead of those.
	Asking bool
	Found  []providerSettings
}

type accountRow struct {
	ID, Name, Plan, Address string
	Main, Stale, Paused     bool
	Read, Source            string
	Banked                  string
	Problem, Note           string
	NoteTone                tone
	Wallet                  *gauge
	Limits                  []gauge
}

// gauge is one limit's bar.
type gauge struct {
	Title, Reset, ResetClock, Forecast string
	// Figure is the number in words, which mark an estimate, and Word is "used" or "left".
	Figure, Word string
	// Filled is how far the bar is filled, and Even where it would be at an even pace.
	Filled, Even *float64
	Reserve      *reserveBand
	Tone         tone
}

func (st *state) overview() overviewTab {
	const mostColumns = 3
	status := limits.Of(st.View).Status()
	o := overviewTab{
		Verdict:     status.Verdict,
		Tone:        verdictTone(status.Verdict.Mode),
		Columns:     1,
		History:     st.histories(),
		MenuBarHelp: st.menuBarHelp(),
	}
	main, found := st.Main()
	if !found {
		o.AllHidden = len(st.All) > 0 && len(st.Visible) == 0
		o.Headline = status.Verdict.Sentence
	} else {
		o.Headline = main.Name + ": " + report.Reason(main, st.Now)
		o.RoomLine = status.RoomLine
	}
	state, _ := st.guardState() // the Guard tab shows its faults
	if state.Armed || state.Trouble() {
		o.Guard = state.Line()
		o.GuardTone = guardTone(state)
	}
	// A reserve with a time may be for a window that has not begun, which no bar could show.
	if state.Armed && !state.Reserve.At.IsZero() {
		o.Guard += " · keeping " + state.Reserve.Words(st.Now)
	}
	for _, account := range st.Visible {
		row := st.accountRow(account, state)
		row.Main = account.ID == main.ID && len(st.Visible) > 1
		o.Accounts = append(o.Accounts, row)
		o.Columns = min(max(o.Columns, len(row.Limits)), mostColumns)
	}
	if st.Ready() != nil {
		o.Welcome = !o.AllHidden && st.NeedsSetUp()
		o.Asking = o.Welcome && len(st.NotCounted) > 0
		unlisted := func(p providerSettings) bool { return !p.Installed || len(st.NotCounted) > 0 }
		o.Found = slices.DeleteFunc(st.providers(), unlisted)
	}
	return o
}

func (st *state) accountRow(account usage.NamedAccount, state guarding.Guard) accountRow {
	described := limits.Of(st.View).Describe(account)
	row := accountRow{
		ID:       account.ID,
		Name:     account.Name,
		Plan:     account.Plan,
		Banked:   report.BankedLine(account, st.Now),
		Problem:  report.StatusWords(account.Status),
		NoteTone: toneQuiet,
		Paused:   account.Paused(st.Now),
	}
	row.Address, _ = st.owner(account)
	if at, source := account.LastRead(st.Now); !at.IsZero() {
		row.Read = text.Ago(at, st.Now)
		row.Source = report.SourceWords(source)
		row.Stale = described.Stale
	}
	if described.Note != nil {
		row.Note = *described.Note
	}
	switch account.Status {
	case usage.StatusReconnect, usage.StatusUnavailable, usage.StatusFormatChanged:
		row.NoteTone = toneWatch
	}
	if account.Wallet != nil && account.Wallet.Enabled && !account.PaysByUse() {
		row.Wallet = walletGauge(*account.Wallet)
	}
	for _, l := range account.Limits {
		g := st.gauge(account, l)
		g.markPause(state.PauseCause(account.ID, l.Title()))
		row.Limits = append(row.Limits, g)
	}
	return row
}

func (st *state) gauge(account usage.NamedAccount, l usage.Limit) gauge {
	g := gauge{
		Title:    report.WindowTitle(l),
		Reset:    report.ResetWords(l, st.Now),
		Forecast: text.Capital(report.PaceWords(account, l, st.Now)),
		Tone:     toneQuiet,
	}
	if !l.ResetsAt.IsZero() {
		g.ResetClock = text.Clock(l.ResetsAt, st.Now)
	}
	if !l.Known(st.Now) {
		g.Forecast = "Waiting for a reading"
		return g
	}
	figure := l.Figure(st.Now)
	g.Filled = new(figure.Shown())
	g.Figure = figure.Number()
	g.Word = figure.Word()
	if l.Stale(st.Now) {
		return g
	}
	g.Tone = paceTone(account.Pace(l, st.Now))
	if even, known := l.EvenPercent(st.Now); known {
		g.Even = new(usage.Figure{Percent: even, ShowLeft: l.ShowLeft}.Shown())
	}
	g.Forecast = text.Join(" · ", g.Forecast, report.EmptyWords(account, l, st.Now), report.ExpiryWords(l, st.Now))
	g.markReserve(account.Headroom(l, st.Now))
	return g
}

// markPause puts the cause of a pause in place of the pace, which can be calm on the very limit that holds all work.
func (g *gauge) markPause(cause string) {
	if cause == "" {
		return
	}
	g.Forecast = text.Capital(cause)
	if g.Tone != toneStop {
		g.Tone = toneWatch
	}
}

func walletGauge(w usage.Wallet) *gauge {
	g := &gauge{Forecast: text.Capital(report.WalletWords(w))}
	if w.Used != nil && w.Limit != nil && *w.Limit > 0 {
		g.Filled = new(100 * *w.Used / *w.Limit)
	}
	return g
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

func paceTone(pace usage.Pace) tone { return [...]tone{toneCalm, toneWatch, toneStop}[pace.Severity()] }
