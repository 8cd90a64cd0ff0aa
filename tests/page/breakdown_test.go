package page_test

import (
	"math"
	"testing"
	"time"

	"brimline/tests/harness"
)

func TestBreakdownStacksTheWindow(t *testing.T) {
	t.Parallel()
	h := signedIn(t)
	at := time.Now().Add(-time.Hour)
	h.Providers.Handle(
		harness.ClaudeUsage,
		harness.ClaudeReply(harness.Used(40, 2*time.Hour), harness.Used(10, 80*time.Hour)),
	)
	h.Write(
		".claude/projects/p/s.jsonl",
		logLine(
			1,
			"first",
			"<b>shop",
			"claude-haiku-4-5",
			at,
			30_000_000,
		)+logLine(
			2,
			"second",
			"docs",
			"claude-haiku-4-5",
			at,
			10_000_000,
		),
	)
	h.OK("refresh")
	b := newBrowser(t, serve(h))
	b.open("breakdown")
	b.awaitText("40% of its 5h window used", "<b>shop", "first", "30%", "2 sessions", "cannot be told apart yet")
	tops := eval[[]float64](b, `[...document.querySelectorAll(".layer")].map(e => e.getBBox().height / 10)`)
	if len(tops) != 2 || math.Abs(tops[0]-30) > 1 || math.Abs(tops[1]-40) > 1 {
		t.Errorf("the layers reach %v percent", tops)
	}
	b.open("breakdown?window=week&by=model&back=junk")
	b.awaitText("10% of its week used", "claude-haiku-4-5")
}
