package pick_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"brimline/app/pick"
	"brimline/app/usage"
)

func TestRoom(t *testing.T) {
	onOpus := func(a usage.NamedAccount) usage.NamedAccount {
		a.Model = "claude-opus-5-5"
		return a
	}
	paused := named("", "ok", week(12))
	paused.PausedUntil = now.Add(time.Minute)
	for name, c := range map[string]struct {
		account usage.NamedAccount
		hasRoom bool
	}{
		"59%, ahead of the clock": {named("", "ok", week(59)), true},
		"60%, ahead of the clock": {named("", "ok", week(60)), false},
		"89%, behind the clock":   {named("", "ok", limit(usage.OneWeek, 89, time.Hour)), true},
		"90%, behind the clock":   {named("", "ok", limit(usage.OneWeek, 90, time.Hour)), false},
		"60% with no reset":       {named("", "ok", limit(usage.OneWeek, 60, 0)), false},
		"5 hours at 79%":          {named("", "ok", session(79, time.Hour), week(12)), true},
		"5 hours at 80%":          {named("", "ok", session(80, time.Hour), week(12)), false},
		"5 hours hot at 69%":      {named("", "ok", session(69, 4*time.Hour), week(12)), true},
		"5 hours hot at 70%":      {named("", "ok", session(70, 4*time.Hour), week(12)), false},
		"tight window reset":      {named("", "ok", session(99, -time.Hour), week(12)), true},
		"day nearly spent":        {named("", "ok", limit(usage.OneDay, 92, time.Hour), week(12)), false},
		"another model spent":     {named("", "ok", week(12), scoped("Opus", week(100))), true},
		"its own model spent":     {onOpus(named("", "ok", week(12), scoped("Opus", week(100)))), false},
		"stale":                   {named("", "ok", aged(16*time.Minute, week(12))), false},
		"blocked":                 {blocked(named("", "ok", week(12))), false},
		"paused":                  {paused, false},
		"refused":                 {named("", "reconnect", week(12)), false},
		"throttled but fresh":     {named("", "unavailable", week(12)), true},
		"no limits":               {named("", "ok"), false},
	} {
		if room, found := pick.Next([]usage.NamedAccount{c.account}, now); found != c.hasRoom ||
			room.Idle {
			t.Errorf("%s: room is %t", name, found)
		}
	}
}

func TestTheOrderOfThePick(t *testing.T) {
	want := []usage.NamedAccount{
		named("expiring", "ok", session(55, time.Hour), limit(usage.OneWeek, 50, 2*time.Hour)),
		named("behind the clock", "ok", week(30)),
		named("less used, with more time", "ok", limit(usage.OneWeek, 5, 6*day)),
		named("busy", "ok", session(50, time.Hour), week(1)),
		named("idle", "expired", aged(9*time.Hour, week(1))),
		named("hot", "ok", limit(usage.OneWeek, 40, 6*day)),
	}
	given := slices.Clone(want)
	slices.Reverse(given)
	for i, account := range want {
		got, _ := pick.Next(given[:len(given)-i], now)
		if got.Name != account.Name {
			t.Errorf("place %d has %q, want %q", i+1, got.Name, account.Name)
		}
	}
}

func TestNextRoomIsWhenTheLastLimitClears(t *testing.T) {
	accounts := []usage.NamedAccount{
		named("spent week", "ok", session(85, time.Minute), week(100)),
		named("tight session", "ok", session(85, 60*time.Hour), week(20)),
		named("ahead of the clock", "ok", week(75)), // the clock reaches 75% in a quarter of a week
	}
	if next, at := pick.FirstToClear(accounts, now); next.Name != "ahead of the clock" ||
		!at.Equal(now.Add(42*time.Hour)) {
		t.Errorf("got %s at %v", next.Name, at)
	}
}

func TestAnIdleAccountIsJudgedByItsLastReading(t *testing.T) {
	full := named("full", "ok", week(60))
	idle := named("idle", "expired", aged(9*time.Hour, session(100, -5*time.Hour)), aged(9*time.Hour, week(59)))
	if room, found := pick.Next([]usage.NamedAccount{full, idle}, now); !found || room.Name != "idle" ||
		!room.Idle {
		t.Errorf("got %+v", room)
	}
	idle.Limits[1] = aged(9*time.Hour, week(60))
	if room, found := pick.Next([]usage.NamedAccount{full, idle}, now); found {
		t.Errorf("got %q", room.Name)
	}
}

func TestRank(t *testing.T) {
	accounts := []usage.NamedAccount{
		named("throttled", "unavailable", week(1)),
		named("main", "ok", session(70, time.Hour), week(42), scoped("Opus", week(95))),
		named("team", "ok", session(23, time.Hour), scoped("Fable", week(35))),
		named("idle", "expired", session(100, -time.Hour), limit(usage.OneWeek, 42, day)),
		blocked(named("blocked", "ok", week(18))),
		named("refused", "reconnect", week(0)),
		named("unread", "pending"),
	}
	for _, c := range []struct{ window, model, want string }{
		{"any", "", "team 77, idle 58, main 30, throttled 99, blocked 0"},
		{"week", "", "team 65, idle 58, main 58, throttled 99, blocked 0"},
		{"session", "", "idle 100, team 77, main 30, throttled 99, blocked 0"},
		{"week", "claude-opus-5-5", "team 65, idle 58, throttled 99, main 5, blocked 0"},
	} {
		var got []string
		for _, r := range pick.Rank(accounts, usage.Window(c.window), c.model, now) {
			got = append(got, fmt.Sprint(r.Name, " ", r.Left))
		}
		if strings.Join(got, ", ") != c.want {
			t.Errorf("%s %s: got %q", c.window, c.model, got)
		}
	}
}

func TestModelMatchesLoosely(t *testing.T) {
	for _, c := range []struct {
		scope, model string
		counts       bool
	}{
		{"Opus", "OPUS", true}, {"Opus", "claude-opus-5-5[1m]", true}, {"Opus", "sonnet", false},
		{"GPT-5.3-Codex-Spark", "spark", true}, {"GPT-5.3-Codex-Spark", "gpt-5.3-codex", false},
		{"Claude and GPT models", "claude-opus-5", true}, {"Gemini 4 Argon", "gemini-4-neon", false},
	} {
		ranking := pick.Rank(
			[]usage.NamedAccount{named("", "ok", week(10), scoped(c.scope, week(80)))},
			usage.WindowAny,
			c.model,
			now,
		)
		if (ranking[0].Left == 20) != c.counts {
			t.Errorf("%q for %q: headroom %v", c.scope, c.model, ranking[0].Left)
		}
	}
}

func TestAPoolCoversTheModelsThatItsProviderNames(t *testing.T) {
	l := named("", "ok", week(30), scoped("API", week(100)))
	l.Info.Pools = map[string][]string{"API": {"claude"}}
	for model, want := range map[string]float64{"claude-opus-5-5": 0, "composer-2": 70} {
		got := pick.Rank([]usage.NamedAccount{l}, usage.WindowAny, model, now)[0].Left
		if got != want {
			t.Errorf("%s: headroom %v, want %v", model, got, want)
		}
	}
}
