package simulation_test

import (
	"math"
	"math/rand/v2"
	"slices"
)

// limit is a true or reported figure. resetsAt is 0 until a window has begun.
type limit struct {
	used     float64
	resetsAt int
}

// figures are what a provider reports: rounded down to a whole percent.
type figures struct {
	window, week limit
	noWindow     bool
}

// outcome is how one 5-hour window went.
type outcome struct {
	worked bool
	// full means that a guarded agent's request ended with the window or the week at 100%.
	full bool
	// firstPause is the window's true figure when it was first paused with room in the week, or 0.
	// longPause is the same for the first pause that lasted over 2 minutes.
	firstPause, longPause float64
	// needless is the time paused while the window was under 60% and the week under 90%.
	needless int
	// blindFor is the longest that work went on with no reading.
	blindFor int
}

// world is a scenario in play: the provider's true figures, and the agents that raise them.
type world struct {
	scenario
	now     int
	odds    *rand.Rand
	due     map[int][]*agent // by the second at which their request or tool call ends
	held    []*agent
	guarded []*agent

	// outcomes has an entry for each window so far.
	outcomes          []outcome
	readAt, pausedFor int
	pausedAt          float64
}

type agent struct {
	crew
	rand     *rand.Rand
	terminal bool
	// took is the length of the request under way, or 0. After it, and after each tool call, the agent must pass the
	// hook.
	took     int
	toolNext bool
	// calledAt is when it last called the hook.
	calledAt int
	// atRequest is what the reply's headers will say.
	atRequest figures
}

// reply is a finished request, as the logs and perhaps a status line report it.
type reply struct {
	dollars    float64
	took       int
	statusLine *figures
}

func newWorld(s scenario) *world {
	w := &world{
		scenario: s,
		now:      s.start,
		readAt:   s.start,
		odds:     rand.New(rand.NewPCG(s.seed, math.MaxUint64)),
		due:      map[int][]*agent{},
		outcomes: []outcome{{}},
	}
	var hired uint64
	for _, c := range s.crews {
		for i := range c.agents {
			hired++
			a := &agent{crew: c, rand: rand.New(rand.NewPCG(s.seed, hired)), terminal: i < c.terminals}
			if !c.unlogged {
				w.guarded = append(w.guarded, a)
			}
			w.wake(a, c.active[0]+1+toolTime.whole(a.rand))
		}
	}
	return w
}

func (w *world) wake(a *agent, at int) { w.due[at] = append(w.due[at], a) }

func (w *world) outcome() *outcome { return &w.outcomes[len(w.outcomes)-1] }

func (w *world) figures() figures {
	return figures{
		window: limit{math.Floor(w.window.used), w.window.resetsAt},
		week:   limit{math.Floor(w.week.used), w.week.resetsAt},
	}
}

// ask is the usage endpoint.
func (w *world) ask() (f figures, ok bool) {
	if slices.ContainsFunc(w.spells, func(spell interval) bool { return spell.has(w.now) }) {
		return f, false
	}
	f = w.figures()
	w.readAt = w.now
	if w.odds.Float64() < w.oddShare {
		odd := []limit{{}, {}, {0, f.window.resetsAt}, {0, w.now + windowLength}, {100, f.window.resetsAt}}
		kind := w.odds.IntN(len(odd))
		f.window = odd[kind]
		f.noWindow = kind == 0
	}
	return f, true
}

// step plays one second. holds is the hook, and is asked only when an agent waits for it.
func (w *world) step(holds func() bool) (replies []reply) {
	w.now++
	w.reset()
	w.charge(w.web[w.now])
	for _, a := range w.due[w.now] {
		if a.took > 0 {
			done := w.finishRequest(a)
			if !a.unlogged {
				replies = append(replies, done)
			}
		}
		if a.unlogged {
			w.goOn(a)
		} else {
			w.held = append(w.held, a)
		}
	}
	delete(w.due, w.now)
	if len(w.held) > 0 && holds() {
		w.notePause()
		return replies
	}
	for _, a := range w.held {
		a.calledAt = w.now
		w.goOn(a)
		w.outcome().blindFor = max(w.outcome().blindFor, w.now-w.readAt)
	}
	w.held = w.held[:0]
	w.pausedFor = 0
	return replies
}

