package spend_test

import (
	"encoding/csv"
	"fmt"
	"strings"
	"testing"
	"time"
	_ "time/tzdata" // the zones below, on a machine without them

	"brimline/app/agent"
	"brimline/app/report/spending"
	"brimline/app/setup/demo"
	"brimline/app/spend"
	"brimline/app/text"
	"brimline/app/usage"
	"brimline/cli"
	"brimline/tests/harness"
)

func TestClaudeRulesThatTheGeneratorLacks(t *testing.T) {
	t.Parallel()
	relayed := func(r reply) string { return strings.Replace(r.String(), `"requestId":"req",`, "", 1) }
	for name, c := range map[string]struct {
		lines string
		want  spend.Total
	}{
		"a reply on three lines, across midnight": {
			reply{
				id: "a", output: 9, at: "2027-01-01T23:59:59Z",
			}.String() + reply{id: "a", output: 9, at: "2027-01-02T00:00:01Z"}.String() +
				reply{id: "a", output: 159, at: "2027-01-02T00:00:02Z"}.String(),
			spend.Total{Requests: 1, Tokens: spend.Tokens{Output: 159}, USD: 0.00318}},
		"a relay that gives every reply one id": {
			relayed(reply{id: "a", output: 5, usage: `"input_tokens":1000,`}) + relayed(reply{
				id:     "a",
				output: 50,
				usage:  `"input_tokens":1000,`,
			}) +
				relayed(reply{id: "a", output: 50, usage: `"input_tokens":2000,`}),
			spend.Total{Requests: 2, Tokens: spend.Tokens{Input: 3000, Output: 100}, USD: 0.014}},
		"a compaction is extra, a message is not": {
			reply{
				id:     "a",
				output: 100,
				usage: `"iterations":[{"type":"compaction","output_tokens":900},{"type":"message",` +
					`"output_tokens":100}],`,
			}.String(),
			spend.Total{Requests: 2, Tokens: spend.Tokens{Output: 1000}, USD: 0.02}},
		"fast, in the US, with searches": {
			reply{
				id:     "a",
				output: 1000,
				usage:  `"speed":"fast","inference_geo":"us","server_tool_use":{"web_search_requests":3},`,
			}.String(),
			spend.Total{Requests: 1, Tokens: spend.Tokens{Output: 1000}, USD: 0.074}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			m := newMachine(t, noon)
			m.add(transcript, c.lines)
			same(t, m.total("claude", "--live"), c.want)
		})
	}
}

func TestDaysAreLocalInAnyZone(t *testing.T) {
	t.Parallel()
	m := newMachine(t, "2026-11-02T12:00:00Z")
	for i, stamp := range []string{
		"2026-11-01T03:59:00Z", "2026-11-01T18:14:59Z", "2026-11-01T18:15:00Z", "2026-11-01T18:30:00Z",
		"2026-11-02T04:59:00Z",
	} {
		m.add(transcript, reply{id: stamp, at: stamp, output: 1 << i}.String())
	}
	m.scan()
	for zone, want := range map[string]map[string]int64{
		"Asia/Kathmandu":   {"claude 2026-11-01": 3, "claude 2026-11-02": 28},
		"Asia/Kolkata":     {"claude 2026-11-01": 7, "claude 2026-11-02": 24},
		"America/New_York": {"claude 2026-10-31": 1, "claude 2026-11-01": 30}, // a day of 25 hours
	} {
		location, err := time.LoadLocation(zone)
		harness.Must(t, err)
		m.now = m.now.In(location)
		for range 2 { // before and after the app has noticed the change
			same(t, m.tokensBy(spending.ByDay), want)
			same(t, *m.spend().Total.Tokens.Today, want["claude 2026-11-02"])
			m.scan()
		}
	}
}

