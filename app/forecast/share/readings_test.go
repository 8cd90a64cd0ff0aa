package share

import (
	"cmp"
	"math"
	"slices"
	"testing"
	"time"

	"pgregory.net/rapid"

	"brimline/app/forecast"
	"brimline/app/usage"
)

const hour = 3600

// seriesOf merges a reading for each hour from hour 101, as the engine does, and records what is believed.
func seriesOf(percents []float64, resets []int64) usage.Series {
	series := usage.Series{Seconds: usage.FiveHours}
	var account usage.Account
	for i := range percents {
		at := time.Unix(101*hour+int64(i)*hour, 0)
		limit := usage.Limit{Seconds: usage.FiveHours, Percent: &percents[i], ResetsAt: time.Unix(resets[i], 0)}
		account = account.Merge(usage.Reading{Source: usage.SourceEndpoint, At: at, Limits: []usage.Limit{limit}}, at)
		for _, believed := range account.Limits {
			series.Record(believed)
		}
	}
	return series
}

func TestReadingsAreCutIntoWindows(t *testing.T) {
	const first, early, next = 105 * hour, 107*hour + 1800, 110 * hour
	for name, c := range map[string]struct {
		percent []float64
		resets  []int64
		used    []float64
	}{
		"two windows":       {[]float64{1, 2, 3, 9, 7}, []int64{first, first, first, first, next}, []float64{9, 7}},
		"a mistaken zero":   {[]float64{10, 0, 30, 40}, []int64{first, first, first, first}, []float64{40}},
		"a fall that lasts": {[]float64{50, 96, 1, 2}, []int64{first, first, first, first}, []float64{96, 2}},
		"an early reset":    {[]float64{50, 60, 5, 9}, []int64{first, first, early, early}, []float64{60, 9}},
		"a mistaken reset":  {[]float64{10, 20, 30, 40}, []int64{first, first, early, first}, []float64{40}},
	} {
		var used []float64
		for _, f := range framesOf(seriesOf(c.percent, c.resets), time.Unix(200*hour, 0)) {
			used = append(used, *f.Used)
		}
		if !slices.Equal(used, c.used) {
			t.Errorf("%s: windows of %v, want %v", name, used, c.used)
		}
	}
}

func drawSeries(t *rapid.T) usage.Series {
	var percents []float64
	var resets []int64
	reset := int64(105 * hour)
	for i := range rapid.Int64Range(1, 30).Draw(t, "readings") {
		if rapid.IntRange(0, 4).Draw(t, "announced") == 0 {
			reset = (101+i)*hour + rapid.Int64Range(-hour, 6*hour).Draw(t, "reset")
		}
		percents = append(percents, rapid.Float64Range(0, 100).Draw(t, "percent"))
		resets = append(resets, reset)
	}
	return seriesOf(percents, resets)
}

func TestThePartsAddUpWhateverWasRead(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		size := forecast.Size{
			USD:         rapid.Float64Range(1, 500).Draw(t, "size"),
			WorkPeriods: rapid.IntRange(0, 9).Draw(t, "periods"),
		}
		costs := forecast.AccountCosts{Usual: forecast.Usual{Sizes: map[string]forecast.Size{"5h": size}}}
		now := time.Unix(200*hour, 0)
		var lastEnd time.Time
		for _, f := range framesOf(drawSeries(t), now) {
			for i := range f.spans.Spans {
				span := &f.spans.Spans[i]
				span.Incomplete = rapid.IntRange(0, 9).Draw(t, "incomplete") == 0
				usd := rapid.SampledFrom([]float64{0, 1e-6, 1, 1e5}).Draw(t, "usd")
				if usd > 0 {
					span.Uses = forecast.Uses{{USD: usd}}
				}
			}
			f.SlotSeconds = 900
			f.explain(costs, forecast.Cost{Most: 100}, true, now)
			total := f.Unassigned + *cmp.Or(f.Elsewhere, new(0.0))
			for i, span := range f.spans.Spans {
				total += span.Uses.USD() * f.rates[i]
			}
			if !(math.Abs(total-*f.Used) < 0.02) || f.Start.Before(lastEnd) || f.End.Before(f.Start) {
				t.Fatalf("%v points of %+v, after a window that ended at %s", total, f.Window, lastEnd)
			}
			lastEnd = f.End
		}
	})
}
