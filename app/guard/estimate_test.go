package guard_test

import (
	"testing"
	"time"

	"pgregory.net/rapid"

	"brimline/app/guard"
	"brimline/app/usage"
)

// learn shows the guard that a dollar is a point, and leaves Ada at that percentage.
func (n *night) learn(percent float64) (reset time.Time) {
	reset = n.in(4 * time.Hour)
	n.read(ada, fiveHour(percent-10, reset))
	n.work(10*time.Minute, 1)
	n.read(ada, fiveHour(percent, reset))
	n.pass(2 * time.Minute)
	return reset
}

func TestHoursOf429(t *testing.T) {
	n := newNight(t)
	reset := n.learn(50)
	n.account(ada).Status = usage.StatusUnavailable
	n.work(2*time.Hour+time.Minute, 1.0/6)
	entry := n.want(ada, guard.PhaseLost)
	if !entry.Estimated || *entry.FiveHourPercent != 70 {
		t.Errorf("after 20 more dollars the figure is %v", *entry.FiveHourPercent)
	}
	n.restart()
	n.wantNotices(lost)

	// A restart forgets the replies but not the rate.
	n.work(30*time.Minute, 1)
	n.wantPause(guard.ReasonFiveHour, reset.Add(margin))
	n.pass(reset.Add(margin).Sub(n.now))
	n.want(ada, guard.PhaseLost)
	n.pass(10 * time.Minute)
	n.wantNotices(lost, warned, paused, resumed)
}

func TestReadingsOverruleAnEstimate(t *testing.T) {
	n := newNight(t)
	reset := n.learn(75)
	n.work(16*time.Minute, 1)
	n.want(ada, guard.PhaseCooldown)
	n.read(ada, fiveHour(78, reset))
	n.want(ada, guard.PhaseCooldown)
	n.pass(30 * time.Second)
	n.read(ada, fiveHour(78, reset))
	n.want(ada, guard.PhaseNormal)
}

func TestAFastBurnPausesEarlyAndOneCostlyReplyDoesNot(t *testing.T) {
	n := newNight(t)
	n.learn(70)
	n.replies = []usage.Reply{{Account: ada, At: n.now, Weight: 9}}
	n.output()
	n.pass(2 * time.Minute)
	n.want(ada, guard.PhaseNormal)
	n.work(15*time.Second, 15)
	entry := n.want(ada, guard.PhaseCooldown)
	if *entry.FiveHourPercent >= 85 {
		t.Errorf("paused only at %v", *entry.FiveHourPercent)
	}
}

func TestAFastBurnThatLeavesNoLogsPausesEarly(t *testing.T) {
	n := newNight(t)
	reset := n.in(time.Hour)
	for _, percent := range []float64{40, 54, 68} {
		n.read(ada, fiveHour(percent, reset))
		n.pass(time.Minute)
		if percent < 60 {
			n.want(ada, guard.PhaseNormal)
		}
	}
	n.want(ada, guard.PhaseCooldown)
}

func TestAMistakenZeroOrUseElsewhereSpoilsNoRate(t *testing.T) {
	n := newNight(t)
	reset := n.learn(20)
	for _, percent := range []float64{0, 22, 60} {
		n.work(time.Minute, 1)
		n.read(ada, fiveHour(percent, reset))
	}
	n.work(10*time.Minute, 1)
	got := *n.want(ada, guard.PhaseNormal).FiveHourPercent
	if got < 70 || got > 76 {
		t.Errorf("10 dollars after 60%% the figure is %v", got)
	}
}

func TestUseElsewhereBesideOneSmallReplyCausesNoPause(t *testing.T) {
	n := newNight(t)
	reset := n.in(4 * time.Hour)
	n.read(ada, fiveHour(60, reset))
	n.work(tick, 0.003/tick.Minutes())
	n.pass(5 * time.Minute)
	n.read(ada, fiveHour(65, reset))
	n.account(ada).Status = usage.StatusUnavailable
	n.pass(time.Minute)
	n.work(time.Minute, 0.08)
	n.pass(5 * time.Minute)
	n.wantNotices()
}

func TestAnEstimateAloneHoldsNobodyFarFromTheLimit(t *testing.T) {
	n := newNight(t)
	reset := n.learn(20)
	n.work(2*time.Minute, 100)
	n.want(ada, guard.PhaseNormal)
	if n.readWithin[ada] != 30*time.Second {
		t.Errorf("a reading is wanted within %s", n.readWithin[ada])
	}
	n.read(ada, fiveHour(21, reset))
	n.pass(5 * time.Minute)
	n.wantNotices()
}

