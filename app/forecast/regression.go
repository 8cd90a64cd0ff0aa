package forecast

import (
	"slices"
)

const (
	// priorPoints is how many points of evidence the belief that a kind of use costs its API price is worth.
	priorPoints = 3
	// windowPriorPoints is the same for the belief that a window's rate is the usual one.
	windowPriorPoints = 25
	// familiarPoints is the use after which the cost of a kind counts as measured.
	familiarPoints = 5
	// recentPoints is the use over which weight is scaled to equal value.
	recentPoints = 200
	iterations   = 40
)

// effects are the multipliers of one term of the regression, such as one for each model.
type effects struct {
	// prior is in points, and pulls each multiplier towards 1.
	prior       float64
	multipliers []float64
}

// The terms of the regression. The level has one multiplier, and the client two: interactive and headless.
const (
	termLevel = iota
	termModel
	termClient
	termWindow
	termCount
)

// cell is one kind of use within one observation, with the index of its multiplier in each term.
type cell struct {
	kind  Kind
	value float64
	index [termCount]int
}

// regression is a Poisson regression of the rises on a product of effects, each with a gamma prior. It is fitted by
// expectation-maximization, since a rise does not say which of its cells caused it.
type regression struct {
	observations []observation
	cells        [][]cell // by observation
	models       []string
	terms        [termCount]effects
}

// regress fits the weights of models and of headless use, given that of cache reads.
func regress(all []observation, cacheDiscount float64) Weights {
	if !slices.ContainsFunc(all, func(o observation) bool { return o.Points > 0 }) {
		return Weights{}
	}
	r := newRegression(all, cacheDiscount)
	for range iterations {
		for term := range r.terms {
			r.update(term)
		}
	}
	weights := Weights{CacheDiscount: cacheDiscount, Familiar: r.familiar()}
	if len(r.models) > 1 {
		weights.Factors = Factors{}
		for i, model := range r.models {
			weights.Factors[model] = round(r.terms[termModel].multipliers[i], 3)
		}
	}
	if r.has(true) && r.has(false) {
		clients := r.terms[termClient].multipliers
		weights.Headless = round(clients[1]/clients[0], 3)
	}
	recent := recentUses(all)
	weights.Scale = round(recent.USD()/weights.Of(recent...), 4)
	return weights
}

func newRegression(all []observation, cacheDiscount float64) *regression {
	r := &regression{observations: all, cells: make([][]cell, len(all))}
	for i, o := range all {
		for _, use := range o.Uses {
			if !slices.Contains(r.models, use.Model) {
				r.models = append(r.models, use.Model)
			}
			c := cell{kind: use.Kind, value: Weights{CacheDiscount: cacheDiscount}.Of(use)}
			c.index[termModel] = slices.Index(r.models, use.Model)
			c.index[termWindow] = o.window
			if use.Headless {
				c.index[termClient] = 1
			}
			r.cells[i] = append(r.cells[i], c)
		}
	}
	ones := func(n int) []float64 { return slices.Repeat([]float64{1}, n) }
	r.terms = [termCount]effects{
		termLevel:  {0, ones(1)},
		termModel:  {priorPoints, ones(len(r.models))},
		termClient: {priorPoints, ones(2)},
		termWindow: {windowPriorPoints, ones(all[len(all)-1].window + 1)},
	}
	return r
}

func (r *regression) expected(c *cell) float64 {
	points := c.value
	for term := range r.terms {
		points *= r.terms[term].multipliers[c.index[term]]
	}
	return points
}

// eachCell visits every cell with the points that it is expected to cost, and its part of the points that were read.
func (r *regression) eachCell(visit func(c *cell, expected, caused float64)) {
	for i, cells := range r.cells {
		total := 0.0
		for k := range cells {
			total += r.expected(&cells[k])
		}
		for k := range cells {
			expected := r.expected(&cells[k])
			visit(&cells[k], expected, r.observations[i].Points*expected/total)
		}
	}
}

// update sets one term's multipliers to their posterior means, with the other terms held still.
func (r *regression) update(term int) {
	e := r.terms[term]
	caused := make([]float64, len(e.multipliers))
	exposure := make([]float64, len(e.multipliers))
	r.eachCell(func(c *cell, expected, points float64) {
		i := c.index[term]
		caused[i] += points
		exposure[i] += expected / e.multipliers[i]
	})
	for i := range e.multipliers {
		e.multipliers[i] = (caused[i] + e.prior) / (exposure[i] + e.prior)
	}
}

func (r *regression) has(headless bool) bool {
	return slices.ContainsFunc(r.cells, func(cells []cell) bool {
		return slices.ContainsFunc(cells, func(c cell) bool { return c.kind.Headless == headless })
	})
}

func (r *regression) familiar() (kinds []Kind) {
	points := map[Kind]float64{}
	r.eachCell(func(c *cell, expected, caused float64) { points[c.kind] += max(expected, caused) })
	for kind, sum := range points {
		if sum >= familiarPoints {
			kinds = append(kinds, kind)
		}
	}
	slices.SortFunc(kinds, compareKinds)
	return kinds
}

// recentUses adds up the last recentPoints of use.
func recentUses(all []observation) (uses Uses) {
	points := 0.0
	for _, o := range slices.Backward(all) {
		for _, use := range o.Uses {
			uses = uses.With(use)
		}
		points += o.Points
		if points >= recentPoints {
			break
		}
	}
	return uses
}
