package engine_test

import (
	"context"
	"sync/atomic"
	"testing"
	"time"

	"brimline/app/engine/observer"
	"brimline/app/usage"
)

type callCounter struct{ atomic.Int64 }

func (c *callCounter) Observe(observer.Input) (observer.Output, error) {
	c.Add(1)
	return observer.Output{}, nil
}

func TestObserversRestOnlyWhileNothingHappensAndNothingIsGuarded(t *testing.T) {
	simulate(t, func(w *world) {
		var calls callCounter
		var guarded atomic.Bool
		e := w.engine()
		e.Observers = []observer.Observer{&calls}
		e.Guarded = guarded.Load
		w.run(e)
		callsIn := func(d time.Duration) int64 {
			calls.Store(0)
			pass(d)
			return calls.Load()
		}
		n := callsIn(55 * time.Second)
		if n != 0 {
			t.Errorf("%d calls while idle", n)
		}
		if callsIn(10*time.Second) == 0 {
			t.Error("no call in over a minute")
		}
		w.statusLine(w.now(), 55)
		if callsIn(5*time.Second) == 0 {
			t.Error("no call for a new figure")
		}
		guarded.Store(true)
		if callsIn(20*time.Second) < 4 {
			t.Errorf("%d calls in 20 guarded seconds", calls.Load())
		}
	})
}

func TestAReadingWaitsOnlyHalfASecondForOthersThatHang(t *testing.T) {
	simulate(t, func(w *world) {
		w.signIn(
			w.token("a", "~/.acme", "answers"),
			w.token("b", "~/.acme-b", "hangs"),
			w.token("c", "~/.acme-c", "hangs too"),
		)
		w.reply = func(ctx context.Context, token string) (usage.Reading, error) {
			if token != "answers" {
				<-ctx.Done()
			}
			return used(12, 0), ctx.Err()
		}
		w.run(w.engine())
		pass(500 * time.Millisecond)
		w.expect("a", usage.StatusOK, 12)
	})
}

// slowNoticer raises one notice about the first reading. It then takes a second over its next call, as an observer
// that works out a long history does.
type slowNoticer struct{ noticed, waited bool }

func (n *slowNoticer) Observe(in observer.Input) (out observer.Output, err error) {
	switch {
	case !n.noticed && len(in.Accounts) > 0 && in.Accounts[0].WasRead():
		n.noticed = true
		out.Notices = []observer.Notice{{Title: "Acme is running out"}}
	case n.noticed && !n.waited:
		n.waited = true
		time.Sleep(time.Second)
	}
	return out, nil
}

func TestANoticeComesOnceItsReadingIsStored(t *testing.T) {
	simulate(t, func(w *world) {
		var noticer slowNoticer
		var notices atomic.Int64
		e := w.engine()
		e.Observers = []observer.Observer{&noticer, &noticer}
		e.Notify = func(context.Context, observer.Notice) {
			notices.Add(1)
			w.expect("a", usage.StatusOK, 40)
		}
		w.run(e)
		pass(2 * time.Second)
		if notices.Load() != 1 {
			t.Errorf("%d notices, want 1", notices.Load())
		}
	})
}
