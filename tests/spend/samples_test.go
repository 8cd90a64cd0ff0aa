package spend_test

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/klauspost/compress/zstd"

	"brimline/app/report/spending"
	"brimline/app/spend"
	"brimline/app/usage"
	"brimline/tests/harness"
)

// The Claude, Codex and Gemini samples were written by the real clients; the
// expected figures are what their stand-in servers had sent.
const samplesNow = "2027-01-02T07:05:00Z"

func same[T any](t testing.TB, got, want T) {
	t.Helper()
	diff := cmp.Diff(want, got, cmp.AllowUnexported(spending.Spend{}))
	if diff != "" {
		t.Errorf("(-want +got)\n%s", diff)
	}
}

// loggedLimits lists the limits in the update as "title percent reset@read".
func loggedLimits(update usage.LogUpdate) (limits []string) {
	for _, s := range update.Readings {
		for _, l := range s.Limits {
			limits = append(
				limits,
				fmt.Sprintf("%s %g %d@%s", l.Title(), *l.Percent, l.ResetsAt.Unix(), s.At.UTC().Format(time.TimeOnly)),
			)
		}
	}
	slices.Sort(limits)
	return limits
}

func TestClaudeSamples(t *testing.T) {
	t.Parallel()
	m := newMachine(t, samplesNow)
	m.Write(
		".claude.json",
		`{"oauthAccount":{"accountUuid":"11111111-1111-4111-8111-111111111111",`+
			`"organizationUuid":"22222222-2222-4222-8222-222222222222"}}`,
	)
	m.copySamples("claude", ".claude/projects/-home-dev-shop")
	update := m.scan()

	// The dollars are those that the client itself worked out.
	same(t, m.total("claude"), spend.Total{Requests: 7, USD: 0.02478,
		Tokens: spend.Tokens{Input: 70, CacheRead: 14000, CacheWrite: 700, CacheWrite1h: 1400, Output: 350}})
	same(t, loggedLimits(update), []string{"5h 100 1798880400@07:00:28"})
	account := m.spend("--by", "account").Rows[0]
	same(
		t,
		[]string{account.AccountName, update.Readings[0].AccountID, update.Replies[0].Account},
		[]string{"Claude", account.Account, account.Account},
	)

	bySession := map[string]int64{}
	for _, session := range m.activity().Sessions {
		bySession[session.ID[:8]] = session.Tokens
	}
	same(
		t,
		bySession,
		map[string]int64{"aaaaaaaa": 6 * 2360, "6215af72": 2360},
	) // the subagent's with its parent, the fork's own only
}

func TestCodexSamples(t *testing.T) {
	t.Parallel()
	m := newMachine(t, samplesNow)
	m.SignInCodex(".codex", "solo", m.now.Add(time.Hour))
	m.copySamples("codex", ".codex/sessions/2027/01/02")
	update := m.scan()

	total := m.total("codex")
	same(t, total.Requests, 14)
	same(t, total.Tokens, spend.Tokens{Input: 63000, CacheRead: 50400, CacheWrite: 12600, Output: 6300})
	same(
		t,
		m.tokensBy(spending.ByModel),
		map[string]int64{"codex gpt-6.1-sol": 97650, "codex gpt-6.1-terra": 3150, "codex gpt-6.3-astra": 31500},
	)
	same(t, m.tokensBy(spending.ByProject), map[string]int64{"codex storefront": 29400, "codex mobile-app": 102900})
	// Per 1,000 input tokens sol costs $0.00179 and terra half that; 12,000 were at twice the price.
	// Astra costs $0.00716, and had 30,000.
	same(t, total.USD, 0.405435)
	same(t, providerNamed(t, m.spend(), "codex").UnpricedModels, []string{})

	// Not the 23% that follows a compaction, nor what forks replayed under later timestamps.
	same(
		t,
		loggedLimits(update),
		[]string{
			"5h 25 1798884000@06:57:55",
			"GPT-5.3-Codex-Spark 5h 3 1798885000@06:56:28",
			"week 40.5 1799236800@06:57:55",
		},
	)
	// The threads are another person's than the one signed in now.
	same(t, update.Readings[0].AccountID, usage.AccountID("chatgpt", "user-fake0001", "acct-fake-0001"))
	same(t, m.spend("--by", "account").Rows[0].AccountName, "Codex (earlier sign-in)")
	same(t, providerNamed(t, m.spend(), "codex").ValueMultiple, nil)
}

