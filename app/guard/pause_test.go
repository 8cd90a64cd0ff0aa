package guard_test

import (
	"errors"
	"strings"
	"testing"
	"time"

	"brimline/app/guard"
	"brimline/app/usage"
)

const (
	warned  = "Claude: the guard will pause soon"
	paused  = "Claude: agents paused"
	resumed = "Claude: the pause is over"
	lost    = "Claude: the guard has no readings"
	margin  = time.Minute
)

func TestWarningPauseAndResumeAreEachToldOnce(t *testing.T) {
	n := newNight(t)
	reset := n.in(time.Hour)
	for _, step := range []struct {
		percent float64
		phase   guard.Phase
	}{
		{84, guard.PhaseNormal}, {85, guard.PhaseWarning}, {89.9, guard.PhaseWarning},
		{90, guard.PhaseCooldown}, {93, guard.PhaseCooldown},
	} {
		n.read(ada, fiveHour(step.percent, reset))
		n.want(ada, step.phase)
		n.restart()
	}
	n.now = reset.Add(20 * time.Second)
	n.read(ada, fiveHour(0, n.in(5*time.Hour)))
	n.want(ada, guard.PhaseNormal)
	got := n.pauses.Pauses
	if len(got) != 1 || !got[0].End.Equal(n.now) ||
		got[0].Start.Format(time.TimeOnly) != "22:00:04" {
		t.Errorf("pauses: %v", got)
	}
	n.read(ada, fiveHour(86, n.in(5*time.Hour)))
	n.wantNotices(warned, paused, resumed, warned)
}

func TestATokenThatLapsesDuringTheHold(t *testing.T) {
	n := newNight(t)
	reset := n.in(3 * time.Hour)
	n.read(ada, fiveHour(91, reset))
	n.account(ada).Status = usage.StatusExpired
	n.pass(reset.Add(margin).Sub(n.now) - 2*tick)
	n.wantPause(guard.ReasonFiveHour, reset.Add(margin))
	n.pass(10 * time.Minute)
	n.want(ada, guard.PhaseLost)
	n.wantNotices(paused, resumed)
}

func TestSleepThroughTheReset(t *testing.T) {
	n := newNight(t)
	reset := n.in(time.Hour)
	n.read(ada, fiveHour(91, reset))
	n.now = n.in(9 * time.Hour)
	if n.want(ada, guard.PhaseLost).FiveHourPercent != nil { // before the engine has woken
		t.Error("the old window's figure is still shown")
	}
	n.pass(tick)
	n.read(ada, fiveHour(0, time.Time{}))
	n.want(ada, guard.PhaseNormal)
	n.wantNotices(paused, resumed)
	end := n.pauses.Pauses[0].End
	if !end.Equal(reset.Add(margin)) {
		t.Errorf("the pause is recorded as ending at %s", end)
	}
}

func TestBothLimitsMustClear(t *testing.T) {
	n := newNight(t)
	soon := n.in(time.Hour)
	later := n.in(30 * time.Hour)
	n.settings.Guard.WeeklyEnabled = false
	n.read(ada, fiveHour(50, soon), weekly(99, later))
	n.want(ada, guard.PhaseNormal)
	n.settings.Guard.WeeklyEnabled = true
	n.read(ada, fiveHour(91, soon), weekly(99, later))
	n.wantPause(guard.ReasonBoth, later.Add(margin))
	n.now = soon
	n.read(ada, fiveHour(4, n.in(5*time.Hour)), weekly(99, later))
	n.wantPause(guard.ReasonWeekly, later.Add(margin))
	n.now = later
	n.read(ada, weekly(0, n.in(7*24*time.Hour)))
	n.want(ada, guard.PhaseNormal)
	n.wantNotices(paused, resumed)
}

func TestTheWeeklyRuleOnlyNearItsReset(t *testing.T) {
	n := newNight(t)
	n.settings.Guard.WeeklyPauseWithinHours = new(5.0)
	reset := n.in(5*time.Hour + 5*time.Minute)
	n.read(ada, weekly(99, reset))
	n.want(ada, guard.PhaseNormal)
	n.pass(5 * time.Minute)
	n.wantPause(guard.ReasonWeekly, reset.Add(margin))
	n.read(grace, weekly(99, time.Time{}))
	n.want(grace, guard.PhaseCooldown) // an unknown reset may be near
}

func TestOneLowReadingNeedsASecond(t *testing.T) {
	n := newNight(t)
	reset := n.in(time.Hour)
	for _, percent := range []float64{100, 0, 100, 0} {
		n.read(ada, fiveHour(percent, reset.Add(time.Duration(percent)*20*time.Millisecond)))
		n.pass(time.Minute)
		n.want(ada, guard.PhaseCooldown)
	}
	if n.readWithin[ada] != 30*time.Second {
		t.Errorf("the second reading is wanted within %s", n.readWithin[ada])
	}
	n.read(ada, fiveHour(0, reset))
	n.want(ada, guard.PhaseNormal)
}

