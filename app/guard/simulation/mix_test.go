// Package simulation_test plays nights of two five-hour windows against the real engine, ledger,
// guard and hook decision, on a fake clock. docs/contributing/simulations.md gives its results and assumptions.
package simulation_test

import (
	"math"
	"math/rand/v2"

	"brimline/tests/simulated"
)

// Times are in seconds from the start of the first window.
const (
	minute       = 60
	hour         = 60 * minute
	windowLength = 5 * hour
	weekLength   = 7 * 24 * hour
	nightLength  = 2*windowLength + hour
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
	// Unlogged bursts come from another machine, whose agents no hook here holds.
	bursts, unlogged bool
	// lateEnough is the least true figure at the median first pause.
	lateEnough float64
}

// A fleet has so many requests under way that it must be paused earlier than other work.
const latePause, lateFleetPause = 85, 60

var (
	loner = group{span{1, 1}, span{3 * hour, 8 * hour}}
	fleet = group{span{15, 40}, span{7 * minute, 20 * minute}}

	classes = []class{
		{name: "One slow agent", steady: loner, lateEnough: latePause},
		{name: "2 to 4 agents", steady: group{span{2, 4}, span{1 * hour, 3 * hour}}, lateEnough: latePause},
		{name: "5 to 10 agents", steady: group{span{5, 10}, span{20 * minute, hour}}, lateEnough: latePause},
		{name: "Fleet of 15 to 40", steady: fleet, lateEnough: lateFleetPause},
		{name: "One agent, fleet bursts", steady: loner, bursts: true, lateEnough: lateFleetPause},
	}
	unloggedBursts = class{name: "One agent, unlogged bursts", steady: loner, bursts: true, unlogged: true}

	planPrices            = map[string]float64{"Small": 20, "Medium": 100, "Large": 200}
	requestTimes          = []span{{5, 40}, {5, 2 * minute}, {5, 3 * minute}}
	toolTime, weekSize    = span{0, 20}, span{5, 12}
	webGap, webPoints     = span{10 * minute, hour}, span{1, 5}
	readerLife            = span{5 * minute, hour}
	burstGap, burstLength = span{10 * minute, hour}, span{minute, 5 * minute}
	priceLife             = span{2 * minute, 30 * minute}
	shortSpell, longSpell = span{minute, 10 * minute}, span{15 * minute, hour}
)

// interval runs from its first second up to its second.
type interval [2]int

func (i interval) has(t int) bool { return t >= i[0] && t < i[1] }

// scenario is one night's work and faults. Every guard meets the same.
type scenario struct {
	seed  uint64
	class class
	plan  string
	// start is when the work begins and the guard is armed, with the window and the week as given.
	start        int
	window, week limit
	// weekSize is how many full 5-hour windows a week holds.
	weekSize    float64
	requestTime span
	crews       []crew
	prices      []price
	past        simulated.Past
	spells      []interval      // of 429s
	web         map[int]float64 // points used with no log, by second
	kills       map[int]bool    // the seconds at which the reader is killed
	oddShare    float64         // of the endpoint's replies
}

type crew struct {
	active       interval
	agents       int
	dollarsReply float64 // on average
	// terminals is how many of its agents draw a status line.
	terminals int
	unlogged  bool
}

type price struct {
	until          int
	dollarsPercent float64
}

func newScenario(n int, c class) scenario {
	r := rand.New(rand.NewPCG(uint64(n), 0))
	s := scenario{
		seed:        uint64(n),
		class:       c,
		plan:        []string{"Small", "Medium", "Large"}[r.IntN(3)],
		requestTime: requestTimes[r.IntN(len(requestTimes))],
		window: limit{
			resetsAt: windowLength,
		},
		week:     limit{span{0, 60}.draw(r), span{nightLength, weekLength}.whole(r)},
		weekSize: weekSize.draw(r),
	}
	if r.IntN(2) == 0 {
		s.start = span{10 * minute, 2 * hour}.whole(r)
		s.window.used = span{0, 70}.draw(r)
	}
	if r.IntN(4) == 0 {
		s.week.used = (span{80, 95}).draw(r)
		if r.IntN(2) == 0 {
			s.week.resetsAt = span{3 * hour, 8 * hour}.whole(r)
		}
	}
	// A window holds from a fifth of the plan's monthly price to twice that price.
	dollarsPercent := planPrices[s.plan] * 0.2 * math.Pow(10, r.Float64()) / 100
	s.drawPrices(r, dollarsPercent)
	hire := func(g group, active interval, unlogged bool) crew {
		agents := g.agents.whole(r)
		replies := float64(agents) * g.emptiesIn.draw(r) / (s.requestTime.mean() + toolTime.mean())
		return crew{active: active, agents: agents, dollarsReply: 100 * dollarsPercent / replies, unlogged: unlogged}
	}
	s.crews = []crew{hire(c.steady, interval{s.start, nightLength}, false)}
	s.crews[0].terminals = (s.crews[0].agents + 4) / 5
	for t := s.start + burstGap.whole(r); c.bursts && t < nightLength; t += burstGap.whole(r) {
		s.crews = append(s.crews, hire(fleet, interval{t, t + burstLength.whole(r)}, c.unlogged))
	}
	s.drawFaults(r)
	return s
}

// drawPrices also gives two accounts in three some days of earlier use, at the same average price.
func (s *scenario) drawPrices(r *rand.Rand, dollarsPercent float64) {
	noise := simulated.DrawNoise(r)
	s.past = simulated.Past{Account: account, Noise: noise, USDPerPoint: dollarsPercent, WeekSize: s.weekSize}
	if r.IntN(3) > 0 {
		s.past.Days = 1 + r.IntN(6)
	}
	levels := [...]float64{simulated.LogNormal(r, noise.Window), simulated.LogNormal(r, noise.Window)}
	for t := s.start; t <= nightLength; {
		cost := levels[min(t/windowLength, 1)] * simulated.LogNormal(r, noise.Stretch)
		t += priceLife.whole(r)
		s.prices = append(s.prices, price{t, dollarsPercent / cost})
	}
}

func (s *scenario) drawFaults(r *rand.Rand) {
	if r.IntN(2) == 0 {
		s.spells = drawSpells(r, s.start)
	}
	if r.IntN(2) == 0 {
		s.oddShare = 0.05
	}
	s.web = map[int]float64{}
	s.kills = map[int]bool{}
	for t, some := s.start+webGap.whole(r), r.IntN(3) == 0; some && t < nightLength; t += webGap.whole(r) {
		s.web[t] = webPoints.draw(r)
	}
	for t, some := s.start+readerLife.whole(r), r.IntN(3) == 0; some && t < nightLength; t += readerLife.whole(r) {
		s.kills[t] = true
	}
}

// drawSpells starts the first spell soon after the work, since the endpoint throttles busy accounts.
func drawSpells(r *rand.Rand, start int) (spells []interval) {
	for t := start + (span{0, 20 * minute}).whole(r); t < nightLength; t += (span{10 * minute, hour}).whole(r) {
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
