package guard_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"brimline/tests/harness"
)

func TestALimitInTheTranscriptPausesWhileTheEndpointThrottles(t *testing.T) {
	t.Parallel()
	home := newHome(t)
	home.Providers.Handle(harness.ClaudeUsage, harness.Reply(http.StatusTooManyRequests, `{}`))
	harness.Contains(t, home.OK("guard", "arm"), "UNKNOWN")

	reset := harness.Used(0, time.Hour).ResetsAt
	home.Write(".claude/projects/shop/session.jsonl", strings.NewReplacer(
		"2027-01-02T07:00:28.492Z", time.Now().UTC().Format(time.RFC3339Nano), "1798880400", fmt.Sprint(reset.Unix()),
	).Replace(sample(t, "limit-hit")))
	got := harness.Decode[status](t, home.OK("guard", "poll", "--json"))
	if got.State != "PAUSE" ||
		!got.ResumeAt.Equal(reset.Add(time.Minute)) {
		t.Errorf("after the limit was hit: %+v", got)
	}
}
