package breakdown

import (
	"strings"

	"brimline/app/forecast/share"
	"brimline/app/report"
	"brimline/app/report/spending"
	"brimline/app/spend"
	"brimline/app/text"
	"brimline/app/usage"
)

// runningWindow returns the zero Window if its file cannot be read. The shares are only a part of the answers that use
// it, and `breakdown` reports the fault.
func (v View) runningWindow(store share.Reader, account usage.NamedAccount, name string) share.Window {
	limit, _ := windowNamed(account, name)
	w, _ := v.findWindow(store, account, limit, Query{At: v.Now})
	return w
}

// TopShares is "Used of 5h: storefront 21%, elsewhere 7%" for the running window with that name, or empty.
func (v View) TopShares(store share.Reader, account usage.NamedAccount, window string) string {
	const shown, longestName = 2, 20
	w := v.runningWindow(store, account, window)
	if w.Used == nil || len(w.Rows) == 0 {
		return ""
	}
	var parts []string
	for _, row := range byProject.rows(w, 0) {
		if row.points() >= 1 && len(parts) < shown {
			name := text.Printable(row.Project, longestName)
			parts = append(parts, name+" "+report.Marked(*row.Percent, row.Estimated))
		}
	}
	if w.Elsewhere != nil && *w.Elsewhere >= 1 {
		parts = append(parts, "elsewhere "+text.Percent(*w.Elsewhere))
	}
	if len(parts) == 0 {
		return ""
	}
	return "Used of " + w.Limit().Title() + ": " + strings.Join(parts, ", ")
}

// WithShares gives each session its share of its account's running shortest window, where that is known.
func (v View) WithShares(a spending.Activity, store share.Reader) spending.Activity {
	windows := map[string]share.Window{}
	fill := func(s *spending.ActiveSession) {
		w, read := windows[s.Account]
		if account, found := usage.WithID(v.All, s.Account); found && !read {
			w = v.runningWindow(store, account, "")
			windows[s.Account] = w
		}
		var points, unread float64
		for _, row := range w.Rows {
			if row.Session == s.ID {
				points += row.Points + row.Unread
				unread += row.Unread
			}
		}
		if w.Used != nil && points > 0 && !s.Charged {
			s.Window = new(w.Limit().Title())
			s.WindowPercent = new(spend.Round(points, 1))
			s.WindowEstimated = w.Rough() || unread >= 1
		}
	}
	for i := range a.Sessions {
		fill(&a.Sessions[i])
	}
	if a.TopBurner != nil {
		fill(a.TopBurner)
	}
	return a
}
