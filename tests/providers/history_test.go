package providers

import (
	"database/sql"
	"fmt"
	"maps"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/tidwall/gjson"
	_ "modernc.org/sqlite"

	"brimline/app/usage"
	"brimline/tests/harness"
)

// logReply writes a session of Claude Code that has one reply.
func logReply(h *harness.Home, session, model string, at time.Time, inputTokens int) {
	const line = `{"type":"assistant","sessionId":%q,"cwd":"/code/shop","timestamp":%q,` +
		`"message":{"id":"msg_%[1]s","model":%[3]q,"usage":{"input_tokens":%d,"output_tokens":0}}}` + "\n"
	stamp := at.UTC().Format(time.RFC3339Nano)
	h.Write(".claude/projects/p/"+session+".jsonl", fmt.Sprintf(line, session, stamp, model, inputTokens))
}

// expectTokens refreshes, and compares the input tokens by account id.
func expectTokens(h *harness.Home, step string, want map[string]int64) {
	h.T.Helper()
	h.Run("refresh")
	got := map[string]int64{}
	for _, row := range gjson.Get(h.OK("spend", "--by", "account", "--json"), "rows").Array() {
		got[row.Get("provider").Str+" "+row.Get("account").Str] += row.Get("input").Int()
	}
	if !maps.Equal(got, want) {
		h.T.Errorf("%s: got %v, want %v", step, got, want)
	}
}

func zaiAccount(key string) string { return "zai " + usage.AccountID("zai", key) }

func TestARequestKeepsThePlanThatServedIt(t *testing.T) {
	t.Parallel()
	const settings = ".claude/settings.json"
	h := harness.NewHome(t)
	h.Providers.Handle(zaiQuota, zaiReply(4))
	h.Write(settings, zaiSettings)
	logReply(h, "before", "glm-5", time.Now().Add(-48*time.Hour), 1)
	h.Run("refresh") // counts it before the plan is on
	h.OK("providers", "on", "zai")
	first := zaiAccount("secret-of-zai")
	second := zaiAccount("rotated")
	expectTokens(h, "with the key", map[string]int64{first: 1})

	h.Write(settings, zaiSettings[:40])
	logReply(h, "editing", "glm-5", time.Now(), 10)
	expectTokens(h, "half-edited", map[string]int64{first: 11})
	harness.Contains(t, h.OK("lane", "zai"), "4%")

	logReply(h, "unread", "glm-5", time.Now().Add(-time.Second), 100)
	h.Write(settings, strings.Replace(zaiSettings, "secret-of-zai", "rotated", 1))
	harness.Must(t, os.Chtimes(h.Path(settings), time.Time{}, time.Now()))
	logReply(h, "after", "glm-5", time.Now().Add(time.Millisecond), 1000)
	expectTokens(h, "rotated", map[string]int64{first: 111, second: 1000})
	expect(t, h.OK("status", "--json"), `lanes.#(provider=="zai")#.lane`, `["zai"]`)

	h.Write(settings, "{}")
	h.Run("refresh")
	logReply(h, "still-running", "glm-5", time.Now(), 10_000)
	all := map[string]int64{first: 111, second: 11_000}
	expectTokens(h, "taken out", all)

	// Brimline has forgotten both keys, and reads every log again because it has moved.
	harness.Must(t, os.Remove(h.Data("usage.json")))
	harness.Must(t, os.Rename(h.Path(".claude/projects/p"), h.Path(".claude/projects/q")))
	expectTokens(h, "long after", all)
	harness.Contains(t, h.OK("spend", "--by", "account"), "Z.ai (earlier key)")
	h.Configure(`{"providers": {"zai": true}, "accounts": {"` + strings.Fields(first)[1] + `": {"hidden": true}}}`)
	expectTokens(h, "hidden", map[string]int64{second: 11_000})
}

