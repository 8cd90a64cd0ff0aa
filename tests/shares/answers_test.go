package shares_test

import (
	"fmt"
	"math"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"brimline/app/host"
	"brimline/app/usage"
	"brimline/cache"
	"brimline/cache/limitstore"
	"brimline/tests/harness"
)

// plan is a Claude account on which a dollar is a point of 5 hours, with a past that the test writes.
type plan struct {
	*harness.Home
	// start is that of the running window.
	start    time.Time
	series   usage.Series
	believed usage.Account
	logs     map[string]string
	replies  int
	// idPrefix begins the id of each reply, and tells a cloud's from the plan's.
	idPrefix    string
	weekPercent float64
}

func newPlan(t *testing.T) *plan {
	t.Parallel()
	p := &plan{
		Home:        harness.NewHome(t),
		start:       time.Now().Add(-3 * time.Hour).Truncate(time.Minute),
		series:      usage.Series{Seconds: usage.FiveHours},
		logs:        map[string]string{},
		weekPercent: 40,
	}
	p.SignInClaude(".claude", "dev", harness.Tomorrow())
	return p
}

// log adds a reply of Opus 5.5, whose output costs $20 a million tokens.
func (p *plan) log(session string, at time.Time, tokens string) {
	p.replies++
	const line = `{"type":"assistant","timestamp":%q,"sessionId":%q,"cwd":"/%[2]s-app",` +
		`"message":{"id":"%s%d","model":"claude-opus-5-5","usage":{%s}}}` + "\n"
	stamp := at.UTC().Format(time.RFC3339)
	p.logs[session] += fmt.Sprintf(line, stamp, session, p.idPrefix, p.replies, tokens)
	p.Write(".claude/projects/p/"+session+".jsonl", p.logs[session])
}

// window plays the one that began at start, a letter every 5 minutes: a point by the session of that name,
// "." for nothing, "+" for a point elsewhere and "!" for a fall to 0. After a capital there is no reading.
func (p *plan) window(start time.Time, steps string) (percent float64) {
	for i, step := range steps {
		at := start.Add(time.Duration(i+1) * 5 * time.Minute)
		switch step {
		case '.':
		case '!':
			percent = 0
		case '+':
			percent++
		default:
			percent++
			p.log(strings.ToLower(string(step)), at.Add(-time.Minute), `"output_tokens":50000`)
		}
		if step < 'A' || step > 'Z' {
			p.record(
				at,
				usage.Limit{Seconds: usage.FiveHours, Percent: new(percent), ResetsAt: start.Add(5 * time.Hour)},
			)
		}
	}
	return percent
}

// record adds a reading to the past, as far as Brimline would have believed it.
func (p *plan) record(at time.Time, limit usage.Limit) {
	p.believed = p.believed.Merge(usage.Reading{Source: usage.SourceEndpoint, At: at, Limits: []usage.Limit{limit}}, at)
	p.series.Record(p.believed.Limits[0])
}

// usualDays gives the plan a window of 30 points on each of so many days before today.
func (p *plan) usualDays(days int) {
	for ago := days; ago > 0; ago-- {
		p.window(p.start.AddDate(0, 0, -ago), strings.Repeat("z", 30)+"..")
	}
}

// serve has the provider give a home that figure for the running window.
func (p *plan) serve(home *harness.Home, percent float64) {
	window := harness.Window{Percent: percent, ResetsAt: p.start.Add(5 * time.Hour)}
	home.Providers.Handle(harness.ClaudeUsage, harness.ClaudeReply(window, harness.Used(p.weekPercent, 80*time.Hour)))
}

// read stores the past, and takes a reading of the running window.
func (p *plan) read(percent float64) {
	p.serve(p.Home, percent)
	store := limitstore.New(cache.Open(host.Host{Environ: []string{"BRIMLINE_HOME=" + p.Data()}}))
	harness.Must(
		p.T,
		store.ImportHistory(
			usage.AccountID("claude", "uuid-dev", "org-dev"),
			usage.History{Series: []usage.Series{p.series}},
		),
	)
	p.OK("refresh")
}

// want runs a command with --json. A number may be half a point off.
func (p *plan) want(command string, values map[string]any) {
	p.T.Helper()
	answer := p.OK(append(strings.Fields(command), "--json")...)
	for path, want := range values {
		got := gjson.Get(answer, path)
		if number, ok := want.(int); (ok && (got.Type != gjson.Number || math.Abs(got.Num-float64(number)) > 0.5)) ||
			(!ok && got.Value() != want) ||
			!got.Exists() {
			p.T.Errorf("%s: %s is %s, want %v", command, path, got.Raw, want)
		}
	}
}

