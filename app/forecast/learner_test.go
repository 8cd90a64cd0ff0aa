package forecast_test

import (
	"math"
	"testing"
	"time"

	"brimline/app/engine/observer"
	"brimline/app/forecast"
	"brimline/app/usage"
)

// watched is one account under a learner, with a 5-hour limit and an Opus week that rise together.
type watched struct {
	now, reset time.Time
	account    usage.NamedAccount
	learner    *forecast.Learner
	stored     forecast.Costs
}

func (w *watched) Costs() (forecast.Costs, error) { return w.stored, nil }

func (w *watched) SaveCosts(costs forecast.Costs) error {
	w.stored = costs
	return nil
}

func newWatched() *watched {
	w := &watched{now: time.Date(2026, 3, 2, 9, 0, 0, 0, time.UTC)}
	w.account.ID = "a"
	w.account.Plan = "Small"
	w.account.Info.PlanPrices = map[string]float64{"Small": 20, "Large": 200}
	w.reset = w.now.Add(4 * time.Hour)
	w.learner = forecast.NewLearner(w)
	w.minute(10)
	return w
}

// minute logs the replies, and ends with a reading that the learner has had time to use.
func (w *watched) minute(percent float64, replies ...usage.Reply) {
	for i := range replies {
		replies[i].Account = "a"
		replies[i].At = w.now.Add(time.Second)
	}
	limit := usage.Limit{
		Seconds:  usage.FiveHours,
		Percent:  &percent,
		ResetsAt: w.reset,
		ReadAt:   w.now.Add(30 * time.Second),
	}
	opus := limit
	opus.Seconds = usage.OneWeek
	opus.Scope = "Opus"
	w.account.Limits = []usage.Limit{limit, opus}
	for range 2 {
		w.now = w.now.Add(30 * time.Second)
		_, _ = w.learner.Observe(
			observer.Input{Now: w.now, Accounts: []usage.NamedAccount{w.account}, Replies: replies},
		)
		replies = nil
	}
}

func (w *watched) cost(limit int) forecast.Cost {
	return w.learner.Account("a").Meter(w.account.Limits[limit]).Cost()
}

func TestACostIsLearnedInAMinuteGrowsSurerAndOutlivesARestartButNotThePlan(t *testing.T) {
	w := newWatched()
	w.minute(13, usage.Reply{Weight: 1.5})
	first := w.cost(0)
	for i := range 10 {
		w.minute(17+4*float64(i), usage.Reply{Weight: 2})
	}
	w.learner = forecast.NewLearner(w)
	w.minute(53)
	later := w.cost(0)
	if first.PerUSD != 2 || math.Abs(later.PerUSD-2) > 0.01 || first.StdErr < 0.6 ||
		later.StdErr > 0.3 {
		t.Errorf("first %+v, later %+v", first, later)
	}
	w.account.Plan = "Large"
	w.minute(5)
	if w.cost(0).PerUSD != 0 {
		t.Errorf("on the new plan: %+v", w.cost(0))
	}
}

func TestATinyReplyBesideWebUseTeachesNothing(t *testing.T) {
	w := newWatched()
	w.minute(15, usage.Reply{Weight: 0.02})
	cost := w.cost(0)
	if cost.PerUSD != 0 || math.Abs(cost.Unlogged-5.0/60) > 0.001 {
		t.Errorf("%+v", cost)
	}
}

func TestAModelsLimitCountsOnlyThatModel(t *testing.T) {
	w := newWatched()
	w.minute(14, usage.Reply{Weight: 1, Model: "claude-opus-5-5"}, usage.Reply{Weight: 3, Model: "claude-haiku-5"})
	all := w.cost(0).PerUSD
	opus := w.cost(1).PerUSD
	if all != 1 || opus != 4 {
		t.Errorf("a dollar is %v of 5 hours and %v of the Opus week", all, opus)
	}
}
