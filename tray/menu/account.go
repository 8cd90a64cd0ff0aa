package menu

import (
	"cmp"
	"math"
	"slices"
	"strings"
	"time"

	"brimline/app/report"
	"brimline/app/text"
	"brimline/app/usage"
	"brimline/tray/icon"
)

// accountRow stands alone as text, because some panels show no gauge.
func accountRow(v report.View, lane usage.Lane, mostRoom bool) Row {
	row := Row{Kind: Account, Items: accountItems(v, lane)}
	headline, hasFigure := lane.Headline(v.Now)
	if !hasFigure {
		row.Text = dotted(lane.Name, cmp.Or(problem(lane, v.Now), noFigure(lane, v.Now)))
		return row
	}
	row.Gauge = level(lane, headline, v.Now)
	row.Text = dotted(lane.Name, used(headline), cmp.Or(problem(lane, v.Now), outlook(lane, headline, mostRoom, v.Now)))
	return row
}

func used(l usage.Limit) string { return l.Title() + " " + text.Percent(*l.Percent) + " used" }

// problem names what is wrong and its fix. The submenu has the provider's whole advice.
func problem(lane usage.Lane, now time.Time) string {
	var fix string
	switch lane.Status {
	case usage.StatusExpired:
		fix = "use " + lane.Info.Tool + " to update"
	case usage.StatusReconnect, usage.StatusSignedOut:
		fix = "sign in to " + lane.Info.Tool
	case usage.StatusFormatChanged:
		fix = "update Brimline"
	case usage.StatusUnavailable:
		fix = "will retry"
		if lane.RetryAt.After(now) {
			fix = "retry at " + text.Clock(lane.RetryAt, now)
		}
	}
	return report.Join(", ", report.StatusWords(lane.Status), fix)
}

func noFigure(lane usage.Lane, now time.Time) string {
	if lane.Wallet != nil && lane.Wallet.Enabled && len(lane.Limits) == 0 && !lane.IsBlocked(now) {
		return "extra usage " + report.WalletWords(*lane.Wallet)
	}
	return report.Reason(lane, now)
}

// outlook is the one thing most worth knowing beside the figure.
func outlook(lane usage.Lane, headline usage.Limit, mostRoom bool, now time.Time) string {
	emptyAt := lane.EmptyAt(headline, now)
	switch {
	case lane.BlockedOutright():
		return "blocked"
	case lane.Verdict(now) == usage.VerdictCheck || lane.Stale(now):
		return "read " + report.Ago(headline.ReadAt, now)
	case !emptyAt.IsZero():
		return "empty " + text.Clock(emptyAt, now)
	case mostRoom:
		return "most room"
	}
	return report.ResetWords(headline, now)
}

func accountItems(v report.View, lane usage.Lane) []Item {
	var items []Item
	add := func(line string) {
		if line != "" {
			items = append(items, Item{Text: line})
		}
	}
	add(dotted(lane.Email, lane.Organization, lane.Plan))
	for _, l := range lane.Limits {
		add(windowLine(lane, l, v.Now))
	}
	if lane.Wallet != nil {
		add("Extra usage: " + report.WalletWords(*lane.Wallet))
	}
	if note := v.Describe(lane).Note; note != nil {
		items = append(items, paragraph(*note)...)
	}
	var reading string
	if at, source := lane.LastRead(v.Now); !at.IsZero() {
		reading = dotted("Read "+report.Ago(at, v.Now), report.SourceWords(source))
	}
	add(dotted(reading, lane.Folder().Path))
	return items
}

func windowLine(lane usage.Lane, l usage.Limit, now time.Time) string {
	reset := report.ResetWords(l, now)
	if l.ResetsAt.After(now) {
		reset += " (" + text.Clock(l.ResetsAt, now) + ")"
	}
	if !l.Live(now) {
		return dotted(l.Title(), cmp.Or(reset, "no figure"))
	}
	var pace, age string
	if p := lane.Pace(l, now); p != usage.PaceUnknown {
		pace = p.Words()
	}
	// A status line renews some windows and not others.
	if lastRead, _ := lane.LastRead(now); l.ReadAt.Sub(lastRead).Abs() >= time.Minute {
		age = "read " + report.Ago(l.ReadAt, now)
	}
	return textBar(*l.Percent) + "  " + dotted(used(l), pace, reset, age)
}

func textBar(percent float64) string {
	const cells = 8
	full := min(int(math.Round(percent/100*cells)), cells)
	return strings.Repeat("▰", full) + strings.Repeat("▱", cells-full)
}

func level(lane usage.Lane, l usage.Limit, now time.Time) icon.Level {
	tone := icon.Calm
	switch pace := lane.Pace(l, now); {
	case lane.Stale(now):
		tone = icon.Stale
	case pace.NearlyOut():
		tone = icon.Critical
	case pace == usage.PaceRunningHot:
		tone = icon.Warning
	}
	return icon.NewLevel(*l.Percent, tone)
}

// bars puts the fullest of the windows of up to a day above the fullest of the longer ones.
func bars(lane usage.Lane, now time.Time) icon.Bars {
	live := lane.LiveWide(now)
	slices.SortFunc(live, func(a, b usage.Limit) int { return cmp.Compare(*a.Percent, *b.Percent) })
	var b icon.Bars
	for _, l := range live {
		if w := l.Window(); w == usage.WindowSession || w == usage.WindowDay {
			b.Short = level(lane, l, now)
		} else {
			b.Long = level(lane, l, now)
		}
	}
	return b
}
