package usage_test

import (
	"fmt"
	"math"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"brimline/app/usage"
)

func reading(source usage.Source, ago time.Duration, limits ...usage.Limit) usage.Reading {
	return usage.Reading{Source: source, At: now.Add(-ago), Limits: limits}
}

func merged(readings ...usage.Reading) usage.Account {
	var a usage.Account
	for _, r := range readings {
		a = a.Merge(r, now)
	}
	return a
}

func describe(a usage.Account) string {
	var parts []string
	for _, l := range a.Limits {
		parts = append(parts, fmt.Sprintf("%s %v %s %v", l.Title(), *l.Percent, l.Source, now.Sub(l.ReadAt).Minutes()))
	}
	return strings.Join(parts, ", ")
}

func TestMerge(t *testing.T) {
	const minute = time.Minute
	from := func(source usage.Source) func(int, ...usage.Limit) usage.Reading {
		return func(minutesAgo int, limits ...usage.Limit) usage.Reading {
			return reading(source, time.Duration(minutesAgo)*minute, limits...)
		}
	}
	endpoint := from(usage.SourceEndpoint)
	line := from(usage.SourceStatusLine)
	logged := from(usage.SourceLog)
	short := func(percent float64) usage.Limit { return session(percent, time.Hour) }
	const unchanged = "5h 40 endpoint 10, week 50 endpoint 10"
	check := func(name, want string, later ...usage.Reading) {
		t.Helper()
		got := describe(merged(append([]usage.Reading{endpoint(10, short(40), week(50))}, later...)...))
		if got != want {
			t.Errorf("%s: got %q, want %q", name, got, want)
		}
	}
	check("a status line raises one limit", "5h 45 status_line 1, week 50 endpoint 10",
		line(1, session(45, time.Hour+2*time.Second)))
	check("idle sessions repeat lower figures", unchanged, line(2, short(3)), line(1, short(4)))
	check("the same figure after a new reply is fresh", "5h 40 status_line 1, week 50 endpoint 10", line(1, short(40)))
	check("a window that began since replaces", "5h 2 status_line 1, week 50 endpoint 10",
		line(1, session(2, 5*time.Hour)))
	check("an older window does not", unchanged, line(1, session(99, -4*time.Hour)))
	check("one answer neither lowers nor removes", unchanged, endpoint(1, week(3)))
	check("two answers lower", "5h 40 endpoint 10, week 3 endpoint 1", endpoint(2, week(3)), endpoint(1, week(3)))
	gone := merged(endpoint(20, short(40), week(50)), endpoint(2, week(50)), endpoint(1, week(50)))
	if describe(gone) != "week 50 endpoint 1" {
		t.Errorf("two answers do not remove a window whose figure is old: %s", describe(gone))
	}
	check("one answer offered twice is one", unchanged, endpoint(1, week(3)), endpoint(1, week(3)))
	check("a good reading between two odd ones", "5h 41 endpoint 2, week 50 endpoint 1",
		endpoint(3, session(0, 0), week(50)), endpoint(2, short(41), week(50)), endpoint(1, week(50)))
	check("a truncated figure confirms a rounded one", "5h 41 endpoint 1, week 50 endpoint 1",
		line(2, short(41)), endpoint(1, short(40), week(50)))
	check("an old log line brings nothing back", "5h 40 endpoint 10, week 3 endpoint 1",
		endpoint(2, week(3)), endpoint(1, week(3)), logged(5, short(90), week(90)))
	check("an old saved copy changes nothing", unchanged, reading(usage.SourceClientCopy, day, week(1)))
	check("a slow answer keeps what was seen meanwhile", "5h 60 status_line 1, week 50 endpoint 2",
		line(1, short(60)), endpoint(2, short(55), week(50)))
	check("a timestamp as a percentage is dropped", unchanged, line(1, short(1779124800), week(math.NaN()), week(-1)))
	check("a model's limit stays apart", unchanged+", Spark week 58 log 1", logged(1, scoped("Spark", week(58))))
	earlier := limit(usage.OneWeek, 97, 2*time.Hour)
	check("one log line moves no reset", unchanged, logged(1, earlier))
	check("two do", "5h 40 endpoint 10, week 97 log 1", logged(2, earlier), logged(1, earlier))
	check("another machine moves no fresh window", unchanged, from(usage.SourceImported)(1, session(2, 5*time.Hour)))
}

func TestAWindowKeepsItsIdentityUntilItsFigureReallyFalls(t *testing.T) {
	answer := func(minutesAgo time.Duration, l usage.Limit) usage.Reading {
		return reading(usage.SourceEndpoint, minutesAgo*time.Minute, l)
	}
	first := answer(10, session(80, time.Hour))
	for name, c := range map[string]struct {
		twice usage.Limit
		same  bool
	}{
		"the reset drifts":             {session(81, time.Hour+3*time.Second), true},
		"the reset moves":              {session(81, 2*time.Hour), true},
		"a small correction":           {session(70, time.Hour), true},
		"an early reset":               {session(1, 4*time.Hour), false},
		"a reset that keeps the clock": {session(1, time.Hour), false},
	} {
		after := merged(first, answer(2, c.twice), answer(1, c.twice)).Limits[0]
		if usage.SameWindow(after.WindowID(), now.Add(time.Hour)) != c.same || *after.Percent != *c.twice.Percent {
			t.Errorf("%s: %+v", name, after)
		}
	}
}