func TestSessionsAndUseElsewhereAddUpToTheReading(t *testing.T) {
	p := newPlan(t)
	p.usualDays(5)
	p.read(p.window(p.start, "aaaaabababab..++++++++..aab"))
	p.want("breakdown", map[string]any{
		"usedPercent":        23,
		"elsewherePercent":   8,
		"confidence":         "high",
		"size.changedAt":     nil,
		"rows.#":             2,
		"rows.0.session":     "a",
		"rows.0.project":     "a-app",
		"rows.0.percent":     10,
		"rows.0.apiValueUSD": 10,
		"rows.1.percent":     5,
		"rows.0.startedAt":   p.start.Add(4 * time.Minute).UTC().Format(time.RFC3339),
	})
	size := gjson.Get(p.OK("breakdown", "--json"), "size")
	if math.Abs(size.Get("usd").Num-100) > 2 ||
		size.Get("lowUSD").Num > 100 {
		t.Errorf("a window holds $100, not %s", size)
	}
	p.want(
		"breakdown claude --window 5h --by model --back 1",
		map[string]any{
			"running":          false,
			"rows.0.model":     "claude-opus-5-5",
			"rows.0.percent":   30,
			"elsewherePercent": 0,
		},
	)
	p.want(
		"breakdown --at 50h",
		map[string]any{
			"rows.0.session":   "z",
			"rows.0.startedAt": p.start.AddDate(0, 0, -5).Add(4 * time.Minute).UTC().Format(time.RFC3339),
		},
	)
	p.want(
		"report --since 30h",
		map[string]any{
			"plans.0.sessions.#":           3,
			"plans.0.sessions.0.percent":   30,
			"plans.0.limits.0.usedPercent": 53,
			"plans.0.limits.0.leftPercent": 77,
			"plans.0.planFit":              nil,
		},
	)
	p.want("report --since 90m", map[string]any{"plans.0.sessions.0.percent": 2, "plans.0.sessions.1.percent": 1})
	p.want("activity", map[string]any{`sessions.#(id=="a").windowPercent`: 10})

	// The files are derived: damaged or deleted, the next reading makes them again.
	p.Exec("", "sh", "-c", `for f in "$0"/shares/*/*.json; do echo '{"vers' > "$f"; done`, p.Data())
	harness.Contains(t, p.OK("breakdown"), "23% of its 5h window", "brimline refresh")
	p.OK("refresh")
	p.want("breakdown", map[string]any{"rows.0.percent": 10})
}

func TestWhatCannotBeKnownIsSaid(t *testing.T) {
	for name, c := range map[string]struct {
		days        int
		steps, note string
		values      map[string]any
	}{
		"a first window": {0, "aaab", "cannot be told apart yet", map[string]any{
			"elsewherePercent": nil, "confidence": "low", "rows.0.percent": 3, "rows.1.percent": 1,
		}},
		"no logs": {0, "++++", "No log on this machine", map[string]any{
			"usedPercent": 4, "elsewherePercent": nil, "rows.#": 0,
		}},
		"a gap": {5, "aa" + strings.Repeat("AB", 12) + "..", "no reading from", map[string]any{
			"confidence": "medium", "rows.0.percent": 14, "rows.1.percent": 12,
		}},
		"an early reset": {5, "aaaaaaaa!.bbb", "The figure fell", map[string]any{
			"usedPercent": 3, "rows.#": 1, "rows.0.session": "b", "elsewherePercent": nil,
		}},
	} {
		t.Run(name, func(t *testing.T) {
			p := newPlan(t)
			p.usualDays(c.days)
			p.read(p.window(p.start, c.steps))
			p.want("breakdown", c.values)
			harness.Contains(t, p.OK("breakdown"), c.note)
		})
	}
}

func TestWithoutReadingsOnlyTheValueIsGiven(t *testing.T) {
	p := newPlan(t)
	p.Expect(3, "breakdown")
	p.Expect(3, "report")
	p.log("a", time.Now(), `"output_tokens":50000`)
	p.Providers.Handle(harness.ClaudeUsage, harness.Reply(http.StatusTooManyRequests, `{}`))
	p.Run("refresh")
	p.want(
		"breakdown",
		map[string]any{
			"usedPercent":                nil,
			"rows.0.percent":             nil,
			"rows.0.sinceReadingPercent": nil,
			"rows.0.apiValueUSD":         1,
		},
	)
	p.want("report", map[string]any{"plans.0.sessions.0.percent": nil, "plans.0.apiValueUSD": 1})
	for command, advice := range map[string]string{
		"breakdown --by title":     "session, project, model, agent",
		"breakdown --window month": "choose from 5h",
		"breakdown nobody":         "unknown provider",
		"breakdown --back -1":      "count of windows",
		"report --since soon":      "22:00, 12h",
		"report --since 400d":      "90 days",
		"room --need 120":          "up to 100",
	} {
		harness.Contains(t, p.Expect(2, strings.Fields(command)...).Stderr, advice)
	}
}

