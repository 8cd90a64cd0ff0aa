package shares_test

import (
	"fmt"
	"net/http"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"brimline/app/usage"
	"brimline/tests/harness"
)

func lacks(t *testing.T, answer string, unwanted ...string) {
	t.Helper()
	for _, words := range unwanted {
		if strings.Contains(strings.ToLower(answer), strings.ToLower(words)) {
			t.Errorf("%q should not be in:\n%s", words, answer)
		}
	}
}

// readAt adds a reading of the running window to the past.
func (p *plan) readAt(after time.Duration, percent float64) {
	limit := usage.Limit{Seconds: usage.FiveHours, Percent: &percent, ResetsAt: p.start.Add(5 * time.Hour)}
	p.record(p.start.Add(after), limit)
}

func (p *plan) spend(session string, after time.Duration, usd int) {
	p.log(session, p.start.Add(after), fmt.Sprintf(`"output_tokens":%d`, usd*50_000))
}

func TestSharesNeverContradictAReading(t *testing.T) {
	p := newPlan(t)
	p.spend("ended", 10*time.Minute, 29)
	p.spend("other", 20*time.Minute, 13)
	p.readAt(30*time.Minute, 42)
	// The new sessions have far more API value than the 38 points that they use.
	p.spend("new", 40*time.Minute, 90)
	p.spend("newer", 50*time.Minute, 60)
	p.read(80)
	percent := func(session string) float64 {
		return gjson.Get(p.OK("breakdown", "--json"), `rows.#(session=="`+session+`").percent`).Num
	}
	later := percent("new") + percent("newer")
	if later > 38.05 || later < 37 || percent("ended") != 29 {
		t.Errorf("the new sessions have %g points, and the ended one %g", later, percent("ended"))
	}
}

func TestAFirstWindowIsMarkedAndHasNoSize(t *testing.T) {
	p := newPlan(t)
	p.read(p.window(p.start, strings.Repeat("a", 20)))
	p.want("breakdown", map[string]any{"size": nil, "rows.0.estimated": true, "sizeChange.daysNeeded": 7})
	harness.Contains(t, p.OK("breakdown"), "~20%", "7 more days of use")
	harness.Contains(t, p.OK("report"), "~20%")
	harness.Contains(t, p.OK("activity"), "~20% of 5h")
}

func TestWorkWithNoReadingGetsNoShareFromAFirstWindow(t *testing.T) {
	p := newPlan(t)
	p.spend("night", -8*time.Hour, 250)
	p.read(p.window(p.start, strings.Repeat("a", 20)))
	p.want("report", map[string]any{`plans.0.sessions.#(session=="night").percent`: nil})
}

func TestARefusalWhileBrimlineWasClosedIsAHit(t *testing.T) {
	p := newPlan(t)
	for ago := 9; ago > 1; ago-- {
		p.window(p.start.AddDate(0, 0, -ago), "zzzzz")
	}
	night := -8 * time.Hour
	p.spend("night", night, 60)
	refusedAt := p.start.Add(night + time.Hour)
	reset := p.start.Add(night + 4*time.Hour)
	const refusal = `{"type":"assistant","timestamp":%q,"sessionId":"night","message":{"model":"<synthetic>"},` +
		`"quotaLimits":{"status":"rejected","rateLimitType":"five_hour","resetsAt":%d}}` + "\n"
	line := fmt.Sprintf(refusal, refusedAt.UTC().Format(time.RFC3339), reset.Unix())
	p.Write(".claude/projects/p/night.jsonl", p.logs["night"]+line)
	p.read(1)
	p.want("report", map[string]any{
		"plans.0.limits.0.hits.#":      1,
		"plans.0.limits.0.hits.0.from": refusedAt.UTC().Format(time.RFC3339),
		"plans.0.limits.0.hits.0.to":   reset.UTC().Format(time.RFC3339),
	})
	answer := p.OK("report", "--since", "8d")
	harness.Contains(t, answer, "1 limit hit", "Pro would not have done")
	lacks(t, answer, "never blocked")
}

