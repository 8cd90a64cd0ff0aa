package engine_test

import (
	"context"
	"testing"
	"time"

	"brimline/app/provider"
	"brimline/app/usage"
)

func throttled(retryAfter time.Duration) *provider.Problem {
	return &provider.Problem{
		Status:     usage.StatusUnavailable,
		Message:    "Throttled.",
		Throttled:  true,
		RetryAfter: retryAfter,
	}
}

func (w *world) live() usage.Account {
	snapshot, err := w.engine().Live(context.Background())
	w.must(err)
	return snapshot.Accounts[0]
}

func TestEveryProcessSharesABurstOfTenThenOneIn150Seconds(t *testing.T) {
	simulate(t, func(w *world) {
		w.must(w.engine().Refresh(context.Background()))
		for range 20 {
			w.live()
		}
		w.expectRequests(10)
		pass(149 * time.Second)
		a := w.live()
		if a.Status != usage.StatusOK || *a.Limits[0].Percent != 40 || a.Message == "" {
			t.Errorf("without a request, got %+v", a)
		}
		w.expectRequests(10)
		pass(time.Second)
		w.live()
		w.live()
		w.expectRequests(11)
	})
}

func TestA429SilencesEveryProcess(t *testing.T) {
	for retryAfter, silence := range map[time.Duration]time.Duration{
		0:                5 * time.Minute,
		20 * time.Minute: 20 * time.Minute,
	} {
		t.Run(retryAfter.String(), func(t *testing.T) {
			simulate(t, func(w *world) {
				w.run(w.engine())
				w.replyWith(usage.Reading{}, throttled(retryAfter))
				w.live()
				w.replyWith(used(50, 0), nil)
				pass(silence - time.Second)
				a := w.live()
				if a.Status != usage.StatusUnavailable || *a.Limits[0].Percent != 40 {
					t.Errorf("got %+v", a)
				}
				w.expectRequests(2)
				pass(10 * time.Second)
				w.expect("a", usage.StatusOK, 50)
			})
		})
	}
}

func TestSilenceKeepsItsLengthWhenTheClockIsSetBack(t *testing.T) {
	simulate(t, func(w *world) {
		w.replyWith(usage.Reading{}, throttled(0))
		w.run(w.engine())
		w.replyWith(used(50, 0), nil)
		w.jump.Store(int64(-24 * time.Hour))
		pass(4 * time.Minute)
		w.expectRequests(1)
		pass(2 * time.Minute)
		w.expect("a", usage.StatusOK, 50)
	})
}

func TestFailuresBackOffFromTwoMinutesToAnHour(t *testing.T) {
	simulate(t, func(w *world) {
		w.replyWith(usage.Reading{}, problem(usage.StatusUnavailable))
		w.run(w.engine())
		for i, minutes := range []time.Duration{2, 4, 8, 16, 32, 60, 60} {
			pass(minutes*time.Minute - time.Second)
			w.expectRequests(i + 1)
			pass(time.Second)
		}
		w.replyWith(used(50, 0), nil)
		a := w.live()
		if a.Status != usage.StatusOK {
			t.Errorf("asking did not skip the back-off: %+v", a)
		}
	})
}

func TestARefusedTokenIsNotSentAgainUntilItChanges(t *testing.T) {
	simulate(t, func(w *world) {
		w.run(w.engine())
		w.replyWith(usage.Reading{}, problem(usage.StatusReconnect))
		pass(time.Hour)
		w.live()
		w.expectRequests(2)
		w.expect("a", usage.StatusReconnect, 40)

		w.replyWith(used(50, 0), nil)
		w.signIn(w.token("a", "~/.acme", "renewed"))
		pass(time.Minute)
		w.expect("a", usage.StatusOK, 50)
	})
}

func TestTheNextTokenOfAnAccountIsTriedAfterARefusal(t *testing.T) {
	simulate(t, func(w *world) {
		w.signIn(w.token("a", "~/.acme", "revoked"), w.token("a", "~/.acme-copy", "good"))
		w.reply = func(_ context.Context, token string) (usage.Reading, error) {
			if token == "revoked" {
				return usage.Reading{}, problem(usage.StatusReconnect)
			}
			return used(40, 0), nil
		}
		w.run(w.engine())
		pass(5 * time.Minute)
		w.expect("a", usage.StatusOK, 40)
		w.expectRequests(3)
	})
}

func TestARouteThatStoppedWaitsForTheUser(t *testing.T) {
	simulate(t, func(w *world) {
		w.replyWith(
			usage.Reading{},
			&provider.Problem{Status: usage.StatusSignedOut, Message: "Sign in.", UntilAsked: true},
		)
		w.run(w.engine())
		pass(3 * time.Hour)
		w.expectRequests(1)
		w.live()
		w.expectRequests(2)
	})
}

func TestTheUsersTriesDoNotLengthenTheBackOff(t *testing.T) {
	simulate(t, func(w *world) {
		w.replyWith(usage.Reading{}, problem(usage.StatusUnavailable))
		w.run(w.engine())
		for range 6 {
			pass(15 * time.Second)
			w.live()
		}
		pass(29 * time.Second)
		w.expectRequests(7)
		pass(time.Second)
		w.expectRequests(8) // 2 minutes after the first
		pass(4 * time.Minute)
		w.expectRequests(9)
	})
}
