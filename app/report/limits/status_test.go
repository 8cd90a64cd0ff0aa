package limits_test

import (
	"errors"
	"strings"
	"testing"
	"time"

	"brimline/app/agent"
	"brimline/app/config"
	"brimline/app/host"
	"brimline/app/report"
	"brimline/app/report/limits"
	"brimline/app/usage"
)

// user is someone with two Claude accounts, Claude running hot, and Codex with room.
type user struct {
	now            time.Time
	accounts       []usage.Account
	settings       config.Settings
	client, folder string // of an MCP client
	env            []string
}

var testCatalog = usage.Catalog{
	{
		ID:             "claude",
		Handle:         "claude",
		Name:           "Claude",
		Tool:           "Claude Code",
		Command:        "claude",
		OnByDefault:    true,
		FolderVariable: "CLAUDE_CONFIG_DIR",
		Windows:        []usage.Window{"session", "week"},
	},
	{
		ID:             "chatgpt",
		Handle:         "codex",
		Name:           "Codex",
		Command:        "codex",
		Aliases:        []string{"codex-mcp-client"},
		OnByDefault:    true,
		FolderVariable: "CODEX_HOME",
		Windows:        []usage.Window{"session", "week"},
	},
	{ID: "grok", Handle: "grok", Name: "Grok", Windows: []usage.Window{"week"}},
}

func newUser() *user {
	u := &user{now: time.Date(2026, 10, 1, 20, 54, 0, 0, time.UTC), settings: config.Defaults(testCatalog)}
	add := func(provider, id, folder string, weekPercent float64, resetsIn time.Duration) {
		u.accounts = append(u.accounts, usage.Account{
			Identity: usage.Identity{ID: provider + ":" + id, Provider: provider, Email: id + "@example.com"},
			Folders:  []usage.Folder{{Path: folder, Default: !strings.Contains(folder, "-")}}, Status: usage.StatusOK,
			Limits: []usage.Limit{{
				Seconds: usage.OneWeek, Percent: &weekPercent, ResetsAt: u.now.Add(resetsIn),
				ReadAt: u.now.Add(-4 * time.Minute), Source: usage.SourceEndpoint,
			}},
		})
	}
	add("claude", "a1", "~/.claude", 62, 139*time.Hour)
	add("claude", "b2", "~/.claude-work", 100, 2*time.Hour)
	add("chatgpt", "c3", "~/.codex", 12, 146*time.Hour)
	add("grok", "d4", "~/.grok", 1, time.Hour)
	return u
}

func (u *user) view() report.View {
	h := host.Host{Home: "/home/dev", Environ: u.env, Now: func() time.Time { return u.now }}
	snapshot := usage.Snapshot{UpdatedAt: u.now, Accounts: u.accounts}
	v := report.NewView(snapshot, u.settings, testCatalog, u.now)
	directory := agent.Directory{Host: h, Catalog: testCatalog, Settings: u.settings, Accounts: v.All}
	if account, found := directory.AccountOf(agent.MCPCaller(u.client, u.folder, h, testCatalog)); found {
		return v.WithCaller(report.Caller{Account: &account})
	}
	return v
}