func TestSlowRequestsPauseEarlier(t *testing.T) {
	pausedAt := map[time.Duration]float64{}
	n := newNight(t)
	for _, took := range []time.Duration{10 * time.Second, 3 * time.Minute} {
		n.now = n.in(24 * time.Hour)
		n.took = took
		reset := n.learn(30)
		for percent := 30.0; pausedAt[took] == 0; percent += 3 {
			n.read(ada, fiveHour(percent, reset))
			if n.entry(ada).State == guard.StatePause {
				pausedAt[took] = percent
			}
			n.work(30*time.Second, 6)
		}
	}
	// At 6 points a minute, 18 are under way when requests take 3 minutes.
	if pausedAt[10*time.Second] < 87 || pausedAt[3*time.Minute] > 82 {
		t.Errorf("paused at %v", pausedAt)
	}
}

func TestAFleetIsPausedBeforeItsFirstRepliesAndReleasedOnceItHasGone(t *testing.T) {
	n := newNight(t)
	reset := n.learn(80)
	n.agents = 300 // at a twelfth of a point each
	for range 4 {
		n.read(ada, fiveHour(80, reset))
		n.want(ada, guard.PhaseCooldown)
	}
	n.agents = 1
	n.read(ada, fiveHour(80, reset))
	n.read(ada, fiveHour(80, reset))
	n.want(ada, guard.PhaseNormal)
}

func TestPollingTightensNearTheThreshold(t *testing.T) {
	n := newNight(t)
	reset := n.learn(30)
	n.work(4*time.Minute, 1)
	if within, ok := n.readWithin[ada]; ok {
		t.Errorf("far from the threshold a reading is wanted within %s", within)
	}
	n.work(36*time.Minute, 1)
	n.read(ada, fiveHour(70, reset))
	for _, percent := range []float64{76, 82} {
		n.work(6*time.Minute, 1)
		n.read(ada, fiveHour(percent, reset))
	}
	n.work(3*time.Minute, 1)
	n.read(ada, fiveHour(85, reset))
	n.work(2*time.Minute, 1)
	n.read(ada, fiveHour(87, reset))
	n.work(time.Minute, 1)
	within := n.readWithin[ada]
	if within < 30*time.Second || within > 90*time.Second {
		t.Errorf("3 minutes from the threshold a reading is wanted within %s", within)
	}
}

func TestNoPauseOutlastsAWindowWhateverHappens(t *testing.T) {
	start := newNight(t)
	rapid.Check(t, func(r *rapid.T) {
		n := *start
		n.accounts = append([]usage.NamedAccount{}, start.accounts...)
		n.restart()
		percent := rapid.Float64Range(0, 120)
		minutes := func(low, high int) time.Duration {
			return time.Duration(rapid.IntRange(low, high).Draw(r, "minutes")) * time.Minute
		}
		r.Repeat(map[string]func(*rapid.T){
			"read":    func(r *rapid.T) { n.read(ada, fiveHour(percent.Draw(r, "percent"), n.in(minutes(-10, 3000)))) },
			"untimed": func(r *rapid.T) { n.read(ada, fiveHour(percent.Draw(r, "percent"), time.Time{})) },
			"work":    func(r *rapid.T) { n.work(minutes(0, 2), percent.Draw(r, "dollars")) },
			"clock":   func(*rapid.T) { n.now = n.in(minutes(-3000, 3000)) },
			"restart": func(*rapid.T) { n.restart() },
			"": func(r *rapid.T) {
				e := n.entry(ada)
				if e.State == guard.StatePause &&
					(!e.ResumeAt.After(n.now) || e.ResumeAt.Sub(n.now) > 6*time.Hour+margin) {
					r.Fatalf("at %s paused until %s", n.now, e.ResumeAt)
				}
			},
		})
	})
}

func TestAPauseThatWasExtendedIsNoLongerThanAWindowOnceTheClockIsSetBack(t *testing.T) {
	n := newNight(t)
	n.read(ada, fiveHour(95, time.Time{}))
	n.now = n.in(4 * time.Hour)
	n.read(ada, fiveHour(95, time.Time{}))
	n.now = n.in(-3 * time.Hour)
	e := n.entry(ada)
	if e.State == guard.StatePause && e.ResumeAt.Sub(n.now) > 6*time.Hour+margin {
		t.Errorf("at %s paused until %s", n.now, e.ResumeAt)
	}
}

func TestAFullReadingThatTheLogsContradictNeedsASecond(t *testing.T) {
	n := newNight(t)
	reset := n.learn(30)
	n.read(ada, fiveHour(100, reset))
	n.want(ada, guard.PhaseNormal)
	n.pass(30 * time.Second)
	n.read(ada, fiveHour(100, reset))
	n.want(ada, guard.PhaseCooldown)
}

func TestAFullReadingIsBelievedAtOnceWhenUseIsBillable(t *testing.T) {
	n := newNight(t)
	reset := n.learn(30)
	n.pass(time.Second)
	full := usage.Reading{
		Source: usage.SourceEndpoint,
		At:     n.now,
		Limits: []usage.Limit{fiveHour(100, reset)},
		Wallet: &usage.Wallet{Enabled: true},
	}
	n.account(ada).Account = n.account(ada).Merge(full, n.now)
	n.output()
	n.want(ada, guard.PhaseCooldown)
}
