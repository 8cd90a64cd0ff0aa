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
func accountRow(v report.View, account usage.NamedAccount, mostRoom bool) Row {
	row := Row{Kind: Account, Items: accountItems(v, account)}
	headline, hasFigure := account.Headline(v.Now)
	if !hasFigure {
		row.Text = dotted(account.Name, cmp.Or(problem(account, v.Now), noFigure(account, v.Now)))
		return row
	}
	row.Gauge = level(account, headline, v.Now)
	row.Text = dotted(account.Name, used(headline), cmp.Or(problem(account, v.Now), outlook(account, headline, mostRoom, v.Now)))
	return row
}

func used(l usage.Limit) string { return l.Title() + " " + text.Percent(*l.Percent) + " used" }

// problem names what is wrong and its fix. The submenu has the provider's whole advice.
func problem(account usage.NamedAccount, now time.Time) string {
	var fix string
	switch account.Status {
	case usage.StatusExpired:
		fix = "use " + account.Info.Tool + " to update"
	case usage.StatusReconnect, usage.StatusSignedOut:
		fix = "sign in to " + account.Info.Tool
	case usage.StatusFormatChanged:
		fix = "update Brimline"
	case usage.StatusUnavailable:
		fix = "will retry"
		if account.RetryAt.After(now) {
			fix = "retry at " + text.Clock(account.RetryAt, now)
		}
	}
	return text.Join(", ", report.StatusWords(account.Status), fix)
}

func noFigure(account usage.NamedAccount, now time.Time) string {
	if account.Wallet != nil && account.Wallet.Enabled && len(account.Limits) == 0 && !account.IsBlocked(now) {
		return "extra usage " + report.WalletWords(*account.Wallet)
	}
	return report.Reason(account, now)
}

// outlook is the one thing most worth knowing beside the figure.
func outlook(account usage.NamedAccount, headline usage.Limit, mostRoom bool, now time.Time) string {
	emptyAt := account.EmptyAt(headline, now)
	switch {
	case account.BlockedOutright():
		return "blocked"
	case account.Verdict(now) == usage.VerdictCheck || account.Stale(now):
		return "read " + text.Ago(headline.ReadAt, now)
	case !emptyAt.IsZero():
		return "empty " + text.Clock(emptyAt, now)
	case mostRoom:
		return "most room"
	}
	return report.ResetWords(headline, now)
}

func accountItems(v report.View, account usage.NamedAccount) []Item {
	var items []Item
	add := func(line string) {
		if line != "" {
			items = append(items, Item{Text: line})
		}
	}
	add(dotted(account.Email, account.Organization, account.Plan))
	for _, l := range account.Limits {
		add(windowLine(account, l, v.Now))
	}
	if account.Wallet != nil {
		add("Extra usage: " + report.WalletWords(*account.Wallet))
	}
	if note := v.Describe(account).Note; note != nil {
		items = append(items, paragraph(*note)...)
	}
	var reading string
	if at, source := account.LastRead(v.Now); !at.IsZero() {
		reading = dotted("Read "+text.Ago(at, v.Now), report.SourceWords(source))
	}
	add(dotted(reading, account.Folder().Path))
	return items
}

func windowLine(account usage.NamedAccount, l usage.Limit, now time.Time) string {
	reset := report.ResetWords(l, now)
	if l.ResetsAt.After(now) {
		reset += " (" + text.Clock(l.ResetsAt, now) + ")"
	}
	if !l.Live(now) {
		return dotted(l.Title(), cmp.Or(reset, "no figure"))
	}
	var pace, age string
	if p := account.Pace(l, now); p != usage.PaceUnknown {
		pace = p.Words()
	}
	// A status line renews some windows and not others.
	if lastRead, _ := account.LastRead(now); l.ReadAt.Sub(lastRead).Abs() >= time.Minute {
		age = "read " + text.Ago(l.ReadAt, now)
	}
	return textBar(*l.Percent) + "  " + dotted(used(l), pace, reset, age)
}

func textBar(percent float64) string {
	const cells = 8
	full := min(int(math.Round(percent/100*cells)), cells)
	return strings.Repeat("▰", full) + strings.Repeat("▱", cells-full)
}

func level(account usage.NamedAccount, l usage.Limit, now time.Time) icon.Level {
	tone := [...]icon.Tone{icon.Calm, icon.Warning, icon.Critical}[account.Pace(l, now).Severity()]
	if account.Stale(now) {
		tone = icon.Stale
	}
	return icon.NewLevel(*l.Percent, tone)
}

// bars puts the fullest of the windows of up to a day above the fullest of the longer ones.
func bars(account usage.NamedAccount, now time.Time) icon.Bars {
	live := account.LiveWide(now)
	slices.SortFunc(live, func(a, b usage.Limit) int { return cmp.Compare(*a.Percent, *b.Percent) })
	var b icon.Bars
	for _, l := range live {
		if w := l.Window(); w == usage.WindowSession || w == usage.WindowDay {
			b.Short = level(account, l, now)
		} else {
			b.Long = level(account, l, now)
		}
	}
	return b
}