func TestALateReplyBelongsToTheOldWindow(t *testing.T) {
	var series usage.Series
	var a usage.Account
	for _, r := range []usage.Reading{
		reading(usage.SourceLog, 20*time.Minute, session(24, -10*time.Minute)),
		reading(usage.SourceLog, 10*time.Minute-9*time.Second, session(25, -10*time.Minute)),
		reading(usage.SourceLog, time.Minute, session(0, 290*time.Minute)),
	} {
		a = a.Merge(r, now)
		series.Record(a.Limits[0])
	}
	var got []string
	for _, w := range series.ByWindow() {
		got = append(got, fmt.Sprint(w.Percent))
	}
	if strings.Join(got, " ") != "[24 25] [0]" {
		t.Errorf("the windows are %v", got)
	}
}

func TestAnOldHistoryIsWeighedWhenItIsRead(t *testing.T) {
	series := usage.Series{Seconds: usage.FiveHours, Resets: []int64{now.Add(time.Hour).Unix()}}
	for i, percent := range []float64{40, 0, 42, 3, 4, 5} {
		series.Times = append(series.Times, now.Unix()+int64(60*i))
		series.Percent = append(series.Percent, percent)
	}
	var got []string
	for _, w := range series.ByWindow() {
		got = append(got, fmt.Sprint(w.Percent, w.Restarted))
	}
	if strings.Join(got, ", ") != "[40 42] false, [4 5] true" {
		t.Errorf("the windows are %v", got)
	}
}

func TestReadingsArriveAfterTheClockIsSetBack(t *testing.T) {
	a := usage.Account{}.Merge(reading(usage.SourceEndpoint, -day, week(80)), now.Add(day))
	got := describe(a.Merge(reading(usage.SourceEndpoint, 0, week(20)), now))
	if got != "week 20 endpoint 0" {
		t.Errorf("got %q", got)
	}
}

func TestABlockEndsWithTheLimitThatCausedIt(t *testing.T) {
	full := reading(usage.SourceEndpoint, 0, session(100, time.Hour), week(71))
	full.Blocked = true
	a := merged(full)
	if !a.IsBlocked(now) || a.IsBlocked(now.Add(time.Hour)) {
		t.Errorf("blocked until %v", a.BlockedUntil)
	}
	full.Limits[0] = session(18, time.Hour)
	if !merged(full).IsBlocked(now.Add(day)) {
		t.Error("a block that no limit explains ended by itself")
	}
}

func TestStatusLinesGiveTheHighestFigureOfTheNewestWindowInAnyOrder(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var readings []usage.Reading
		want := 0.0
		for i, percent := range rapid.SliceOfN(rapid.IntRange(0, 100), 1, 12).Draw(t, "percents") {
			drift := time.Duration(rapid.IntRange(-50, 50).Draw(t, "drift")) * time.Second
			if i > 0 && rapid.Bool().Draw(t, "in the window before") {
				readings = append(
					readings,
					reading(usage.SourceStatusLine, 2*time.Hour, session(float64(percent), -time.Hour+drift)),
				)
				continue
			}
			want = max(want, float64(percent))
			readings = append(
				readings,
				reading(
					usage.SourceStatusLine,
					time.Duration(i)*time.Minute,
					session(float64(percent), 4*time.Hour+drift),
				),
			)
		}
		a := merged(rapid.Permutation(readings).Draw(t, "order")...)
		if len(a.Limits) != 1 || *a.Limits[0].Percent != want || a.Limits[0].HasReset(now) {
			t.Fatalf("got %s, want %v", describe(a), want)
		}
	})
}

func TestAReadingOfAnotherPersonStartsAfresh(t *testing.T) {
	first := reading(usage.SourceStatusLine, time.Minute, session(90, time.Hour), week(80))
	second := reading(usage.SourceStatusLine, 0, week(5))
	first.Email = "one@example.com"
	second.Email = "two@example.com"
	got := describe(merged(first, second))
	if got != "week 5 status_line 0" {
		t.Errorf("got %q", got)
	}
}

func TestTheLapsesOfBankedResetsOutliveAFailedRequestForThem(t *testing.T) {
	answer := func(ago time.Duration, count int, lapses ...time.Time) usage.Reading {
		r := reading(usage.SourceEndpoint, ago, week(50))
		r.BankedResets = count
		r.BankedLapses = lapses
		return r
	}
	listed := answer(time.Hour, 2, now.Add(day))
	if len(merged(listed, answer(time.Minute, 2)).BankedLapses) != 1 {
		t.Error("the time was forgotten")
	}
	if len(merged(listed, answer(time.Minute, 1)).BankedLapses) != 0 {
		t.Error("the time was kept, though it may be that of the reset that is gone")
	}
}
