package guarding_test

import (
	"testing"
	"time"

	"brimline/app/config"
	"brimline/app/forecast"
	"brimline/app/guard"
	"brimline/app/host"
	"brimline/app/report"
	"brimline/app/report/guarding"
	"brimline/app/spend"
	"brimline/app/usage"
)

type guardFiles struct {
	arming  guard.Arming
	control guard.Control
	held    []guard.Held
}

func (f guardFiles) Arming() (guard.Arming, error)        { return f.arming, nil }
func (f guardFiles) GuardControl() (guard.Control, error) { return f.control, nil }
func (f guardFiles) HeldCalls() []guard.Held              { return f.held }
func (guardFiles) HookRanAt(string) time.Time             { return time.Time{} }
func (guardFiles) HookCalled(string) bool                 { return true }
func (guardFiles) Caller(guard.Control, usage.AccountRef, string, string) guard.Caller {
	return guard.Caller{}
}
func (guardFiles) HookProblem(usage.AccountRef) string       { return "" }
func (guardFiles) StatusLineProblem(usage.AccountRef) string { return "" }
func (guardFiles) LoggedSessions() []spend.Session           { return nil }

func TestTheGuardsMenuLineAndTitle(t *testing.T) {
	now := time.Date(2026, 3, 2, 1, 58, 0, 0, time.UTC)
	catalog := usage.Catalog{{ID: "claude", Handle: "claude", Name: "Claude", OnByDefault: true}}
	var held []guard.Held
	for _, session := range []string{"a", "b", "c", "d", "a"} {
		held = append(held, guard.Held{Session: session, Account: "claude:1", Since: now})
	}
	for _, c := range []struct {
		armed       bool
		percent     float64
		age         time.Duration
		held        []guard.Held
		line, title string
	}{
		{false, 91, 0, nil, "Guard off", ""},
		{true, 40, 0, nil, "Guard on", ""},
		{true, 86, 0, nil, "Guard on · near the limit", ""},
		{true, 40, time.Hour, nil, "Guard on · no readings", ""},
		{true, 91, 0, nil, "Guard on · paused until 03:10", "Paused 1h 12m"},
		{true, 91, time.Hour, held, "Guard on · 4 sessions held until 03:10", "Paused 1h 12m"},
	} {
		account := usage.Account{Identity: usage.Identity{ID: "claude:1", Provider: "claude"}, Limits: []usage.Limit{
			{
				Seconds:  usage.FiveHours,
				Percent:  &c.percent,
				ResetsAt: now.Add(72 * time.Minute),
				ReadAt:   now.Add(-c.age),
			},
		}}
		machine := host.Host{Now: func() time.Time { return now }}
		v := report.NewView(
			usage.Snapshot{Accounts: []usage.Account{account}},
			config.Defaults(catalog),
			catalog,
			machine.Now(),
		)
		entry := guard.NewJudge(new(forecast.Account)).
			Decide(guard.Entry{}, v.All[0], true, v.Settings.Guard, now).
			Entry
		g, err := guarding.Of(v).
			Guard(guardFiles{guard.Arming{All: c.armed}, guard.Control{Accounts: []guard.Entry{entry}}, c.held})
		if err != nil || g.Line() != c.line || g.Title("claude:1") != c.title || g.Title("claude:2") != "" {
			t.Errorf("got %q and %q (%v), want %q and %q", g.Line(), g.Title("claude:1"), err, c.line, c.title)
		}
	}
}

func TestHeldSessionsAreGivenTheirOwnAccountsTime(t *testing.T) {
	now := time.Date(2026, 3, 2, 2, 0, 0, 0, time.UTC)
	account := func(id string, wait time.Duration) guarding.GuardAccount {
		status := guard.Status{Account: id, Name: id, ResumeAt: new(now.Add(wait))}
		return guarding.GuardAccount{Status: status, Protection: guarding.ProtectionPaused}
	}
	g, err := guarding.Of(report.View{Now: now}).Guard(guardFiles{arming: guard.Arming{All: true}})
	same(t, err, nil)
	g.Accounts = []guarding.GuardAccount{account("claude:1", 10*time.Minute), account("claude:2", time.Hour)}
	g.Held = []guarding.HeldSession{{Account: "claude:1"}}
	same(t, g.Line(), "Guard on · 1 session held on claude:1 until 02:10")
}

func TestTheLineSaysWhichAccountIsPaused(t *testing.T) {
	now := time.Date(2026, 3, 2, 2, 0, 0, 0, time.UTC)
	g, err := guarding.Of(report.View{Now: now}).Guard(guardFiles{arming: guard.Arming{All: true}})
	same(t, err, nil)
	paused := guard.Status{Name: "Claude (work)", ResumeAt: new(now.Add(time.Hour)), ForReserve: true}
	g.Accounts = []guarding.GuardAccount{
		{Status: guard.Status{Name: "Claude"}, Protection: guarding.ProtectionOn},
		{Status: paused, Protection: guarding.ProtectionPaused},
	}
	same(t, g.Line(), "Guard on · Claude (work) paused until 03:00 for the reserve")
}

func same[T comparable](t *testing.T, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("got %v, want %v", got, want)
	}
}
