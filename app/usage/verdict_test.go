package usage_test

import (
	"testing"
	"time"

	"brimline/app/usage"
)

func TestWindowIsNamedByLength(t *testing.T) {
	for seconds, want := range map[int64]usage.Window{
		0: "period", 18000: "session", 21600: "session", 21601: "period", 86400: "day", 604800: "week",
		14 * 86400: "period", 28 * 86400: "month", 2592000: "month", 2678400: "month", 32 * 86400: "period",
	} {
		if got := (usage.Limit{Seconds: seconds}).Window(); got != want {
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
		if got := account().Pace(c.limit, now); got != c.want {
			t.Errorf("%v%% of %s: got %s, want %s", *c.limit.Percent, c.limit.Title(), got, c.want)
		}
	}
}

func TestForecastIsOnlyForAHotWindow(t *testing.T) {
	// 80% took 84 hours, so the last 20% take 21.
	if got := account().EmptyAt(week(80), now); !got.Equal(now.Add(21 * time.Hour)) {
		t.Errorf("empty at %v", got)
	}
	if got := account().EmptyAt(week(50), now); !got.IsZero() {
		t.Errorf("on pace, yet empty at %v", got)
	}
}

func TestHeadline(t *testing.T) {
	for name, c := range map[string]struct {
		account usage.Account
		want    string
	}{
		"the longest":            {account(session(94, time.Hour), week(10)), "week"},
		"a full one takes over":  {account(session(95, time.Hour), week(10)), "5h"},
		"the later of two full":  {account(session(96, 4*time.Hour), limit(usage.OneWeek, 100, time.Hour)), "5h"},
		"never a model's":        {account(week(31), scoped("Spark", week(99))), "week"},
		"not one that has reset": {account(session(5, time.Hour), limit(usage.OneWeek, 99, -time.Hour)), "5h"},
	} {
		if got, _ := c.account.Headline(now); got.Title() != c.want {
			t.Errorf("%s: got %s", name, got.Title())
		}
	}
}

func TestVerdict(t *testing.T) {
	for name, c := range map[string]struct {
		account usage.Account
		want    usage.Verdict
	}{
		"on pace":                {account(week(60)), "GO"},
		"15 minutes old":         {account(aged(15*time.Minute, week(50))), "GO"},
		"older":                  {account(aged(15*time.Minute+time.Second, week(50))), "CHECK"},
		"read in the future":     {account(aged(-time.Hour, week(50))), "CHECK"},
		"no figure":              {account(), "CHECK"},
		"reset passed":           {account(session(100, -time.Minute)), "CHECK"},
		"running hot":            {account(limit(usage.OneWeek, 40, 6*day)), "WATCH"},
		"another window crowded": {account(session(61, time.Hour), week(40)), "WATCH"},
		"a model crowded":        {account(week(40), scoped("Opus", week(99))), "GO"},
		"almost spent":           {account(week(90)), "STOP"},
		"almost spent, but old":  {account(aged(time.Hour, week(90))), "CHECK"},
		"spent, however old":     {account(aged(day, week(100))), "STOP"},
		"blocked at 18%":         {blocked(lane("", "ok", week(18))).Account, "STOP"},
		"blocked with no limit":  {blocked(lane("", "ok")).Account, "STOP"},
	} {
		if got := c.account.Verdict(now); got != c.want {
			t.Errorf("%s: got %s, want %s", name, got, c.want)
		}
	}
}
