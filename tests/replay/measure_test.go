package replay_test

import (
	"cmp"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"brimline/app/forecast"
)

// predictions are forecasts of a rise from the logs alone.
type predictions struct {
	// errors are in points. withheld counts the rises for which no forecast was given.
	errors   []float64
	withheld int
	// passed counts the rises that went beyond the guard's allowance.
	passed int
}

// predict hides the readings during each rise of so many points, and asks for the estimate at its end. A rise starts
// at every so many points.
func (tr trace) predict(t *testing.T, rise, every float64) (p predictions) {
	for _, window := range tr.windows() {
		next := 0.0
		for k, from := range window {
			if tr.percent(from) < next {
				continue
			}
			next = tr.percent(from) + every
			end := slices.IndexFunc(window[k:], func(i int) bool { return tr.percent(i) >= tr.percent(from)+rise })
			if end < 0 {
				break
			}
			p.add(t, tr, from, window[k+end])
		}
	}
	return p
}

func (p *predictions) add(t *testing.T, tr trace, from, to int) {
	blind := tr[:to+1].with(func(i int, r *row) {
		if i > from {
			r.short = figure{}
			r.long = figure{}
		}
	})
	b := blind.breakdown(t)
	if b.UsedPercent == nil || b.SinceReadingPercent == nil {
		p.withheld++
		return
	}
	rise := tr.percent(to) - *b.UsedPercent
	p.errors = append(p.errors, math.Abs(*b.SinceReadingPercent-rise))
	if rise > *b.SinceReadingHighPercent {
		p.passed++
		t.Logf("from %g%%, a rise of %g passed the allowance of %g", *b.UsedPercent, rise, *b.SinceReadingHighPercent)
	}
}

func (p predictions) quantile(q float64) float64 {
	return slices.Sorted(slices.Values(p.errors))[int(q*float64(len(p.errors)-1)+0.5)]
}

func (p predictions) errorWords() string {
	if len(p.errors) == 0 {
		return "none"
	}
	return fmt.Sprintf("median %.1f, 90th percentile %.1f", p.quantile(0.5), p.quantile(0.9))
}

func (p predictions) String() string {
	const format = "%d predictions (%d withheld); error in points: %s; %d passed the guard's allowance"
	return fmt.Sprintf(format, len(p.errors), p.withheld, p.errorWords(), p.passed)
}

// withCacheAsInput turns cache reads into the fresh input of the same price, so that no weight can be learned for them.
func (tr trace) withCacheAsInput() trace {
	const readsPerInput = 10
	return tr.with(func(_ int, r *row) {
		r.fresh += r.cached / readsPerInput
		r.cached = 0
	})
}

// elsewhere compares the use that was called elsewhere with what the readings show directly.
type elsewhere struct {
	windows int
	// used and reported are sums of points. unsupported is what was reported beyond the rises while nothing ran, and
	// worst the most of that in one window.
	used, reported, unsupported, worst float64
}

// judgeElsewhere asks about each window as it ends.
func (tr trace) judgeElsewhere(t *testing.T) (e elsewhere) {
	const idle = 3 * time.Minute
	for _, window := range tr.windows() {
		last := window[len(window)-1]
		if tr.percent(last) == 0 {
			continue
		}
		whileIdle := tr.percent(window[0])
		for k, i := range window[1:] {
			before := window[k]
			if tr[i].at.Sub(tr[before].at) >= idle && !slices.ContainsFunc(tr[before+1:i], row.hasTokens) {
				whileIdle += max(tr.percent(i)-tr.percent(before), 0)
			}
		}
		reported := *cmp.Or(tr[:last+1].breakdown(t).ElsewherePercent, new(0.0))
		e.windows++
		e.used += tr.percent(last)
		e.reported += reported
		e.unsupported += max(reported-whileIdle, 0)
		e.worst = max(e.worst, reported-whileIdle)
	}
	return e
}

func (e elsewhere) String() string {
	const format = "%.0f of %.0f points in %d windows; %.0f beyond the rises while idle, at most %.0f in one window"
	return fmt.Sprintf(format, e.reported, e.used, e.windows, e.unsupported, e.worst)
}

// falseChanges counts the months, made of the windows in random order, that report a change on one of three days.
func falseChanges(t *testing.T, totals []total, firstSeed, months int) (count int) {
	for seed := firstSeed; seed < firstSeed+months; seed++ {
		shuffled := slices.Clone(totals)
		rand.New(rand.NewPCG(uint64(seed), 1)).Shuffle(len(shuffled), func(i, k int) {
			shuffled[i], shuffled[k] = shuffled[k], shuffled[i]
		})
		perDay := 1 + seed%3
		changed := func(days int) bool {
			verdict := daysOf(shuffled[:min(days*perDay, len(shuffled))], perDay).breakdown(t).SizeChange.Verdict
			return verdict == forecast.VerdictChanged || verdict == forecast.VerdictMixChanged
		}
		if slices.ContainsFunc([]int{10, 20, 30}, changed) {
			count++
		}
	}
	return count
}

// madeUpTotals are windows that hold $100, give or take a log-normal deviation.
func madeUpTotals(seed, count int, deviation float64) (totals []total) {
	random := rand.New(rand.NewPCG(uint64(seed), 2))
	for range count {
		percent := float64(15 + random.IntN(45))
		usd := percent * math.Exp(deviation*random.NormFloat64())
		totals = append(totals, total{dollars(time.Time{}, "", "model", usd), percent})
	}
	return totals
}

// afterTwoWeeks is three weeks of two windows a day, which vary by 10%, with a change to those of the last week.
func afterTwoWeeks(seed int, change func(*total)) trace {
	const perDay = 2
	totals := madeUpTotals(seed, 21*perDay, 0.1)
	for i := 14 * perDay; i < len(totals); i++ {
		change(&totals[i])
	}
	return daysOf(totals, perDay)
}

func cutByAThird(w *total) { w.tokens.output = w.tokens.output * 2 / 3 }

// moveToHeadless is at the cost that one study measured.
func moveToHeadless(w *total) {
	w.tokens.headless = true
	w.tokens.output = w.tokens.output * 10 / 21
}

// verdicts counts, over some accounts, what is said a week after a change.
func verdicts(t *testing.T, change func(*total), firstSeed, accounts int) map[forecast.Verdict]int {
	counts := map[forecast.Verdict]int{}
	for seed := firstSeed; seed < firstSeed+accounts; seed++ {
		counts[afterTwoWeeks(seed, change).breakdown(t).SizeChange.Verdict]++
	}
	return counts
}
