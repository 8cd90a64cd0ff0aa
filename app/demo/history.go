package demo

import (
	"math"
	"math/rand/v2"
	"slices"
	"time"

	"brimline/app/agent"
	"brimline/app/guard"
	"brimline/app/usage"
	"brimline/cache/guardstore"
	"brimline/cache/limitstore"
)

const (
	historyLength = 21 * 24 * time.Hour
	historyStep   = 10 * time.Minute
	// samplePause is the 5-hour figure at which the sample's guard held work.
	samplePause = 90
)

// WriteHistory gives each account three weeks of sample readings that lead up
// to its current figures, and a few pauses by the guard. Call it before anything
// else writes history: it replaces the days that it covers.
func WriteHistory(limits limitstore.Store, guards guardstore.Store, accounts []usage.Account, now time.Time) error {
	var pauses []guard.Pause
	for i, account := range accounts {
		past := samplePast{account: account, random: rand.New(rand.NewPCG(uint64(i), 7))}
		past.planWork(now)
		var history usage.History
		for _, l := range account.Limits {
			if l.Percent != nil {
				past.fill(history.Of(l), l)
			}
		}
		if err := limits.ImportHistory(account.ID, history); err != nil {
			return err
		}
		pauses = append(pauses, past.pauses...)
	}
	slices.SortFunc(pauses, func(a, b guard.Pause) int { return a.Start.Compare(b.Start) })
	const recorded = 6 // each one waits for the disk
	for _, pause := range pauses[max(len(pauses)-recorded, 0):] {
		if err := guards.RecordPause(pause); err != nil {
			return err
		}
	}
	return nil
}

// samplePast is one account's made-up history. All its limits rise with the same simulated work.
type samplePast struct {
	account usage.Account
	random  *rand.Rand
	moments []moment
	pauses  []guard.Pause
}

// moment is a reading's time, and the work done since the one before.
type moment struct {
	at   time.Time
	work float64
}

// planWork makes bursts of work, with nights in which the computer sleeps and nothing is read.
func (p *samplePast) planWork(now time.Time) {
	last, _ := usage.NamedAccount{Account: p.account}.LastRead(now)
	if last.IsZero() {
		last = now
	}
	effort := 0.0
	for at := last.Add(-historyLength).In(now.Location()); !at.After(last); at = at.Add(historyStep) {
		recent := last.Sub(at) < 5*time.Hour
		if hour := at.Hour(); hour >= 1 && hour < 7 && !recent {
			continue
		}
		if p.random.IntN(7) == 0 {
			effort = max(p.random.Float64()*1.5-0.5, 0)
		}
		work := effort * (0.5 + p.random.Float64())
		if recent {
			work += 0.15
		}
		p.moments = append(p.moments, moment{at, work})
	}
}

// fill cuts the past into the limit's windows, counted back from its reset.
func (p *samplePast) fill(series *usage.Series, l usage.Limit) {
	length, reset := time.Duration(l.Seconds)*time.Second, l.ResetsAt
	if length == 0 || reset.IsZero() {
		length = 2 * historyLength
		reset = p.moments[0].at.Add(length)
	}
	for rest := p.moments; len(rest) > 0; {
		earlier := max((reset.Sub(rest[0].at)-1)/length, 0)
		end := reset.Add(-earlier * length)
		count := slices.IndexFunc(rest, func(m moment) bool { return !m.at.Before(end) })
		if count <= 0 {
			count = len(rest)
		}
		p.fillWindow(series, l, rest[:count], end, count == len(rest))
		if !l.ResetsAt.IsZero() {
			series.Resets = append(series.Resets, end.Unix())
		}
		rest = rest[count:]
	}
}

func (p *samplePast) fillWindow(series *usage.Series, l usage.Limit, moments []moment, end time.Time, current bool) {
	total := 1e-9
	for _, m := range moments {
		total += m.work
	}
	peak := *l.Percent
	if !current && l.Window() == usage.WindowSession {
		peak = total * (2.5 + peak/20)
	} else if !current {
		peak = min(20+peak*0.8+20*p.random.Float64(), 97)
	}
	done, paused := 1e-9, false
	for i, m := range moments {
		if paused {
			moments[i].work = 0
		}
		done += moments[i].work
		percent := math.Round(peak*done/total*10) / 10
		if !current && l.Window() == usage.WindowSession && percent >= samplePause {
			percent = samplePause
			if _, guardable := agent.GuardableOn(p.account.Provider); guardable && !paused {
				p.pauses = append(p.pauses, guard.Pause{Account: p.account.ID, Reason: guard.ReasonFiveHour, Start: m.at, End: end})
			}
			paused = true
		}
		series.Times, series.Percent = append(series.Times, m.at.Unix()), append(series.Percent, percent)
	}
}
