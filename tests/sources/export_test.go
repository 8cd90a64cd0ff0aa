package sources_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"brimline/tests/harness"
)

func TestAnExportNamesAModelWithoutItsPathOrCloudAccount(t *testing.T) {
	t.Parallel()
	h := signedIn(t, "dev", 10)
	var log strings.Builder
	for i, model := range []string{
		"/home/dev/clients/acme/q.gguf",
		`\\nas\clients\acme\r.gguf`,
		"/home/dev/a-very-long-folder-name/and-one-more-of-them/x/acme-corp/s.gguf",
		"arn:aws:bedrock:us-east-1:123456789012:application-inference-profile/a1b2c3",
		"arn:aws:bedrock:us-east-1:123456789012:provisioned-model/d4e5",
		"arn%3Aaws%3Abedrock%3Aus-east-1%3A123456789012%3Amodel%2Fd4e5",
		"projects/acme/models/claude-opus-5-5",
	} {
		const line = `{"type":"assistant","timestamp":%q,"sessionId":"s","cwd":"/work/shop",` +
			`"message":{"id":"m%d","model":%q,"usage":{"input_tokens":100,"output_tokens":10}}}` + "\n"
		fmt.Fprintf(&log, line, time.Now().Add(-time.Minute).UTC().Format(time.RFC3339), i, model)
	}
	h.Write(".claude/projects/p/s.jsonl", log.String())
	export := h.OK("export")
	harness.Lacks(t, export, "acme", "/home", "123456789012", "arn:")
	harness.Contains(t, export, `"q.gguf"`, `"r.gguf"`, `"claude-opus-5-5"`)
	sent := len(gjson.Get(export, "requests.#.rows|@flatten").Array())
	if sent != 7 {
		t.Errorf("%d requests were sent, want all 7:\n%s", sent, export)
	}
}

func TestAProviderThatIsOffIsExportedOnlyOnceItIsOnAgain(t *testing.T) {
	t.Parallel()
	laptop := signedIn(t, "dev", 10)
	devbox := signedIn(t, "work", 10)
	logRequests("private", 5, time.Hour, devbox)
	devbox.OK("refresh")
	devbox.OK("providers", "off", "claude")
	harness.Lacks(t, devbox.OK("export"), "private", "work@example.com", "claude")
	addDevbox(laptop, devbox)
	expectMachines(laptop, map[string]int64{})

	devbox.OK("providers", "on", "claude")
	laptop.OK("refresh")
	expectMachines(laptop, map[string]int64{"devbox": 5})
}

func TestASpendingCapIsTheSameOnBothMachines(t *testing.T) {
	t.Parallel()
	devbox := signedIn(t, "work", 0)
	const reply = `{"five_hour":null,"seven_day":null,` +
		`"extra_usage":{"is_enabled":true,"monthly_limit":50000,"used_credits":46000,"utilization":92}}`
	devbox.Providers.Handle(harness.ClaudeUsage, harness.Reply(200, reply))
	elsewhere := signedIn(t, "dev", 10)
	tokenFree := signedIn(t, "work", 0)
	tokenFree.Configure(`{"read_tokens": false}`)
	addDevbox(elsewhere, devbox)
	addDevbox(tokenFree, devbox)
	for _, lane := range []string{
		devbox.OK("lane", "claude"),
		elsewhere.OK("lane", "claude:devbox"),
		tokenFree.OK("lane", "claude"),
	} {
		harness.Contains(t, strings.ToLower(lane), "spending cap", "92%")
		harness.Lacks(t, strings.ToLower(lane), "period")
	}
}