// quietWeek is nine days on which a fifth of the plan would have done, with a reading every 20 minutes until a time.
func (p *plan) quietWeek(until time.Time) {
	for ago := 9; ago > 0; ago-- {
		start := p.start.AddDate(0, 0, -ago)
		p.window(start, "zzzzz")
		end := start.Add(5 * time.Hour)
		for at := start.Add(time.Hour / 2); at.Before(start.AddDate(0, 0, 1)) && at.Before(until); {
			limit := usage.Limit{Seconds: usage.FiveHours, Percent: new(0.0)}
			if at.Before(end) {
				limit = usage.Limit{Seconds: usage.FiveHours, Percent: new(5.0), ResetsAt: end}
			}
			p.record(at, limit)
			at = at.Add(20 * time.Minute)
		}
	}
}

func TestASmallerPlanIsAdvisedOnlyFromTimeWithReadings(t *testing.T) {
	t.Run("read throughout", func(t *testing.T) {
		p := newPlan(t)
		p.weekPercent = 10
		p.quietWeek(p.start)
		p.read(p.window(p.start, "aa"))
		p.want("report --since 8d", map[string]any{
			"plans.0.unread.#":                        0,
			"plans.0.planFit.planBelow.wouldHaveDone": true,
			"plans.0.planFit.sizeChange.verdict":      "too_few_days",
		})
		harness.Contains(t, p.OK("report", "--since", "8d"), "no limit hit")
	})
	t.Run("closed overnight", func(t *testing.T) {
		p := newPlan(t)
		p.weekPercent = 10
		p.quietWeek(p.start.Add(-10 * time.Hour))
		p.spend("night", -8*time.Hour, 60)
		p.read(p.window(p.start, "aa"))
		p.want("report --since 8d", map[string]any{
			"plans.0.unread.#":                        1,
			"plans.0.unread.0.used":                   true,
			"plans.0.planFit.planBelow.wouldHaveDone": nil,
			"plans.0.planFit.planBelow.knownAt":       p.start.Add(7 * 24 * time.Hour).UTC().Format(time.RFC3339),
		})
		answer := p.OK("report", "--since", "8d")
		harness.Contains(t, answer, "No readings from")
		lacks(t, answer, "no limit hit", "would have done", "never blocked")
	})
}

func TestASessionOnACloudIsListedAsCharged(t *testing.T) {
	p := newPlan(t)
	p.idPrefix = "msg_bdrk_"
	p.spend("cloud", -6*time.Hour, 40)
	p.idPrefix = ""
	p.read(p.window(p.start, "aaa"))
	p.want("report", map[string]any{
		"plans.0.sessions.#":                    1,
		"plans.0.apiValueUSD":                   3,
		"plans.0.chargedSessions.0.session":     "cloud",
		"plans.0.chargedSessions.0.apiValueUSD": 40,
	})
	harness.Contains(t, p.OK("report"), "$40 charged", "$40 by the token (cloud-app")
}

func TestWhatIsLeftAfterAResetIsTheFigureOfStatus(t *testing.T) {
	p := newPlan(t)
	p.usualDays(3)
	// The last reading is of a window that has just reset.
	p.start = time.Now().Truncate(time.Minute).Add(-5*time.Hour - time.Minute)
	p.read(p.window(p.start, "aaaaaa"))
	p.Providers.Handle(harness.ClaudeUsage, harness.Reply(http.StatusTooManyRequests, `{}`))
	p.log("a", time.Now(), `"output_tokens":675000`)
	p.Start("daemon")
	harness.Eventually(t, "13% in status", func() bool { return strings.Contains(p.OK("status"), "~13%") })
	p.want("report", map[string]any{"plans.0.limits.0.leftPercent": 87, "plans.0.limits.0.basis": "estimated"})
	harness.Contains(t, p.OK("report"), "~87% of its 5h window")
}