const codexParent = "codex/rollout-2027-01-02T06-56-26-01a2d52f-7519-74b1-9bd4-2e4b60bc464a.jsonl"

func TestCodexRefusalGivesLimitsAndHeaderlessRepliesGiveNone(t *testing.T) {
	t.Parallel()
	m := newMachine(t, samplesNow)
	m.add(".codex/sessions/a.jsonl", sample(t, codexParent)+`{"timestamp":"2027-01-02T07:00:00Z","type":"event_msg",`+
		`"payload":{"type":"token_count","info":null,"rate_limits":{"limit_id":"codex","primary":null,`+
		`"secondary":null}}}`+"\n")
	limits := strings.Join(loggedLimits(m.scan()), "\n")
	harness.Contains(t, limits, "5h 100 1798876595@06:56:", "week 40.5 1799236800@06:56:")
	same(t, m.total("codex").Sum(), 17850)
}

func TestCodexSamplesAsOlderClientsWroteThem(t *testing.T) {
	t.Parallel()
	m := newMachine(t, samplesNow)
	for name, content := range filesIn(t, "testdata/codex") {
		lines := slices.DeleteFunc(slices.Collect(strings.Lines(content)), func(line string) bool {
			return strings.Contains(line, `"type":"token_usage_record"`)
		})
		if strings.HasSuffix(name, ".jsonl") {
			m.add(".codex/sessions/"+name, strings.ReplaceAll(strings.Join(lines, ""), `"paginated"`, `"legacy"`))
		}
	}
	same(t, m.total("codex", "--live").Sum(), 114450)
}

func TestCodexThreadCountsOnceWhenArchivedAndCompressed(t *testing.T) {
	t.Parallel()
	const fork = "rollout-2027-01-02T06-56-29-01a2d52f-805f-7103-b008-b7d8eb2ba5bc.jsonl"
	m := newMachine(t, samplesNow)
	m.Write(".codex/archived_sessions/"+fork+".zst", sample(t, "codex/"+fork+".zst"))
	same(t, m.total("codex", "--live").Sum(), 4200)

	m.Write(".codex/sessions/2027/01/02/"+fork, sample(t, "codex/"+fork))
	m.scan()
	harness.Must(t, os.Rename(m.Path(".codex/sessions/2027/01/02", fork), m.Path(".codex/archived_sessions", fork)))
	same(t, len(m.scan().Replies), 0)
	same(t, m.total("codex").Sum(), 4200)
}

func TestLongLinesInACompressedRollout(t *testing.T) {
	t.Parallel()
	m := newMachine(t, samplesNow)
	padded := strings.ReplaceAll(
		sample(t, codexParent),
		`"response_id":`,
		`"pad":"`+strings.Repeat("x", 400<<10)+`","response_id":`,
	)
	encoder, err := zstd.NewWriter(nil)
	harness.Must(t, err)
	m.Write(".codex/sessions/a.jsonl.zst", string(encoder.EncodeAll([]byte(padded), nil)))
	same(t, m.total("codex", "--live").Sum(), 17850)
}

func TestGeminiSamples(t *testing.T) {
	t.Parallel()
	m := newMachine(t, samplesNow)
	m.copySamples("gemini/tmp", ".gemini/tmp")
	m.scan()
	same(t, m.total("gemini").Tokens, spend.Tokens{Input: 22000 - 8800 + 110, CacheRead: 8800, Output: 1100 + 440})
	same(
		t,
		m.tokensBy(spending.ByModel),
		map[string]int64{"gemini gemini-2.5-pro": 16125, "gemini gemini-3.8-flash": 7525},
	)
	same(t, m.tokensBy(spending.ByProject), map[string]int64{"gemini storefront": 23650})
	same(t, len(m.activity().Sessions), 2)

	m.Write(".gemini/tmp/storefront/chats/session-old.json", sample(t, "gemini/legacy-session.json"))
	m.scan()
	same(t, m.tokensBy(spending.ByDay), map[string]int64{"gemini 2027-01-01": 950, "gemini 2027-01-02": 23650})
}

