package page_test

import (
	"fmt"
	"math"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"brimline/tests/harness"
)

// logLine is a reply in Claude Code's log.
func logLine(id int, session, project, model string, at time.Time, inputTokens int) string {
	return fmt.Sprintf(
		`{"type":"assistant","sessionId":%q,"cwd":"/code/%s","timestamp":%q,"requestId":"req_%d",`+
			`"message":{"id":"msg_%[4]d",`+
			`"model":%q,"usage":{"input_tokens":%d,"output_tokens":0}}}`+"\n",
		session,
		project,
		at.UTC().Format(time.RFC3339),
		id,
		model,
		inputTokens,
	)
}

func TestSpendShowsTheLogsAndFollowsThem(t *testing.T) {
	t.Parallel()
	// Haiku 4.5 lists at $1 for a million input tokens.
	const model, log = "claude-haiku-4-5", ".claude/projects/p/s.jsonl"
	h := signedIn(t)
	h.OK("refresh")
	b := newBrowser(t, serve(h))
	b.open("spend")
	b.awaitText("No use in the last 30 days")

	h.Write(log, logLine(1, "old", "docs", model, time.Now().AddDate(0, 0, -10), 190_000_000)+
		logLine(
			2,
			"new",
			"<b>shop",
			model,
			time.Now(),
			10_000_000,
		)+logLine(3, "new", "<b>shop", "claude-unheard-of", time.Now(), 500))
	b.flip("refresh")
	b.awaitText(
		"$200",
		"Not billed",
		"$190",
		"<b>shop",
		"$10+/h",
		"1.0×+",
		"$10+",
		"unpriced",
		"No price is known for claude-unheard-of",
	)
	heights := eval[[]float64](
		b,
		`[...document.querySelectorAll(".column g rect")]
			.map(e => e.getBBox().height / e.closest(".plot").clientHeight)`,
	)
	if len(heights) != 2 || math.Abs(heights[0]-190.0/200) > 0.01 || math.Abs(heights[1]-10.0/200) > 0.01 {
		t.Errorf("on an axis up to $200, the columns fill %v", heights)
	}

	h.Write(log, h.Read(log)+logLine(4, "new", "<b>shop", model, time.Now(), 25_000_000))
	h.OK("refresh")
	b.awaitText("$225")
}

func daysAgo(n int) string {
	return time.Now().In(harness.Midday).AddDate(0, 0, -n).Format(time.DateOnly)
}

// twoDaysOfUse is $30 in one project today, and $55 in ten others yesterday.
func twoDaysOfUse() string {
	lines := []string{logLine(0, "today", "shop", "claude-haiku-4-5", time.Now(), 30_000_000)}
	for i := 1; i <= 10; i++ {
		lines = append(
			lines,
			logLine(
				i,
				fmt.Sprint("s", i),
				fmt.Sprintf("site-%02d", i),
				"claude-haiku-4-5",
				time.Now().UTC().AddDate(0, 0, -1),
				i*1_000_000,
			),
		)
	}
	return strings.Join(lines, "")
}

func TestADayOrPeriodIsChosenByClickOrKey(t *testing.T) {
	t.Parallel()
	h := signedIn(t)
	h.Write(
		".claude/projects/p/s.jsonl",
		twoDaysOfUse()+logLine(11, "new", "lab", "claude-unheard-of", time.Now().UTC().AddDate(0, 0, -2), 500),
	)
	h.OK("refresh")
	b := newBrowser(t, serve(h))
	shown := func(heading string) string {
		t.Helper()
		b.awaitText(heading)
		return eval[string](b, element("portions")+".innerText")
	}
	b.open("spend")
	harness.Contains(t, shown("Last 30 days: $85+"), "shop", "claude-unheard-of", "unpriced")

	b.click(element("day-" + daysAgo(1)))
	yesterday := shown(": $55 ")
	harness.Contains(t, yesterday, "site-10", "3 others", "claude-haiku-4-5")
	harness.Lacks(t, yesterday, "shop", "site-01", "unheard")
	b.click(`document.querySelector("#portions summary")`)
	b.awaitText("site-01")

	eval[bool](b, element("period-earlier")+".focus(), true")
	b.do(chromedp.KeyEvent(kb.Enter))
	harness.Lacks(t, shown(": unpriced "), "$")
	b.await(element("day-"+daysAgo(2)) + `.ariaLabel.includes("unpriced")`)
	b.do(chromedp.KeyEvent(kb.Tab + kb.Tab + kb.Enter))
	harness.Lacks(t, shown(": $30 "), "site-")
	harness.Contains(t, h.OK("spend"), "$85+")
}

func TestAMultipleOfMostlyUnpricedUseIsNotCalledSmall(t *testing.T) {
	t.Parallel()
	h := signedIn(t)
	h.Write(".claude/projects/p/s.jsonl", logLine(1, "s", "shop", "claude-haiku-4-5", time.Now(), 200_000)+
		logLine(2, "s", "shop", "claude-unheard-of", time.Now(), 90_000_000))
	h.OK("refresh")
	printed := h.OK("spend")
	harness.Contains(t, printed, "$0.20+", "partly unpriced")
	harness.Lacks(t, printed, "×)", "0.1×", "0.0×")
}
