package guard_test

import (
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"brimline/app/config"
	"brimline/app/forecast"
	"brimline/app/guard"
	"brimline/app/usage"
)

// The hook has only the stored entry and the clock, so each answer here is worked out from one decision.
func TestASessionIsHeldExactlyWhileOneOfItsCeilingsIsReached(t *testing.T) {
	start := time.Date(2026, 3, 2, 5, 0, 0, 0, time.UTC)
	reset := start.Add(4 * time.Hour)
	morning := start.Add(3 * time.Hour)
	settings := config.Defaults(nil).Guard
	rapid.Check(t, func(t *rapid.T) {
		points := func(name string, most int) float64 { return float64(rapid.IntRange(0, most).Draw(t, name)) }
		used := points("used", 100)
		standing := points("standing", 95)
		timed := points("timed", 95)
		allowed := points("allowed", 10)
		limit := fiveHour(used, reset)
		limit.ReadAt = start
		account := usage.NamedAccount{Keep: standing}
		account.ID = ada
		account.Limits = []usage.Limit{limit}
		judge := guard.NewJudge(new(forecast.Account))
		judge.Keep(guard.Reserve{Keep: timed, At: morning})
		entry := judge.Decide(guard.Entry{}, account, true, settings, start).Entry
		arming := guard.Arming{All: true}
		arming.Allow("session", entry.Allowance("", allowed, false, start), start)

		now := start.Add(time.Duration(rapid.IntRange(0, 250).Draw(t, "minutes")) * time.Minute)
		silent := time.Duration(rapid.IntRange(0, 30).Draw(t, "minutes since a prompt")) * time.Minute
		reserved := (standing > 0 && used >= 100-standing) || (timed > 0 && used >= 100-timed && now.Before(morning))
		reached := used >= 90 || (reserved && silent >= 15*time.Minute)
		want := reached && now.Before(reset.Add(margin)) && (allowed == 0 || used >= 99)

		caller := guard.Caller{Session: "session", TypedAt: now.Add(-silent)}
		got := guard.Control{}.EffectiveFor(entry, arming, caller, now)
		if (got.Act(guard.CallWork, config.ModeHold) == guard.ActionHold) != want {
			t.Fatalf("held should be %t: %+v", want, got.Status)
		}
	})
}

func TestAnEarlyPauseSaysWhy(t *testing.T) {
	n := newNight(t)
	n.learn(70)
	n.replies = []usage.Reply{{Account: ada, At: n.now, Weight: 9}}
	n.output()
	n.pass(2 * time.Minute)
	n.work(15*time.Second, 15)
	words := n.want(ada, guard.PhaseCooldown).PauseWords(n.now)
	if !strings.Contains(words, "early at ~8") || !strings.Contains(words, "the work under way") {
		t.Errorf("the pause is described as %q", words)
	}
}

func TestAPastPauseNamesItsReserve(t *testing.T) {
	n := newNight(t)
	n.arming.Reserve.Keep = 60
	n.read(ada, fiveHour(42, n.in(time.Hour)))
	words := n.pauses.Pauses[0].Words()
	if words != "reserve on the 5-hour limit" {
		t.Errorf("the cause is given as %q", words)
	}
}