func TestALockedOpenCodeDatabaseMovesNoHistory(t *testing.T) {
	t.Parallel()
	harness.Slow(t, "a locked database is waited for")
	h := harness.NewHome(t)
	h.Providers.Handle(zaiQuota, zaiReply(4))
	h.Write(".local/share/opencode/auth.json", `{"zai-coding-plan": {"type": "api", "key": "secret-of-zai"}}`)
	db, err := sql.Open("sqlite", h.Path(".local/share/opencode/opencode.db"))
	harness.Must(t, err)
	t.Cleanup(func() { _ = db.Close() })
	db.SetMaxOpenConns(1)
	_, err = db.Exec(`CREATE TABLE session (id, parent_id, directory, time_created);
		CREATE TABLE message (id, session_id, data);
		INSERT INTO message VALUES ('m', 's', json_object('role', 'assistant', 'providerID', 'zai-coding-plan',
			'modelID', 'glm-5', 'tokens', json_object('input', 6, 'output', 1),
			'time', json_object('created', unixepoch() * 1000 - 9000, 'completed', unixepoch() * 1000 - 8000)))`)
	harness.Must(t, err)
	h.OK("providers", "on", "zai", "opencode")
	want := map[string]int64{zaiAccount("secret-of-zai"): 6}
	expectTokens(h, "unlocked", want)
	_, err = db.Exec("BEGIN EXCLUSIVE")
	harness.Must(t, err)
	expectTokens(h, "locked", want)
	harness.Contains(t, h.OK("lane", "zai"), "4%")
}

func TestEachDayIsPricedAtThePlanThatItHad(t *testing.T) {
	h := withClaude(t).AtMidday()
	// Haiku 4.5 lists at $1 for a million input tokens. Max 5x is $100 a month, or $98.56 for 30 days.
	logReply(h, "work", "claude-haiku-4-5", time.Now().Add(-72*time.Hour), 580_000_000)
	h.OK("refresh")
	expect(t, h.OK("spend", "--json"), "providers.0.valueMultiple", "5.88")

	max5x := h.Read(".claude/.credentials.json")
	pro := strings.NewReplacer(`"max"`, `"pro"`, "default_claude_max_5x", "default_claude_ai").Replace(max5x)
	h.Write(".claude/.credentials.json", pro)
	h.OK("refresh")
	// 29 days of Max 5x and today at Pro's $20 come to $95.93.
	answer := h.OK("spend", "--json")
	expect(t, answer, "providers.0.[plan.name,plan.monthlyUSD,valueMultiple]", `["Pro",20,6.05]`)
	harness.Contains(t, answer, "each day at the plan that it had")

	h.Write(h.Data("ledger/plans.json"), `{"version":1,"acc`)
	expect(t, h.OK("spend", "--json"), "providers.0.valueMultiple", "6.05")
	h.OK("refresh")
	harness.Must(t, os.Remove(h.Data("ledger/plans-copy.json")))
	expect(t, h.OK("spend", "--json"), "providers.0.valueMultiple", "6.05")

	// A price that is set now is the present plan's.
	h.OK("config", "set", "accounts.claude.plan_usd", "100")
	expect(t, h.OK("spend", "--json"), "providers.0.valueMultiple", "5.88")
}

func TestThePlanOfARecordlessReleaseIsTakenFromItsReadings(t *testing.T) {
	h := withClaude(t).AtMidday()
	logReply(h, "work", "claude-haiku-4-5", time.Now().Add(-72*time.Hour), 580_000_000)
	h.OK("refresh")
	harness.Must(t, os.Remove(h.Data("ledger/plans.json")))
	harness.Must(t, os.Remove(h.Data("ledger/plans-copy.json")))
	toPro := strings.NewReplacer(`"max"`, `"pro"`, "default_claude_max_5x", "default_claude_ai")
	h.Write(".claude/.credentials.json", toPro.Replace(h.Read(".claude/.credentials.json")))
	h.OK("refresh")
	expect(t, h.OK("spend", "--json"), "providers.0.[plan.name,valueMultiple]", `["Pro",6.05]`)
}

func TestTheRequestsOfAPlanThatIsTurnedOffAreNotExported(t *testing.T) {
	h := withClaude(t)
	h.Write(".claude/settings.json", zaiSettings)
	h.OK("providers", "off", "zai")
	logReply(h, "on-zai", "glm-5", time.Now(), 1)
	logReply(h, "on-claude", "claude-haiku-4-5", time.Now(), 1)
	export := h.OK("export")
	harness.Contains(t, export, "on-claude")
	harness.Lacks(t, export, "on-zai", "glm")
}
