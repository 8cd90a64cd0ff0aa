package forecast

import (
	"math"
	"slices"
	"time"
)

const (
	// priorPoints is how many points of evidence the belief that a model costs its API price is worth.
	priorPoints = 3
	// samplePointsOfSize is the least use that one sample of the size rests on. A day with less joins the next.
	samplePointsOfSize = 8
	// sizeSamples is how many of the latest samples give the size.
	sizeSamples = 14
	// A change of size is believed with 4 samples on each side, at 18% or more, and 5 standard errors.
	changeSamples, changeRatio, changeErrors = 4, 1.18, 5
	// leastScatter is the least that samples are taken to scatter, as a share, and widestStray the most that one
	// counts.
	leastScatter, widestStray = 0.05, 0.25
	// sitting is a stretch of work. A size that rests on settledSittings of them can tell use elsewhere.
	sitting         = 5 * time.Hour
	settledSittings = 2
)

// Settled reports whether the size is sure enough to tell use elsewhere.
func (s Size) Settled() bool { return s.USD > 0 && s.Sittings >= settledSittings }

// Sample is what a window held by the evidence of about one day.
type Sample struct {
	From time.Time `json:"from"`
	USD  float64   `json:"usd"`
}

// evidence is a span with the use elsewhere taken out.
type evidence struct {
	Span
	logged float64
}

func (r Run) evidence(parts []Part) (all []evidence) {
	for i, span := range r.Spans {
		if len(span.USD) > 0 {
			all = append(all, evidence{span, span.Points - parts[i].Elsewhere})
		}
	}
	return all
}

// explained measures each window against itself, or a cut would be taken for use elsewhere.
func explained(runs []Run, factors Factors, mostPerUSD float64) (all []evidence) {
	for _, run := range runs {
		all = append(all, run.evidence(run.Explain(factors, Size{}, mostPerUSD))...)
	}
	return all
}

// FitFactors learns how models are weighed, from the windows of an account's shortest limit.
func FitFactors(runs []Run, mostPerUSD float64) Factors {
	// The first round takes every plausible rise as logged use, or a dear model would be taken for use elsewhere.
	var all []evidence
	for _, run := range runs {
		all = append(all, run.evidence(make([]Part, len(run.Spans)))...)
	}
	all = slices.DeleteFunc(all, func(e evidence) bool { return e.Points-1 > e.Weight(nil)*mostPerUSD })
	factors := regress(all, Size{USD: 1})
	if len(factors) < 2 {
		return nil
	}
	all = explained(runs, factors, mostPerUSD)
	size, _ := sizeOf(all, factors)
	if size.USD == 0 {
		return nil
	}
	return regress(all, size)
}

// regress is a Poisson regression of the rises on each model's use. Only the size's change matters, not its level.
func regress(all []evidence, size Size) Factors {
	var models []string
	type term struct {
		model int
		use   float64
	}
	terms := make([][]term, len(all))
	var usd, use []float64 // by model
	points := 0.0
	total := 0.0
	for i, e := range all {
		for model, dollars := range e.USD {
			m := slices.Index(models, model)
			if m < 0 {
				m = len(models)
				models = append(models, model)
				usd = append(usd, 0)
				use = append(use, 0)
			}
			t := term{m, dollars * size.PerUSD(e.From)}
			terms[i], usd[m], use[m], total = append(terms[i], t), usd[m]+dollars, use[m]+t.use, total+t.use
		}
		points += max(e.logged, 0)
	}
	if points == 0 {
		return nil
	}
	rates := slices.Repeat([]float64{points / total}, len(models))
	for range 60 {
		caused := make([]float64, len(models))
		for i, e := range all {
			expected := 0.0
			for _, t := range terms[i] {
				expected += t.use * rates[t.model]
			}
			for _, t := range terms[i] {
				caused[t.model] += max(e.logged, 0) * t.use * rates[t.model] / expected
			}
		}
		for m := range rates {
			rates[m] = (caused[m] + priorPoints) / (use[m] + priorPoints*total/points)
		}
	}
	dollars := 0.0
	weighted := 0.0
	for m, rate := range rates {
		dollars = dollars + usd[m]
		weighted = weighted + usd[m]*rate
	}
	factors := Factors{}
	for m, model := range models {
		factors[model] = round(rates[m]*dollars/weighted, 3)
	}
	return factors
}

