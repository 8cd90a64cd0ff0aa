package formats_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"brimline/tests/harness"
)

// TestAnUpgradeKeepsTheWholeLedger has the release count logs that are then deleted, so only its files hold them.
func TestAnUpgradeKeepsTheWholeLedger(t *testing.T) {
	if *released == "" {
		t.Skip("needs -released; scripts/test-upgrade.sh gives it")
	}
	h := harness.NewHome(t)
	h.SignInClaude(".claude", "dev", harness.Tomorrow())
	h.Providers.Handle(
		harness.ClaudeUsage,
		harness.ClaudeReply(harness.Used(10, time.Hour), harness.Used(20, 80*time.Hour)),
	)
	countAndDelete := func(session string, daysAgo, replies int) {
		var log strings.Builder
		at := time.Now().AddDate(0, 0, -daysAgo).UTC().Format(time.DateOnly) + "T12:00:00Z"
		for i := range replies {
			fmt.Fprintf(&log, `{"type":"assistant","timestamp":%q,"sessionId":%q,"cwd":"/src/shop","message":`+
				`{"id":"%[2]s%d","model":"claude-opus-5-5","usage":{"output_tokens":10}}}`+"\n", at, session, i)
		}
		name := ".claude/projects/shop/" + session + ".jsonl"
		h.Write(name, log.String())
		runInstalled(h, "refresh")
		harness.Must(t, os.Remove(h.Path(name)))
	}
	output := func() (tokens int64) {
		for _, n := range gjson.Get(runInstalled(h, "spend --by day --days 60 --json"), "rows.#.output").Array() {
			tokens += n.Int()
		}
		return tokens
	}
	dayFiles := func() int {
		return len(read(filepath.Glob(h.Data("ledger/*.day*")))) + len(read(filepath.Glob(h.Data("sources/*/*.day"))))
	}

	install(h, *released)
	countAndDelete("old", 40, 1)
	countAndDelete("large", 2, 2000)
	countAndDelete("amendment", 2, 3)
	want := int64(20_040)
	// 0.1.0 has no sources. Each of these prints a request of 100 tokens once, and then none.
	hasSources := h.Exec("", h.Path(installed), "sources", "list").Code == 0
	if hasSources {
		for key, name := range []string{"kept", "removed"} {
			h.Write(
				name,
				fmt.Sprintf(`{"accounts":[],"requests":[{"source":"claude","rows":[[%d,%d,0,0,0,0,100,0,0,0]]}]}`,
					key, time.Now().Add(-time.Hour).UnixMilli()),
			)
			runInstalled(h, "sources add "+name+" cat "+name)
			h.Write(name, `{"accounts":[]}`)
		}
		runInstalled(h, "sources remove removed")
		want += 100
		same(t, len(read(filepath.Glob(h.Data("ledger/*.day.new")))), 1)
	}
	same(t, output(), want)

	install(h, harness.Executable(t))
	same(t, output(), want)
	runInstalled(h, "refresh")
	same(t, []int64{output(), int64(dayFiles())}, []int64{want, 0})

	// The user goes back to the release for a while.
	install(h, *released)
	countAndDelete("later", 2, 5)
	want += 50
	install(h, harness.Executable(t))
	same(t, output(), want)
	runInstalled(h, "refresh")
	same(t, []int64{output(), int64(dayFiles())}, []int64{want, 0})
	if hasSources {
		runInstalled(h, "sources add removed cat removed")
		same(t, output(), want+100)
	}
}

func TestAnUpgradeKeepsThePlanOfAKeyThatWasTakenOutBeforeIt(t *testing.T) {
	if *released == "" {
		t.Skip("needs -released; scripts/test-upgrade.sh gives it")
	}
	h := harness.NewHome(t)
	install(h, *released)
	h.Write(".claude/settings.json",
		`{"env": {"ANTHROPIC_BASE_URL": "https://api.z.ai/api/anthropic", "ANTHROPIC_AUTH_TOKEN": "made-up"}}`)
	h.Write(".claude/projects/p/s.jsonl", fmt.Sprintf(
		`{"type":"assistant","timestamp":%q,"message":{"id":"m","model":"glm-5","usage":{"output_tokens":10}}}`+"\n",
		time.Now().Add(-time.Hour).UTC().Format(time.RFC3339)))
	h.Exec("", h.Path(installed), "providers", "on", "zai") // 0.1.0 has no such plan
	owners := func() string {
		h.Exec("", h.Path(installed), "refresh") // no limit can be read
		return gjson.Get(runInstalled(h, "spend --by account --json"), "rows.#.account").Raw
	}
	before := owners()

	h.Write(".claude/settings.json", "{}")
	install(h, harness.Executable(t))
	same(t, owners(), before)
}
