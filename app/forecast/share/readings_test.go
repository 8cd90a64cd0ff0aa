package share

import (
	"math"
	"slices"
	"testing"
	"time"

	"pgregory.net/rapid"

	"brimline/app/forecast"
	"brimline/app/usage"
)

const hour = 3600

func TestReadingsAreCutIntoWindows(t *testing.T) {
	for name, c := range map[string]struct {
		percent []float64 // one an hour, from hour 101
		resets  []int64
		used    []float64
	}{
		"two windows":               {[]float64{10, 20, 30, 40, 0, 7}, []int64{105 * hour, 110 * hour}, []float64{40, 7}},
		"a mistaken zero":           {[]float64{10, 0, 30, 40}, []int64{105 * hour}, []float64{40}},
		"a mistaken hundred":        {[]float64{10, 100, 30, 40}, []int64{105 * hour}, []float64{40}},
		"a fall that lasts":         {[]float64{50, 96, 1, 2}, []int64{105 * hour}, []float64{96, 2}},
		"an early reset":            {[]float64{50, 60, 70, 80}, []int64{105 * hour, 107*hour + 1800}, []float64{60, 80}},
		"a mistaken reset":          {[]float64{10, 20, 30, 40}, []int64{105 * hour, 107 * hour, 105*hour + 30}, []float64{40}},
		"no reset time":             {[]float64{10, 20}, nil, nil},
		"a source that lags by two": {[]float64{10, 20, 18, 21}, []int64{105 * hour}, []float64{21}},
	} {
		series := usage.Series{Seconds: usage.FiveHours, Percent: c.percent, Resets: c.resets}
		for i := range c.percent {
			series.Times = append(series.Times, int64(101+i)*hour)
		}
		var used []float64
		for _, f := range split(series) {
			used = append(used, *f.Used)
		}
		if !slices.Equal(used, c.used) {
			t.Errorf("%s: windows of %v, want %v", name, used, c.used)
		}
	}
}

func TestThePartsAddUpWhateverWasRead(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		series := usage.Series{Seconds: usage.FiveHours}
		at := int64(100 * hour)
		for range rapid.IntRange(1, 30).Draw(t, "readings") {
			at += rapid.Int64Range(1, 2*hour).Draw(t, "step")
			series.Times = append(series.Times, at)
			series.Percent = append(
				series.Percent,
				rapid.Float64Range(0, 100).Draw(t, "percent"),
			)
			if rapid.IntRange(0, 4).Draw(t, "announced") == 0 {
				series.Resets = append(series.Resets, at+rapid.Int64Range(-hour, 6*hour).Draw(t, "reset"))
			}
		}
		size := forecast.Size{
			USD:      rapid.Float64Range(1, 500).Draw(t, "size"),
			Sittings: rapid.IntRange(0, 9).Draw(t, "sittings"),
		}
		var lastEnd time.Time
		for _, f := range split(series) {
			var weights []float64
			for i := range f.run.Spans {
				usd := rapid.SampledFrom([]float64{0, 1e-6, 1, 1e5}).Draw(t, "usd")
				weights = append(weights, usd)
				f.USD = f.USD + usd
				if usd > 0 {
					f.run.Spans[i].USD = map[string]float64{"": usd}
				}
			}
			f.SlotSeconds = 900
			f.explain(
				forecast.AccountCosts{Usual: forecast.Usual{Sizes: map[string]forecast.Size{"5h": size}}},
				forecast.Cost{Most: 100},
				true,
			)
			total := 0.0
			for i, weight := range weights {
				total += weight * f.rates[i]
			}
			if f.Elsewhere != nil {
				total += *f.Elsewhere
			}
			explained := f.Elsewhere != nil || slices.Max(weights) > 0
			if (explained && !(math.Abs(total-*f.Used) < 0.01)) || f.Start.Before(lastEnd) || f.End.Before(f.Start) {
				t.Fatalf("%v points of %+v, after a window that ended at %s", total, f.Window, lastEnd)
			}
			lastEnd = f.End
		}
	})
}
