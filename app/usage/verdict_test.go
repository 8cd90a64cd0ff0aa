package usage_test

import (
	"slices"
	"testing"
	"time"

	"pgregory.net/rapid"

	"brimline/app/pick"
	"brimline/app/usage"
)

func TestWindowIsNamedByLength(t *testing.T) {
	for seconds, want := range map[int64]usage.Window{
		0: "period", 18000: "session", 21600: "session", 21601: "period", 86400: "day", 604800: "week",
		14 * 86400: "period", 28 * 86400: "month", 2592000: "month", 2678400: "month", 32 * 86400: "period",
	} {
		got := (usage.Limit{Seconds: seconds}).Window()
		if got != want {
			t.Errorf("%d s: got %s, want %s", seconds, got, want)
		}
	}
}

func TestPace(t *testing.T) {
	for _, c := range []struct {
		limit usage.Limit
		want  usage.Pace
	}{
		{week(99.5), "spent"}, {week(99.4), "almost_spent"}, {week(90), "almost_spent"},
		{week(65.1), "running_hot"}, {week(65), "on_pace"}, {week(35), "on_pace"}, {week(34.9), "room"},
		{session(10, 0), "unknown"}, {session(95, 0), "almost_spent"}, {session(100, -time.Second), "unknown"},
		{limit(0, 35, day), "unknown"},
	} {
		got := account().Pace(c.limit, now)
		if got != c.want {
			t.Errorf("%v%% of %s: got %s, want %s", *c.limit.Percent, c.limit.Title(), got, c.want)
		}
	}
}

func TestForecastIsOnlyForAHotWindow(t *testing.T) {
	// 80% took 84 hours, so the last 20% take 21.
	got := account().EmptyAt(week(80), now)
	if !got.Equal(now.Add(21 * time.Hour)) {
		t.Errorf("empty at %v", got)
	}
	got = account().EmptyAt(week(80), now.Add(time.Hour))
	if !got.IsZero() {
		t.Errorf("a figure of an hour ago gives the forecast %s", got)
	}
	got = account().EmptyAt(week(50), now)
	if !got.IsZero() {
		t.Errorf("on pace, yet empty at %v", got)
	}
}

func TestHeadline(t *testing.T) {
	for name, c := range map[string]struct {
		account usage.NamedAccount
		want    string
	}{
		"the longest":            {account(session(89, time.Hour), week(10)), "week"},
		"a full one takes over":  {account(session(90, time.Hour), week(10)), "5h"},
		"the later of two full":  {account(session(96, 4*time.Hour), limit(usage.OneWeek, 97, time.Hour)), "5h"},
		"a spent one first":      {account(session(100, time.Hour), week(91)), "5h"},
		"never a model's":        {account(week(31), scoped("Spark", week(99))), "week"},
		"not one that has reset": {account(session(5, time.Hour), limit(usage.OneWeek, 99, -time.Hour)), "5h"},
	} {
		got, _ := c.account.Headline(now)
		if got.Title() != c.want {
			t.Errorf("%s: got %s", name, got.Title())
		}
	}
}

func TestVerdict(t *testing.T) {
	for name, c := range map[string]struct {
		account usage.NamedAccount
		want    usage.Verdict
	}{
		"on pace":                        {account(week(59)), "GO"},
		"5 hours at 82%, near their end": {account(session(82, 40*time.Minute), week(20)), "WATCH"},
		"over 60%, behind the clock":     {account(limit(usage.OneWeek, 61, 2*time.Hour)), "GO"},
		"5 hours almost spent":           {account(session(94, time.Hour), week(20)), "STOP"},
		"5 hours hot":                    {account(session(55, 282*time.Minute), week(20)), "WATCH"},
		"refused":                        {named("", "reconnect", week(10)), "CHECK"},
		"15 minutes old":                 {account(aged(15*time.Minute, week(50))), "GO"},
		"older":                          {account(aged(15*time.Minute+time.Second, week(50))), "CHECK"},
		"read in the future":             {account(aged(-time.Hour, week(50))), "CHECK"},
		"no figure":                      {account(), "CHECK"},
		"reset passed":                   {account(session(100, -time.Minute)), "CHECK"},
		"running hot":                    {account(limit(usage.OneWeek, 40, 6*day)), "WATCH"},
		"another window crowded":         {account(session(61, 150*time.Minute), week(40)), "WATCH"},
		"a model crowded":                {account(week(40), scoped("Opus", week(99))), "WATCH"},
		"almost spent":                   {account(week(90)), "STOP"},
		"almost spent, but old":          {account(aged(time.Hour, week(90))), "CHECK"},
		"spent, however old":             {account(aged(day, week(100))), "STOP"},
		"blocked at 18%":                 {blocked(named("", "ok", week(18))), "STOP"},
		"blocked with no limit":          {blocked(named("", "ok")), "STOP"},
	} {
		got := c.account.Judge(now).Verdict
		if got != c.want {
			t.Errorf("%s: got %s, want %s", name, got, c.want)
		}
	}
}

func TestLimitsOfDifferentLengthsStayApart(t *testing.T) {
	for _, c := range []struct {
		a, b int64
		same bool
	}{
		{3600, 18000, false}, {17940, 18000, true}, {14 * 86400, 3 * 86400, false}, {14 * 86400, 0, false},
		{28 * 86400, 31 * 86400, true}, {604800, 608400, true},
	} {
		a := (usage.Limit{Seconds: c.a}).Key()
		b := (usage.Limit{Seconds: c.b}).Key()
		if (a == b) != c.same {
			t.Errorf("%d s is %q, and %d s is %q", c.a, a, c.b, b)
		}
	}
}

func TestUsingMoreNeverImprovesAVerdictOrMakesRoom(t *testing.T) {
	severity := map[usage.Verdict]int{"GO": 0, "WATCH": 1, "CHECK": 2, "STOP": 3}
	rapid.Check(t, func(t *rapid.T) {
		before := named("", rapid.SampledFrom([]usage.Status{"ok", "expired", "unavailable"}).Draw(t, "status"))
		before.Model = rapid.SampledFrom([]string{"", "opus", "sonnet"}).Draw(t, "model")
		for _, l := range []usage.Limit{
			{Seconds: 3600}, {Seconds: usage.FiveHours}, {Seconds: usage.OneWeek},
			{Seconds: usage.OneWeek, Scope: "Opus"},
		} {
			left := time.Duration(rapid.Int64Range(-60, l.Seconds).Draw(t, "left")) * time.Second
			age := rapid.SampledFrom([]time.Duration{0, 0, 20 * time.Minute, time.Hour}).Draw(t, "age")
			before.Limits = append(
				before.Limits,
				aged(age, scoped(l.Scope, limit(l.Seconds, float64(rapid.IntRange(0, 100).Draw(t, "used")), left))),
			)
		}
		after := before
		after.Limits = slices.Clone(before.Limits)
		raised := &after.Limits[rapid.IntRange(0, 3).Draw(t, "which")]
		raised.Percent = new(*raised.Percent + float64(rapid.IntRange(1, 100).Draw(t, "more")))
		was := before.Judge(now).Verdict
		is := after.Judge(now).Verdict
		if severity[is] < severity[was] {
			t.Fatalf("%s became %s", was, is)
		}
		_, had := pick.Next([]usage.NamedAccount{before}, now)
		_, has := pick.Next([]usage.NamedAccount{after}, now)
		if (has && !had) || (has && after.Judge(now).Verdict == usage.VerdictStop) {
			t.Fatalf("room went from %t to %t, at %s", had, has, after.Judge(now).Verdict)
		}
	})
}
