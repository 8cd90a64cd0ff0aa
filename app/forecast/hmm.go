package forecast

import (
	"math"
	"slices"
	"time"
)

// This file is a hidden Markov model. In each span, logged use costs the window's own rate, give or take the span's
// deviation, and use elsewhere is off or goes on at one of a few speeds. The window's rate is summed out over a grid.
const (
	// roundingVariance is that of the difference of two whole-percent readings.
	roundingVariance = 1.0 / 6
	// correlationTime is how long the cost stays high or low, so that longer spans average it out.
	correlationTime = time.Hour
	// Use elsewhere starts and stops this many times, on average, in a window's length.
	elsewhereStarts, elsewhereStops = 0.4, 3
	// A burst elsewhere fits no speed. Any span may hold one, and a long span is likelier to.
	burstChance, burstChancePerWindow, burstPoints = 0.002, 0.1, 8
	// shortfallChance is that of a rise far below what was logged, as when the limit fills.
	shortfallChance = 0.005
	// The grid has 19 rates, 10% apart.
	gridSteps, gridStep = 9, 0.1
	// One window in ten is an outlier with this deviation, as after a cut.
	outlierWindows, outlierDeviation = 0.1, 0.4
)

// speeds are those of use elsewhere, in points per window's length.
var speeds = [...]float64{0, 10, 25, 60, 150, 400}

type bySpeed = [len(speeds)]float64

// step is one span as the model sees it.
type step struct {
	points float64
	// expected is the points of the logged use at the usual rate, and variance is theirs.
	expected, variance float64
	// length is the span's, as a share of the window's.
	length float64
}

// posterior is what the readings say about use elsewhere in one span.
type posterior struct {
	// chance is the probability that there was any, and points its expected amount.
	chance, points float64
}

func (p *posterior) add(other posterior, probability float64) {
	p.chance += probability * other.chance
	p.points += probability * other.points
}

// infer gives each step's posterior. deviation is that of the window's rate from the one that the steps expect.
func infer(steps []step, deviation float64) []posterior {
	var logChances []float64
	var outcomes [][]posterior
	for i := -gridSteps; i <= gridSteps; i++ {
		offset := float64(i) * gridStep
		outcome, logLikelihood := forwardBackward(steps, math.Exp(offset))
		prior := (1-outlierWindows)*normal(offset, deviation*deviation) +
			outlierWindows*normal(offset, outlierDeviation*outlierDeviation)
		logChances = append(logChances, logLikelihood+math.Log(prior))
		outcomes = append(outcomes, outcome)
	}
	best := slices.Max(logChances)
	total := 0.0
	for _, logChance := range logChances {
		total += math.Exp(logChance - best)
	}
	posteriors := make([]posterior, len(steps))
	for k, outcome := range outcomes {
		probability := math.Exp(logChances[k]-best) / total
		for i := range posteriors {
			posteriors[i].add(outcome[i], probability)
		}
	}
	return posteriors
}

// forwardBackward gives the posteriors, and the log-likelihood of the readings, if logged use costs scale times what
// the steps expect.
func forwardBackward(steps []step, scale float64) (posteriors []posterior, logLikelihood float64) {
	type column struct {
		forward, likelihood bySpeed
		given               [len(speeds)]posterior
		// start and stop are the probabilities that use elsewhere does so on entering the step.
		start, stop float64
	}
	const runningStates = float64(len(speeds) - 1)
	columns := make([]column, len(steps))
	state := bySpeed{1}
	for i, s := range steps {
		c := &columns[i]
		c.start = -math.Expm1(-elsewhereStarts * s.length)
		c.stop = -math.Expm1(-elsewhereStops * s.length)
		if i == 0 {
			c.start += elsewhereStarts / elsewhereStops // it may be what began the window
		}
		c.likelihood, c.given = s.emissions(scale)
		total := 0.0
		for k := range state {
			if k == 0 {
				c.forward[k] = state[0]*(1-c.start) + (1-state[0])*c.stop
			} else {
				c.forward[k] = state[0]*c.start/runningStates + state[k]*(1-c.stop)
			}
			c.forward[k] *= c.likelihood[k]
			total += c.forward[k]
		}
		for k := range state {
			state[k] = c.forward[k] / total
		}
		logLikelihood += math.Log(total)
	}
	posteriors = make([]posterior, len(columns))
	var backward bySpeed
	for k := range backward {
		backward[k] = 1
	}
	for i := range slices.Backward(posteriors) {
		c := &columns[i]
		total := 0.0
		for k := range backward {
			total += c.forward[k] * backward[k]
		}
		started := 0.0
		for k := range backward {
			posteriors[i].add(c.given[k], c.forward[k]*backward[k]/total)
			backward[k] *= c.likelihood[k] / total
			if k > 0 {
				started += backward[k] / runningStates
			}
		}
		off := backward[0]
		for k := range backward {
			backward[k] = c.stop*off + (1-c.stop)*backward[k]
		}
		backward[0] = (1-c.start)*off + c.start*started
	}
	return posteriors, logLikelihood
}

// emissions gives, for each speed, the likelihood of the step's rise and the posterior given that speed.
func (s step) emissions(scale float64) (likelihood bySpeed, given [len(speeds)]posterior) {
	expected := s.expected * scale
	excess := s.points - expected
	outlierLikelihood := shortfallChance / (expected + 1)
	var outlier posterior
	if excess > 0 {
		tail := 1 + excess/burstPoints
		outlierLikelihood = (burstChance + burstChancePerWindow*s.length) / (burstPoints * tail * tail)
		outlier = posterior{chance: 1, points: excess}
	}
	for k, speed := range speeds {
		elsewhere := speed * s.length
		// It comes in whole replies, and at no exact speed.
		elsewhereVariance := 0.4*elsewhere + 0.16*elsewhere*elsewhere
		variance := roundingVariance + s.variance*scale*scale + elsewhereVariance
		residual := excess - elsewhere
		usualLikelihood := normal(residual, variance)
		usual := posterior{chance: min(speed, 1), points: max(elsewhere+residual*elsewhereVariance/variance, 0)}
		likelihood[k] = usualLikelihood + outlierLikelihood
		given[k].add(outlier, outlierLikelihood/likelihood[k])
		given[k].add(usual, usualLikelihood/likelihood[k])
	}
	return likelihood, given
}

// normal is the density of a normal distribution with a mean of 0.
func normal(x, variance float64) float64 {
	return math.Exp(-x*x/(2*variance)) / math.Sqrt(2*math.Pi*variance)
}
