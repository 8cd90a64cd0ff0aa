package page

import (
	"cmp"
	"net/url"
	"slices"
	"strconv"
	"time"

	shares "brimline/app/forecast/share"
	"brimline/app/report"
	"brimline/app/text"
	"brimline/app/usage"
)

// layersShown is how many rows have a colour of their own. The last adds up the rest.
const layersShown = 7

type breakdownTab struct {
	Plans, Windows, Groupings, Steps, Periods []viewLink
	report.Breakdown
	Layers []layer
	Ticks  []tick
	Trend  *sizeChart
	Recap  report.Recap
	Now    time.Time
}

// viewLink changes one part of what the tab shows.
type viewLink struct {
	Label, Query string
	Current      bool
}

// layer is a row of the breakdown, with its band in the chart.
type layer struct {
	Name, Detail, Share, Value, Style, Path string
}

// sizeChart has a dot for what the window held on each day.
type sizeChart struct {
	Levels, Ticks, Changes []tick
	Dots                   []sizeDot
}

type sizeDot struct {
	X, Y  float64
	Label string
}

// options links to each value of a query's key, and gives the chosen one: the first, unless the query names another.
func (st *state) options(key string, values, labels []string) (options []viewLink, chosen string) {
	chosen = values[max(slices.Index(values, st.query.Get(key)), 0)]
	for i, value := range values {
		options = append(options, viewLink{labels[i], st.queryWith(key, value), value == chosen})
	}
	return options, chosen
}

func (st *state) queryWith(key, value string) string {
	query := url.Values{}
	for _, kept := range []string{"plan", "window", "by", "since", "back"} {
		// Another plan or window starts at its latest.
		own := st.query.Get(kept)
		if own != "" && (kept != "back" || (key != "plan" && key != "window")) {
			query.Set(kept, own)
		}
	}
	query.Set(key, value)
	return "?" + query.Encode()
}

func (st *state) breakdown() (t breakdownTab) {
	main, _ := st.Main()
	accounts := slices.DeleteFunc(
		slices.Clone(st.Visible),
		func(a usage.NamedAccount) bool { return !a.Info.HasLimits() || !a.EverSignedIn() },
	)
	i := slices.IndexFunc(accounts, func(a usage.NamedAccount) bool { return a.ID == main.ID })
	if i > 0 {
		accounts = slices.Insert(slices.Delete(accounts, i, i+1), 0, main)
	}
	if len(accounts) == 0 {
		return t
	}
	var q report.BreakdownQuery
	var ids, names, windows []string
	for _, account := range accounts {
		ids = append(ids, account.ID)
		names = append(names, account.Name)
	}
	t.Plans, q.Provider = st.options("plan", ids, names)
	account, _ := usage.WithID(accounts, q.Provider)
	for _, l := range shares.Limits(account.Account) {
		windows = append(windows, l.Title())
	}
	t.Windows, q.Window = st.options("window", windows, windows)
	t.Groupings, q.By = st.options("by", report.ShareKeyNames(), report.ShareKeyNames())
	back, _ := strconv.Atoi(st.query.Get("back"))
	q.Back = max(back, 0)
	q.Most = layersShown

	var err error
	t.Breakdown, err = st.Breakdown(st.Service.Shares, q)
	st.note(err)
	if t.StartsAt != nil {
		t.Steps = []viewLink{{Label: "Earlier", Query: st.queryWith("back", strconv.Itoa(q.Back+1))}}
		t.draw(st.Now)
	}
	if q.Back > 0 {
		t.Steps = append(t.Steps, viewLink{Label: "Later", Query: st.queryWith("back", strconv.Itoa(q.Back-1))})
	}
	if q.Window == windows[0] {
		t.Trend = st.sizeChart(account, t.Size)
	}

	var chosen string
	t.Periods, chosen = st.options(
		"since",
		[]string{"12h", "yesterday", "7d", "30d"},
		[]string{"12 hours", "Since yesterday", "7 days", "30 days"},
	)
	since, _ := report.ParsePast("since", chosen, st.Now)
	t.Recap, err = st.Recap(st.Service.Shares, st.Service.Guard, since)
	st.note(err)
	t.Now = st.Now
	return t
}

