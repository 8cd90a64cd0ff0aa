package forecast

import (
	"cmp"
	"math"
	"slices"
	"time"
)

// Span is the time between two readings of a window.
type Span struct {
	From, To time.Time
	Points   float64            // the rise
	USD      map[string]float64 // logged use, by model
}

// Weight is the span's use in API dollars, each model's times its factor.
func (s Span) Weight(factors Factors) (weight float64) {
	for model, usd := range s.USD {
		weight += usd * factors.Of(model)
	}
	return weight
}

// Run is one window of a limit, from 0% to its last reading.
type Run struct {
	Length time.Duration
	Spans  []Span
}

// Part divides a span's rise, but for rounding, between logged use and use elsewhere.
type Part struct{ Logged, Elsewhere float64 }

// Explain is a hidden Markov model. In each span, logged use costs the window's own rate, give or take its
// wander, and use elsewhere is off or goes on at one of a few speeds. It is summed over a grid of rates.
const (
	// roundingVariance is that of the difference of two whole-percent readings.
	roundingVariance = 1.0 / 6
	// wanderLife is how long the cost stays high or low, so that longer spans average it out.
	wanderLife = 30 * time.Minute
	// Use elsewhere starts and stops this many times, on average, in a window's length.
	elsewhereStarts, elsewhereStops = 0.4, 3
	// A burst elsewhere fits no speed. Any span may hold one, and a long span is likelier to.
	burstChance, burstChancePerWindow, burstPoints = 0.002, 0.1, 8
	// shortfallChance is that of a rise far below what was logged, as when the limit fills.
	shortfallChance = 0.005
	// The grid has 19 rates, 8% apart.
	gridSteps, gridStep = 9, 0.08
	// A window's rate is within windowSpread of the usual one, but one in ten is further off, as after a cut.
	windowSpread, oddWindows, oddSpread = 0.04, 0.1, 0.4
)

// speeds are those of use elsewhere, in points per window's length.
var speeds = [...]float64{0, 10, 25, 60, 150, 400}

type bySpeed = [len(speeds)]float64

// Explain divides each span's rise. Unless the size is settled, the window is measured against itself.
func (r Run) Explain(factors Factors, size Size, mostPerUSD float64) []Part {
	expected := make([]float64, len(r.Spans))
	spread := math.Hypot(windowSpread, size.Doubt)
	for i, span := range r.Spans {
		expected[i] = span.Weight(factors)
	}
	own := min(r.medianRate(expected), mostPerUSD)
	for i, span := range r.Spans {
		if size.Settled() {
			expected[i] *= size.PerUSD(span.From)
		} else {
			expected[i] = expected[i] * own
			spread = 1
		}
	}
	var chances []float64 // as logarithms
	var outcomes [][]Part
	for step := -gridSteps; step <= gridSteps; step++ {
		off := float64(step) * gridStep
		parts, chance := r.explainAt(expected, math.Exp(off))
		prior := (1-oddWindows)*normal(off, spread*spread) + oddWindows*normal(off, oddSpread*oddSpread)
		chances = append(chances, chance+math.Log(prior))
		outcomes = append(outcomes, parts)
	}
	best := slices.Max(chances)
	total := 0.0
	for i := range chances {
		chances[i] = math.Exp(chances[i] - best)
		total += chances[i]
	}
	parts := make([]Part, len(r.Spans))
	for k, outcome := range outcomes {
		for i := range parts {
			parts[i].add(outcome[i], chances[k]/total)
		}
	}
	return parts
}

func (p *Part) add(other Part, times float64) {
	p.Logged = p.Logged + times*other.Logged
	p.Elsewhere = p.Elsewhere + times*other.Elsewhere
}

