package share_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"brimline/app/engine/observer"
	"brimline/app/forecast"
	"brimline/app/forecast/share"
	"brimline/app/spend"
	"brimline/app/usage"
	"brimline/tests/simulated"
)

// A job uses 12 points in an hour, a dollar for each, while 15 go elsewhere in 15 of those minutes.
func TestAJobIsCountedAsTheBreakdownCountsIt(t *testing.T) {
	const id = "claude:a"
	start := time.Date(2027, 1, 4, 9, 0, 0, 0, time.UTC)
	var records simulated.Records
	past := simulated.Past{Account: id, Days: 3, Until: start, USDPerPoint: 1, WeekSize: 8}
	records.AddPast(rand.New(rand.NewPCG(1, 1)), past)
	learner := forecast.NewLearner(nil)
	observers := []observer.Observer{learner, records.Keeper(learner)}
	limit := usage.Limit{Seconds: usage.FiveHours, ResetsAt: start.Add(5 * time.Hour)}
	var own forecast.ReplyLog
	for minute := 1; minute <= 60; minute++ {
		now := start.Add(time.Duration(minute) * time.Minute)
		reply := usage.Reply{Account: id, Session: "job", At: now.Add(-10 * time.Second), Weight: 0.2}
		records.Log(spend.Label{Account: id, Session: "job"}, reply.At, simulated.Dollars(reply.Weight))
		own.Add(reply.At, learner.Account(id).Costs().Weigh(reply), 0)
		limit.ReadAt = now
		limit.Percent = new(float64(minute/5 + min(max(minute-20, 0), 15)))
		_ = records.RecordHistory(id, []usage.Limit{limit})
		account := usage.Account{Identity: usage.Identity{ID: id}, Limits: []usage.Limit{limit}}
		in := observer.Input{
			Now:      now,
			Accounts: []usage.NamedAccount{{Account: account}},
			Replies:  []usage.Reply{reply},
			Ledger:   observer.Ledger{ScannedAt: now},
		}
		for _, each := range observers {
			if _, err := each.Observe(in); err != nil {
				t.Fatal(err)
			}
		}
	}
	windows, _ := share.Between(&records, id, limit.ReadAt, limit.ReadAt)
	windows = slices.DeleteFunc(windows, func(w share.Window) bool { return w.Seconds != limit.Seconds })
	shown := windows[0].Rows[0].Points
	counted := learner.Account(id).Meter(limit).CostOf(&own, limit, limit.ReadAt).Points
	if math.Abs(counted-12) > 1.5 || math.Abs(counted-shown) > 0.05 {
		t.Errorf("the job is counted at %.2f points, and its row shows %.2f; it used 12", counted, shown)
	}
}
