package main

import (
	"fmt"
	"slices"
	"time"
)

// session is the state that the log writers of all agents share.
type session struct {
	*generator
	provider, id, project, model, tier string
	started, clock                     time.Time
	budget                             int // bytes the log should reach
	context, window                    int // tokens in the conversation, and the most allowed
	log                                []byte
}

// fill writes sessions until the provider has its share of bytes. The first
// two are still running at -now; one of the rest in forty is 1 to 64 MiB long.
func (g *generator) fill(provider string, share int, write func(session)) {
	for n := 0; g.written[provider] < share; n++ {
		s := session{generator: g, provider: provider, project: g.pick(projects...), tier: "standard",
			budget: g.skewed(4*kb, 10)}
		s.clock = g.now.Add(-time.Duration(g.between(600, g.days*86400)) * time.Second)
		if g.oneIn(40) {
			s.budget = g.skewed(mb, 5)
		}
		if n < 2 {
			s.clock = g.now.Add(-g.millis(600_000, 1_500_000))
			s.budget = share / 4
		}
		s.started = s.clock
		s.budget = min(s.budget, share/4, share-g.written[provider])
		write(s)
	}
}

// fillShort writes sessions of one turn until the total number of files reaches files.
func (g *generator) fillShort(provider string, files int, write func(session)) {
	for g.files < files {
		start := g.now.Add(-time.Duration(g.between(600, g.days*86400)) * time.Second)
		write(session{
			generator: g,
			provider:  provider,
			project:   g.pick(projects...),
			tier:      "standard",
			budget:    4 * kb,
			started:   start,
			clock:     start,
		})
	}
}

// child is a new, empty session that starts where s has got to.
func (s *session) child(budget int) session {
	c := *s
	c.started = s.clock
	c.log = nil
	c.budget = s.cut(budget)
	return c
}

func (s *session) cwd() string   { return projectRoot + s.project }
func (s *session) stamp() string { return s.clock.Format("2006-01-02T15:04:05.000Z") }

// running is false once the log is big enough or the clock nears -now.
func (s *session) running() bool { return len(s.log) < s.budget && s.hasTime() }
func (s *session) hasTime() bool { return s.now.Sub(s.clock) > 3*time.Minute }

func (s *session) linef(format string, args ...any) {
	s.log = append(fmt.Appendf(s.log, format, args...), '\n')
}

// pause is the user's time between turns. Turns avoid starting just before
// midnight UTC, as some readers date a request by the line before it.
func (s *session) pause() {
	gap := s.millis(5_000, 240_000)
	if s.now.Sub(s.clock) > 7*day && s.trap("long-pause", 60) {
		gap = time.Duration(s.between(8, 144)) * time.Hour
	}
	left := untilMidnight(s.clock.Add(gap))
	if left < 20*time.Minute {
		gap += left
	}
	if s.now.Sub(s.clock)-gap > 4*time.Minute {
		s.clock = s.clock.Add(gap)
	}
}

func untilMidnight(t time.Time) time.Duration { return t.Truncate(day).Add(day).Sub(t) }

// request advances the clock and invents the next request's usage, with the
// uncached part in Input. No request spans midnight UTC, so its day is the
// same whichever of its lines a reader takes the time from.
func (s *session) request() tokens {
	s.clock = s.clock.Add(s.millis(1_000, 20_000))
	left := untilMidnight(s.clock)
	if left < 15*time.Second {
		s.clock = s.clock.Add(left)
	}
	t := tokens{Input: s.skewed(60, 8), CacheRead: s.context, Output: s.skewed(20, 8)}
	if s.context == 0 || s.context > s.window {
		t.Input = s.between(12_000, 30_000)
		t.CacheRead = 0
	} else if s.oneIn(60) { // the cache expired
		t.Input = t.prompt()
		t.CacheRead = 0
	}
	t.Reasoning = t.Output * s.between(0, 70) / 100
	s.context = t.prompt()
	return t
}

// save writes the log, now and then ending it with the start of another line.
func (s *session) save(name, tornLine string) {
	data := s.log
	if tornLine != "" && s.trap("torn-line", 100) {
		data = append(slices.Clip(data), tornLine...)
	}
	s.writeFile(name, data, s.clock)
	s.written[s.provider] += len(data)
}
