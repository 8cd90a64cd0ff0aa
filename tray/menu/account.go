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
func accountRow(v report.View, account usage.NamedAccount, picked bool) Row {
	row := Row{Kind: Account, Items: accountItems(v, account)}
	parts := []string{account.Name}
	short, long := account.ShortAndLong(v.Now)
	headline, hasFigure := account.Headline(v.Now)
	for _, l := range []usage.Limit{short, long, headline} {
		if l.Live(v.Now) && !slices.Contains(parts, figure(l)) {
			parts = append(parts, figure(l))
		}
	}
	remark := report.Remark(account, picked, v.Now)
	switch {
	case account.Status != usage.StatusOK && !account.Paused(v.Now) && !picked:
		remark = problem(account, v.Now)
	case !hasFigure && account.PaysByUse() && !account.IsBlocked(v.Now):
		remark = "extra usage " + report.WalletWords(*account.Wallet)
	}
	if fullest, ok := account.Fullest(v.Now); ok {
		row.Gauge = level(account, fullest, v.Now)
	}
	row.Text = dotted(append(parts, cmp.Or(remark, report.ResetWords(headline, v.Now)))...)
	return row
}

func figure(l usage.Limit) string { return l.Title() + " " + text.Percent(*l.Percent) }

func used(l usage.Limit) string { return figure(l) + " used" }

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

func bars(account usage.NamedAccount, now time.Time) (b icon.Bars) {
	short, long := account.ShortAndLong(now)
	if short.Live(now) {
		b.Short = level(account, short, now)
	}
	if long.Live(now) {
		b.Long = level(account, long, now)
	}
	return b
}
