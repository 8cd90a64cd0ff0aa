package cli

import (
	"cmp"
	"context"
	"io"
	"math"
	"slices"
	"strings"
	"time"

	"charm.land/lipgloss/v2"

	"brimline/app/report"
	"brimline/app/report/guarding"
	"brimline/app/report/spending"
	"brimline/app/text"
	"brimline/app/usage"
)

const (
	overviewBarCells = 14
	// overviewTitleWidth is the width of "Sonnet week". A longer title goes to the last column.
	overviewTitleWidth = 11
	overviewSessions   = 3
)

// watchOverview draws over the last frame, since clearing the screen first would flicker.
func (a *App) watchOverview(ctx context.Context, only string) error {
	const home, clearLine, clearBelow = "\x1b[H", "\x1b[K", "\x1b[J"
	var shown string
	defer func() { a.notCounted = "" }() // Every frame shows the note, so it is not repeated on exit.
	return a.follow(ctx, func(v report.View) (done bool, err error) {
		if v, err = v.Only(only); err != nil {
			return false, err
		}
		frame := a.overviewFrame(v)
		if frame != shown {
			shown = frame
			_, err = io.WriteString(a.Out, home+clearLine+strings.ReplaceAll(frame, "\n", "\n"+clearLine)+clearBelow)
		}
		return false, err
	})
}

// overviewFrame falls back on the table of `status` where a row for each window does not fit.
func (a *App) overviewFrame(v report.View) string {
	// Errors are left for `guard status` and `activity` to report.
	guard, _ := a.GuardState(v)
	activity, _ := a.Activity(v)
	var lines []string
	for _, drawLimits := range []func(*screen, report.View){(*screen).everyWindow, (*screen).status} {
		s := a.newScreen()
		drawLimits(s, v)
		s.guardAndSessions(v, guard, activity)
		lines = strings.Split(strings.TrimRight(s.String(), "\n"), "\n")
		if s.height == 0 || len(lines) <= s.height {
			break
		}
		lines = lines[:s.height]
	}
	return strings.Join(lines, "\n")
}

func (s *screen) everyWindow(v report.View) {
	s.verdict(v)
	pick, _ := v.Pick()
	rows := [][]string{s.heading("", "", "│ even pace", text.Capital(string(v.Settings.Show)), "Reset", "")}
	for _, account := range v.Visible {
		name := s.paint(toneStrong, account.Name)
		remark := report.AccountRemark(account, account.ID == pick.ID && len(v.Visible) > 1, v.Now)
		for _, l := range account.Limits {
			rows = append(rows, s.windowRow(name, remark, account, l, v.Now))
			name = ""
			remark = ""
		}
		if len(account.Limits) == 0 {
			rows = append(rows, []string{name, "", "", "", "", remark})
		}
	}
	if len(v.Visible) > 0 {
		s.linef("")
		for i, lead := range alignLeads(alignRight(rows, 3, 5)) {
			// A long row is cut off, because wrapping it would put a line of text between the bars.
			row := lipgloss.NewStyle().MaxWidth(s.width).Render(lead + rows[i][5])
			s.hanging(row, "")
		}
	}
	for _, account := range v.Visible {
		note := text.Join(" · ", append(report.Extras(account, v.Now), account.Advice(v.Now))...)
		if note != "" {
			s.hanging(account.Name+": ", note)
		}
	}
}

func (s *screen) windowRow(name, remark string, account usage.NamedAccount, l usage.Limit, now time.Time) []string {
	title := report.WindowTitle(l)
	scope := ""
	if cellWidth(title) > overviewTitleWidth {
		title = text.Capital(l.Label())
		scope = cmp.Or(l.Scope, l.Title())
	}
	if !l.Known(now) {
		return []string{name, title, "", "-", "", text.Join(" · ", scope, cmp.Or(remark, report.ResetWords(l, now)))}
	}
	colour := paceTone(account.Pace(l, now))
	phrase := report.WindowPhrase(account, l, now)
	reset := ""
	if l.Stale(now) {
		colour = toneQuiet
		phrase = ""
		if remark == "" {
			phrase = report.PaceWords(account, l, now)
		}
	}
	if l.ResetsAt.After(now) {
		reset = text.Span(l.ResetsAt.Sub(now))
	}
	pace := account.Pace(l, now)
	if phrase+remark+scope == "" && pace != usage.PaceUnknown {
		phrase = s.paint(toneQuiet, pace.Words())
	}
	return []string{
		name,
		title,
		s.pacedBar(l, colour, now),
		s.paint(colour, l.Figure(now).String()),
		reset,
		text.Join(" · ", scope, remark, phrase),
	}
}

// pacedBar draws a limit's bar, with a tick where use at an even pace would have reached by now.
func (s *screen) pacedBar(l usage.Limit, t tone, now time.Time) string {
	even, known := l.EvenPercent(now)
	if !known {
		return s.bar(l.Figure(now).Shown()/100, overviewBarCells, t)
	}
	if l.ShowLeft {
		even = 100 - even
	}
	filled := math.Round(l.Figure(now).Shown() / 100 * overviewBarCells)
	before := min(int(even/100*overviewBarCells), overviewBarCells-1)
	after := overviewBarCells - before - 1
	part := func(filled float64, cells int) string { return s.bar(filled/float64(max(cells, 1)), cells, t) }
	return part(filled, before) + "│" + part(filled-float64(before+1), after)
}

func (s *screen) guardAndSessions(v report.View, guard guarding.Guard, activity spending.Activity) {
	note := v.NotCountedNote()
	if note != "" && len(v.All) > 0 {
		s.linef("%s", s.paint(toneWarning, note))
	}
	s.linef("\n%s", guard.Line())
	for _, held := range guard.Held[:min(len(guard.Held), overviewSessions)] {
		s.hanging("  ", held.Words(v.Now))
	}
	idle := func(a spending.ActiveSession) bool { return a.Burn() == "" }
	fastestFirst := func(a, b spending.ActiveSession) int { return cmp.Compare(*b.USDPerHour, *a.USDPerHour) }
	busy := slices.DeleteFunc(slices.Clone(activity.Sessions), idle)
	slices.SortStableFunc(busy, fastestFirst)
	var rows [][]string
	lead := "Busiest"
	for _, session := range busy[:min(len(busy), overviewSessions)] {
		row := []string{lead, session.Place(), session.PlanName}
		burn := session.Burn() + " API value · " + text.Ago(session.LastActiveAt, v.Now)
		rows = append(rows, append(row, burn))
		lead = ""
	}
	s.table(rows)
}
