package page

import (
	"slices"
	"strings"
	"testing"
	"time"
	_ "time/tzdata"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"brimline/app/guard"
	"brimline/app/usage"
)

var noon = time.Date(2026, 3, 2, 12, 0, 0, 0, time.UTC)

// minutely has one unit of the plot for each minute.
var minutely = period{noon, noon.Add(plotSize * time.Minute)}

// readings takes pairs of a minute and a percentage.
func readings(pairs ...int) usage.Series {
	var series usage.Series
	for pair := range slices.Chunk(pairs, 2) {
		series.Times = append(series.Times, noon.Unix()+60*int64(pair[0]))
		series.Percent = append(series.Percent, float64(pair[1]))
	}
	return series
}

func TestTrace(t *testing.T) {
	for name, c := range map[string]struct {
		series usage.Series
		want   string
	}{
		"nothing":                      {readings(), ""},
		"half an hour is joined":       {readings(0, 10, 30, 20), "M0 900L0 900L30 800"},
		"more is a gap":                {readings(0, 10, 31, 20), "M0 900L0 900M31 800L31 800"},
		"a level stretch is one line":  {readings(0, 10, 5, 10, 10, 10, 15, 20), "M0 900L0 900L10 900L15 800"},
		"over 100 stays in the plot":   {readings(5, 140), "M5 0L5 0"},
		"outside the period is unseen": {readings(-5, 10, 5, 20, 1001, 30), "M5 800L5 800"},
	} {
		got := minutely.trace(c.series).Path
		if got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestThinningKeepsEveryPeakAndGap(t *testing.T) {
	week := period{noon, noon.Add(7 * day)}
	rapid.Check(t, func(t *rapid.T) {
		var pairs []int
		minute := 0
		peak := 0
		stretches := 1
		for i := range rapid.IntRange(1, 200).Draw(t, "readings") {
			step := rapid.SampledFrom([]int{1, 1, 5, 30, 45}).
				Draw(t, "step")
			percent := rapid.IntRange(0, 100).
				Draw(t, "percent")
			if step == 45 && i > 0 {
				stretches++
			}
			minute += step
			peak = max(peak, percent)
			pairs = append(pairs, minute, percent)
		}
		runs := week.runs(readings(pairs...))
		top := slices.MinFunc(slices.Concat(runs...), func(a, b point) int { return a.y - b.y })
		if len(runs) != stretches || top.y != 1000-10*peak {
			t.Fatalf(
				"%d lines with a top at %d, for %d stretches with a peak of %d%%",
				len(runs),
				top.y,
				stretches,
				peak,
			)
		}
	})
}

func TestTicksFollowTheLocalClockAcrossDaylightSaving(t *testing.T) {
	zone, err := time.LoadLocation("Europe/Berlin")
	if err != nil {
		t.Fatal(err)
	}
	// The clocks go forward at 02:00, so 06:00 comes five hours after midnight.
	from := time.Date(2026, 3, 28, 19, 0, 0, 0, zone)
	want := []tick{{25, "00:00"}, {50, "06:00"}, {80, "12:00"}}
	diff := cmp.Diff(want, period{from, from.Add(20 * time.Hour)}.ticks(6, "15:04"))
	if diff != "" {
		t.Error(diff)
	}
}

func TestPausesAreCutToThePeriod(t *testing.T) {
	pause := func(account string, from, to time.Duration) guard.Pause {
		return guard.Pause{Account: account, Start: noon.Add(from * time.Minute), End: noon.Add(to * time.Minute)}
	}
	var got [][2]float64
	pauses := []guard.Pause{pause("a", -90, -30), pause("a", -30, 100), pause("b", 200, 300), pause("a", 950, 1200)}
	for _, b := range minutely.pauses("a", pauses) {
		got = append(got, [2]float64{b.At, b.Width})
	}
	diff := cmp.Diff([][2]float64{{0, 10}, {95, 5}}, got)
	if diff != "" {
		t.Error(diff)
	}
}

func TestTheValueAxisHasRoundSteps(t *testing.T) {
	for highest, want := range map[float64]string{
		0: "$0.01 $0.02 $0.03 $0.04 $0.05 $0.06", 1.7: "$0.50 $1.00 $1.50 $2.00",
		104: "$20 $40 $60 $80 $100 $120", 2500: "$500 $1,000 $1,500 $2,000 $2,500",
	} {
		top, levels := axis(highest)
		var labels []string
		for _, level := range levels {
			labels = append(labels, level.Label)
		}
		got := strings.Join(labels, " ")
		if got != want || top < highest {
			t.Errorf("up to %g: %s with a top of %g", highest, got, top)
		}
	}
}
