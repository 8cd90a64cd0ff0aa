package share

import (
	"math"
	"slices"
	"sort"
	"time"

	"brimline/app/forecast"
	"brimline/app/spend"
)

const (
	// gapPoints is a rise between two readings that is worth a warning.
	gapPoints = 20
	// Confidence is high if the size's standard error is at most sureStdErr, and the logged use cost within
	// sureDeviation of what it usually does.
	sureStdErr, sureDeviation = 0.1, 0.25
)

// frame is a window while it is worked out.
type frame struct {
	Window
	spans forecast.Window
	// unread is the use that the last reading does not cover.
	unread forecast.Uses
	// asOf is set if that reading describes an earlier time than it came at. The requests in between then count as
	// unread too, as they do in every other estimate.
	asOf time.Time
	// uncounted means that a request was logged without its tokens.
	uncounted bool
	// parts divide each span's rise.
	parts []forecast.Part
	// rates are the points per weight in each span, and then after the last reading.
	rates []float64
	// rows and causes are nil unless the window is to be stored anew.
	rows   map[*route]*Row
	causes map[causeKey]Amount
}

// spanAt is the index of the span that holds a time, or the number of spans.
func (f *frame) spanAt(at time.Time) int {
	// Readings are stored in whole seconds.
	second := at.Unix()
	return sort.Search(len(f.spans.Spans), func(i int) bool { return f.spans.Spans[i].To.Unix() >= second })
}

func (f *frame) isUnread(at time.Time) bool {
	return f.spanAt(at) == len(f.spans.Spans) || (!f.asOf.IsZero() && at.After(f.asOf))
}

// measure adds a request to its span.
func (f *frame) measure(r *request) {
	f.USD += r.use.USD
	f.uncounted = f.uncounted || r.Sum() == 0
	if r.use.USD == 0 {
		return
	}
	if f.isUnread(r.at) {
		f.unread = f.unread.With(r.use)
	}
	i := f.spanAt(r.at)
	if i == len(f.spans.Spans) {
		return
	}
	span := &f.spans.Spans[i]
	span.Uses = span.Uses.With(r.use)
	if r.at.Unix() == span.To.Unix() {
		span.LateUSD += r.use.USD
	}
}

// markIncomplete notes the spans of which an unreachable source's log is missing.
func (f *frame) markIncomplete(sources []Unreached) {
	for _, source := range sources {
		for i := range f.spans.Spans {
			span := &f.spans.Spans[i]
			span.Incomplete = span.Incomplete || span.To.After(source.Since)
		}
		if f.End.After(source.Since) {
			f.Unreached = append(f.Unreached, source)
		}
	}
}

// comparable reports whether the window's use can be set against the usual size of the present plan.
func (f *frame) comparable(costs forecast.AccountCosts) bool {
	return !f.Restarted && !f.uncounted && !f.Start.Before(costs.PlanSince)
}

// explain divides the reading among the spans' logged use, use elsewhere and what cannot be assigned, and estimates the
// use since. hasLogs says whether any log of the account has tokens.
func (f *frame) explain(costs forecast.AccountCosts, cost forecast.Cost, hasLogs bool, now time.Time) {
	var size forecast.Size
	if f.comparable(costs) {
		size = costs.Sizes[f.Limit().Key()]
	}
	f.Method = method
	f.Confidence = ConfidenceLow
	f.parts = f.spans.Attribute(costs.Weights, size, cost.Most)
	f.rates = make([]float64, len(f.parts)+1)
	var read forecast.Rate
	var rest forecast.Part
	for i, span := range f.spans.Spans {
		weight := costs.Of(span.Uses...)
		if weight > 0 {
			f.rates[i] = f.parts[i].Logged / weight
		}
		read.Points += f.parts[i].Logged
		read.Weight += weight
		rest.Elsewhere += f.parts[i].Elsewhere
		rest.Unassigned += f.parts[i].Unassigned
		f.noteGap(span)
	}
	f.Unassigned = spend.Round(rest.Unassigned, 2)
	// Without tokens in the logs, a rise that they do not explain may still be this machine's.
	blind := !hasLogs || f.uncounted
	if f.Used != nil && (size.Settled() || (rest.Elsewhere > 0 && !blind)) {
		f.setElsewhere(rest.Elsewhere)
		usual := read.Weight * size.PerUSD(f.Start)
		asUsual := math.Abs(read.Points-usual) <= sureDeviation*usual+1
		if size.Settled() && size.StdErr <= sureStdErr && asUsual && f.Gap == nil && len(f.Unreached) == 0 {
			f.Confidence = ConfidenceHigh
		}
	} else if rest.Elsewhere > 0 && read.Weight > 0 {
		f.Unassigned = spend.Round(rest.Unassigned+rest.Elsewhere, 2)
	}
	f.estimateUnread(costs, cost, size, read, now)
	f.USD = spend.Round(f.USD, 4)
}

