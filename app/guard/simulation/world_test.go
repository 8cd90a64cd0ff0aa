package simulation_test

import (
	"math"
	"math/rand/v2"
	"slices"
)

// world is a scenario in play: the provider's true figure, and the agents that raise it.
type world struct {
	scenario
	now    int
	agents []*agent

	paused bool
	// firstPause is the true figure when the first pause began, or 0.
	firstPause float64
	// blindFor is the longest that work went on with no reading.
	readAt, blindFor int
}

type agent struct {
	crew
	rand     *rand.Rand
	terminal bool
	// busyUntil ends its request or its tool call. After either it must pass the hook.
	busyUntil  int
	requesting bool
	toolNext   bool
	// usedAtRequest is what the reply's headers will say.
	usedAtRequest float64
}

// reply is a finished request, as the logs and perhaps a status line report it.
type reply struct {
	dollars    float64
	statusLine *float64
}

func newWorld(s scenario) *world {
	w := &world{scenario: s, now: s.start, readAt: s.start}
	for _, c := range s.crews {
		for i := range c.agents {
			r := rand.New(rand.NewPCG(s.seed, uint64(len(w.agents)+1)))
			w.agents = append(w.agents, &agent{crew: c, rand: r, terminal: i < c.terminals, busyUntil: c.active[0] + toolTime.whole(r)})
		}
	}
	return w
}

// ask is the usage endpoint, which rounds down to a whole percent.
func (w *world) ask() (percent float64, ok bool) {
	if slices.ContainsFunc(w.spells, func(spell interval) bool { return spell.has(w.now) }) {
		return 0, false
	}
	w.readAt = w.now
	return math.Floor(w.used), true
}

// step plays one second.
func (w *world) step(paused bool) (replies []reply) {
	if paused && w.firstPause == 0 {
		w.firstPause = w.used
	}
	if w.paused = paused; !paused {
		w.blindFor = max(w.blindFor, w.now-w.readAt)
	}
	w.now++
	for _, a := range w.agents {
		switch {
		case w.now < a.busyUntil:
		case a.requesting:
			replies = append(replies, w.finishRequest(a))
		case paused || !a.active.has(w.now):
		case a.toolNext:
			a.toolNext, a.busyUntil = false, w.now+toolTime.whole(a.rand)-1
		default:
			a.requesting, a.usedAtRequest, a.busyUntil = true, w.used, w.now+requestTime.whole(a.rand)
		}
	}
	return replies
}

func (w *world) finishRequest(a *agent) reply {
	a.requesting, a.toolNext = false, true
	done := reply{dollars: a.dollarsReply * replyCost(a.rand)}
	current := slices.IndexFunc(w.prices, func(p price) bool { return w.now <= p.until })
	w.used += done.dollars / w.prices[current].dollarsPercent
	if a.terminal {
		done.statusLine = new(math.Floor(a.usedAtRequest))
	}
	return done
}

// over also ends a window that is paused at a figure from which no guard lets go.
func (w *world) over() bool {
	settled := w.paused && w.used >= 90 && !slices.ContainsFunc(w.agents, func(a *agent) bool { return a.requesting })
	return w.now >= windowLength || w.used >= 100 || settled
}

// playUsageGuard follows usage-guard 0.2.2's schedule. Its agents obey at once:
// they stop at 90%, and also while its last reading is overdue.
func playUsageGuard(s scenario) *world {
	w := newWorld(s)
	nextPoll, validUntil, interval, percent := w.now, w.now, 15*minute, 0.0
	for !w.over() {
		if w.now >= nextPoll {
			if read, ok := w.ask(); ok {
				percent, interval = read, usageGuardInterval(read)
				validUntil = w.now + interval + 2*minute
			}
			nextPoll = w.now + interval
		}
		w.step(percent >= 90 || w.now >= validUntil)
	}
	return w
}

func usageGuardInterval(percent float64) int {
	for _, band := range []struct {
		under   float64
		minutes int
	}{{50, 30}, {75, 15}, {85, 10}, {90, 5}} {
		if percent < band.under {
			return band.minutes * minute
		}
	}
	return minute
}
