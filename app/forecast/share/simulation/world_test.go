// Package simulation_test plays made-up accounts, whose true shares are known, against the
// real learner and keeper. docs/contributing/simulations.md gives its results and assumptions.
package simulation_test

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"time"

	"brimline/app/spend"
	"brimline/app/usage"
	"brimline/tests/simulated"
)

const (
	accountID = "claude:simulated"
	window    = 5 * time.Hour
	day       = 24 * time.Hour
	// elsewherePoints are used elsewhere in one sitting of three.
	elsewherePoints = 15
)

var (
	firstDay = time.Date(2026, 3, 2, 0, 0, 0, 0, time.UTC)
	models   = []string{"large", "medium", "small"}
)

// use is one request, here or elsewhere.
type use struct {
	at    time.Time
	label *spend.Label // nil elsewhere
	// points are what it would use at the account's first size, with no noise.
	points float64
	tokens spend.Tokens
	// alone marks use elsewhere while no session runs here.
	alone bool
}

// truth is what one window really went to, up to its last reading.
type truth struct {
	end       time.Time
	sessions  map[string]float64
	elsewhere float64
	// alone is the part of elsewhere at which no session ran here.
	alone float64
}

type world struct {
	*rand.Rand
	size    float64 // in API dollars
	factors map[string]float64
	// cacheWeight is the share of a cache read's price that the limit counts, and headless the factor of such use.
	cacheWeight, headless float64
	noise                 simulated.Noise
	cutAt                 time.Time

	events []spend.Event
	series usage.Series
	truths []*truth
}

func (w *world) between(low, high float64) float64 { return low + w.Float64()*(high-low) }

func (w *world) minutes(low, high float64) time.Duration {
	return time.Duration(w.between(low, high) * float64(time.Minute))
}

// newWorld plays so many days. From cutDay on, unless that is 0, a window holds a third less.
// The ranges of its noise and weights are those of the published logs that docs/contributing/simulations.md names.
func newWorld(seed, days, cutDay int) *world {
	w := &world{
		Rand:    rand.New(rand.NewPCG(uint64(seed), 17)),
		factors: map[string]float64{},
		series:  usage.Series{Seconds: usage.FiveHours},
	}
	w.size = 10 * math.Pow(20, w.Float64())
	w.cacheWeight = w.between(0, 1)
	w.headless = w.between(1, 2.1)
	w.noise = simulated.DrawNoise(w.Rand)
	w.cutAt = firstDay.AddDate(1, 0, 0)
	if cutDay > 0 {
		w.noise = simulated.Noise{Window: 0.08, Stretch: 0.15} // together, windows vary by about 10%
		w.cutAt = firstDay.AddDate(0, 0, cutDay).Add(w.minutes(0, 24*60))
	}
	for _, model := range models {
		w.factors[model] = math.Pow(2, w.between(-1, 1))
	}
	for d := range days {
		start := firstDay.AddDate(0, 0, d).Add(w.minutes(6*60, 11*60))
		for range 1 + w.IntN(2) {
			w.play(start, w.sitting(start))
			start = start.Add(window + w.minutes(10, 120))
		}
	}
	return w
}

// tokens gives a request that costs so many points. cached is the share of its API price that is for cache reads.
func (w *world) tokens(label *spend.Label, points, cached float64) spend.Tokens {
	const outputPerUSD, cacheReadsPerUSD = 50_000, 5_000_000 // for a model with no price
	usd := points / 100 * w.size / w.factors[label.Model] / (1 - cached + cached*w.cacheWeight)
	if label.Headless {
		usd /= w.headless
	}
	return spend.Tokens{
		Output:    1 + int64(usd*(1-cached)*outputPerUSD),
		CacheRead: int64(usd * cached * cacheReadsPerUSD),
	}
}

