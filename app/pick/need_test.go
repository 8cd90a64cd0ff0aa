package pick_test

import (
	"testing"
	"time"

	"brimline/app/pick"
	"brimline/app/usage"
)

// guarded pauses every limit at 90%, while running jobs claim some points.
type guarded struct{ claimed float64 }

func (guarded) Ceiling(usage.NamedAccount, usage.Limit, time.Time) usage.Ceiling {
	return usage.Ceiling{Percent: 90}
}
func (g guarded) Claimed(usage.NamedAccount) float64              { return g.claimed }
func (guarded) Scale(_ usage.NamedAccount, l usage.Limit) float64 { return usage.TypicalScale(l) }

// reserved keeps half of every limit, while running jobs claim some points.
type reserved struct{ guarded }

func (reserved) Ceiling(usage.NamedAccount, usage.Limit, time.Time) usage.Ceiling {
	return usage.Ceiling{Percent: 50, Reserve: true}
}

func TestAReserveIsNotBlamedForWhatRunningJobsClaim(t *testing.T) {
	a := account(session(10, time.Hour))
	a.Terms = reserved{guarded{claimed: 35}}
	if a.Judge(now).Cause != usage.CauseTight {
		t.Errorf("with 35 points claimed, got %+v", a.Judge(now))
	}
	a = account(session(45, time.Hour))
	a.Terms = reserved{}
	if a.Judge(now).Cause != usage.CauseReserve {
		t.Errorf("5 points short of the reserve, got %+v", a.Judge(now))
	}
}

func TestAJobNeedsItsPointsInEveryLimitThatBinds(t *testing.T) {
	const fitsNow, never = 0, -1
	check := func(name string, need float64, terms usage.Terms, fitsIn time.Duration, limits ...usage.Limit) {
		t.Helper()
		a := account(limits...)
		a.Model = "opus"
		a.Need = need
		a.Terms = terms
		_, fits := pick.Next([]usage.NamedAccount{a}, now)
		_, at := pick.FirstToClear([]usage.NamedAccount{a}, now)
		if fits != (fitsIn == fitsNow) || at.IsZero() != (fitsIn <= 0) || (fitsIn > 0 && at.Sub(now) != fitsIn) {
			t.Errorf("%s: fits %v, or at %s", name, fits, at)
		}
	}
	const weekEnds = 84 * time.Hour
	estimated := session(45, time.Hour)
	estimated.Estimate = usage.Estimate{Percent: 62, EndsAt: estimated.ResetsAt}
	check("exactly", 30, nil, fitsNow, session(70, time.Hour), week(50))
	check("a point short", 31, nil, time.Hour, session(70, time.Hour), week(50))
	check("a small job, late", 5, nil, fitsNow, session(92, time.Hour), week(80))
	check("the week is short", 50, nil, weekEnds, session(60, time.Hour), week(91))
	check("only a week", 50, nil, fitsNow, week(89))
	check("its model's week", 20, nil, weekEnds, session(0, time.Hour), week(10), scoped("Opus", week(99)))
	check("a window that is over", 90, nil, fitsNow, session(99, -time.Minute), week(10))
	check("use since the reading", 40, nil, time.Hour, estimated)
	check("the guard's threshold", 25, guarded{}, time.Hour, session(70, time.Hour))
	check("running jobs", 25, guarded{claimed: 20}, time.Hour, session(50, time.Hour))
	check("more than a window has", 95, guarded{}, never, session(70, time.Hour))
}
