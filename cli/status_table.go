package cli

import (
	"slices"
	"strings"
	"time"

	"brimline/app/report"
	"brimline/app/report/limits"
	"brimline/app/text"
	"brimline/app/usage"
)

func (s *screen) status(v report.View) {
	s.verdict(v)
	if len(v.Visible) == 0 {
		return
	}
	s.linef("")
	table := statusTable{screen: s, now: v.Now, counts: text.Capital(string(v.Settings.Show))}
	main, _ := v.Main()
	pick, _ := v.Pick()
	for _, account := range v.Visible {
		table.add(account, account.ID == pick.ID && len(v.Visible) > 1, account.ID == main.ID)
	}
	table.draw()
}

func (s *screen) verdict(v report.View) {
	mode := limits.Of(v).Verdict().Mode
	sentences, move := limits.Of(v).Lead()
	s.hanging(s.paint(verdictTone(mode), string(mode))+"  ", sentences)
	if move != "" {
		s.hanging(strings.Repeat(" ", len(mode)+2), move)
	}
	for _, problem := range v.GuardProblems() {
		s.linef("%s", s.paint(toneWarning, problem))
	}
}

func verdictTone(mode usage.Verdict) tone {
	switch mode {
	case usage.VerdictStop:
		return toneTrouble
	case usage.VerdictGo:
		return toneStrong
	}
	return toneWarning
}

// statusTable has a row for each account, with its short and its long window side by side.
type statusTable struct {
	*screen
	now  time.Time
	rows []statusRow
	// counts is "Used" or "Left". The labels are those of the windows in each column, and make its heading.
	counts                  string
	shortLabels, longLabels []string
}

type statusRow struct {
	name        string
	short, long []string // as windowCells gives them
	// shortLimit and longLimit are those behind an account's cells. One that it lacks is not Known.
	shortLimit, longLimit usage.Limit
	remark                string
	advice                string // on a line of its own
}

func (t *statusTable) add(account usage.NamedAccount, picked, isMain bool) {
	short, long := account.ShortAndLong(t.now)
	row := statusRow{name: account.Name, short: t.windowCells(account, short), long: t.windowCells(account, long)}
	row.shortLimit = short
	row.longLimit = long
	wide := account
	wide.Limits = account.WideLimits() // a model's limit that is in trouble gets a row of its own
	remarks := []string{report.Remark(wide, picked, t.now)}
	if at, source := account.LastRead(t.now); !at.IsZero() && !source.Official() {
		remarks = append(remarks, t.paint(toneQuiet, "from "+report.SourceWords(source)))
	}
	row.remark = text.Join(" · ", remarks...)
	// When the main account cannot work, the verdict above the table already gives its advice.
	if !isMain || account.Status.CanWork() {
		row.advice = text.Join(" ", account.Advice(t.now), limits.UnconfirmedNote(account))
	}
	// Extras, such as paid use, are shown only where they are the way to keep working.
	if account.PaysByUse() || account.Judge(t.now).Verdict == usage.VerdictStop {
		row.advice = text.Join(" ", row.advice, text.Sentence(strings.Join(report.Extras(account, t.now), ". ")))
	}
	t.rows = append(t.rows, row)
	for _, l := range account.Limits {
		inMainRow := l.Key() == short.Key() || l.Key() == long.Key()
		if inMainRow || account.Pace(l, t.now).Severity() == usage.Calm || !l.Known(t.now) {
			continue
		}
		extra := statusRow{name: "  " + l.Title(), short: make([]string, 3), long: t.windowCells(account, l)}
		if !l.Stale(t.now) {
			extra.remark = report.EmptyWords(account, l, t.now)
		}
		if l.Short() {
			extra.short, extra.long = extra.long, extra.short
		}
		t.rows = append(t.rows, extra)
	}
}

// windowCells returns a window's three cells: the bar, the percentage and the time to the reset.
func (t *statusTable) windowCells(account usage.NamedAccount, l usage.Limit) []string {
	if !l.Known(t.now) {
		return []string{"", t.paint(toneQuiet, "-"), ""}
	}
	if l.Short() {
		t.shortLabels = append(t.shortLabels, l.Label())
	} else {
		t.longLabels = append(t.longLabels, l.Label())
	}
	colour := paceTone(account.Pace(l, t.now))
	reset := ""
	if account.Stale(t.now) {
		colour = toneQuiet
	}
	if l.ResetsAt.After(t.now) {
		reset = text.Span(l.ResetsAt.Sub(t.now))
	}
	return []string{
		t.bar(l.Figure(t.now).Shown()/100, barCells, colour),
		t.paint(colour, l.Figure(t.now).String()),
		reset,
	}
}

// columnHeading names every kind of window in a column, the usual one first: "Week", "Month", "Week/month".
func columnHeading(labels []string, usual string) string {
	kinds := slices.Compact(slices.Sorted(slices.Values(labels)))
	others := slices.DeleteFunc(slices.Clone(kinds), func(label string) bool { return label == usual })
	if len(others) < len(kinds) || len(kinds) == 0 {
		kinds = slices.Insert(others, 0, strings.Replace(usual, "5h", "5 hours", 1))
	}
	return text.Capital(strings.Join(kinds, "/"))
}

// kind names an unusual window, unless the heading of its column says exactly that.
func (t *statusTable) kind(l usage.Limit, heading string) string {
	if !l.Known(t.now) || l.Title() == "5h" || l.Title() == "week" || strings.EqualFold(l.Title(), heading) {
		return ""
	}
	return t.paint(toneQuiet, l.Title())
}

func (t *statusTable) draw() {
	var cells [][]string
	for _, row := range t.rows {
		cells = append(cells, slices.Concat(row.short, row.long))
	}
	window := func(c []string) string { return text.Join("  ", text.Join(" ", c[:2]...), c[2]) }
	short := columnHeading(t.shortLabels, "5h")
	long := columnHeading(t.longLabels, "week")
	table := [][]string{t.heading(t.counts, short, long, "")}
	for i, c := range alignRight(cells, 0, 6) {
		table = append(table, []string{t.rows[i].name, window(c[:3]), window(c[3:]), ""})
	}
	leads := alignLeads(table)
	t.hanging(leads[0], "")
	for i, row := range t.rows {
		row.remark = text.Join(" · ", t.kind(row.shortLimit, short), t.kind(row.longLimit, long), row.remark)
		if !t.terminal || t.fits(leads[i+1]+row.remark) {
			t.hanging(leads[i+1]+row.remark, "")
		} else {
			t.hanging(leads[i+1], "")
			t.hanging("  ", row.remark)
		}
		if row.advice != "" {
			t.hanging("  ", row.advice)
		}
	}
}
