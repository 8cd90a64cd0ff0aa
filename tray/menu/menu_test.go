package menu_test

import (
	"slices"
	"strings"
	"testing"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"brimline/app/config"
	"brimline/app/host"
	"brimline/app/report"
	"brimline/app/usage"
	"brimline/tray/icon"
	"brimline/tray/menu"
)

const day = 24 * time.Hour

// now is a Monday.
var now = time.Date(2026, time.March, 2, 12, 0, 0, 0, time.UTC)

var catalog = usage.Catalog{
	{
		ID:          "claude",
		Handle:      "claude",
		Name:        "Claude",
		Tool:        "Claude Code",
		Command:     "agent",
		OnByDefault: true,
		Windows:     []usage.Window{usage.WindowWeek},
	},
	{
		ID:          "chatgpt",
		Handle:      "codex",
		Name:        "Codex",
		Tool:        "Codex",
		Command:     "agent",
		OnByDefault: true,
		Windows:     []usage.Window{usage.WindowWeek},
	},
}

func limit(seconds int64, percent float64, resetsIn time.Duration) usage.Limit {
	return usage.Limit{
		Seconds:  seconds,
		Percent:  &percent,
		ResetsAt: now.Add(resetsIn),
		ReadAt:   now.Add(-2 * time.Minute),
		Source:   usage.SourceEndpoint,
	}
}

func week(percent float64) usage.Limit { return limit(usage.OneWeek, percent, 7*day/2) }

func account(provider string, limits ...usage.Limit) usage.Account {
	return usage.Account{
		Identity: usage.Identity{ID: provider + ":1", Provider: provider},
		Status:   usage.StatusOK,
		Limits:   limits,
	}
}

func state(accounts ...usage.Account) menu.State {
	clock := host.Host{Now: func() time.Time { return now }}
	return menu.State{
		View: report.NewView(
			usage.Snapshot{Accounts: accounts},
			config.Defaults(catalog),
			catalog,
			clock.Now(),
		),
	}
}

func lines(m menu.Menu) []string {
	var texts []string
	for _, row := range m.Rows {
		texts = append(texts, row.Text)
	}
	return texts
}

func accountRow(m menu.Menu) menu.Row {
	return m.Rows[slices.IndexFunc(m.Rows, func(r menu.Row) bool { return r.Kind == menu.Account })]
}

func TestLayout(t *testing.T) {
	claude := account("claude", limit(usage.FiveHours, 20, 72*time.Minute), week(70))
	claude.Plan = "Max 5x"
	claude.Wallet = &usage.Wallet{
		Enabled:  true,
		Used:     new(7.63),
		Limit:    new(20.0),
		Currency: new("EUR"),
	}
	codex := account("chatgpt", limit(usage.OneWeek, 12, 6*day))
	codex.Email = "solo@example.com"
	codex.Organization = "Example Org"
	codex.Plan = "Plus"
	codex.Folders = []usage.Folder{
		{Path: "~/.codex"},
	}
	codex.Wallet = &usage.Wallet{Enabled: true, Used: new(0.0)} // not in use
	s := state(claude, codex)
	s.Spend = "Today $23 API value"
	m := menu.Build(s)

	// 70% in three and a half days leaves a day and a half.
	diff := cmp.Diff([]string{
		"Claude is running hot · Codex has room",
		"",
		"Claude · Max 5x",
		"5h 20% used · resets in 1h 12m",
		"Week 70% used · empty Wed 00:00",
		"Extra usage: 7.63 of 20.00 EUR used",
		"",
		"Codex · week 12% · use next",
		"",
		"Today $23 API value",
		"",
		"Dashboard…",
		"Agents",
		"Refresh (read 2m ago)",
		"Settings…",
		"Quit Brimline",
	}, lines(m))
	if diff != "" {
		t.Error(diff)
	}
	toCodex := menu.Action{Verb: menu.OpenDashboard, Object: codex.ID}
	diff = cmp.Diff([]menu.Item{
		{Text: "solo@example.com · Example Org · Plus", Action: toCodex},
		{Text: "Week 12% used · resets in 6d", Action: toCodex},
		{Text: "Read 2m ago · ~/.codex", Action: toCodex},
	}, accountRow(m).Items)
	if diff != "" {
		t.Error(diff)
	}
	for _, row := range m.Rows {
		if (row.Kind == menu.Plain || row.Kind == menu.Window) && row.Action.Verb == menu.Nothing {
			t.Errorf("a click on %q does nothing", row.Text)
		}
	}
	want := (icon.Bars{Short: icon.NewLevel(20, icon.Calm), Long: icon.NewLevel(70, icon.Warning)})
	if m.Icon != want ||
		m.Title != "70%" ||
		!m.Icon.InTrouble() {
		t.Errorf("title %q, icon %+v", m.Title, m.Icon)
	}
}

