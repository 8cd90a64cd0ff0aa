package usage_test

import (
	"testing"
	"time"

	"brimline/app/usage"
)

func TestAJobNeedsItsPointsInEveryLimitThatBinds(t *testing.T) {
	lastTen := func(usage.NamedAccount, usage.Limit) float64 { return 10 }
	onOpus := account(session(0, time.Hour), week(10), scoped("Opus", week(99)))
	onOpus.Model = "opus"
	for name, c := range map[string]struct {
		need    usage.Need
		account usage.NamedAccount
		fits    bool
		fitsIn  time.Duration // 0 for now or never
	}{
		"exactly":                {usage.Need{Points: 30}, account(session(70, time.Hour), week(50)), true, 0},
		"a point short":          {usage.Need{Points: 31}, account(session(70, time.Hour), week(50)), false, time.Hour},
		"a small job, late":      {usage.Need{Points: 5}, account(session(92, time.Hour), week(80)), true, 0},
		"the week is short":      {usage.Need{Points: 50}, account(session(60, time.Hour), week(91)), false, 84 * time.Hour},
		"only a week":            {usage.Need{Points: 50}, account(week(89)), true, 0},
		"its model's week":       {usage.Need{Points: 20}, onOpus, false, 84 * time.Hour},
		"a window that is over":  {usage.Need{Points: 90}, account(session(99, -time.Minute), week(10)), true, 0},
		"withheld points":        {usage.Need{Points: 25, Withheld: lastTen}, account(session(70, time.Hour)), false, time.Hour},
		"more than a window has": {usage.Need{Points: 95, Withheld: lastTen}, account(session(70, time.Hour)), false, 0},
	} {
		accounts := []usage.NamedAccount{c.account}
		_, fits := c.need.Pick(accounts, now)
		if _, at := c.need.NextRoom(accounts, now); fits != c.fits || at.IsZero() != (c.fitsIn == 0) ||
			(c.fitsIn > 0 && at.Sub(now) != c.fitsIn) {
			t.Errorf("%s: fits %v, or at %s", name, fits, at)
		}
	}
}

func TestPointsAreANumberOrAPercentage(t *testing.T) {
	for given, want := range map[string]float64{"20": 20, "2.5 %": 2.5, "100%": 100, "0": 0, "101": 0, "-3": 0, "NaN": 0, "half": 0, "": 0} {
		if got, err := usage.ParsePoints("--need", given); got != want || (err == nil) != (want > 0) {
			t.Errorf("%q gives %v, %v", given, got, err)
		}
	}
}
