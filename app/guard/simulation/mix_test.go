// Package simulation_test plays five-hour windows against the real engine and
// guard on a fake clock. docs/guard.md gives its results and assumptions.
package simulation_test

import (
	"math"
	"math/rand/v2"
)

// Times are in seconds from the start of the window.
const (
	minute       = 60
	hour         = 60 * minute
	windowLength = 5 * hour
)

// span is a range to draw from evenly.
type span struct{ low, high float64 }

func (s span) draw(r *rand.Rand) float64 { return s.low + r.Float64()*(s.high-s.low) }
func (s span) whole(r *rand.Rand) int    { return int(math.Round(s.draw(r))) }
func (s span) mean() float64             { return (s.low + s.high) / 2 }

// group is some agents, and how long they would take to empty a window at its average price.
type group struct{ agents, emptiesIn span }

type class struct {
	name   string
	steady group
	bursts bool
}

var (
	loner = group{span{1, 1}, span{3 * hour, 8 * hour}}
	fleet = group{span{15, 40}, span{7 * minute, 20 * minute}}

	classes = []class{
		{name: "One slow agent", steady: loner},
		{name: "2 to 4 agents", steady: group{span{2, 4}, span{1 * hour, 3 * hour}}},
		{name: "5 to 10 agents", steady: group{span{5, 10}, span{20 * minute, hour}}},
		{name: "Fleet of 15 to 40", steady: fleet},
		{name: "One agent, fleet bursts", steady: loner, bursts: true},
	}

	requestTime, toolTime = span{5, 40}, span{0, 20}
	burstGap, burstLength = span{10 * minute, hour}, span{minute, 5 * minute}
	priceSwing, priceLife = span{0.7, 1.3}, span{2 * minute, 30 * minute}
	shortSpell, longSpell = span{minute, 10 * minute}, span{15 * minute, hour}
)

// interval runs from its first second up to its second.
type interval [2]int

func (i interval) has(t int) bool { return t >= i[0] && t < i[1] }

// scenario is one window's work and weather. Every guard meets the same.
type scenario struct {
	seed  uint64
	class class
	// start is when the work begins and the guard is armed, with used percent already gone.
	start  int
	used   float64
	crews  []crew
	prices []price
	spells []interval // of 429s
}

type crew struct {
	active       interval
	agents       int
	dollarsReply float64 // on average
	// terminals is how many of its agents draw a status line.
	terminals int
}

type price struct {
	until          int
	dollarsPercent float64
}

func newScenario(n int) scenario {
	s := scenario{seed: uint64(n), class: classes[n%len(classes)]}
	r := rand.New(rand.NewPCG(s.seed, 0))
	if r.IntN(2) == 0 {
		s.start, s.used = span{10 * minute, 2 * hour}.whole(r), span{0, 70}.draw(r)
	}
	dollarsPercent := 0.1 * math.Pow(20, r.Float64()) // from a small plan to one 20 times as large
	for t := s.start; t < windowLength; {
		t += priceLife.whole(r)
		s.prices = append(s.prices, price{t, dollarsPercent * priceSwing.draw(r)})
	}
	hire := func(g group, active interval) crew {
		agents := g.agents.whole(r)
		replies := float64(agents) * g.emptiesIn.draw(r) / (requestTime.mean() + toolTime.mean())
		return crew{active: active, agents: agents, dollarsReply: 100 * dollarsPercent / replies}
	}
	s.crews = []crew{hire(s.class.steady, interval{s.start, windowLength})}
	s.crews[0].terminals = (s.crews[0].agents + 4) / 5
	for t := s.start + burstGap.whole(r); s.class.bursts && t < windowLength; t += burstGap.whole(r) {
		s.crews = append(s.crews, hire(fleet, interval{t, t + burstLength.whole(r)}))
	}
	if r.IntN(2) == 0 {
		s.spells = drawSpells(r, s.start)
	}
	return s
}

// drawSpells starts the first spell soon after the work, since the endpoint throttles busy accounts.
func drawSpells(r *rand.Rand, start int) (spells []interval) {
	for t := start + (span{0, 20 * minute}).whole(r); t < windowLength; t += (span{10 * minute, hour}).whole(r) {
		length := shortSpell
		if r.IntN(10) == 0 {
			length = longSpell
		}
		spells = append(spells, interval{t, t + length.whole(r)})
		t = spells[len(spells)-1][1]
	}
	return spells
}

// replyCost draws around a mean of 1. One reply in 50 misses the prompt cache and costs five times as much.
func replyCost(r *rand.Rand) float64 {
	const spread, missShare, missCost = 0.6, 0.02, 5
	cost := math.Exp(spread*r.NormFloat64()-spread*spread/2) / (1 + missShare*(missCost-1))
	if r.Float64() < missShare {
		return missCost * cost
	}
	return cost
}
