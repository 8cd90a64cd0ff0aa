package usage_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"brimline/app/usage"
)

func TestRoomNow(t *testing.T) {
	fallback := lane("fallback", "ok", week(59))
	for name, c := range map[string]struct {
		candidate usage.NamedAccount
		wins      bool
	}{
		"less used":           {lane("", "ok", week(12)), true},
		"5 hours at 79%":      {lane("", "ok", session(79, time.Hour), week(12)), true},
		"5 hours at 80%":      {lane("", "ok", session(80, time.Hour), week(12)), false},
		"tight window reset":  {lane("", "ok", session(99, -time.Hour), week(12)), true},
		"day nearly spent":    {lane("", "ok", limit(usage.OneDay, 92, time.Hour), week(12)), false},
		"stale":               {lane("", "ok", aged(31*time.Minute, week(12))), false},
		"blocked":             {blocked(lane("", "ok", week(12))), false},
		"refused":             {lane("", "reconnect", week(12)), false},
		"throttled but fresh": {lane("", "unavailable", week(12)), true},
		"idle and old":        {lane("", "expired", aged(9*time.Hour, week(12))), false},
		"no limits":           {lane("", "ok"), false},
	} {
		room, found := usage.RoomNow([]usage.NamedAccount{fallback, c.candidate}, now)
		if !found || (room.Name != "fallback") != c.wins || room.Estimated {
			t.Errorf("%s: got %q", name, room.Name)
		}
	}
}

func TestAnIdleAccountIsTheLastResort(t *testing.T) {
	full := lane("full", "ok", week(60))
	idle := lane("idle", "expired", aged(9*time.Hour, session(100, -5*time.Hour)), aged(9*time.Hour, week(59)))
	if room, found := usage.RoomNow([]usage.NamedAccount{full, idle}, now); !found || room.Name != "idle" || !room.Estimated {
		t.Errorf("got %+v", room)
	}
	idle.Limits[1] = aged(9*time.Hour, week(60))
	if room, found := usage.RoomNow([]usage.NamedAccount{full, idle}, now); found {
		t.Errorf("got %q", room.Name)
	}
}

func TestNextResetIsOneThatHelps(t *testing.T) {
	accounts := []usage.NamedAccount{
		lane("spent week", "ok", session(10, time.Minute), week(100)),
		lane("tight session", "ok", session(85, 2*time.Hour), week(20)),
	}
	if next, _ := usage.NextReset(accounts, now); next.Name != "tight session" || next.Limit.Title() != "5h" {
		t.Errorf("got the %s of %s", next.Limit.Title(), next.Name)
	}
}

func TestRank(t *testing.T) {
	accounts := []usage.NamedAccount{
		lane("throttled", "unavailable", week(1)),
		lane("main", "ok", session(70, time.Hour), week(42), scoped("Opus", week(95))),
		lane("team", "ok", session(23, time.Hour), scoped("Fable", week(35))),
		lane("idle", "expired", session(100, -time.Hour), limit(usage.OneWeek, 42, day)),
		blocked(lane("blocked", "ok", week(18))),
		lane("refused", "reconnect", week(0)),
		lane("unread", "pending"),
	}
	for _, c := range []struct{ window, model, want string }{
		{"any", "", "team 77, idle 58, main 30, blocked 0, throttled 99"},
		{"week", "", "team 65, idle 58, main 58, blocked 0, throttled 99"},
		{"session", "", "idle 100, team 77, main 30, blocked 0, throttled 99"},
		{"week", "claude-opus-5-5", "team 65, idle 58, main 5, blocked 0, throttled 99"},
	} {
		var got []string
		for _, r := range usage.Rank(accounts, usage.Window(c.window), c.model, now) {
			got = append(got, fmt.Sprint(r.Name, " ", r.Headroom))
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
		ranking := usage.Rank([]usage.NamedAccount{lane("", "ok", week(10), scoped(c.scope, week(80)))}, usage.WindowAny, c.model, now)
		if (ranking[0].Headroom == 20) != c.counts {
			t.Errorf("%q for %q: headroom %v", c.scope, c.model, ranking[0].Headroom)
		}
	}
}

func TestLaneNamesAreUnique(t *testing.T) {
	var accounts []usage.NamedAccount
	for _, l := range [][2]string{{"~/.claude", ""}, {"~/.claude-work", ""}, {"/srv/work", ""}, {"~/.claude-x", "Side Gig"}} {
		accounts = append(accounts, usage.NamedAccount{
			Account: usage.Account{Folders: []usage.Folder{{Path: l[0]}}}, Label: l[1], Info: usage.ProviderInfo{Handle: "claude", Name: "Claude"},
		})
	}
	usage.NameAccounts(accounts)
	for i, want := range []string{"claude Claude", "claude:work Claude (work)", "claude:work-2 Claude (work 2)", "claude:side-gig Claude (Side Gig)"} {
		if got := accounts[i].Handle + " " + accounts[i].Name; got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestAPoolCoversTheModelsThatItsProviderNames(t *testing.T) {
	l := lane("", "ok", week(30), scoped("API", week(100)))
	l.Info.Pools = map[string][]string{"API": {"claude"}}
	for model, want := range map[string]float64{"claude-opus-5-5": 0, "composer-2": 70} {
		if got := usage.Rank([]usage.NamedAccount{l}, usage.WindowAny, model, now)[0].Headroom; got != want {
			t.Errorf("%s: headroom %v, want %v", model, got, want)
		}
	}
}