// noteGap keeps the longest large rise with no reading.
func (f *frame) noteGap(span forecast.Span) {
	took := span.To.Sub(span.From)
	longest := f.spans.Length / spansPerWindow
	if f.Gap != nil {
		longest = f.Gap.To.Sub(f.Gap.From)
	}
	if span.Points >= gapPoints && took > longest {
		f.Gap = &Gap{span.From, span.To}
	}
}

func (f *frame) setElsewhere(points float64) {
	f.Elsewhere = new(spend.Round(points, 2))
	f.Confidence = ConfidenceMedium
	for i, span := range f.spans.Spans {
		if f.parts[i].Elsewhere > 0 {
			slot := Slot{At: f.slotAt(span.To), Amount: Amount{Points: f.parts[i].Elsewhere}}
			f.ElsewhereSlots = f.ElsewhereSlots.with(slot)
		}
	}
}

// estimateUnread prices the use after the last reading. read is what the window's use cost until then.
func (f *frame) estimateUnread(
	costs forecast.AccountCosts,
	cost forecast.Cost,
	size forecast.Size,
	read forecast.Rate,
	now time.Time,
) {
	rate := 0.0
	switch {
	case f.Used != nil && f.End.After(now) && cost.PerUSD > 0:
		rate = cost.PerUSD // as in every other estimate of the running window
	case size.Settled():
		rate = size.PerUSD(f.Start)
	case read.Points >= spanPoints && read.Weight > 0:
		rate = min(read.Points/read.Weight, cost.Most)
	}
	f.Rated = rate > 0
	weight := costs.Of(f.unread...)
	high := (weight + costs.Surplus(f.unread...)) * rate * cost.Allowance
	if f.Used != nil && weight > 0 {
		left := max(100-*f.Used, 0)
		rate = min(rate, left/weight)
		high = min(high, left)
		f.Rated = f.Rated || left == 0
	}
	f.rates[len(f.parts)] = rate
	f.UnreadUSD = spend.Round(f.unread.USD(), 4)
	f.Unread = spend.Round(weight*rate, 2)
	f.UnreadHigh = spend.Round(high, 2)
}

// attributed gives what each span's logged use cost, for the count of a job.
func (f *frame) attributed(weights forecast.Weights) (spans []forecast.Attributed) {
	for i, span := range f.spans.Spans {
		if !f.unrated(i) {
			rate := forecast.Rate{Points: f.parts[i].Logged, Weight: weights.Of(span.Uses...)}
			spans = append(spans, forecast.Attributed{From: span.From, To: span.To, USD: span.Uses.USD(), Rate: rate})
		}
	}
	return spans
}

// unrated reports a span in which nothing says how much of the rise was the logged use's.
func (f *frame) unrated(span int) bool {
	return span < len(f.parts) && f.parts[span].Unassigned > 0 && f.parts[span].Logged == 0
}

func (f *frame) slotAt(at time.Time) int64 { return at.Unix() / f.SlotSeconds * f.SlotSeconds }

// differs reports whether a stored window is out of date. Small changes of an estimate are not worth a write.
func (f *frame) differs(stored Window) bool {
	apart := func(a, b *float64, by float64) bool {
		return (a == nil) != (b == nil) || (a != nil && math.Abs(*a-*b) > by)
	}
	sameSources := slices.EqualFunc(
		f.Unreached,
		stored.Unreached,
		func(a, b Unreached) bool { return a.Name == b.Name },
	)
	return f.Method != stored.Method || f.USD != stored.USD || f.UnreadUSD != stored.UnreadUSD ||
		f.Rated != stored.Rated || f.Confidence != stored.Confidence || !sameSources ||
		len(f.Readings) != len(stored.Readings) || apart(f.Used, stored.Used, 0) ||
		apart(f.Elsewhere, stored.Elsewhere, 1) || apart(&f.Unread, &stored.Unread, 1)
}