func TestTheUseOfAnUnreachableSourceIsLeftUnassigned(t *testing.T) {
	p := newPlan(t)
	p.usualDays(4)
	box := harness.NewHome(t)
	box.SignInClaude(".claude", "dev", harness.Tomorrow())
	p.serve(box, 4)
	box.OK("refresh")
	p.Write("export.json", box.OK("export"))
	p.Configure(fmt.Sprintf(`{"sources": {"box": {"command": ["cat", %q]}}}`, p.Path("export.json")))
	p.read(p.window(p.start, "aaaa"))
	p.want("breakdown", map[string]any{"rows.0.percent": 4, "unassignedPercent": 0})

	// The source goes down. This machine then works for 5 points, and the limit rises by 20.
	p.Exec("", "rm", p.Path("export.json"))
	answered := time.Now()
	harness.Eventually(t, "the next second", func() bool { return time.Since(answered) > time.Second })
	p.log("b", time.Now(), `"output_tokens":250000`)
	p.serve(p.Home, 24)
	p.Run("refresh")
	answer := p.OK("breakdown", "--json")
	if gjson.Get(answer, "rows.#(session==\"b\").percent").Num > 6 || gjson.Get(answer, "elsewherePercent").Num > 0 {
		t.Errorf("the source's use was given away:\n%s", answer)
	}
	p.want("breakdown", map[string]any{"usedPercent": 24, "unassignedPercent": 15})
	harness.Contains(t, p.OK("breakdown"), "The source box has not answered", "15% is left unassigned")
	harness.Contains(t, p.OK("report"), "The source box has not answered")
}

func TestALaggingReadingTakesNoShareFromAnEarlierSession(t *testing.T) {
	p := newPlan(t)
	p.readAt(10*time.Minute, 35)
	p.spend("first", 20*time.Minute, 8)
	p.readAt(30*time.Minute, 45)
	p.spend("batch", 100*time.Minute, 14)
	p.read(45)
	p.want("breakdown", map[string]any{`rows.#(session=="first").percent`: 10})
	lacks(t, p.OK("breakdown"), " 0%")
}

func TestAHitStaysInTheReportWhenTheProviderLeavesItsWindowOut(t *testing.T) {
	p := newPlan(t)
	p.spend("night", 10*time.Minute, 50)
	p.read(100)
	const reply = `{"five_hour":null,"seven_day":{"utilization":%g,"resets_at":%q}}`
	weekEnd := time.Now().Add(80 * time.Hour).UTC().Format(time.RFC3339)
	p.Providers.Handle(harness.ClaudeUsage, func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprintf(w, reply, p.weekPercent, weekEnd)
	})
	p.OK("refresh")
	p.OK("refresh")
	harness.Contains(t, p.Run("status").Stdout, "STOP", "100%")

	// Brimline no longer knows the window, as after its reset.
	harness.Must(t, os.Remove(p.Data("usage.json")))
	p.OK("refresh")
	harness.Contains(t, p.OK("report"), "1 limit hit")
}

func TestTheReportGivesWhatIsLeftOfASpendingCap(t *testing.T) {
	p := newPlan(t)
	p.Providers.Handle(harness.ClaudeUsage, func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprint(w, `{"five_hour":null,"seven_day":null,`+
			`"extra_usage":{"is_enabled":true,"monthly_limit":10000,"used_credits":9300,"utilization":93}}`)
	})
	p.OK("refresh")
	harness.Contains(t, p.OK("report"), "7% of its")
	lacks(t, p.OK("report"), "no limit hit")
}

func TestALateReplyDoesNotStretchItsWindow(t *testing.T) {
	p := newPlan(t)
	earlier := usage.Limit{Seconds: usage.FiveHours, Percent: new(48.0), ResetsAt: p.start}
	p.record(p.start.Add(-time.Hour), earlier)
	p.record(p.start.Add(16*time.Minute), earlier)
	p.spend("next", 10*time.Minute, 3)
	p.read(3)
	reset := p.start.UTC().Format(time.RFC3339)
	p.want("breakdown --back 1", map[string]any{"endsAt": reset})
	p.want("breakdown", map[string]any{"startsAt": reset, "rows.0.percent": 3})
}