// sitting is a window's work: 1 to 5 sessions that overlap, a third of them with subagents on another model.
func (w *world) sitting(start time.Time) (uses []use) {
	stream := func(label *spend.Label, from time.Time, length time.Duration, points float64) {
		own := make([]use, max(int(length/(45*time.Second)), 5))
		cached := w.between(0.2, 0.6)
		total := 0.0
		for i := range own {
			own[i] = use{
				at:     from.Add(time.Duration(w.Float64() * float64(length))),
				label:  label,
				points: math.Exp(0.8 * w.NormFloat64()),
			}
			total += own[i].points
		}
		for _, u := range own {
			u.points *= points / total
			if label != nil {
				u.tokens = w.tokens(label, u.points, cached)
			}
			uses = append(uses, u)
		}
	}
	stretch := func(low, high float64) (time.Time, time.Duration) {
		length := w.minutes(low, high)
		return start.Add(time.Duration(w.Float64() * float64(window-length))), length
	}
	sizes := make([]float64, 1+w.IntN(5))
	total := 0.0
	for i := range sizes {
		sizes[i] = w.between(0.2, 1)
		total += sizes[i]
	}
	points := w.between(20, 80)
	var busy [][2]time.Time
	for i, size := range sizes {
		label := spend.Label{
			Source:   "claude",
			Account:  accountID,
			Session:  fmt.Sprint(start.Unix(), "-", i),
			Model:    models[w.IntN(len(models))],
			Headless: w.IntN(4) == 0,
		}
		from, length := stretch(20, 180)
		busy = append(busy, [2]time.Time{from, from.Add(length)})
		own := points * size / total
		if w.IntN(3) == 0 {
			sub := label
			sub.Agent = "explore"
			sub.Model = models[w.IntN(len(models))]
			own *= 0.7
			stream(&sub, from, length/2, own*3/7)
		}
		stream(&label, from, length, own)
	}
	if w.IntN(3) == 0 {
		from, length := stretch(10, 120)
		stream(nil, from, length, elsewherePoints)
	}
	for i, u := range uses {
		during := func(b [2]time.Time) bool { return u.at.After(b[0]) && u.at.Before(b[1]) }
		uses[i].alone = u.label == nil && !slices.ContainsFunc(busy, during)
	}
	slices.SortFunc(uses, func(a, b use) int { return a.at.Compare(b.at) })
	return uses
}

// play charges the window, and reads it every 5 minutes but for spells of 429.
func (w *world) play(start time.Time, uses []use) {
	end := start.Add(window).Truncate(time.Second)
	running := truth{sessions: map[string]float64{}}
	read := truth{}
	level := simulated.LogNormal(w.Rand, w.noise.Window)
	var used, swing float64
	var swingEnds, spellEnds time.Time
	spellAt := end
	if w.IntN(2) == 0 {
		spellAt = start.Add(w.minutes(0, 60))
	}
	for at := start.Add(w.minutes(0, 5)); at.Before(end); at = at.Add(5 * time.Minute) {
		for ; len(uses) > 0 && !uses[0].at.After(at) && used < 100; uses = uses[1:] {
			u := uses[0]
			if u.at.After(swingEnds) {
				swing = level * simulated.LogNormal(w.Rand, w.noise.Stretch)
				swingEnds = u.at.Add(w.minutes(2, 30))
			}
			if u.label == nil {
				running.elsewhere += u.points
				if u.alone {
					running.alone += u.points
				}
				used += u.points
				continue
			}
			u.points *= swing
			if u.at.After(w.cutAt) {
				u.points *= 1.5
			}
			running.sessions[u.label.Session] += u.points
			used += u.points
			w.events = append(w.events, spend.Event{At: u.at.UnixMilli(), Label: u.label, Tokens: u.tokens})
		}
		if at.After(spellAt) {
			length := w.minutes(1, 10)
			if w.IntN(10) == 0 {
				length = w.minutes(15, 60)
			}
			spellEnds = spellAt.Add(length)
			spellAt = spellAt.Add(length + w.minutes(10, 60))
		}
		if at.After(spellEnds) {
			w.series.Record(usage.Limit{Percent: new(math.Floor(min(used, 100))), ReadAt: at, ResetsAt: end})
			read = truth{
				end:       end,
				sessions:  maps.Clone(running.sessions),
				elsewhere: running.elsewhere,
				alone:     running.alone,
			}
		}
	}
	w.truths = append(w.truths, &read)
}

// eventsOf gives those of one UTC day, up to a time.
func (w *world) eventsOf(d spend.Day, until time.Time) []spend.Event {
	find := func(at int64) int {
		i, _ := slices.BinarySearchFunc(
			w.events,
			at,
			func(e spend.Event, at int64) int { return cmp.Compare(e.At, at) },
		)
		return i
	}
	from := find(d.Start(time.UTC).UnixMilli())
	return w.events[from:max(from, find(min((d+1).Start(time.UTC).UnixMilli(), until.UnixMilli())))]
}
