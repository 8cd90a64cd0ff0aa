package menu

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"brimline/app/report"
	"brimline/app/text"
	"brimline/app/usage"
	"brimline/tray/icon"
)

// mainRows show each window of the main plan with no submenu. Every row stands
// alone as text, because some systems show no gauge.
func mainRows(v report.View, account usage.NamedAccount, picked bool) []Row {
	remark := report.AccountRemark(account, picked, v.Now)
	if hasProblem(account, picked, v.Now) {
		remark = problem(account, v.Now)
	}
	rows := []Row{plain(dotted(account.Name, account.Plan, remark), Nothing)}
	for _, l := range account.Limits {
		row := Row{Kind: Window, Item: Item{Text: windowLine(account, l, v.Now)}}
		if l.Known(v.Now) {
			row.Gauge = level(account, l, v.Now)
		}
		rows = append(rows, row)
	}
	for _, detail := range details(account, v.Now) {
		rows = append(rows, Row{Item: detail})
	}
	return leadTo(rows, Action{Verb: OpenDashboard, Object: account.ID})
}

// accountRow is for a plan other than the main one.
func accountRow(v report.View, account usage.NamedAccount, picked bool) Row {
	row := Row{Kind: Account, Items: accountItems(account, v.Now)}
	parts := []string{account.Name}
	short, long := account.ShortAndLong(v.Now)
	headline, hasFigure := account.Headline(v.Now)
	for _, l := range []usage.Limit{short, long, headline} {
		if l.Known(v.Now) && !slices.Contains(parts, figure(l, v.Now)) {
			parts = append(parts, figure(l, v.Now))
		}
	}
	remark := report.Remark(account, picked, v.Now)
	switch {
	case hasProblem(account, picked, v.Now):
		remark = problem(account, v.Now)
	case !hasFigure && account.PaysByUse() && !account.IsBlocked(v.Now):
		remark = "extra usage " + report.WalletWords(*account.Wallet)
	case account.Judge(v.Now).Cause == usage.CauseFull:
		remark = dotted(remark, report.BankedWords(account, v.Now))
	}
	if fullest, ok := account.Fullest(v.Now); ok {
		row.Gauge = level(account, fullest, v.Now)
	}
	row.Text = dotted(append(parts, cmp.Or(remark, report.ResetWords(headline, v.Now)))...)
	return leadTo([]Row{row}, Action{Verb: OpenDashboard, Object: account.ID})[0]
}

func figure(l usage.Limit, now time.Time) string { return l.Title() + " " + l.Figure(now).String() }

func hasProblem(account usage.NamedAccount, picked bool, now time.Time) bool {
	return account.Status != usage.StatusOK && !account.Paused(now) && !picked
}

// problem names what is wrong and its fix. The details have the provider's whole advice.
func problem(account usage.NamedAccount, now time.Time) string {
	var fix string
	switch account.Status {
	case usage.StatusExpired:
		fix = "use " + account.Info.Tool + " to update"
	case usage.StatusReconnect, usage.StatusSignedOut:
		fix = "sign in to " + account.Info.Tool
		if strings.HasSuffix(account.Info.Tool, " key") { // such a plan has no tool of its own
			fix = "check its key"
		}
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

func accountItems(account usage.NamedAccount, now time.Time) []Item {
	items := lines(dotted(account.Email, account.Organization, account.Plan))
	for _, l := range account.Limits {
		items = append(items, lines(windowLine(account, l, now))...)
	}
	source := lines(dotted(text.Capital(report.ReadWords(account, now)), account.Folder().Path))
	return slices.Concat(items, details(account, now), source)
}

func details(account usage.NamedAccount, now time.Time) []Item {
	return append(lines(report.Extras(account, now)...), paragraph(account.Advice(now))...)
}

// windowLine is "5h 37% used · resets in 2h 41m" or, with a forecast, "Week 62% used · empty Mon 03:07".
func windowLine(account usage.NamedAccount, l usage.Limit, now time.Time) string {
	title := report.WindowTitle(l)
	reset := report.ResetWords(l, now)
	if !l.Known(now) {
		return dotted(title, cmp.Or(reset, "no figure"))
	}
	phrase := report.WindowPhrase(account, l, now)
	age := ""
	if phrase != "" && !account.Pace(l, now).NearlyOut() {
		reset = ""
	}
	if l.Stale(now) && !account.Stale(now) { // a status line renews some windows and not others
		age = "read " + text.Ago(l.ReadAt, now)
	}
	return dotted(title+" "+l.Figure(now).InFull(), phrase, reset, age)
}

func level(account usage.NamedAccount, l usage.Limit, now time.Time) icon.Level {
	tone := [...]icon.Tone{icon.Calm, icon.Warning, icon.Critical}[account.Pace(l, now).Severity()]
	if l.Stale(now) {
		tone = icon.Stale
	}
	return icon.NewLevel(l.Figure(now).Shown(), tone)
}

// bars draws the fullest short limit and the fullest long limit among those that restrict work, so that the figure in
// the title always matches one of the bars.
func bars(account usage.NamedAccount, now time.Time) (b icon.Bars) {
	binding := account.Binding(now)
	slices.SortStableFunc(binding, func(x, y usage.Limit) int { return cmp.Compare(x.Used(now), y.Used(now)) })
	for _, l := range binding {
		if l.Short() {
			b.Short = level(account, l, now)
		} else {
			b.Long = level(account, l, now)
		}
	}
	return b
}