func TestPeriodsPlansAndMultiples(t *testing.T) {
	t.Parallel()
	m := newMachine(t, noon)
	m.SignInClaude(".claude", "solo", m.now.Add(time.Hour))
	m.SignInClaude(".claude-work", "team", m.now.Add(time.Hour))
	m.SignInCodex(".codex", "solo", m.now.Add(time.Hour)) // Plus, with no logs
	m.Write(".claude-api/.claude.json", `{"primaryApiKey":"made-up"}`)
	for _, day := range []string{"2027-01-02", "2026-12-27", "2026-12-26", "2026-12-04", "2026-12-03"} {
		m.add(transcript, reply{id: day, at: day + "T01:00:00Z", output: 1e6}.String())
	}
	m.add(".claude-work/projects/x/y.jsonl", reply{id: "work", output: 2e6}.String())
	m.add(".claude-api/projects/x/y.jsonl", reply{id: "key", output: 50e6}.String())
	work := usage.AccountID("claude", "uuid-team", "org-team")
	m.Configure(fmt.Sprintf(`{"providers":{"chatgpt":true},"accounts":{%q:{"plan_usd":25}}}`, work))
	m.scan()

	answer := m.spend()
	claude := providerNamed(t, answer, "claude")
	same(t, claude.APIValue, spending.Periods[float64]{Today: new(1060.0), Week: new(1080.0), Month: new(1120.0)})
	same(t, claude.Plan, spending.SpendPlan{Name: new("2 × Max 5x"), MonthlyUSD: new(125.0), Source: "user"})
	same(
		t,
		providerNamed(t, answer, "codex").Plan,
		spending.SpendPlan{Name: new("Plus"), MonthlyUSD: new(20.0), Source: "detected"},
	)
	// $80 and $120 of plan use, over $125 a month for 7 and 30 of 30.4375 days.
	total := answer.Total
	same(
		t,
		[]float64{*total.PlanMonthlyUSD, *total.PaidWeekUSD, *total.ValueMultipleWeek, *total.ValueMultipleMonth},
		[]float64{145, 33.35, 2.78, 0.97},
	)
	harness.Contains(t, answer.Note, "API key", "does charge")

	m.now = m.now.Add(24 * time.Hour) // with the app closed
	same(
		t,
		providerNamed(t, m.spend(), "claude").APIValue,
		spending.Periods[float64]{Today: new(0.0), Week: new(1060.0), Month: new(1100.0)},
	)
	harness.Contains(t, m.run(0, "spend").Stdout, "last read 1d ago")

	m.Configure(fmt.Sprintf(`{"accounts":{%q:{"hidden":true}}}`, work))
	same(t, *m.spend().Total.APIValue.Month, 1060)
}

func TestUseStaysWithWhoeverWasSignedIn(t *testing.T) {
	t.Parallel()
	m := newMachine(t, noon)
	for i, user := range []string{"", "solo", "team"} {
		if user != "" {
			m.signInClaude(".claude", user)
		}
		m.add(transcript, reply{id: "by " + user, at: m.later(), output: 1 << i}.String())
		m.scan()
	}
	m.forgetCursors()
	same(t, m.tokensBy(spending.ByAccount, "--live"), map[string]int64{
		"claude " + usage.AccountID("claude", "uuid-solo", "org-solo"): 2,
		"claude " + usage.AccountID(
			"claude",
			"uuid-team",
			"org-team",
		): 1 + 4, // use by nobody known goes with the folder
	})
}

func TestActivity(t *testing.T) {
	t.Parallel()
	m := newMachine(t, "2027-01-02T02:00:00Z")
	m.Write("code/shop/.git/HEAD", "")
	m.Write("trees/fix/.git", "gitdir: "+m.Path("code/shop/.git/worktrees/fix")+"\n")
	for _, r := range []reply{
		{session: "busy", at: "2026-12-30T09:00:00Z", output: 1e6, cwd: m.Path("code/shop/web")},
		{session: "busy", at: "2027-01-02T01:10:00Z", output: 100_000, cwd: m.Path("trees/fix/web")},
		{session: "busy", at: "2027-01-02T01:50:00Z", output: 82_000, cwd: m.Path("code/shop/.claude/worktrees/gone")},
		{session: "unpriced", at: "2027-01-02T01:55:00Z", output: 7, cwd: m.Dir, model: "claude-new-9"},
		{session: "last night", at: "2027-01-01T21:30:00Z", output: 1e6, cwd: "/src/api"},
		{session: "over", at: "2027-01-01T20:30:00Z", output: 1e6, cwd: "/src/api"},
	} {
		r.id = r.at
		m.add(transcript, r.String())
	}
	m.scan()
	describe := func(a spending.Activity) (lines []string) {
		for _, s := range a.Sessions {
			lines = append(
				lines,
				fmt.Sprint(
					s.ID,
					" ",
					s.Place(),
					" ",
					s.StartedAt.Day(),
					" ",
					s.Tokens,
					" ",
					text.Value(s.APIValueUSD),
					" ",
					text.Value(s.USDPerHour),
				),
			)
		}
		return lines
	}
	same(
		t,
		describe(m.activity()),
		[]string{
			"unpriced ~ 2 7 unpriced unpriced",
			"busy shop 30 1182000 $24 $3.64",
			"last night api 1 1000000 $20 $0",
		},
	)
	same(t, m.activity("--live"), m.activity())
	same(
		t,
		m.activity().Groups,
		[]spending.ToolGroup{
			{Provider: "claude", ToolName: "Claude", Sessions: 3, Tokens: 2182007, APIValueUSD: new(43.64)},
		},
	)
	same(t, m.tokensBy(spending.ByProject)["claude shop"], 1182000)
	app := m.app(cli.Streams{})
	view, err := app.View(agent.Caller{})
	harness.Must(t, err)
	same(t, spending.Of(view).SpendLine(app.Ledger), "Today $3.64+ API value · shop $3.64/h")

	m.now = m.now.Add(40 * time.Minute) // with the app closed
	same(t, describe(m.activity())[1:], []string{"busy shop 30 1182000 $24 $1.64"})
}

