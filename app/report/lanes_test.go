package report_test

import (
	"errors"
	"testing"
	"time"

	"brimline/app/agent"
	"brimline/app/config"
	"brimline/app/host"
	"brimline/app/report"
	"brimline/app/usage"
)

// desk is someone with two Claude accounts, Claude running hot, and Codex with room.
type desk struct {
	now            time.Time
	accounts       []usage.Account
	settings       config.Settings
	client, folder string // of an MCP client
	env            []string
}

var deskCatalog = usage.Catalog{
	{ID: "claude", Handle: "claude", Name: "Claude", Tool: "Claude Code", OnByDefault: true, FolderVariable: "CLAUDE_CONFIG_DIR", Windows: []usage.Window{"session", "week"}},
	{ID: "chatgpt", Handle: "codex", Name: "Codex", Aliases: []string{"codex-mcp-client"}, OnByDefault: true, FolderVariable: "CODEX_HOME", Windows: []usage.Window{"session", "week"}},
	{ID: "grok", Handle: "grok", Name: "Grok", Windows: []usage.Window{"week"}},
}

func newDesk() *desk {
	d := &desk{now: time.Date(2026, 10, 1, 20, 54, 0, 0, time.UTC), settings: config.Defaults(deskCatalog)}
	add := func(provider, id, folder string, weekPercent float64, resetsIn time.Duration) {
		d.accounts = append(d.accounts, usage.Account{
			Identity: usage.Identity{ID: provider + ":" + id, Provider: provider, Email: id + "@example.com"},
			Folders:  []usage.Folder{{Path: folder}}, Status: usage.StatusOK,
			Limits: []usage.Limit{{
				Seconds: usage.OneWeek, Percent: &weekPercent, ResetsAt: d.now.Add(resetsIn),
				ReadAt: d.now.Add(-4 * time.Minute), Source: usage.SourceEndpoint,
			}},
		})
	}
	add("claude", "a1", "~/.claude", 62, 139*time.Hour)
	add("claude", "b2", "~/.claude-work", 100, 2*time.Hour)
	add("chatgpt", "c3", "~/.codex", 12, 146*time.Hour)
	add("grok", "d4", "~/.grok", 1, time.Hour)
	return d
}

func (d *desk) view() report.View {
	h := host.Host{Home: "/home/dev", Environ: d.env, Now: func() time.Time { return d.now }}
	return report.NewView(usage.Snapshot{UpdatedAt: d.now, Accounts: d.accounts}, d.settings, deskCatalog, d.now, agent.MCPCaller(d.client, d.folder, h, deskCatalog))
}

func same[T comparable](t *testing.T, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestSentences(t *testing.T) {
	v := newDesk().view()
	same(t, v.Status().Verdict.Sentence, "Claude: running hot. Codex has room, 12% used.")
	same(t, v.Status().RoomLine, "Room now: Codex, 12% of its week used, on pace, resets in 6d 2h.")
	same(t, v.Room().Line, "Codex has the most room now: 12% of its week used, on pace, resets in 6d 2h.")
	same(t, v.Room().Advice, "Claude: running hot. Move long or parallel work to Codex: 12% of its week used, on pace, resets in 6d 2h.")
	same(t, len(v.Status().Lanes), 3) // Grok is off
}

func TestWithNoRoomTheAdviceNamesTheSoonestReset(t *testing.T) {
	d := newDesk()
	d.settings.Accounts["chatgpt:c3"] = config.Account{Hidden: true}
	room := d.view().Room()
	same(t, room.RoomNow, nil)
	same(t, room.Advice, "Claude: running hot. No plan clearly has room now. The soonest reset is the week of Claude (work), in 2h.")
}

func TestWithNoRoomTheAdviceNamesAPlanWithoutALimit(t *testing.T) {
	d := newDesk()
	d.accounts[2].Limits, d.accounts[2].VerifiedAt = nil, d.now
	const noRoom = "No plan clearly has room now. The soonest reset is the week of Claude (work), in 2h."
	same(t, d.view().Room().RoomNow, nil)
	same(t, d.view().Room().Line, noRoom+" Worth a try, with no limit reported: Codex.")
	d.accounts[2].Blocked = true
	same(t, d.view().Room().Line, noRoom)
}

func TestAfterAResetTheFigureIsUnknownExceptForRanking(t *testing.T) {
	d := newDesk()
	d.now = d.now.Add(9 * time.Hour)
	d.accounts[1].Status = usage.StatusExpired
	v := d.view()

	account := v.Status().Lanes[1]
	same(t, account.UsedPercent, nil)
	same(t, account.Status, "NO DATA")
	same(t, account.Windows[0].State, "reset_passed")
	limit := v.Usage(v.Visible).Accounts[1].Limits[0]
	same(t, [2]float64{*limit.Percent, *limit.CurrentPercent}, [2]float64{100, 0})
	same(t, v.Room().RoomNow.Estimated, true)
	same(t, v.Room().Line, "Claude (work) probably has room: idle, and its week has reset since it was read 9h 4m ago.")
}

func TestTheMainPlanIsTheCallers(t *testing.T) {
	const inWork = "CLAUDE_CONFIG_DIR=/home/dev/.claude-work/"
	for name, c := range map[string]struct {
		change func(*desk)
		want   string
	}{
		"by default":             {func(*desk) {}, "claude"},
		"by the setting":         {func(d *desk) { d.settings.Main = "chatgpt:c3" }, "codex"},
		"by variable":            {func(d *desk) { d.settings.Main, d.env = "chatgpt:c3", []string{inWork} }, "claude:work"},
		"by registered folder":   {func(d *desk) { d.folder, d.env = "/home/dev/.codex", []string{inWork} }, "codex"},
		"by client":              {func(d *desk) { d.client, d.settings.Main = "claude-code", "chatgpt:c3" }, "claude"},
		"not another's variable": {func(d *desk) { d.client, d.env = "codex-mcp-client", []string{inWork} }, "codex"},
	} {
		t.Run(name, func(t *testing.T) {
			d := newDesk()
			c.change(d)
			same(t, *d.view().Verdict().Lane, c.want)
		})
	}
}

func TestALaneGoesByManyNames(t *testing.T) {
	v := newDesk().view()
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
	_, err := newDesk().view().Best(report.BestQuery{Window: "month"})
	same(t, err, error(usage.InputError(`Claude has no window "month"; choose from any, session, week`)))
}
