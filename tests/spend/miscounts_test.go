package spend_test

import (
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"brimline/app/report/spending"
	"brimline/app/spend"
	"brimline/cli"
	"brimline/tests/harness"
)

// miscounts are homes in testdata/miscounts that 0.1.0 got wrong. Each has the ledger that 0.1.0 made of it, unless
// that was empty.
var miscounts = []struct {
	home, provider   string
	requests, tokens int64
}{
	{"codex-paginated-without-records", "codex", 1, 1050},
	{"codex-child-one-header", "codex", 3, 3150},
	{"codex-child-migrated", "codex", 3, 3150},
	{"grok-subagent", "grok", 3, 3150},
	{"claude-fallback", "claude", 2, 2250},
	{"claude-relay-estimate", "claude", 1, 29_200},
	{"claude-midnight", "claude", 2, 169},
}

func TestMiscountsAreRightAfreshAndInALedgerOfTheFirstRelease(t *testing.T) {
	t.Parallel()
	for _, c := range miscounts {
		for _, start := range []string{"afresh", "upgraded", "line by line"} {
			t.Run(c.home+" "+start, func(t *testing.T) {
				t.Parallel()
				m := newMachine(t, noon)
				for name, content := range filesIn(t, "testdata/miscounts/"+c.home) {
					if stored, isLedger := strings.CutPrefix(name, "0.1.0/"); !isLedger && start != "line by line" {
						m.Write(name, content)
					} else if isLedger && start == "upgraded" {
						m.Write(m.Data(stored), content)
					} else if !isLedger && c.provider == "grok" && strings.Contains(name, "/child/") {
						m.Write(name, content) // a subagent ends before its parent's turn
					}
				}
				m.total(c.provider, "--live")
				for name, content := range filesIn(t, "testdata/miscounts/"+c.home) {
					if _, err := os.Stat(m.Path(name)); err == nil || strings.HasPrefix(name, "0.1.0/") {
						continue
					}
					for line := range strings.Lines(content) {
						m.add(name, line)
						m.scanner = nil
						m.scan()
					}
				}
				live := m.total(c.provider, "--live")
				m.scan()
				same(t, []int64{live.Requests, live.Sum()}, []int64{c.requests, c.tokens})
				same(t, m.total(c.provider), live)
				same(t, m.spend().Warnings, []string{})
			})
		}
	}
}

func TestMendingKeepsRequestsWhoseLogsAreGoneAndSurvivesAKill(t *testing.T) {
	t.Parallel()
	const home, old = "miscounts/claude-midnight/", "miscounts/claude-midnight/0.1.0/ledger/"
	m := newMachine(t, noon)
	m.copySamples(home+".claude", ".claude")
	m.copySamples(old, ".local/share/brimline/ledger")
	m.Write(
		m.Data("ledger/2026-12-31.day"),
		sample(t, "../../formats/testdata/v1/ledger/2026-12-31.day"),
	) // 1,000 tokens, with no log
	m.scan()
	same(t, m.total("claude").Sum(), 1169)

	// A kill in the migration leaves any of the day files, and no summary.
	for _, day := range []string{"2027-01-01.day", "2027-01-02.day"} {
		m.Write(m.Data("ledger", day), sample(t, old+day))
		harness.Must(t, os.RemoveAll(m.Data("spend")))
		m.scanner = nil
		m.scan()
		same(t, m.total("claude").Sum(), 1169)
	}
}

func TestMendingKeepsTheAccountWhereTheLogNamesNobody(t *testing.T) {
	t.Parallel()
	m := newMachine(t, noon)
	m.signInClaude(".claude", "bob")
	m.copySamples("miscounts/claude-fallback/.claude", ".claude")
	m.copySamples(
		"miscounts/claude-fallback/0.1.0/ledger",
		".local/share/brimline/ledger",
	) // counted while Ann was signed in
	m.scan()
	same(t, m.tokensBy(spending.ByAccount), map[string]int64{claudeAccount("ann"): 2250})
}

func TestGroksSubagentIsPartOfItsParentsSessionAndValue(t *testing.T) {
	t.Parallel()
	m := newMachine(t, noon)
	m.copySamples("miscounts/grok-subagent/.grok", ".grok")
	m.scan()
	same(t, m.total("grok").USD, 0.03)
	same(t, m.agents(), map[string]int64{"parent/": 1050, "parent/child": 2100})
}

func TestAGrokSubagentThatOutlastsTheTurnIsExtra(t *testing.T) {
	t.Parallel()
	const parent = ".grok/sessions/%2Fp/parent/updates.jsonl"
	m := newMachine(t, noon)
	m.copySamples("miscounts/grok-subagent/.grok", ".grok")
	lines := strings.SplitAfter(m.Read(parent), "\n")
	m.Write(parent, lines[0]+lines[2]+lines[1])
	same(t, m.total("grok", "--live").Sum(), 5250)
}

func TestAModelsRefusalSpendsOnlyItsWeek(t *testing.T) {
	t.Parallel()
	m := newMachine(t, "2027-01-02T13:00:00Z")
	m.copySamples("miscounts/claude-model-refusal/.claude", ".claude")
	same(t, loggedLimits(m.scan()), []string{"Fable week 100 1799325837@12:43:57"})
}