// agentsAtWork counts those that are held, or have passed the hook since that second.
func (w *world) agentsAtWork(since int) int {
	count := len(w.held)
	for _, a := range w.guarded {
		if a.calledAt > max(since, 0) && !slices.Contains(w.held, a) {
			count++
		}
	}
	return count
}

func (w *world) reset() {
	if w.window.resetsAt != 0 && w.now >= w.window.resetsAt {
		w.window = limit{}
		w.outcomes = append(w.outcomes, outcome{})
	}
	if w.now >= w.week.resetsAt {
		w.week = limit{resetsAt: w.week.resetsAt + weekLength}
	}
}

func (w *world) charge(points float64) {
	if points > 0 && w.window.resetsAt == 0 {
		w.window.resetsAt = w.now + windowLength
	}
	w.window.used = min(w.window.used+points, 100)
	w.week.used = min(w.week.used+points/w.weekSize, 100)
}

func (w *world) notePause() {
	w.pausedFor++
	if w.pausedFor == 1 {
		w.pausedAt = w.window.used
	}
	o := w.outcome()
	if w.week.used < 90 && w.window.resetsAt != 0 {
		if o.firstPause == 0 && o.worked {
			o.firstPause = w.window.used
		}
		if o.longPause == 0 && o.worked && w.pausedFor == 2*minute+1 {
			o.longPause = w.pausedAt
		}
		if w.window.used < 60 {
			o.needless++
		}
	}
}

func (w *world) goOn(a *agent) {
	switch {
	case !a.active.has(w.now):
	case a.toolNext:
		a.toolNext = false
		w.wake(a, w.now+max(toolTime.whole(a.rand), 1))
	default:
		a.took = w.requestTime.whole(a.rand)
		a.atRequest = w.figures()
		w.wake(a, w.now+a.took)
	}
}

func (w *world) finishRequest(a *agent) reply {
	done := reply{dollars: a.dollarsReply * replyCost(a.rand), took: a.took}
	a.took = 0
	a.toolNext = true
	current := slices.IndexFunc(w.prices, func(p price) bool { return w.now <= p.until })
	w.charge(done.dollars / w.prices[current].dollarsPercent)
	o := w.outcome()
	if !a.unlogged {
		o.worked = true
		o.full = o.full || w.window.used >= 100 || w.week.used >= 100
	}
	if a.terminal && a.atRequest.window.resetsAt != 0 {
		done.statusLine = new(a.atRequest)
	}
	return done
}

// skipRest moves on to just before the next reset once nothing more can be learned: a window is
// full, or has been rightly paused for 15 minutes, with readings. It returns the seconds skipped.
func (w *world) skipRest() int {
	settled := w.pausedFor > 15*minute && w.now-w.readAt < minute && (w.window.used >= 60 || w.week.used >= 90)
	until := min(w.week.resetsAt, nightLength) - minute
	if w.week.used < 97 {
		until = min(until, w.window.resetsAt-minute)
	}
	if (!settled && !w.outcome().full) || until <= w.now {
		return 0
	}
	for t := w.now + 1; t <= until; t++ {
		for _, a := range w.due[t] {
			a.took = 0
			w.held = append(w.held, a)
		}
		delete(w.due, t)
	}
	skipped := until - w.now
	w.now = until
	w.readAt = until
	w.pausedFor = 0
	return skipped
}

func (w *world) over() bool { return len(w.outcomes) > 2 || w.now >= nightLength }

// playAllSeeing is a guard that knows the true figures at every second, and pauses at 85% and 98%.
func playAllSeeing(s scenario) *world {
	w := newWorld(s)
	for !w.over() {
		w.step(func() bool { return w.window.used >= 85 || w.week.used >= 98 })
	}
	return w
}

// playUsageGuard follows usage-guard 0.2.2's schedule, with its weekly rule on. Its
// agents obey at once: they stop at 90% and 98%, and also while its last reading is overdue.
func playUsageGuard(s scenario) *world {
	w := newWorld(s)
	nextPoll := w.now
	validUntil := w.now
	interval := 15 * minute
	var last figures
	for !w.over() {
		if w.now >= nextPoll {
			if read, ok := w.ask(); ok {
				last = read
				interval = usageGuardInterval(max(read.window.used, read.week.used))
				validUntil = w.now + interval + 2*minute
			}
			nextPoll = w.now + interval
		}
		w.step(func() bool { return last.window.used >= 90 || last.week.used >= 98 || w.now >= validUntil })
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
