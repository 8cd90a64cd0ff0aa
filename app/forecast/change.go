package forecast

import (
	"math"
	"time"
)

const (
	// A change is believed with changeSamples on each side, a ratio of changeRatio or more, and a t statistic of
	// changeT. The threshold is high because the test is repeated every day, at every possible date.
	changeSamples, changeRatio, changeT = 4, 1.18, 5
	// LeastDays of use can show a change, or rule one out.
	LeastDays = 2 * changeSamples
	// leastScatter keeps a few samples that agree by chance from looking certain.
	leastScatter = 0.05
	// notableCut is the ratio of sizes that "no change" rules out, which is a cut of a third.
	notableCut = 1.5
	// mixShift is the share of use that must have moved to other kinds for the mix to count as changed.
	mixShift = 0.4
)

// Verdict answers whether a limit's size has changed.
type Verdict string

// The verdicts.
const (
	// VerdictChanged means that a window holds more or less of the same kind of work.
	VerdictChanged Verdict = "changed"
	// VerdictMixChanged means that a window holds another value since the work moved to other models or clients.
	VerdictMixChanged Verdict = "mix_changed"
	// VerdictSteady means that a cut of a third would have shown, and has not.
	VerdictSteady Verdict = "steady"
	// VerdictTooFewDays, VerdictTooNoisy and VerdictTooRecent say why it cannot be told yet.
	VerdictTooFewDays Verdict = "too_few_days"
	VerdictTooNoisy   Verdict = "too_noisy"
	VerdictTooRecent  Verdict = "too_recent"
)

// Change is what the samples say about a change of size.
type Change struct {
	Verdict Verdict `json:"verdict,omitempty"`
	// Days counts the samples, and DaysNeeded how many more should settle an open question.
	Days       int `json:"days,omitempty"`
	DaysNeeded int `json:"days_needed,omitempty"`
	// BeforeUSD and AfterUSD are the values that a window held on each side of ChangedAt.
	BeforeUSD float64   `json:"before_usd,omitempty"`
	AfterUSD  float64   `json:"after_usd,omitempty"`
	ChangedAt time.Time `json:"changed_at,omitzero"`
	// BeforeWeight is what a window held until then, in today's weights.
	BeforeWeight float64 `json:"before_weight,omitempty"`
	// MovedFrom and MovedTo are the kinds of use that lost and gained the most when the mix changed.
	MovedFrom Kind `json:"moved_from,omitzero"`
	MovedTo   Kind `json:"moved_to,omitzero"`
}

// changeOf looks for a step in the weighted samples, and then in their plain value: the weights absorb a step that
// comes with a new mix.
func changeOf(days []day, weights Weights) Change {
	weighted := logSizes(days, weights)
	plain := logSizes(days, Weights{})
	from, at := lastChange(weighted)
	stepInWeight := at > 0
	if !stepInWeight {
		from, at = lastChange(plain)
	}
	if at == 0 {
		return noChange(weighted)
	}
	c := Change{
		Verdict:      VerdictChanged,
		Days:         len(days),
		ChangedAt:    days[at].from.UTC(),
		BeforeWeight: levelOf(weighted[from:at]),
		BeforeUSD:    levelOf(weighted[from:at]),
		AfterUSD:     levelOf(weighted[at:]),
	}
	shift, lost, gained := compareMixes(days[from:at], days[at:])
	switch {
	case shift >= mixShift:
		c.Verdict = VerdictMixChanged
		c.MovedFrom = lost
		c.MovedTo = gained
		c.BeforeUSD = levelOf(plain[from:at])
		c.AfterUSD = levelOf(plain[at:])
	case !stepInWeight:
		return noChange(weighted)
	}
	return c
}

// noChange says whether samples without a step rule one out.
func noChange(logs []float64) Change {
	n := len(logs)
	c := Change{Verdict: VerdictSteady, Days: n}
	if n < LeastDays {
		c.Verdict = VerdictTooFewDays
		c.DaysNeeded = LeastDays - n
		return c
	}
	for recent := changeSamples - 1; recent > 0; recent-- {
		const suspiciousT = 3
		if stepAt(logs, n-recent) >= suspiciousT {
			c.Verdict = VerdictTooRecent
			c.DaysNeeded = changeSamples - recent
			return c
		}
	}
	// A step in the middle of n samples has a standard error of 2 × scatter / √n.
	scatter := math.Sqrt(squaredDeviations(logs) / float64(n-1))
	root := 2 * changeT * scatter / math.Log(notableCut)
	needed := int(math.Ceil(root * root))
	if needed > n {
		c.Verdict = VerdictTooNoisy
		c.DaysNeeded = needed - n
	}
	return c
}

// lastChange gives the index of the last step, or 0, and that of the step before it.
func lastChange(logs []float64) (previous, at int) {
	for {
		next := changePoint(logs[at:])
		if next == 0 {
			return previous, at
		}
		previous = at
		at += next
	}
}

// changePoint is the index from which the samples stand at another level, or 0 without strong evidence of one.
func changePoint(logs []float64) (at int) {
	// The split that leaves the least squared error dates the change, even while it is too recent to be believed.
	least := math.Inf(1)
	for i := changeSamples; i < len(logs); i++ {
		squares := squaredDeviations(logs[:i]) + squaredDeviations(logs[i:])
		if squares < least {
			least = squares
			at = i
		}
	}
	if at == 0 || len(logs)-at < changeSamples || stepAt(logs, at) < changeT {
		return 0
	}
	return at
}

// stepAt is Student's t for the samples on each side of an index, or 0 for a step under changeRatio. Outliers count in
// full, since clipping them would make a rough account look steady.
func stepAt(logs []float64, at int) float64 {
	before := logs[:at]
	after := logs[at:]
	step := math.Abs(mean(after) - mean(before))
	if step < math.Log(changeRatio) {
		return 0
	}
	pooled := math.Sqrt((squaredDeviations(before) + squaredDeviations(after)) / float64(len(logs)-2))
	return step / (max(pooled, leastScatter) * math.Sqrt(1/float64(len(before))+1/float64(len(after))))
}

// compareMixes gives the share of the value that moved between kinds, and the kinds that lost and gained the most.
func compareMixes(before, after []day) (shift float64, lost, gained Kind) {
	var moves Uses
	add := func(days []day, sign float64) {
		for _, d := range days {
			for _, use := range d.uses {
				moves = moves.With(Use{Kind: use.Kind, USD: sign * use.USD / d.uses.USD() / float64(len(days))})
			}
		}
	}
	add(before, -1)
	add(after, 1)
	var lowest, highest Use
	for _, move := range moves {
		shift += max(move.USD, 0)
		if move.USD < lowest.USD {
			lowest = move
		}
		if move.USD > highest.USD {
			highest = move
		}
	}
	return shift, lowest.Kind, highest.Kind
}