func TestAReleaseBeforeTheResetTakesASecondReading(t *testing.T) {
	n := newNight(t)
	reset := n.in(time.Hour)
	week := weekly(10, n.in(30*time.Hour))
	for _, odd := range [][]usage.Limit{
		{fiveHour(0, time.Time{}), week}, {fiveHour(0, n.in(5*time.Hour)), week},
		{fiveHour(97, n.in(-time.Hour)), week}, {fiveHour(97, n.in(10*time.Minute)), week}, {week},
	} {
		n.read(ada, fiveHour(97, reset), week)
		n.read(ada, odd...)
		n.restart()
		n.pass(30 * time.Second)
		n.wantPause(guard.ReasonFiveHour, reset.Add(margin))
		if n.readWithin[ada] != 30*time.Second {
			t.Errorf("after %v the second reading is wanted within %s", odd, n.readWithin[ada])
		}
	}
	n.read(ada, fiveHour(0, time.Time{}), week)
	n.want(ada, guard.PhaseNormal)
}

func TestAModelsLimitPausesOnlyThatModel(t *testing.T) {
	n := newNight(t)
	opus := weekly(100, n.in(50*time.Hour))
	opus.Scope = "Opus"
	n.read(ada, fiveHour(10, n.in(time.Hour)), opus)
	n.pass(time.Minute)
	for model, want := range map[string]bool{"claude-opus-5-6": true, "claude-sonnet-5-6": false, "": false} {
		entry := n.entry(ada).
			ForModel(model, n.now)
		if entry.Paused(n.now) != want ||
			entry.Paused(n.in(51*time.Hour)) {
			t.Errorf("%q: %+v", model, entry)
		}
	}
	n.wantNotices("Claude: agents on Opus paused")
	if !strings.Contains(n.notices[0].Body, "guard disarm") {
		t.Errorf("a long pause names no way on: %s", n.notices[0].Body)
	}
	n.restart()
	n.settings.Guard.WeeklyEnabled = false
	n.output()
	got := n.pauses.Pauses
	if len(got) != 1 || !strings.Contains(got[0].Words(), "Opus") ||
		got[0].Start.Format(time.TimeOnly) != "22:00:01" ||
		!got[0].End.Equal(n.now) {
		t.Errorf("pauses: %v", got)
	}
}

func TestASpendingCapIsWatched(t *testing.T) {
	n := newNight(t)
	account := n.account(ada)
	account.Wallet = &usage.Wallet{Enabled: true, Used: new(99.0), Limit: new(100.0)}
	account.VerifiedAt = n.now
	account.Account = account.WithSpendingCap()
	n.output()
	n.want(ada, guard.PhaseCooldown)
}

func TestAHigherThresholdReleasesAtOnce(t *testing.T) {
	n := newNight(t)
	n.read(ada, fiveHour(91, n.in(time.Hour)))
	n.settings.Guard.ThresholdPause = 95
	n.output()
	n.want(ada, guard.PhaseWarning)
}

func TestTwoAccountsAreJudgedApart(t *testing.T) {
	n := newNight(t)
	n.read(grace, fiveHour(10, n.in(time.Hour)))
	n.read(ada, fiveHour(91, n.in(time.Hour)))
	n.want(ada, guard.PhaseCooldown)
	n.want(grace, guard.PhaseNormal)
	notice := n.notices[0]
	if notice.Account != ada || !strings.Contains(notice.Body, "23:00") {
		t.Errorf("the notice names no end, or another account: %+v", notice)
	}

	n.arming = guard.Arming{}
	n.arming.Set(
		"session",
		guard.Session{Armed: true, AccountRef: usage.AccountRef{Provider: "claude", Folder: "~/.claude-work"}},
		n.now,
	)
	n.output()
	control, _ := n.GuardControl()
	if control.Find(ada).Armed || !control.Find(grace).Armed {
		t.Errorf("only the session's account should be armed: %s", n.stored)
	}
}

func TestAClockThatIsSetBackHoldsNobodyForLong(t *testing.T) {
	n := newNight(t)
	n.read(ada, fiveHour(91, n.in(time.Hour)))
	n.now = n.in(-10 * time.Minute)
	n.pass(tick)
	n.want(ada, guard.PhaseCooldown)
	n.now = n.now.AddDate(0, -1, 0)
	if n.entry(ada).State == guard.StatePause {
		t.Error("a hook would hold for a month")
	}
	n.pass(time.Minute)
	n.want(ada, guard.PhaseLost)
}

func TestAPauseSurvivesLostFilesAndFailedWrites(t *testing.T) {
	n := newNight(t)
	n.saveErr = errors.New("the disk is full")
	n.read(ada, fiveHour(91, n.in(time.Hour)))
	n.saveErr = nil
	n.pass(tick)
	n.want(ada, guard.PhaseCooldown)

	n.stored = nil
	n.pass(time.Minute)
	n.want(ada, guard.PhaseCooldown)

	n.accounts = nil
	n.restart()
	n.pass(time.Minute)
	n.want(ada, guard.PhaseCooldown)
	n.wantNotices(paused)
}

func TestAnUnarmedGuardWritesAndSaysNothing(t *testing.T) {
	n := newNight(t)
	n.arming = guard.Arming{}
	n.read(ada, fiveHour(95, n.in(time.Hour)))
	n.work(20*time.Minute, 1)
	if n.saves > 0 || len(n.notices) > 0 || len(n.readWithin) > 0 {
		t.Errorf("%d writes, notices %v, polling %v", n.saves, n.notices, n.readWithin)
	}
}
