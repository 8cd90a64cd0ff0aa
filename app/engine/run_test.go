package engine_test

import (
	"context"
	"fmt"
	"os"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"brimline/app/config"
	"brimline/app/usage"
	"brimline/cache/limitstore"
)

func TestPollsAtTheIntervalAndFollowsItsChange(t *testing.T) {
	simulate(t, func(w *world) {
		w.run(w.engine())
		pass(16 * time.Minute)
		w.expectRequests(4)
		w.configure(`{"refresh_minutes": 10}`)
		pass(8 * time.Minute)
		w.expectRequests(4)
		w.configure(`{"refresh_minutes": 3}`)
		pass(5 * time.Second)
		w.expectRequests(5)
	})
}

func TestOnlyAChangeThatBringsANewTokenCostsARequest(t *testing.T) {
	simulate(t, func(w *world) {
		w.run(w.engine())
		for i := range 10 {
			w.configure(
				fmt.Sprintf(`{"accounts": {"acme:a": {"label": "l%d", "plan_usd": %[1]d}}, "notify_at": [5%[1]d]}`, i),
			)
			pass(5 * time.Second)
		}
		w.expectRequests(1)
		w.signIn(w.token("a", "~/.acme", "token-a"), w.token("b", "~/more", "token-b"))
		w.configure(`{}`)
		pass(5 * time.Second)
		w.expectRequests(2)
	})
}

func TestReadsJustAfterAResetAndAfterSleep(t *testing.T) {
	simulate(t, func(w *world) {
		w.replyWith(used(100, time.Minute), nil)
		w.run(w.engine())
		w.replyWith(used(1, 5*time.Hour), nil)
		pass(90 * time.Second)
		w.expect("a", usage.StatusOK, 1)

		w.replyWith(used(7, 13*time.Hour), nil)
		w.jump.Store(int64(8 * time.Hour))
		pass(5 * time.Second)
		w.expect("a", usage.StatusOK, 7)
	})
}

type stuckLogs struct{}

func (stuckLogs) Scan(ctx context.Context, _ []usage.Account, _ config.Settings, _ bool) (usage.LogUpdate, error) {
	<-ctx.Done()
	return usage.LogUpdate{}, ctx.Err()
}

func TestNeitherAHungAccountNorAScanDelaysAnother(t *testing.T) {
	simulate(t, func(w *world) {
		w.signIn(w.token("a", "~/.acme", "hangs"), w.token("b", "~/.acme-b", "answers"))
		w.reply = func(ctx context.Context, token string) (usage.Reading, error) {
			if token == "hangs" {
				<-ctx.Done()
				return usage.Reading{}, ctx.Err()
			}
			return used(12, 0), nil
		}
		e := w.engine()
		e.Logs = stuckLogs{}
		w.run(e)
		w.expect("a", usage.StatusPending, noFigure)
		w.expect("b", usage.StatusOK, 12)
		pass(time.Minute)
		w.expect("a", usage.StatusUnavailable, noFigure)
	})
}

func TestTwoFoldersWithOneSignInAreAskedOnce(t *testing.T) {
	simulate(t, func(w *world) {
		w.signIn(
			withoutToken("a", "~/.acme", problem(usage.StatusExpired)),
			w.token("a", "~/.acme-b", "one"),
			w.token("a", "~/.acme-c", "two"),
		)
		w.run(w.engine())
		w.expectRequests(1)
		w.expect("a", usage.StatusOK, 40)
		accounts := w.accounts()
		if len(accounts) != 1 || len(accounts[0].Folders) != 3 {
			t.Errorf("got %+v", accounts)
		}
	})
}

func TestNumbersOutliveALapsedOrHalfWrittenSignIn(t *testing.T) {
	simulate(t, func(w *world) {
		w.run(w.engine())
		w.signIn(nameless(problem(usage.StatusUnavailable)))
		pass(time.Minute)
		w.expect("a", usage.StatusUnavailable, 40)
		w.signIn(withoutToken("a", "~/.acme", problem(usage.StatusExpired)))
		pass(time.Hour)
		w.expect("a", usage.StatusExpired, 40)
		w.expectRequests(1)
	})
}

func (w *world) statusLine(at time.Time, percent float64) {
	reading := used(percent, time.Hour)
	reading.Source = usage.SourceStatusLine
	reading.At = at
	w.must(
		w.limits.LeavePassiveReading(
			"session",
			usage.PassiveReading{Provider: "acme", Folder: "~/.acme", Reading: reading},
		),
	)
}