func TestAnotherPlanStartsAfresh(t *testing.T) {
	p := newPlan(t)
	p.usualDays(5)
	p.read(p.window(p.start, "aaaaaaaa"))
	p.Write(".claude/.credentials.json", strings.Replace(p.Read(".claude/.credentials.json"), "max_5x", "max_20x", 1))
	p.OK("refresh")
	p.want(
		"breakdown",
		map[string]any{"size": nil, "elsewherePercent": nil, "notes.1": "The plan changed during this window."},
	)
	p.want("breakdown --back 1", map[string]any{"elsewherePercent": 0, "rows.0.percent": 30})
}

func TestAvoidableCauses(t *testing.T) {
	p := newPlan(t)
	// At $4 for input, $0.20 from the cache, $5 to write it, and twice that for the fast tier.
	p.log("break", p.start.Add(time.Minute), `"cache_read_input_tokens":150000`)
	p.log("break", p.start.Add(time.Hour), `"cache_creation_input_tokens":150000`)
	p.log("new", p.start.Add(time.Hour), `"cache_creation_input_tokens":150000`)
	p.log("long", p.start.Add(time.Hour), `"cache_read_input_tokens":900000`)
	p.log("fast", p.start.Add(time.Hour), `"output_tokens":10000,"speed":"fast"`)
	p.read(42.2) // 20 points a dollar
	p.want("breakdown", map[string]any{
		"causes.#": 3,
		`causes.#(cause=="cache_rebuilt").percent`: 14,
		`causes.#(cause=="long_context").percent`:  3,
		`causes.#(cause=="fast_tier").percent`:     4,
		`causes.#(cause=="fast_tier").session`:     "fast",
	})
	harness.Contains(t, p.OK("breakdown"), "after a break, in break (break-app). Compact before a break")
}

func TestPlanFit(t *testing.T) {
	p := newPlan(t)
	for ago := 9; ago > 0; ago-- {
		p.window(p.start.AddDate(0, 0, -ago), strings.Repeat("z", 15))
	}
	p.series.Record(
		usage.Limit{Percent: new(5.0), ReadAt: p.start.Add(time.Minute), ResetsAt: p.start.Add(5 * time.Hour)},
	)
	p.read(5)
	p.want("report --since 3d", map[string]any{"plans.0.planFit": nil})
	// The week, at 40%, is over a fifth of Max 5x; no 5-hour window is.
	p.want("report --since 30d", map[string]any{
		"plans.0.planFit.peaks.0.percent":         15,
		"plans.0.planFit.hoursBlocked":            0,
		"plans.0.planFit.planBelow.plan":          "Pro",
		"plans.0.planFit.planBelow.windowsOver":   1,
		"plans.0.planFit.planBelow.windows":       11,
		"plans.0.planFit.planBelow.wouldHaveDone": false,
	})
}

func TestALimitHitAndAChargeAreReported(t *testing.T) {
	p := newPlan(t)
	serve := func(cents int) {
		const reply = `{"five_hour":{"utilization":100,"resets_at":%q},` +
			`"extra_usage":{"is_enabled":true,"used_credits":%d,"monthly_limit":5000,"currency":"EUR"}}`
		body := fmt.Sprintf(reply, p.start.Add(5*time.Hour).Format(time.RFC3339), cents)
		p.Providers.Handle(harness.ClaudeUsage, harness.Reply(http.StatusOK, body))
		p.OK("refresh")
	}
	serve(700)
	serve(0)
	serve(950)
	p.want(
		"report --since 1h",
		map[string]any{
			"plans.0.charged.amount":     2.5,
			"plans.0.limits.0.hits.0.to": p.start.Add(5 * time.Hour).UTC().Format(time.RFC3339),
		},
	)
	harness.Contains(t, p.OK("report"), "1 limit hit", "2.50 EUR of extra usage")
}

func TestARunningAppFollowsEachReply(t *testing.T) {
	p := newPlan(t)
	p.usualDays(3)
	p.read(p.window(p.start, "aaaaaa"))
	p.Start("daemon")
	for _, want := range []string{"6% +4%", "6% +8%"} {
		p.log("a", time.Now().Add(time.Minute), `"output_tokens":200000`) // after any reading that the test can see
		harness.Eventually(t, want, func() bool { return strings.Contains(p.OK("breakdown"), want) })
	}
}