const november = "2026-11-10T12:00:00Z"

func TestGrokSamples(t *testing.T) {
	t.Parallel()
	m := newMachine(t, november)
	m.Write(".grok/sessions/%2Fwork%2Fmy%20shop/one/updates.jsonl", sample(t, "grok/updates.jsonl"))
	m.Write(".grok/sessions/%2Fwork%2Fmy%20shop/two/updates.jsonl", sample(t, "grok/updates-fork.jsonl"))
	m.scan()
	// $0.141 is recorded, and one turn is priced from the table at $0.032.
	same(
		t,
		m.total("grok"),
		spend.Total{Requests: 11, USD: 0.173, Tokens: spend.Tokens{Input: 48000, CacheRead: 160000, Output: 6500}},
	)
	same(t, m.tokensBy(spending.ByDay), map[string]int64{"grok 2026-11-09": 52000, "grok 2026-11-10": 162500})
	same(t, m.tokensBy(spending.ByProject), map[string]int64{"grok my shop": 214500})
}

func TestLocalServerSamples(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		path      string
		want      spend.Total
		uncounted int64
	}{
		"ollama-server.log": {
			".ollama/logs/server.log",
			spend.Total{Requests: 3, Tokens: spend.Tokens{Input: 5350, CacheRead: 1500, Output: 1000}},
			1,
		},
		"ollama-server-no-counts.log": {".ollama/logs/server-1.log", spend.Total{}, 2},
		"lmstudio-server.log": {
			".lmstudio/server-logs/2026-11/a.log",
			spend.Total{Requests: 3, Tokens: spend.Tokens{Input: 2900, CacheRead: 1400, Output: 480}},
			0,
		},
		"1794297600000.conversation.json": {
			".lmstudio/conversations/1.conversation.json",
			spend.Total{Requests: 2, Tokens: spend.Tokens{Input: 80, Output: 370}},
			0,
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			m := newMachine(t, november)
			content := sample(t, "local/"+name)
			for _, half := range []string{content[:len(content)/2], content[len(content)/2:]} {
				m.add(c.path, half)
				m.scanner = nil
				m.scan()
			}
			same(t, m.total("local"), c.want)
			local := providerNamed(t, m.spend(), "local")
			same(t, local.UncountedRequests, c.uncounted)
			same(t, local.Tokens.Today == nil, c.want.Requests == 0)
			same(t, local.APIValue.Today, nil)
			same(t, m.spend().SkippedLines, 0)
		})
	}
}

func TestLocalModelsInAgentsCountOnceAndForNoPlan(t *testing.T) {
	t.Parallel()
	m := newMachine(t, november)
	m.Write(transcript, sample(t, "local/claude-transcript.jsonl"))
	same(t, len(m.scan().Replies), 0)
	same(
		t,
		m.tokensBy(spending.ByModel),
		map[string]int64{"local qwen3-coder:30b": 1850, "other gpt-oss:120b-cloud": 5250},
	)

	m.Write(".ollama/logs/server.log", sample(t, "local/ollama-server.log"))
	m.scan()
	harness.Must(t, os.Rename(m.Path(".ollama/logs/server.log"), m.Path(".ollama/logs/server-1.log")))
	m.scan()
	same(
		t,
		m.tokensBy(spending.ByModel),
		map[string]int64{"local qwen3-coder:30b": 3350, "local gemma3:4b": 4500, "other gpt-oss:120b-cloud": 5250},
	)

	m.Write(".codex/sessions/a.jsonl", sample(t, "local/codex-rollout.jsonl"))
	m.scan()
	same(t, m.total("local").Sum(), 1850+6400) // now the agents' side is the larger
	same(t, m.total("codex").Sum()+m.total("claude").Sum(), 0)

	m.Configure(`{"providers":{"chatgpt":true}}`)
	same(t, m.tokensBy(spending.ByModel), map[string]int64{"other gpt-oss:120b-cloud": 5250})
}