// FitSize learns what a window of one limit holds, and whether that has changed. The runs are oldest first.
func FitSize(runs []Run, factors Factors, mostPerUSD float64) (Size, []Sample) {
	return sizeOf(explained(runs, factors, mostPerUSD), factors)
}

func sizeOf(all []evidence, factors Factors) (size Size, samples []Sample) {
	var logs []float64 // of the samples' sizes
	var from, sat time.Time
	var points, weight, allPoints float64
	for i, e := range all {
		if weight == 0 {
			from = e.From
		}
		points = points + e.logged
		weight = weight + e.Weight(factors)
		allPoints = allPoints + e.logged
		if e.logged >= 1 && e.To.Sub(sat) >= sitting {
			sat = e.To
			size.Sittings = size.Sittings + 1
		}
		dayEnds := i == len(all)-1 || !all[i+1].To.Truncate(24*time.Hour).Equal(e.To.Truncate(24*time.Hour))
		if dayEnds && points >= samplePointsOfSize {
			samples = append(
				samples,
				Sample{from.UTC(), round(100*weight/points, 2)},
			)
			logs = append(logs, math.Log(100*weight/points))
			points = 0
			weight = 0
		}
	}
	if len(samples) == 0 {
		return Size{}, nil
	}
	start := 0
	for {
		at := changeIn(logs[start:])
		if at == 0 {
			break
		}
		before, _ := level(logs[max(start, start+at-sizeSamples) : start+at])
		start += at
		size.BeforeUSD = round(math.Exp(before), 2)
		size.ChangedAt = samples[start].From
	}
	latest := logs[max(start, len(logs)-sizeSamples):]
	mean, scatter := level(latest)
	if len(latest) < changeSamples {
		scatter = max(scatter, 2*leastScatter)
	}
	size.USD = round(math.Exp(mean), 2)
	size.Doubt = round(
		math.Hypot(scatter/math.Sqrt(float64(len(latest))), 1/allPoints),
		3,
	)
	return size, samples
}

// level is the mean and standard deviation, with strays pulled in towards the median.
func level(logs []float64) (mean, scatter float64) {
	sorted := slices.Sorted(slices.Values(logs))
	n := float64(len(logs))
	median := (sorted[len(sorted)/2] + sorted[(len(sorted)-1)/2]) / 2
	squares := 0.0
	for _, x := range sorted {
		off := min(max(x-median, -widestStray), widestStray)
		mean = mean + off/n
		squares = squares + off*off
	}
	return median + mean, max(math.Sqrt(max(squares-n*mean*mean, 0)/max(n-1, 1)), leastScatter)
}

// changeIn is the index from which the samples stand at another level, or 0 without strong evidence of one.
func changeIn(logs []float64) (at int) {
	// The split that leaves the least squared error dates the change, even while it is too recent to be believed.
	total := 0.0
	sum := 0.0
	best := 0.0
	for _, x := range logs {
		total += x
	}
	for i := 1; i < len(logs); i++ {
		sum += logs[i-1]
		n := float64(i)
		m := float64(len(logs) - i)
		gain := math.Abs(sum/n-(total-sum)/m) / math.Sqrt(1/n+1/m)
		if gain > best && i >= changeSamples {
			at = i
			best = gain
		}
	}
	if at == 0 || len(logs)-at < changeSamples {
		return 0
	}
	before, beforeScatter := level(logs[:at])
	after, afterScatter := level(logs[at:])
	n := float64(at)
	m := float64(len(logs) - at)
	scatter := math.Sqrt((n*beforeScatter*beforeScatter + m*afterScatter*afterScatter) / (n + m))
	step := math.Abs(after - before)
	if step < math.Log(changeRatio) ||
		step < changeErrors*scatter*math.Sqrt(1/n+1/m) {
		return 0
	}
	return at
}

func round(x float64, decimals int) float64 {
	return math.Round(x*math.Pow10(decimals)) / math.Pow10(decimals)
}
