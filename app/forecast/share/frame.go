package share

import (
	"math"
	"slices"
	"sort"
	"time"

	"brimline/app/forecast"
	"brimline/app/spend"
	"brimline/app/usage"
)

const (
	// leastElsewhere is the least use elsewhere that is reported. Less is rounding.
	leastElsewhere = 1.5
	// plainlyElsewhere is a rise with nothing logged, which is known without a settled size.
	// Its span must outlast longestRequest, or it may be of a reply that is not logged yet.
	plainlyElsewhere, longestRequest = 3, 3 * time.Minute
	// gapPoints is a rise between two readings that is worth a warning.
	gapPoints = 20
	// Confidence is high with at most sureDoubt of the size, and logged use within sureStray of its usual cost.
	sureDoubt, sureStray = 0.05, 0.25
	// maxRows bounds a window's file. Smaller sessions are added up by project and model.
	maxRows = 100
)

// frame is a window while it is worked out.
type frame struct {
	Window
	run forecast.Run
	// uncounted means that a request was logged without its tokens.
	uncounted bool
	// rates are the points per weight in each span, and then after the last reading.
	rates []float64
	rows  map[*route]*Row // nil unless the window is to be stored anew
}

// spanAt is the index of the span that holds a time, or the number of spans.
func (f *frame) spanAt(at time.Time) int {
	// Readings are stored in whole seconds.
	second := at.Unix()
	return sort.Search(len(f.run.Spans), func(i int) bool { return f.run.Spans[i].To.Unix() >= second })
}

// measure adds a request to its span.
func (f *frame) measure(r *request) {
	f.USD = f.USD + r.weight
	f.uncounted = f.uncounted || r.Sum() == 0
	i := f.spanAt(r.at)
	switch {
	case r.weight == 0:
	case i == len(f.run.Spans):
		f.UnreadUSD += r.weight
	case f.run.Spans[i].USD == nil:
		f.run.Spans[i].USD = map[string]float64{r.Label.Model: r.weight}
	default:
		f.run.Spans[i].USD[r.Label.Model] += r.weight
	}
}

// explain divides the reading between the spans' logged use and use elsewhere. logged says whether the account has any
// logs.
func (f *frame) explain(costs forecast.AccountCosts, cost forecast.Cost, logged bool) {
	size := costs.Sizes[f.Limit().Key()]
	if f.Restarted || f.uncounted || f.Start.Before(costs.PlanSince) {
		size = forecast.Size{}
	}
	spans := f.run.Spans
	parts := f.run.Explain(costs.Factors, size, math.Inf(1))
	var all forecast.Part
	var weight, unlogged float64
	for i, span := range spans {
		own := span.Weight(costs.Factors)
		all.Logged = all.Logged + parts[i].Logged
		all.Elsewhere = all.Elsewhere + parts[i].Elsewhere
		weight = weight + own
		if own == 0 && span.Points >= spanPoints && span.To.Sub(span.From) >= longestRequest {
			unlogged += span.Points
		}
		if span.Points >= gapPoints && span.To.Sub(span.From) > f.run.Length/spansPerWindow &&
			(f.Gap == nil || span.To.Sub(span.From) > f.Gap.To.Sub(f.Gap.From)) {
			f.Gap = &Gap{span.From, span.To}
		}
	}
	f.Confidence = ConfidenceLow
	f.rates = make([]float64, len(spans)+1)
	own := 0.0
	if f.Used != nil {
		own = *f.Used
		if size.Settled() || (logged && unlogged >= plainlyElsewhere && !f.Restarted && !f.uncounted) {
			own -= f.setElsewhere(parts, all.Elsewhere, weight > 0)
		}
		usual := weight * size.PerUSD(f.Start)
		if size.Settled() && size.Doubt <= sureDoubt && f.Gap == nil && math.Abs(own-usual) <= sureStray*usual+1 {
			f.Confidence = ConfidenceHigh
		}
	}
	for i, span := range spans {
		w := span.Weight(costs.Factors)
		if w > 0 && all.Logged > 0 {
			f.rates[i] = own * parts[i].Logged / all.Logged / w
		}
	}
	unread := cost.PerUSD
	switch {
	case f.Used != nil && *f.Used >= usage.SpentPercent:
		unread = 0
		f.Rated = true
	case f.Start.Before(costs.PlanSince) && f.End.Before(costs.PlanSince):
		unread = 0
	case size.Settled():
		unread = size.PerUSD(f.Start)
	case own >= spanPoints && weight > 0:
		unread = min(own/weight, cost.Most)
	}
	if f.Used != nil && f.UnreadUSD > 0 {
		unread = min(unread, max(100-*f.Used, 0)/f.UnreadUSD)
	}
	f.rates[len(spans)], f.Rated = unread, f.Rated || unread > 0
	f.USD, f.UnreadUSD = spend.Round(f.USD, 4), spend.Round(f.UnreadUSD, 4)
}