// medianRate is the points per weight of the middle dollar. Use elsewhere beside little logged use does not move it.
func (r Run) medianRate(weights []float64) float64 {
	type sample struct{ rate, weight float64 }
	var samples []sample
	total := 0.0
	for i, weight := range weights {
		if weight > 0 {
			// A span that did not rise may have used up to a point.
			samples = append(samples, sample{max(r.Spans[i].Points, 0.5) / weight, weight})
			total = total + weight
		}
	}
	slices.SortFunc(samples, func(a, b sample) int { return cmp.Compare(a.rate, b.rate) })
	below := 0.0
	for _, s := range samples {
		below += s.weight
		if below >= total/2 {
			return s.rate
		}
	}
	return 0
}

// explainAt is the forward-backward algorithm at one rate. It also gives the logarithm of the readings' likelihood.
func (r Run) explainAt(expected []float64, scale float64) (parts []Part, chance float64) {
	type step struct {
		forward, fits bySpeed
		parts         [len(speeds)]Part
		start, stop   float64
	}
	steps := make([]step, len(r.Spans))
	const running = float64(len(speeds) - 1)
	state := bySpeed{1}
	for i, span := range r.Spans {
		s := &steps[i]
		share := min(float64(span.To.Sub(span.From))/float64(r.Length), 1)
		s.start = -math.Expm1(-elsewhereStarts * share)
		s.stop = -math.Expm1(-elsewhereStops * share)
		if i == 0 {
			s.start += elsewhereStarts / elsewhereStops // it may be what began the window
		}
		s.fits, s.parts = span.fit(expected[i]*scale, share)
		total := 0.0
		for k := range state {
			if k == 0 {
				s.forward[k] = state[0]*(1-s.start) + (1-state[0])*s.stop
			} else {
				s.forward[k] = state[0]*s.start/running + state[k]*(1-s.stop)
			}
			s.forward[k] *= s.fits[k]
			total += s.forward[k]
		}
		for k := range state {
			state[k] = s.forward[k] / total
		}
		chance += math.Log(total)
	}
	parts = make([]Part, len(steps))
	var backward bySpeed
	for k := range backward {
		backward[k] = 1
	}
	for i := range slices.Backward(parts) {
		s := &steps[i]
		total := 0.0
		started := 0.0
		for k := range backward {
			total += s.forward[k] * backward[k]
		}
		for k := range backward {
			parts[i].add(s.parts[k], s.forward[k]*backward[k]/total)
			backward[k] *= s.fits[k] / total
			if k > 0 {
				started += backward[k] / running
			}
		}
		off := backward[0]
		for k := range backward {
			backward[k] = s.stop*off + (1-s.stop)*backward[k]
		}
		backward[0] = (1-s.start)*off + s.start*started
	}
	return parts, chance
}

// fit gives, for each speed, the likelihood of the span's rise and how it then divides.
// share is the span's length over the window's.
func (s Span) fit(expected, share float64) (fits bySpeed, parts [len(speeds)]Part) {
	averaged := 1 + float64(s.To.Sub(s.From))/float64(wanderLife)
	loggedVariance := expected * expected * max(wander*wander/averaged, windowSpread*windowSpread)
	odd := shortfallChance / (expected + 1)
	oddPart := Part{Logged: s.Points}
	excess := s.Points - expected
	if excess > 0 {
		odd = (burstChance + burstChancePerWindow*share) / (burstPoints * (1 + excess/burstPoints) * (1 + excess/burstPoints))
		oddPart = Part{Logged: expected, Elsewhere: excess}
	}
	for k, speed := range speeds {
		elsewhere := speed * share
		elsewhereVariance := 0.4*elsewhere + 0.16*elsewhere*elsewhere // it comes in replies, and at no exact speed
		variance := roundingVariance + loggedVariance + elsewhereVariance
		residual := s.Points - expected - elsewhere
		usual := normal(residual, variance)
		fits[k] = usual + odd
		parts[k].add(oddPart, odd/fits[k])
		parts[k].add(Part{
			Logged:    max(expected+residual*loggedVariance/variance, 0),
			Elsewhere: max(elsewhere+residual*elsewhereVariance/variance, 0),
		}, usual/fits[k])
	}
	return fits, parts
}

func normal(x, variance float64) float64 {
	return math.Exp(-x*x/(2*variance)) / math.Sqrt(2*math.Pi*variance)
}