func TestNewModelsAndTiersArePriced(t *testing.T) {
	t.Parallel()
	prices, err := newMachine(t, noon).app(cli.Streams{}).Ledger.Prices()
	harness.Must(t, err)
	for name, want := range map[string]float64{ // a million output tokens, on 2026-07-01
		"gpt-6.3-astra": 40, "gpt-5.2": 14, "gpt-5.6-sol": 30, "gpt-5.6-terra": 15, "gpt-5.6-luna": 6,
		"claude-opus-4-8 fast":   50,
		"claude-opus-5-6 fast":   40,
		"claude-mythos-5-2 fast": 80,
		"claude-opus-4-6 fast":   150,
		"claude-mythos-5-1":      50, "claude-mythos-5": 50, "claude-sonnet-4-20250514": 15,
		"gemini-4-hydrogen": 7.5, "gemini-3.1-pro-preview-customtools": 12,
	} {
		model, tier, _ := strings.Cut(name, " ")
		got, _ := prices.Tariff(&spend.Label{Model: model, Tier: tier}, spend.DayOf(at(t, "2026-07-01T00:00:00Z"))).
			Value(spend.Event{Tokens: spend.Tokens{Output: 1e6}})
		same(t, fmt.Sprint(name, " ", got), fmt.Sprint(name, " ", want))
	}
}

func TestARestoredBackupIsBroughtUpToDate(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		suffix  string
		running bool
	}{
		"database":            {"ledger.db", false},
		"database, running":   {"ledger.db", true},
		"everything":          {"", false},
		"everything, running": {"", true},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			m := newMachine(t, noon)
			work := func(from, to int) {
				for i := from; i < to; i++ {
					m.add(
						fmt.Sprintf(".claude/projects/shop/%d.jsonl", i/150),
						reply{id: fmt.Sprint(i), output: 1}.String(),
					)
				}
				m.now = m.now.Add(5 * time.Second)
				_, err := m.tryScan(false)
				harness.Must(t, err)
			}
			work(0, 100)
			backup := filesIn(t, m.Data())
			work(100, 200)
			for name, content := range backup {
				if strings.HasSuffix(name, c.suffix) {
					m.Write(m.Data(name), content)
				}
			}
			if !c.running {
				m.scanner = nil
			}
			same(t, m.total("claude", "--live").Requests, 200)
			work(200, 301)
			same(t, m.total("claude").Requests, 301)
		})
	}
}

func TestALogWithRepliesButNoTokensIsReported(t *testing.T) {
	t.Parallel()
	for _, c := range []struct{ log, sample, client string }{
		{".codex/sessions/a.jsonl", "miscounts/codex-new-format.jsonl", "1 log of Codex 0.190.0"},
		{transcript, "claude/aaaaaaaa-0000-4000-8000-000000000001.jsonl", "1 log of Claude Code 2.1.358"},
		{".gemini/tmp/a/chats/a.json", "gemini/legacy-session.json", "Gemini CLI"},
		{".grok/sessions/a/b/updates.jsonl", "grok/updates.jsonl", "Grok CLI"},
	} {
		t.Run(c.client, func(t *testing.T) {
			t.Parallel()
			m := newMachine(t, noon)
			m.write(c.log, strings.NewReplacer(`"usage"`, `"used"`, `"tokens"`, `"used"`).Replace(sample(t, c.sample)))
			m.scan()
			harness.Contains(t, m.run(0, "spend").Stdout, c.client, "too low")
			same(t, len(m.spend().Warnings), 1)
			var out strings.Builder
			m.app(cli.Streams{Out: &out, Err: &out}).Execute([]string{"doctor"})
			harness.Contains(t, out.String(), c.client)
		})
	}
}

func TestAReplyIsReportedWithHowLongItTook(t *testing.T) {
	t.Parallel()
	const asked, answered = `"timestamp":"2027-01-02T11:48:30Z"`, `"timestamp":"2027-01-02T11:50:00Z"`
	for log, lines := range map[string]string{
		transcript: `{"type":"user",` + asked + "}\n" + reply{
			id: "a", output: 1, at: "2027-01-02T11:48:40Z",
		}.String() + reply{id: "a", output: 1}.String(),
		".codex/sessions/a.jsonl": `{` + asked + `,"type":"response_item","payload":{"type":"function_call_output"}}
{` + answered + `,"type":"response_item","payload":{"type":"function_call"}}
{"timestamp":"2027-01-02T11:55:00Z","type":"response_item","payload":{"type":"function_call_output"}}
{"timestamp":"2027-01-02T11:55:00Z","type":"event_msg","payload":{"type":"token_count",` +
			`"info":{"total_token_usage":{"output_tokens":1},"last_token_usage":{"output_tokens":1}}}}
`,
		".gemini/tmp/a/chats/a.jsonl": `{"id":"u",` + asked + `,"type":"user"}` + "\n" +
			`{"id":"g",` + answered + `,"type":"gemini","tokens":{"output":1},"model":"m"}` + "\n",
	} {
		m := newMachine(t, noon)
		m.add(log, lines)
		same(t, fmt.Sprint(log, m.scan().Replies[0].Took), log+"1m30s")
	}
}