func TestANewPersonInAFolderGetsNothingOfTheLast(t *testing.T) {
	simulate(t, func(w *world) {
		w.run(w.engine())
		before := w.now()
		w.signIn(withoutToken("b", "~/.acme", nil))
		pass(time.Minute)
		w.statusLine(before, 90)
		pass(5 * time.Second)
		w.expect("b", usage.StatusPending, noFigure)
		accounts := w.accounts()
		if len(accounts) != 1 {
			t.Errorf("got %+v", accounts)
		}
		w.statusLine(w.now(), 3)
		pass(5 * time.Second)
		w.expect("b", usage.StatusOK, 3)
	})
}

func TestAProviderThatIsOffIsNotTouchedAndKeepsItsReadings(t *testing.T) {
	simulate(t, func(w *world) {
		w.run(w.engine())
		w.configure(`{"providers": {"acme": false}}`)
		pass(time.Hour)
		w.must(w.engine().Refresh(context.Background()))
		if w.looks != 1 || len(w.accounts()) != 0 {
			t.Errorf("%d looks, accounts %+v", w.looks, w.accounts())
		}
		w.expectRequests(1)

		w.replyWith(usage.Reading{}, problem(usage.StatusUnavailable))
		w.configure(`{}`)
		pass(5 * time.Second)
		w.expect("a", usage.StatusUnavailable, 40)
	})
}

func TestBrokenSettingsLeaveTheLastGoodOnesInForce(t *testing.T) {
	simulate(t, func(w *world) {
		w.configure(`{"refresh_minutes": 10}`)
		w.run(w.engine())
		w.configure(`{"refresh_minutes": `)
		pass(11 * time.Minute)
		w.expectRequests(2)
		if len(w.warnings) != 1 {
			t.Errorf("warnings: %v", w.warnings)
		}
	})
}

func TestARunningEngineRebuildsUsageJSON(t *testing.T) {
	simulate(t, func(w *world) {
		w.run(w.engine())
		w.must(os.Truncate(w.dir.Path(limitstore.SnapshotFile), 30))
		pass(5 * time.Second)
		w.expect("a", usage.StatusOK, 40)
		w.must(os.RemoveAll(w.dir.Path()))
		pass(5 * time.Second)
		w.expect("a", usage.StatusOK, 40)
	})
}

func TestARefreshRequestIsAnsweredAfterItsReading(t *testing.T) {
	simulate(t, func(w *world) {
		w.run(w.engine())
		w.locked(func() {
			w.reply = func(context.Context, string) (usage.Reading, error) {
				time.Sleep(10 * time.Second)
				return used(50, 0), nil
			}
		})
		request, err := w.limits.RequestRefresh()
		w.must(err)
		for !w.limits.RefreshAnswered(request) {
			pass(time.Second)
		}
		w.expect("a", usage.StatusOK, 50)
	})
}

func TestReadingsAreKeptAsHistory(t *testing.T) {
	simulate(t, func(w *world) {
		start := w.now()
		w.run(w.engine())
		w.replyWith(used(45, 0), nil)
		pass(6 * time.Minute)
		history, err := w.limits.History("acme:a", start, w.now())
		w.must(err)
		got := history.Series[0].Percent
		if len(got) != 2 || got[0] != 40 || got[1] != 45 {
			t.Errorf("got %v", got)
		}
	})
}

// failingLogs works for two seconds and cannot store what it found.
type failingLogs struct{ scans atomic.Int64 }

func (l *failingLogs) Scan(context.Context, []usage.Account, config.Settings, bool) (usage.LogUpdate, error) {
	l.scans.Add(1)
	time.Sleep(2 * time.Second)
	return usage.LogUpdate{}, syscall.ENOSPC
}

func TestAScanThatKeepsFailingDoesNotKeepACoreBusy(t *testing.T) {
	simulate(t, func(w *world) {
		e := w.engine()
		logs := &failingLogs{}
		e.Logs = logs
		w.run(e)
		pass(time.Hour)
		scans := logs.scans.Load()
		if scans < 10 || scans > 20 || len(w.warnings) != 1 {
			t.Errorf("%d scans; warnings: %v", scans, w.warnings)
		}
	})
}