func TestNamesCannotActOnATerminalOrASpreadsheet(t *testing.T) {
	t.Parallel()
	m := newMachine(t, noon)
	m.add(
		transcript,
		reply{
			id:      "a",
			output:  1,
			cwd:     `/src/=SUM(1,2);@x\u001b[2J\u202e`,
			model:   `-claude-\u009b31m\r\n`,
			session: `\u001b]0;x\u0007`,
		}.String(),
	)
	m.scan()
	for _, args := range [][]string{{"spend", "--by", "project,model"}, {"activity"}} {
		harness.Lacks(t, m.run(0, args...).Stdout, "\x1b", "\u009b", "\u202e", "\r", "\a")
	}
	records, err := csv.NewReader(strings.NewReader(m.run(0, "spend", "--by", "project,model", "--csv").Stdout)).
		ReadAll()
	harness.Must(t, err)
	same(t, records[1], []string{"claude", "'=SUM(1,2);'@x[2J", "'-claude-31m", "1", "0", "0", "0", "0", "1", "", "1"})
}

func TestQuestionsThatCannotBeAnswered(t *testing.T) {
	t.Parallel()
	m := newMachine(t, noon)
	harness.Contains(t, m.run(3, "activity").Stderr, "--live")
	same(t, harness.Decode[spending.Spend](t, m.run(3, "spend", "--json").Stdout).Total.Tokens.Today, nil)
	same(t, m.run(3, "spend", "--csv").Stdout, "")
	harness.Contains(t, m.run(2, "spend", "--by", "week").Stderr, `"week"`, "day, model")
	m.run(2, "spend", "--days", "0")
	m.run(2, "spend", "--csv", "--json")
	same(t, len(filesIn(t, m.Data())), 1)
}

func TestTheDemosLogsAreReadLikeRealOnes(t *testing.T) {
	t.Parallel()
	m := newMachine(t, noon)
	m.Write(".claude-work/.claude.json", "{}")
	harness.Must(t, demo.WriteLogs(m.Dir, m.now))
	answer := m.spend("--live", "--by", "account")
	same(t, len(answer.Rows), 5)
	for _, row := range answer.Rows {
		same(t, row.UnpricedTokens, 0)
	}
	same(t, answer.SkippedLines, 0)
	same(t, m.activity("--live").TopBurner.Place(), "storefront")
}

func TestAnIdlePlanIsPaidForToo(t *testing.T) {
	t.Parallel()
	m := newMachine(t, noon)
	m.SignInClaude(".claude", "solo", m.now.Add(time.Hour))
	m.SignInClaude(".claude-work", "team", m.now.Add(time.Hour))
	m.add(transcript, reply{id: "one", output: 10e6}.String())
	m.scan()
	// $200 of use, over two plans of $100 for 30 of 30.4375 days.
	same(t, *providerNamed(t, m.spend(), "claude").ValueMultiple, 1.01)
}

func TestAHiddenAccountsUseStaysHiddenAfterItSignsOut(t *testing.T) {
	t.Parallel()
	m := newMachine(t, noon)
	m.SignInClaude(".claude", "solo", m.now.Add(time.Hour))
	m.add(transcript, reply{id: "one", output: 1e6}.String())
	m.scan()
	m.Configure(fmt.Sprintf(`{"accounts":{%q:{"hidden":true}}}`, usage.AccountID("claude", "uuid-solo", "org-solo")))
	m.Write(".claude.json", "{}")
	m.Write(".claude/.credentials.json", "{}")
	m.scan()
	harness.Lacks(t, m.run(0, "spend", "--by", "project").Stdout+m.run(0, "activity").Stdout, "shop")
}
