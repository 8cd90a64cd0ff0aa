package engine_test

import (
	"context"
	"fmt"
	"sync/atomic"
	"testing"
	"time"

	"brimline/app/config"
	"brimline/app/provider"
	"brimline/app/usage"
)

// scanCounter is a set of logs that never grow.
type scanCounter struct{ atomic.Int64 }

func (c *scanCounter) Scan(context.Context, []usage.Account, config.Settings, bool) (usage.LogUpdate, error) {
	c.Add(1)
	return usage.LogUpdate{}, nil
}

func (c *scanCounter) expectInAMinute(t *testing.T, state string, least, most int64) {
	t.Helper()
	c.Store(0)
	pass(time.Minute)
	scans := c.Load()
	if scans < least || scans > most {
		t.Errorf("%d scans in a minute %s, want %d to %d", scans, state, least, most)
	}
}

func TestScansComeWithinTwoSecondsForAMinuteAfterALogIsNamed(t *testing.T) {
	simulate(t, func(w *world) {
		var scans scanCounter
		named := make(chan struct{})
		e := w.engine()
		e.Logs = &scans
		e.LogNamed = named
		w.run(e)
		scans.expectInAMinute(w.t, "before", 12, 12)
		named <- struct{}{}
		scans.expectInAMinute(w.t, "after a log was named", 30, 41)
		scans.expectInAMinute(w.t, "later", 11, 13)
	})
}

func TestManyQuietAccountsAreScannedRarelyUnlessGuarded(t *testing.T) {
	simulate(t, func(w *world) {
		var signIns []provider.SignIn
		for i := range 50 {
			signIns = append(signIns, withoutToken(fmt.Sprint(i), fmt.Sprint("~/.acme-", i), nil))
		}
		w.signIn(signIns...)
		var scans scanCounter
		var guarded atomic.Bool
		e := w.engine()
		e.Logs = &scans
		e.Guarded = guarded.Load
		w.run(e)
		scans.expectInAMinute(w.t, "while quiet", 2, 3)
		guarded.Store(true)
		scans.expectInAMinute(w.t, "while guarded", 12, 12)
	})
}