func (f *frame) setElsewhere(parts []forecast.Part, found float64, anyLogged bool) float64 {
	elsewhere := min(spend.Round(found, 1), *f.Used)
	if !anyLogged {
		elsewhere = *f.Used
	} else if elsewhere < leastElsewhere {
		elsewhere = 0
	}
	f.Elsewhere, f.Confidence = &elsewhere, ConfidenceMedium
	for i, span := range f.run.Spans {
		points := spend.Round(elsewhere*parts[i].Elsewhere/found, 2)
		if points > 0 {
			f.ElsewhereSlots = f.ElsewhereSlots.with(Slot{At: f.slotAt(span.To), Amount: Amount{Points: points}})
		}
	}
	return elsewhere
}

func (f *frame) slotAt(at time.Time) int64 { return at.Unix() / f.SlotSeconds * f.SlotSeconds }

// differs reports whether a stored window is out of date. Small changes of the estimate are not worth a write.
func (f *frame) differs(stored Window) bool {
	apart := func(a, b *float64, by float64) bool {
		return (a == nil) != (b == nil) || (a != nil && math.Abs(*a-*b) > by)
	}
	return stored.End.IsZero() || f.USD != stored.USD || f.UnreadUSD != stored.UnreadUSD || f.Rated != stored.Rated ||
		f.Confidence != stored.Confidence ||
		apart(f.Used, stored.Used, 0) ||
		apart(f.Elsewhere, stored.Elsewhere, 1)
}

// credit adds a request to its row, once the window is explained.
func (f *frame) credit(r *request, causes causeShares) {
	row := f.rows[r.route]
	if row == nil {
		row = &Row{Label: r.row}
		f.rows[r.route] = row
	}
	span := f.spanAt(r.at)
	amount := Amount{Points: r.weight * r.factor * f.rates[span]}
	if r.priced {
		amount.USD = r.weight
	}
	if span < len(f.run.Spans) {
		row.Points += amount.Points
	} else {
		row.Unread += amount.Points
	}
	row.USD = row.USD + amount.USD
	row.Unpriced = row.Unpriced || !r.priced
	row.Last = max(row.Last, r.At)
	row.Slots = row.Slots.with(Slot{At: f.slotAt(r.at), Amount: amount})
	for i, share := range causes {
		if share > 0 && span < len(f.run.Spans) {
			total := f.Causes[Causes[i]]
			total.Add(Amount{Points: amount.Points * share, USD: amount.USD * share})
			f.Causes[Causes[i]] = total
		}
	}
}

// finish gives the window as it is stored.
func (f *frame) finish(started func(Row) int64) Window {
	w := f.Window
	for _, row := range f.rows {
		row.Started = started(*row)
		w.Rows = append(w.Rows, *row)
	}
	w.Rows = Group(w.Rows, func(l spend.Label) spend.Label { return l })
	for _, forget := range []func(*spend.Label){
		func(l *spend.Label) {
			l.Session = ""
			l.Agent = ""
		},
		func(l *spend.Label) {
			l.Session = ""
			l.Agent = ""
			l.Project = ""
		},
	} {
		if len(w.Rows) > maxRows+maxRows/4 {
			w.Rows = slices.Concat(
				w.Rows[:maxRows],
				Group(w.Rows[maxRows:], func(l spend.Label) spend.Label { forget(&l); return l }),
			)
		}
	}
	for i := range w.Rows {
		row := &w.Rows[i]
		row.Amount = row.rounded()
		row.Unread = spend.Round(row.Unread, 3)
	}
	return w
}

func (a Amount) rounded() Amount {
	return Amount{Points: spend.Round(a.Points, 3), USD: spend.Round(a.USD, 6)}
}
