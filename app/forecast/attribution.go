package forecast

import (
	"cmp"
	"math"
	"slices"
)

const (
	// An episode of use elsewhere counts if its probability reaches sureChance, and if some part of it rose by
	// leastElsewhere points more than the logged use would at dearDeviations above its usual cost.
	sureChance, leastElsewhere, dearDeviations = 0.95, 1.5, 3
	// unsettledDeviation is that of a window's rate from its own median, which says little.
	unsettledDeviation = 1
	// unsettledDearest stands in for those deviations until the size is settled, so that only a rise while next to
	// nothing ran here counts. A later, cheaper session then cannot take points from an earlier one.
	unsettledDearest = 10
)

// Part divides the rise of one span.
type Part struct {
	Logged, Elsewhere float64
	// Unassigned is what the logged use does not explain while another machine's log is missing.
	Unassigned float64
}

// Attribute divides each span's rise. A point stays in the span in which it was read, so that no share contradicts a
// reading, except that a late or rounded point goes to the nearest logged use. Unless the size is settled, the window
// is measured against itself.
func (w Window) Attribute(weights Weights, size Size, mostPerUSD float64) []Part {
	if size.Settled() {
		return w.attribute(weights, size, mostPerUSD, size.dearest())
	}
	return w.attribute(weights, size, mostPerUSD, unsettledDearest)
}

// dearest is the most that logged use is believed to cost, as a multiple of what it usually does.
func (s Size) dearest() float64 { return math.Exp(dearDeviations * s.forecastError()) }

func (w Window) attribute(weights Weights, size Size, mostPerUSD, dearest float64) []Part {
	steps := w.steps(weights, size, mostPerUSD)
	deviation := float64(unsettledDeviation)
	if size.Settled() {
		deviation = math.Hypot(size.scatter(), size.StdErr)
	}
	elsewhere := episodes(steps, infer(steps, deviation), dearest)
	parts := make([]Part, len(w.Spans))
	for i, span := range w.Spans {
		switch {
		case span.Incomplete:
			parts[i].Logged = min(steps[i].expected, span.Points)
			parts[i].Unassigned = span.Points - parts[i].Logged
		case elsewhere[i] > 0 && len(span.Uses) == 0:
			parts[i].Elsewhere = span.Points
		default:
			parts[i].Elsewhere = min(elsewhere[i], span.Points)
			parts[i].Logged = span.Points - parts[i].Elsewhere
		}
	}
	w.moveStrayPoints(parts)
	return parts
}

func (w Window) steps(weights Weights, size Size, mostPerUSD float64) []step {
	ownRate := min(w.medianRate(weights), mostPerUSD)
	steps := make([]step, len(w.Spans))
	lateBefore := 0.0
	for i, span := range w.Spans {
		rate := ownRate
		if size.Settled() {
			rate = size.PerUSD(span.From)
		}
		took := span.To.Sub(span.From)
		expected := weights.Of(span.Uses...) * rate
		deviation := expected * size.forecastError() / math.Sqrt(1+float64(took)/float64(correlationTime))
		surplus := weights.Surplus(span.Uses...) * rate
		late := span.LateUSD * rate
		steps[i] = step{
			points:   span.Points,
			expected: expected,
			variance: sumOfSquares([]float64{deviation, surplus, late, lateBefore}),
			length:   min(float64(took)/float64(w.Length), 1),
		}
		if span.Incomplete {
			steps[i].points = expected // its rise says nothing about the other spans
		}
		lateBefore = late
	}
	return steps
}

// medianRate is the rate of the middle unit of weight, or 0. Use elsewhere beside little logged use does not move it.
func (w Window) medianRate(weights Weights) float64 {
	var rates []Rate
	total := 0.0
	for _, span := range w.Spans {
		weight := weights.Of(span.Uses...)
		// A span that did not rise gives no rate, since its reading may only be lagging.
		if weight > 0 && span.Points > 0 && !span.Incomplete {
			rates = append(rates, Rate{Points: span.Points, Weight: weight})
			total += weight
		}
	}
	slices.SortFunc(rates, func(a, b Rate) int { return cmp.Compare(a.perWeight(), b.perWeight()) })
	below := 0.0
	for _, rate := range rates {
		below += rate.Weight
		if below >= total/2 {
			return rate.perWeight()
		}
	}
	return 0
}

// episodes gives each span's points elsewhere. An episode is a run of spans in which such use is more likely than not.
// Real costs have runs of dear spans that the model takes for one, so an episode counts only with direct evidence: a
// rise that the logged use does not explain even at dearest times its cost.
func episodes(steps []step, posteriors []posterior, dearest float64) []float64 {
	points := make([]float64, len(posteriors))
	for start := 0; start < len(posteriors); start++ {
		end := start
		var surest, unexplained, mostUnexplained float64
		for ; end < len(posteriors) && posteriors[end].chance > 0.5; end++ {
			points[end] = posteriors[end].points / posteriors[end].chance
			surest = max(surest, posteriors[end].chance)
			logged := max(steps[end].points-points[end], steps[end].expected)
			unexplained = max(unexplained+steps[end].points-dearest*logged, 0)
			mostUnexplained = max(mostUnexplained, unexplained)
		}
		if mostUnexplained < leastElsewhere || surest < sureChance {
			clear(points[start:end])
		}
		start = end
	}
	return points
}

// moveStrayPoints gives the points of a span with no use to the last span that had some, since readings come late, or
// else to the next. If the window has no logged use, they were used elsewhere.
func (w Window) moveStrayPoints(parts []Part) {
	owner := slices.IndexFunc(w.Spans, func(s Span) bool { return len(s.Uses) > 0 })
	for i, span := range w.Spans {
		if len(span.Uses) > 0 {
			owner = i
			continue
		}
		if owner >= 0 {
			parts[owner].Logged += parts[i].Logged
		} else {
			parts[i].Elsewhere += parts[i].Logged
		}
		parts[i].Logged = 0
	}
}
