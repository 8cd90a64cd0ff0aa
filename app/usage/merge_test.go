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
	const endpoint, line, minute = usage.SourceEndpoint, usage.SourceStatusLine, time.Minute
	known := reading(endpoint, 10*minute, session(40, time.Hour), week(50))
	for name, c := range map[string]struct {
		later []usage.Reading
		want  string
	}{
		"a status line raises one limit": {
			[]usage.Reading{reading(line, minute, session(45, time.Hour+2*time.Second))}, "5h 45 status_line 1, week 50 endpoint 10"},
		"an idle session repeats a lower figure": {
			[]usage.Reading{reading(line, minute, session(30, time.Hour))}, "5h 40 endpoint 10, week 50 endpoint 10"},
		"the same figure after a new reply is fresh": {
			[]usage.Reading{reading(line, minute, session(40, time.Hour))}, "5h 40 status_line 1, week 50 endpoint 10"},
		"a newer window replaces": {
			[]usage.Reading{reading(line, minute, session(2, 5*time.Hour))}, "5h 2 status_line 1, week 50 endpoint 10"},
		"an older window does not": {
			[]usage.Reading{reading(line, minute, session(99, -4*time.Hour))}, "5h 40 endpoint 10, week 50 endpoint 10"},
		"the endpoint lowers and removes": {
			[]usage.Reading{reading(endpoint, minute, week(3))}, "week 3 endpoint 1"},
		"an old log line brings nothing back": {
			[]usage.Reading{reading(endpoint, minute, week(3)), reading(usage.SourceLog, 5*minute, session(90, time.Hour), week(90))}, "week 3 endpoint 1"},
		"an old saved copy changes nothing": {
			[]usage.Reading{reading(usage.SourceClientCopy, day, week(1))}, "5h 40 endpoint 10, week 50 endpoint 10"},
		"a slow answer keeps what was seen meanwhile": {
			[]usage.Reading{reading(line, minute, session(60, time.Hour)), reading(endpoint, 2*minute, session(55, time.Hour))}, "5h 60 status_line 1"},
		"a timestamp as a percentage is dropped": {
			[]usage.Reading{reading(line, minute, session(1779124800, time.Hour), week(math.NaN()), week(-1))}, "5h 40 endpoint 10, week 50 endpoint 10"},
		"a model's limit stays apart": {
			[]usage.Reading{reading(usage.SourceLog, minute, scoped("Spark", week(58)))}, "5h 40 endpoint 10, week 50 endpoint 10, Spark week 58 log 1"},
	} {
		got := describe(merged(append([]usage.Reading{known}, c.later...)...))
		if got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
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
