package page

import (
	"cmp"
	"slices"
	"strconv"
	"time"

	shares "brimline/app/forecast/share"
	"brimline/app/report"
	"brimline/app/report/breakdown"
	"brimline/app/text"
	"brimline/app/usage"
)

// layersShown is how many rows have a colour of their own. If there are more, the last one shown sums the rest.
const layersShown = 7

type breakdownTab struct {
	Plans, Windows, Groupings, Steps, Periods []viewLink
	breakdown.Breakdown
	Layers []layer
	Ticks  []tick
	Trend  *sizeChart
	Recap  breakdown.Recap
	Recaps []planRecap
}

// layer is a row of the breakdown, with its band in the chart.
type layer struct {
	listRow
	Style, Path string
	// Opener is set on the row that sums the smallest rows. Parts holds those rows while it is open.
	Opener *opener
	Parts  []listRow
}

// listRow is a row of a table of shares.
type listRow struct {
	sessionName
	Share, Value string
}

// planRecap is one plan's part of the report, with its sessions ready to draw.
type planRecap struct {
	breakdown.PlanRecap
	Largest, Others []listRow
	Opener          *opener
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

func (st *state) breakdown() (t breakdownTab) {
	main, _ := st.Main()
	noWindows := func(a usage.NamedAccount) bool { return !a.Info.HasLimits() || !a.EverSignedIn() }
	accounts := slices.DeleteFunc(slices.Clone(st.Visible), noWindows)
	i := slices.IndexFunc(accounts, func(a usage.NamedAccount) bool { return a.ID == main.ID })
	if i > 0 {
		accounts = slices.Insert(slices.Delete(accounts, i, i+1), 0, main)
	}
	if len(accounts) == 0 {
		return t
	}
	var q breakdown.Query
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
	t.Groupings, q.By = st.options("by", breakdown.ShareKeyNames(), breakdown.ShareKeyNames())
	back, _ := strconv.Atoi(st.query.Get("back"))
	q.Back = max(back, 0)
	q.Most = layersShown

	var err error
	t.Breakdown, err = st.Service.Breakdown(st.View, q)
	st.noteFault(err)
	if t.StartsAt != nil {
		t.Layers = st.layers(t.Breakdown, q)
		t.draw(st.Now)
	}
	if t.StartsAt != nil || q.Back > 0 {
		t.Steps = st.steps(q.Back, t.StartsAt != nil)
	}
	if q.Window == windows[0] {
		t.Trend = st.sizeChart(account, t.Size)
	}

	var chosen string
	periods := []string{"12h", "yesterday", "7d", "30d"}
	periodLabels := []string{"12 hours", "Since yesterday", "7 days", "30 days"}
	t.Periods, chosen = st.options("since", periods, periodLabels)
	since, _ := report.ParsePast("since", chosen, st.Now)
	t.Recap, err = st.Service.Recap(st.View, since)
	st.noteFault(err)
	for _, plan := range t.Recap.Plans {
		t.Recaps = append(t.Recaps, st.planRecap(plan))
	}
	return t
}

// steps returns the links to the earlier and the later window. Both are always there, so that neither moves under the
// pointer. A link with no window to go to is disabled, and points at the current one.
func (st *state) steps(back int, hasEarlier bool) []viewLink {
	step := func(label string, to int, possible bool) viewLink {
		if !possible {
			to = back
		}
		query := st.queryWith("back", strconv.Itoa(to))
		return viewLink{ID: "step-" + label, Label: label, Query: query, Disabled: !possible}
	}
	return []viewLink{step("earlier", back+1, hasEarlier), step("later", back-1, back > 0)}
}

// layers gives the breakdown's rows, and then any use elsewhere.
func (st *state) layers(b breakdown.Breakdown, q breakdown.Query) (layers []layer) {
	var smallest []breakdown.ShareRow
	var more *opener
	q.Most = 0
	whole, _ := st.Service.Breakdown(st.View, q) // its fault was noted with the first answer
	if len(whole.Rows) > layersShown && len(b.Rows) == layersShown {
		smallest = whole.Rows[layersShown-1:]
		more = st.opener("window", text.Count(len(smallest), "other"))
		if !more.Open {
			smallest = nil
		}
	}
	names := st.sessionNames(breakdown.ListShareRows(slices.Concat(b.Rows, smallest)))
	b.TitleCauses(names)
	listed := func(row breakdown.ShareRow, share breakdown.RoundedShare) listRow {
		name := sessionName{Name: b.Keys.Values(row)[0]}
		if row.StartedAt != nil {
			name = nameOf(names[row.Session], row.Project, "started "+text.Clock(*row.StartedAt, st.Now), row.Session)
		}
		return listRow{name, share.Words, row.Value()}
	}
	rounded := b.RoundedShares()
	var parts []breakdown.RoundedShare
	if more != nil {
		rounded, parts = whole.FoldedShares(layersShown - 1)
	}
	for i, row := range b.Rows {
		layers = append(layers, layer{listRow: listed(row, rounded[i]), Style: "layer-" + strconv.Itoa(i)})
	}
	if more != nil {
		last := &layers[layersShown-1]
		last.Opener = more
		for i, row := range smallest {
			last.Parts = append(last.Parts, listed(row, parts[i]))
		}
	}
	if b.ElsewherePercent != nil && *b.ElsewherePercent > 0 {
		name := sessionName{"Elsewhere", text.Capital(breakdown.ElsewhereWords)}
		layers = append(layers, layer{listRow: listRow{name, rounded[len(b.Rows)].Words, "–"}, Style: "elsewhere"})
	}
	return layers
}

func (st *state) planRecap(plan breakdown.PlanRecap) planRecap {
	p := planRecap{PlanRecap: plan}
	sessions := plan.Listed()
	largest := len(sessions)
	if len(plan.Sessions) > largest {
		p.Opener = st.opener("report-"+usage.ShortHash(plan.Lane), andMore(len(plan.Sessions)-largest))
		if p.Opener.Open {
			sessions = plan.Sessions
		}
	}
	names := st.sessionNames(breakdown.ListRecapSessions(sessions))
	var rows []listRow
	for _, s := range sessions {
		name := nameOf(names[s.Session], cmp.Or(s.Project, "Others"), s.Times(st.Now), s.Session)
		rows = append(rows, listRow{name, s.Share(), s.Value()})
	}
	p.Largest = rows[:largest]
	p.Others = rows[largest:]
	return p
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
		t.Layers[i].Path = band(row.Slots)
	}
	if len(t.Layers) > len(t.Rows) {
		t.Layers[len(t.Rows)].Path = band(w.ElsewhereSlots)
	}
}

// sizeChart is nil until there are a few days to draw.
func (st *state) sizeChart(account usage.NamedAccount, size *breakdown.WindowSize) *sizeChart {
	const fewest = 3
	samples, err := st.Service.WindowSizes(account.ID)
	st.noteFault(err)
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
