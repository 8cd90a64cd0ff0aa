package page_test

import (
	"fmt"
	"math"
	"testing"
	"time"

	"brimline/tests/harness"
)

// logLine is a reply in Claude Code's log.
func logLine(id int, session, project, model string, at time.Time, inputTokens int) string {
	return fmt.Sprintf(`{"type":"assistant","sessionId":%q,"cwd":"/code/%s","timestamp":%q,"requestId":"req_%d","message":{"id":"msg_%[4]d",`+
		`"model":%q,"usage":{"input_tokens":%d,"output_tokens":0}}}`+"\n", session, project, at.UTC().Format(time.RFC3339), id, model, inputTokens)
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
		logLine(2, "new", "<b>shop", model, time.Now(), 10_000_000)+logLine(3, "new", "<b>shop", "claude-unheard-of", time.Now(), 500))
	b.flip("refresh")
	b.awaitText("$200")
	harness.Contains(t, b.text(), "Not billed", "$190", "<b>shop", "$10/h", "1.0×", "unpriced", "No price is known for claude-unheard-of")
	heights := eval[[]float64](b, `[...document.querySelectorAll(".column g rect")].map(e => e.getBBox().height / e.closest(".plot").clientHeight)`)
	if len(heights) != 2 || math.Abs(heights[0]-190.0/200) > 0.01 || math.Abs(heights[1]-10.0/200) > 0.01 {
		t.Errorf("on an axis up to $200, the columns fill %v", heights)
	}

	h.Write(log, h.Read(log)+logLine(4, "new", "<b>shop", model, time.Now(), 25_000_000))
	h.OK("refresh")
	b.awaitText("$225")
}
