package replay_test

import (
	"encoding/json"
	"fmt"
	"math"
	"math/rand/v2"
	"testing"
	"time"

	"brimline/app/forecast"
	"brimline/app/report/breakdown"
	"brimline/tests/harness"
	"brimline/tests/simulated"
)

// generated is an account whose meter is like those of published Codex logs: cache reads are nearly free, and a
// reading is a whole percent that leaves out its own request. A window holds $16 of other tokens on average.
func generated(seed uint64, noise simulated.Noise, percents ...float64) (tr trace) {
	const usdPerPoint, windowsPerWeek = 0.16, 3.3
	random := rand.New(rand.NewPCG(seed, 3))
	long := figure{length: week, resetsAt: firstDay.Add(week)}
	all := 0.0
	for d, percent := range percents {
		at := firstDay.AddDate(0, 0, d)
		short := figure{length: fiveHours, resetsAt: at.Add(fiveHours)}
		level := simulated.LogNormal(random, noise.Window)
		var used, cost, cached float64
		for i := 0; short.percent < percent; i++ {
			if i%20 == 0 {
				cost = level * simulated.LogNormal(random, noise.Stretch)
				cached = 2 * random.Float64()
			}
			usd := 0.03 * simulated.LogNormal(random, 0.6)
			r := dollars(at, fmt.Sprint("s", d, "-", i/60), "model", usd)
			r.cached = int64(cached * usd * 5_000_000)
			short.percent = math.Floor(used)
			long.percent = math.Floor(all / windowsPerWeek)
			r.short = short
			r.long = long
			tr = append(tr, r)
			used += cost * usd / usdPerPoint
			all += cost * usd / usdPerPoint
			at = at.Add(20 * time.Second)
		}
	}
	return tr
}

var steady, rough = simulated.Noise{Window: 0.03, Stretch: 0.08}, simulated.Noise{Window: 0.35, Stretch: 0.35}

func TestANewUserHasTheHistoryThatTheLogsHold(t *testing.T) {
	t.Parallel()
	home := generated(1, steady, 20, 49, 25, 1).install(t)
	var recap breakdown.Recap
	harness.Must(t, json.Unmarshal([]byte(home.OK("report", "--since", "7d", "--json")), &recap))
	plan := recap.Plans[0]
	if plan.PlanFit.Peaks[0].Percent != 49 || math.Abs(plan.PlanFit.Peaks[1].Percent-29) > 1 {
		t.Errorf("the peaks are %v, not 49%% and a week of 29%%", plan.PlanFit.Peaks)
	}
	for _, session := range plan.Sessions {
		if session.Percent == nil {
			t.Errorf("session %s has no share", session.Session)
		}
	}
	// Cache reads add as much again to the value, and a week is 3.3 windows.
	var b breakdown.Breakdown
	harness.Must(t, json.Unmarshal([]byte(home.OK("breakdown", "codex", "--window", "week", "--json")), &b))
	if b.Size == nil || math.Abs(b.Size.USD/(2*16*3.3)-1) > 0.2 {
		t.Errorf("a week holds about $106, not %+v", b.Size)
	}
}

func TestTheWeightOfCacheReadsIsLearned(t *testing.T) {
	t.Parallel()
	tr := generated(2, steady, 30, 40)
	p := tr.predict(t, 10, 15)
	if len(p.errors) < 3 || p.quantile(0.5) > 1.2 || p.passed > 0 {
		t.Errorf("%s", p)
	}
}

func TestARoughAccountHasNoUseElsewhere(t *testing.T) {
	t.Parallel()
	e := generated(3, rough, 34, 39, 54, 17, 54).judgeElsewhere(t)
	if e.windows != 5 || e.reported > 0 {
		t.Errorf("%s", e)
	}
}

func TestRoughMonthsShowNoChange(t *testing.T) {
	t.Parallel()
	changes := falseChanges(t, madeUpTotals(4, 60, 0.45), 0, 2)
	if changes > 0 {
		t.Errorf("%d of 2 months report a change", changes)
	}
}

func TestWhetherTheLimitWasCutAlwaysHasAnAnswer(t *testing.T) {
	for name, c := range map[string]struct {
		trace trace
		want  forecast.Verdict
		words string
	}{
		"a cut":      {afterTwoWeeks(5, cutByAThird), forecast.VerdictChanged, "The limit was cut"},
		"headless":   {afterTwoWeeks(6, moveToHeadless), forecast.VerdictMixChanged, "to headless use"},
		"no change":  {afterTwoWeeks(7, func(*total) {}), forecast.VerdictSteady, "No cut shows"},
		"three days": {daysOf(madeUpTotals(8, 3, 0.1), 1), forecast.VerdictTooFewDays, "5 more days"},
		"rough days": {daysOf(madeUpTotals(9, 12, 0.3), 1), forecast.VerdictTooNoisy, "varies too much"},
		"two days":   {afterTwoWeeks(10, cutByAThird)[:16*2*20], forecast.VerdictTooRecent, "out of line"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			got := c.trace.breakdown(t).SizeChange
			if got.Verdict != c.want {
				t.Errorf("got %+v, want %s", got, c.want)
			}
			harness.Contains(t, got.Text, c.words)
		})
	}
}