func TestBankedResetsComeForwardOnceThePlanIsSpent(t *testing.T) {
	for percent, want := range map[float64]string{
		12:  "Codex · week 12% · use next",
		100: "Codex · week 100% · spent · 2 limit resets banked",
	} {
		codex := account("chatgpt", week(percent))
		codex.BankedResets = 2
		row := accountRow(menu.Build(state(account("claude", week(80)), codex)))
		if row.Text != want || row.Items[1].Text != "2 limit resets banked, to redeem in Codex" {
			t.Errorf("%+v", row)
		}
	}
}

func TestPinnedPlansShareTheTitle(t *testing.T) {
	s := state(account("claude", limit(usage.FiveHours, 85, time.Hour), week(50)), account("chatgpt", week(12)))
	s.View.Visible[1].Name = "Codex (<b>)"
	for want, pinned := range map[string][]string{
		"5h 85%":                          {"gone"},
		"Codex (<b>) 12% · Claude 5h 85%": {"codex", "claude:1", "claude"},
	} {
		s.View.Settings.Pinned = pinned
		m := menu.Build(s)
		if m.Title != want || strings.Contains(m.Tooltip, "<") {
			t.Errorf("pinning %q gives the title %q and the tooltip %q", pinned, m.Title, m.Tooltip)
		}
	}
}

func TestRowsThatComeAndGoNeedNoNewMenu(t *testing.T) {
	unread := account("claude")
	unread.Status = usage.StatusPending
	before := state(unread, account("chatgpt", week(12)))
	before.Spend = "Today $1.00 API value"
	slots := menu.Slots(menu.Build(before).Rows)

	read := account("claude", limit(usage.FiveHours, 20, time.Hour), week(50))
	read.Status = usage.StatusUnavailable
	read.Message = strings.Repeat("word ", 30)
	after := state(read, account("claude", week(1)), account("chatgpt", week(12)))
	after.View.Visible[1].ID = "claude:2"
	after.Spend = before.Spend
	after.Faults = []menu.Fault{{Title: "Fault", Detail: "cause"}}
	rows := menu.Build(after).Rows
	places, fits := menu.Place(rows, slots)
	shown := slices.DeleteFunc(
		places,
		func(r *menu.Row) bool { return r == nil },
	)
	if !fits ||
		len(shown) != len(rows) {
		t.Errorf("%d of %d rows found a slot", len(shown), len(rows))
	}
	if _, fits := menu.Place(menu.Build(state()).Rows, slots); fits {
		t.Error("separators were left with nothing between them")
	}
}

