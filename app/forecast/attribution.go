package forecast

import (
	"cmp"
	"math"
	"slices"
)

const (
	// An episode of use elsewhere counts if it has leastElsewhere points, and a probability of sureChance at some time.
	leastElsewhere, sureChance = 1.5, 0.95
	// unsettledDeviation is that of a window's rate from its own median, which says little.
	unsettledDeviation = 1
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
	steps := w.steps(weights, size, mostPerUSD)
	deviation := float64(unsettledDeviation)
	if size.Settled() {
		deviation = math.Hypot(size.scatter(), size.StdErr)
	}
	elsewhere := episodes(infer(steps, deviation))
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
		if weight > 0 && !span.Incomplete {
			// A span that did not rise may have used up to a point.
			rates = append(rates, Rate{Points: max(span.Points, 0.5), Weight: weight})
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

// episodes gives each span's points elsewhere. An episode is a run of spans in which such use is more likely than not,
// and one without strong evidence counts for nothing.
func episodes(posteriors []posterior) []float64 {
	points := make([]float64, len(posteriors))
	for start := 0; start < len(posteriors); start++ {
		end := start
		total := 0.0
		surest := 0.0
		for ; end < len(posteriors) && posteriors[end].chance > 0.5; end++ {
			points[end] = posteriors[end].points / posteriors[end].chance
			total += points[end]
			surest = max(surest, posteriors[end].chance)
		}
		if total < leastElsewhere || surest < sureChance {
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