func same[T comparable](t *testing.T, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestSentences(t *testing.T) {
	const codex = "12% of its week used, on pace, resets in 6d 2h"
	const move = ". Move long or parallel work there with `codex`."
	v := newUser().view()
	same(
		t,
		limits.Of(v).Status().Verdict.Sentence,
		"Claude: week running hot, empty Fri 14:40. Codex has room, 12% used.",
	)
	same(t, limits.Of(v).Status().RoomLine, "Room now: Codex, "+codex+move)
	same(t, limits.Of(v).Room().Line, "Codex has room: "+codex+move)
	same(
		t,
		limits.Of(v).Room().Advice,
		"Claude's week runs out in 17h 46m at this pace. It has 38 points left of its week "+
			"until Wed 15:54. Hand long or parallel work over to Codex ("+codex+") with `codex`.",
	)
	same(t, len(limits.Of(v).Status().Lanes), 3) // Grok is off
}

func TestWithNoRoomTheAdviceNamesWhatFitsAndWhenThereWillBe(t *testing.T) {
	u := newUser()
	u.accounts[0].Limits[0].Percent = new(88.0) // A week holds 5 windows, so 12 points of it are 60 of one.
	u.accounts[2].Limits = nil
	u.accounts[2].VerifiedAt = u.now
	const forLongWork = " room for long work now. A job of up to 60 points of a 5-hour window fits on Claude. " +
		"Claude (work) will have room in 2h, at 22:54."
	same(t, limits.Of(u.view()).Room().RoomNow, nil)
	same(t, limits.Of(u.view()).Room().Action, "keep_small")
	const worthATry = " Worth a try, with no limit reported: Codex."
	same(t, limits.Of(u.view()).Room().Line, "No plan is known to have"+forLongWork+worthATry)
	u.accounts[2].Blocked = true
	same(t, limits.Of(u.view()).Room().Line, "No plan has"+forLongWork)
}

func TestWorkIsNeverMovedToAKeyThatIsCharged(t *testing.T) {
	u := newUser()
	u.accounts[2].APIKey = true
	same(t, limits.Of(u.view()).Room().RoomNow, nil)
	asked, _ := u.view().Only("codex")
	same(t, limits.Of(asked).Room().RoomNow.Lane, "codex")
}

func TestAfterAResetTheFigureIsUnknownExceptForRanking(t *testing.T) {
	u := newUser()
	u.now = u.now.Add(9 * time.Hour)
	u.accounts[1].Status = usage.StatusExpired
	v := u.view()

	account := limits.Of(v).Status().Lanes[1]
	same(t, account.UsedPercent, nil)
	same(t, account.Status, "NO DATA")
	same(t, account.Windows[0].State, "reset_passed")
	limit := limits.Of(v).Usage(v.Visible).Accounts[1].Limits[0]
	same(t, [2]float64{*limit.Percent, *limit.CurrentPercent}, [2]float64{100, 0})
	same(t, limits.Of(v).Room().RoomNow.Estimated, true)
	same(
		t,
		limits.Of(v).Room().Line,
		"Claude (work) probably has room: idle, and its week has reset since it was read "+
			"9h 4m ago. Move long or parallel work there with `CLAUDE_CONFIG_DIR=~/.claude-work claude`.",
	)
}

func TestTheMainPlanIsTheCallers(t *testing.T) {
	const inWork = "CLAUDE_CONFIG_DIR=/home/dev/.claude-work/"
	for name, c := range map[string]struct {
		change func(*user)
		want   string
	}{
		"by default":     {func(*user) {}, "claude"},
		"by the setting": {func(u *user) { u.settings.Main = "chatgpt:c3" }, "codex"},
		"by variable": {func(u *user) {
			u.settings.Main = "chatgpt:c3"
			u.env = []string{inWork}
		}, "claude:work"},
		"by registered folder": {func(u *user) {
			u.folder = "/home/dev/.codex"
			u.env = []string{inWork}
		}, "codex"},
		"by client": {func(u *user) {
			u.client = "claude-code"
			u.settings.Main = "chatgpt:c3"
		}, "claude"},
		"not another's variable": {func(u *user) {
			u.client = "codex-mcp-client"
			u.env = []string{inWork}
		}, "codex"},
	} {
		t.Run(name, func(t *testing.T) {
			u := newUser()
			c.change(u)
			same(t, *limits.Of(u.view()).Verdict().Lane, c.want)
		})
	}
}

func TestAnAccountGoesByManyNames(t *testing.T) {
	v := newUser().view()
	for name, want := range map[string]string{
		"Claude Code": "claude", "ChatGPT": "codex", "CODEX": "codex", "claude:work": "claude:work",
		"Claude (work)": "claude:work", "b2@example.com": "claude:work", "claude:b2": "claude:work",
		"grok": "", "claude:home": "", "nonesuch": "",
	} {
		account, err := v.Find(name)
		if _, refused := errors.AsType[usage.InputError](err); account.Handle != want || refused != (want == "") {
			t.Errorf("%q: got %q, %v", name, account.Handle, err)
		}
	}
}

func TestBestRefusesAWindowThatTheProviderLacks(t *testing.T) {
	_, err := limits.Of(newUser().view()).Best(limits.BestQuery{Window: "month"})
	same(t, err, error(usage.InputError(`Claude has no window "month"; choose from any, session, week`)))
}