func TestAnAccountsRowAndTitle(t *testing.T) {
	with := func(status usage.Status, limits ...usage.Limit) usage.Account {
		a := account("claude", limits...)
		a.Status = status
		return a
	}
	old := week(38)
	old.ReadAt = now.Add(-42 * time.Minute)
	throttled := with(usage.StatusUnavailable, week(50))
	blocked := with(usage.StatusOK, week(50))
	walletOnly := with(usage.StatusOK)
	throttled.RetryAt = now.Add(5 * time.Minute)
	blocked.Blocked = true
	walletOnly.Wallet = &usage.Wallet{Enabled: true, Used: new(3.0), Currency: new("USD")}

	for _, c := range []struct {
		account                         usage.Account
		title, verdict, asMain, asOther string
	}{
		{with(usage.StatusOK, week(50)), "50%", "Claude is on pace",
			"Claude|Week 50% used · resets in 3d 12h", "Claude · week 50% · use next"},
		{with(usage.StatusOK, week(1)), "1%", "Claude has room to spare",
			"Claude|Week 1% used · resets in 3d 12h", "Claude · week 1% · use next"},
		{with(usage.StatusOK, limit(usage.FiveHours, 96, 72*time.Minute), week(50)), "5h 96%",
			"Claude is almost spent · no plan has room",
			"Claude|5h 96% used · almost spent · resets in 1h 12m", "Claude · 5h 96% · week 50% · almost spent"},
		{with(usage.StatusOK, old), "38%?", "Claude: last read 42m ago",
			"Claude · read 42m ago|Week 38% used · resets in 3d 12h", "Claude · week 38% · read 42m ago"},
		{with(usage.StatusOK, limit(usage.OneWeek, 99, -time.Minute)), "", "Claude: reset passed, not read since",
			"Claude · reset passed, not read since|Week · reset passed", "Claude · reset passed, not read since"},
		{with(usage.StatusPending), "", "Claude: not read yet", "Claude · not read yet|", "Claude · not read yet"},
		{with(usage.StatusReconnect), "", "Claude: sign-in refused",
			"Claude · sign-in refused, sign in to Claude Code|",
			"Claude · sign-in refused, sign in to Claude Code"},
		{throttled, "50%", "Claude is on pace",
			"Claude · unavailable, retry at 12:05|Week 50% used · resets in 3d 12h",
			"Claude · week 50% · use next"},
		{blocked, "50%", "Claude is blocked by the provider · no plan has room",
			"Claude · blocked|Week 50% used · blocked by the provider · resets in 3d 12h",
			"Claude · week 50% · blocked"},
		{walletOnly, "", "Claude: no limit reported",
			"Claude · no limit reported|Extra usage: 3.00 USD used, no cap",
			"Claude · extra usage 3.00 USD used, no cap"},
	} {
		m := menu.Build(state(c.account))
		beside := state(c.account, account("chatgpt", week(100)))
		beside.View.Settings.Main = "codex"
		got := []string{m.Title, m.Rows[0].Text, strings.Join(lines(m)[2:4], "|"), accountRow(menu.Build(beside)).Text}
		diff := cmp.Diff([]string{c.title, c.verdict, c.asMain, c.asOther}, got)
		if diff != "" {
			t.Error(diff)
		}
	}
}

func TestSamplesAreLabelled(t *testing.T) {
	s := state(account("claude", week(50)))
	s.Samples = true
	m := menu.Build(s)
	if m.Title != "50% (sample)" || !strings.HasPrefix(m.Rows[0].Text, "Sample data") {
		t.Errorf("%q: %q", m.Title, lines(m))
	}
}

func TestAnyMessageBecomesShortLinesOfText(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		s := state()
		s.Faults = []menu.Fault{
			{
				Title: "Fault",
				Detail: strings.Repeat(
					rapid.String().Draw(t, "text"),
					rapid.IntRange(1, 50).Draw(t, "times"),
				) + "\xff.",
			},
		}
		for _, item := range menu.Build(s).Rows[0].Items {
			if !utf8.ValidString(item.Text) || strings.ContainsFunc(item.Text, unicode.IsControl) {
				t.Fatalf("the line %q", item.Text)
			}
		}
	})
	s := state()
	s.Faults = []menu.Fault{{Detail: strings.Repeat("word ", 1000)}}
	items := menu.Build(s).Rows[0].Items
	if len(items) != 10 || len(items[0].Text) > 60 {
		t.Errorf("%d lines, such as %q", len(items), items[0].Text)
	}
}
