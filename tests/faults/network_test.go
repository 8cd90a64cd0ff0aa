package faults_test

import (
	"testing"
	"time"

	"brimline/tests/harness"
)

func TestAReadingFollowsWithinTwoMinutesOfTheNetworksReturn(t *testing.T) {
	simulate(t, func(w *world) {
		w.start()
		w.with(func() { w.offline = true })
		pass(70 * time.Minute)
		w.expect("accounts", firstStatus, "unavailable")
		w.expect("accounts", firstPercent, "40")
		w.serve(60)
		w.with(func() {
			w.offline = false
			if w.dials > 38 {
				w.T.Errorf("%d attempts in 70 minutes", w.dials)
			}
		})
		pass(2 * time.Minute)
		w.expect("accounts", firstStatus, "ok")
		w.expect("accounts", firstPercent, "60")
	})
}

func TestANetworkThatIsSecondsLateCostsSeconds(t *testing.T) {
	simulate(t, func(w *world) {
		w.start()
		pass(time.Minute)
		w.with(func() { w.offline = true })
		pass(4*time.Minute + 7*time.Second) // just past the next reading
		w.expect("accounts", firstStatus, "unavailable")
		w.serve(60)
		w.with(func() { w.offline = false })
		pass(15 * time.Second)
		w.expect("accounts", firstPercent, "60")
	})
}

func TestAttemptsWithNoNetworkCostNoBudget(t *testing.T) {
	simulate(t, func(w *world) {
		w.ask("refresh")
		w.with(func() { w.offline = true })
		for range 20 {
			w.ask("status", "--live")
		}
		w.with(func() { w.offline = false })
		w.serve(60)
		w.expect("accounts", firstPercent, "40")
		w.expect("status --live", `lanes.0.windows.#(window=="5h").usedPercent`, "60")
	})
}

func TestAFailingServerKeepsItsBackOffThroughAnOutage(t *testing.T) {
	simulate(t, func(w *world) {
		expectSent := func(after time.Duration, want int) {
			t.Helper()
			pass(after)
			if w.sent() != want {
				w.T.Errorf("%d requests after %s, want %d", w.sent(), time.Since(w.began), want)
			}
		}
		w.serveWith(harness.Reply(503, `{}`))
		w.start()
		expectSent(29*time.Minute, 4) // at 0, 2, 6 and 14 minutes
		w.with(func() { w.offline = true })
		expectSent(2*time.Minute, 4)
		w.with(func() { w.offline = false })
		expectSent(time.Minute, 5)
		expectSent(31*time.Minute, 5)
		expectSent(time.Minute, 6)
	})
}