// draw stacks each row's running total, from the window's start to its end or now.
func (t *breakdownTab) draw(now time.Time) {
	w := t.Stored
	p := period{w.Start.In(now.Location()), w.End.In(now.Location())}
	length := w.End.Sub(w.Start)
	switch {
	case length > 8*day:
		t.Ticks = p.ticks(7*24, "Jan 2")
	case length > day+time.Hour:
		t.Ticks = p.ticks(24, "Mon")
	default:
		t.Ticks = p.ticks(1+int(length/(8*time.Hour)), "15:04")
	}
	end := min(w.End.Unix(), now.Unix())
	times := []int64{w.Start.Unix()}
	for at := (times[0]/w.SlotSeconds + 1) * w.SlotSeconds; times[len(times)-1] < end; at += w.SlotSeconds {
		times = append(times, min(at, end))
	}
	below := make([]float64, len(times))
	band := func(slots []shares.Slot) string {
		var upper, lower []byte
		total := 0.0
		place := func(i int) point {
			return point{scale(p.place(time.Unix(times[i], 0))), scale(100 - min(below[i], 100))}
		}
		for i := range slices.Backward(times) {
			lower = appendPoint(lower, 'L', place(i))
		}
		for i, at := range times {
			for ; i > 0 && len(slots) > 0 && slots[0].At < at; slots = slots[1:] {
				total += slots[0].Points
			}
			below[i] += total
			upper = appendPoint(upper, 'L', place(i))
		}
		return "M" + string(upper[1:]) + string(lower)
	}
	for i, row := range t.Rows {
		l := layer{
			Name:  t.Keys.Values(row)[0],
			Share: row.Share(),
			Value: text.Value(row.APIValueUSD),
			Style: "layer-" + strconv.Itoa(i),
			Path:  band(row.Slots),
		}
		if row.StartedAt != nil {
			l.Name = row.Project
			l.Detail = "Started " + text.Clock(*row.StartedAt, now) + " · " + row.Session
		}
		t.Layers = append(t.Layers, l)
	}
	elsewhere := *cmp.Or(t.ElsewherePercent, new(0.0))
	if elsewhere > 0 {
		t.Layers = append(
			t.Layers,
			layer{
				"Elsewhere",
				text.Capital(report.ElsewhereWords),
				text.Percent(elsewhere),
				"–",
				"elsewhere",
				band(w.ElsewhereSlots),
			},
		)
	}
}

// sizeChart is nil until there are a few days to draw.
func (st *state) sizeChart(account usage.NamedAccount, size *report.WindowSize) *sizeChart {
	const fewest = 3
	samples, err := st.Service.Shares.Samples(account.ID)
	st.note(err)
	if len(samples) < fewest || size == nil {
		return nil
	}
	p := period{samples[0].From.Add(-day).In(st.Now.Location()), st.Now.Add(day)}
	highest := 0.0
	for _, sample := range samples {
		highest = max(highest, sample.USD)
	}
	top, levels := axis(highest)
	c := &sizeChart{Levels: levels, Ticks: p.ticks(24*(1+int(p.to.Sub(p.from)/(6*day))), "Jan 2")}
	for _, sample := range samples {
		label := sample.From.In(st.Now.Location()).Format("Jan 2") + ": " + text.Dollars(sample.USD)
		c.Dots = append(c.Dots, sizeDot{p.place(sample.From), 100 - 100*sample.USD/top, label})
	}
	if size.ChangedAt != nil {
		c.Changes = []tick{{p.place(*size.ChangedAt), "The size changed"}}
	}
	return c
}
