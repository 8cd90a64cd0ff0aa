package page

import (
	"runtime"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"brimline/app/guard"
	"brimline/app/report"
	"brimline/app/text"
	"brimline/app/usage"
)

const day = 24 * time.Hour

// accountHistory is one account's two charts.
type accountHistory struct {
	ID, Name string
	Legend   []legendEntry
	Charts   []chart
}

// legendEntry names a line. Its style is a class.
type legendEntry struct{ Title, Style string }

// chart plots a period of history. Its coordinates are percentages of the plot, from the left and from the top.
type chart struct {
	Title      string
	Ticks      []tick
	Lines      []line
	Resets     []tick
	Thresholds []tick
	Pauses     []band
	// Remark explains a plot that is bare, or nearly so.
	Remark string
}

type tick struct {
	At    float64
	Label string
}

type band struct {
	At, Width float64
	Label     string
}

type line struct {
	Style string
	trace
}

// histories charts the accounts on all cores, since decoding their readings is most of the Overview's work.
func (st *state) histories() []accountHistory {
	pauses, err := st.Service.Pauses()
	st.noteFault(err)
	noLimits := func(a usage.NamedAccount) bool { return len(a.Limits) == 0 }
	accounts := slices.DeleteFunc(slices.Clone(st.Visible), noLimits)
	all := make([]accountHistory, len(accounts))
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	faults := make([]error, len(accounts))
	for i, account := range accounts {
		group.Go(func() error {
			all[i], faults[i] = st.history(account, pauses)
			return nil
		})
	}
	// The errors are collected in the accounts' order, so that their banners do not swap places between redraws.
	_ = group.Wait()
	for _, fault := range faults {
		st.noteFault(fault)
	}
	return all
}

// history charts the days that can be read, and reports the others.
func (st *state) history(account usage.NamedAccount, pauses []guard.Pause) (accountHistory, error) {
	past, err := st.Service.PastReadings(account.ID, st.Now.Add(-7*day), st.Now)
	today := period{st.Now.Add(-day), st.Now}
	week := period{st.Now.Add(-7 * day), st.Now}
	h := accountHistory{ID: account.ID, Name: account.Name, Charts: []chart{
		{Title: "Last 24 hours", Ticks: today.ticks(6, "15:04")},
		{Title: "Last 7 days", Ticks: week.ticks(24, "Mon")},
	}}
	thresholds := st.thresholds(account)
	limits := withPast(account.Limits, past)
	for i, p := range []period{today, week} {
		h.Charts[i].addLimits(p, limits, past)
		h.Charts[i].Thresholds = thresholds
		h.Charts[i].Pauses = p.pauses(account.ID, pauses)
	}
	h.Legend = legend(limits, h.Charts)
	return h, err
}

// withPast adds the limits that the provider has stopped giving, so that their lines stay.
func withPast(current []usage.Limit, past usage.History) []usage.Limit {
	limits := slices.Clone(current)
	for _, series := range past.Series {
		gone := series.Limit()
		if !slices.ContainsFunc(limits, func(l usage.Limit) bool { return l.Key() == gone.Key() }) {
			limits = append(limits, gone)
		}
	}
	return limits
}

func (c *chart) addLimits(p period, limits []usage.Limit, past usage.History) {
	for i, l := range limits {
		series := *past.Of(l)
		drawn := p.trace(series)
		if drawn.Path == "" {
			continue
		}
		c.Lines = append(c.Lines, line{lineStyle(l, i), drawn})
		// On the week's chart, dozens of 5-hour resets would hide the weekly one.
		if l.AccountWide() && (p.to.Sub(p.from) <= day || l.Window() != usage.WindowSession) {
			c.Resets = append(c.Resets, p.resets(series)...)
		}
	}
	switch {
	case len(c.Lines) == 0:
		c.Remark = "No readings in this time"
	case !slices.ContainsFunc(past.Series, p.reachesBack):
		c.Remark = "Fills in as readings arrive"
	}
}

// thresholds are where guarded work must stop on the account.
func (st *state) thresholds(account usage.NamedAccount) (ticks []tick) {
	for _, l := range account.WideLimits() {
		ceiling := account.Headroom(l, st.Now).Ceiling
		label := report.WindowTitle(l) + " pause at " + text.Percent(ceiling.Percent)
		if ceiling.Reserve {
			label = report.WindowTitle(l) + " reserve from " + text.Percent(ceiling.Percent)
		}
		if ceiling.Percent < 100 {
			ticks = append(ticks, tick{100 - ceiling.Percent, label})
		}
	}
	return ticks
}

func legend(limits []usage.Limit, charts []chart) []legendEntry {
	var entries []legendEntry
	for i, l := range limits {
		entries = append(entries, legendEntry{report.WindowTitle(l), lineStyle(l, i)})
	}
	for _, threshold := range charts[0].Thresholds {
		entries = append(entries, legendEntry{threshold.Label, "limit"})
	}
	if slices.ContainsFunc(charts, func(c chart) bool { return len(c.Pauses) > 0 }) {
		entries = append(entries, legendEntry{"Paused", "paused"})
	}
	if slices.ContainsFunc(charts, func(c chart) bool { return len(c.Resets) > 0 }) {
		entries = append(entries, legendEntry{"Reset", "restart"})
	}
	return entries
}

// lineStyle alternates among scoped limits, so that neighbours differ.
func lineStyle(l usage.Limit, place int) string {
	switch {
	case !l.AccountWide() && place%2 == 1:
		return "scoped-other"
	case !l.AccountWide():
		return "scoped"
	case l.Window() == usage.WindowSession:
		return "short"
	}
	return "long"
}
