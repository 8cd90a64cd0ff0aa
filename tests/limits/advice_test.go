package limits

import (
	"fmt"
	"net/http"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"brimline/tests/harness"
)

// withClaude is someone with one Claude account, read once.
func withClaude(t *testing.T, reply http.HandlerFunc) *harness.Home {
	t.Parallel()
	h := harness.NewHome(t)
	h.SignInClaude(".claude", "dev", harness.Tomorrow())
	h.Providers.Handle(harness.ClaudeUsage, reply)
	h.OK("refresh")
	return h
}

func expectVerdict(h *harness.Home, t *testing.T, mode string, words ...string) {
	t.Helper()
	status := h.Run("status", "--json").Stdout
	expect(t, status, "verdict.mode", `"`+mode+`"`)
	expect(t, callTool(h, "which_plan_has_room", "{}"), "verdict.mode", `"`+mode+`"`)
	harness.Contains(t, h.Run("status").Stdout+gjson.Get(status, "verdict.sentence").Str, append(words, mode+"  ")...)
}

func TestAFullShortWindowIsTheHeadline(t *testing.T) {
	h := withClaude(t, harness.ClaudeReply(harness.Used(94, time.Hour), harness.Used(20, 3*day)))
	expectVerdict(h, t, "STOP", "94%", "20%", "almost spent")
	expect(t, h.OK("status", "--json"), "lanes.0.[window,usedPercent]", `["5h",94]`)
	h.Expect(1, "room")
}

func TestAShortWindowThatIsRunningHotWarns(t *testing.T) {
	h := withClaude(t, harness.ClaudeReply(harness.Used(55, 282*time.Minute), harness.Used(20, 3*day)))
	expectVerdict(h, t, "WATCH", "5h window running hot, empty ")
}

func logReply(h *harness.Home, session, model string, ago time.Duration, output int) {
	h.Write(
		".claude/projects/shop/"+session+".jsonl",
		fmt.Sprintf(`{"type":"assistant","sessionId":%[1]q,"cwd":"/shop","timestamp":%[2]q,"requestId":"req_%[1]s",`+
			`"message":{"id":"msg_%[1]s","model":%[3]q,"usage":{"input_tokens":10,`+
			`"output_tokens":%[4]d}}}`+"\n", session, time.Now().Add(-ago).UTC().Format(time.RFC3339), model, output),
	)
}

func TestAModelsOwnLimitBindsThoseWhoUseIt(t *testing.T) {
	h := withClaude(
		t,
		harness.Reply(
			200,
			fmt.Sprintf(
				`{"five_hour":{"utilization":5,"resets_at":%q},"seven_day":{"utilization":30,"resets_at":%[2]q},`+
					`"seven_day_opus":{"utilization":100,"resets_at":%[2]q}}`,
				time.Now().Add(time.Hour).Format(time.RFC3339),
				time.Now().Add(3*day).Format(time.RFC3339),
			),
		),
	)
	expectVerdict(h, t, "WATCH", "Opus week spent")
	h.OK("room")
	h.OK("room", "--model", "sonnet")
	h.Expect(1, "room", "--model", "opus")

	logReply(h, "last-week", "claude-opus-5-5", 3*day, 1000)
	h.OK("refresh")
	expectVerdict(h, t, "STOP", "Opus week spent")
	h.Expect(1, "room")

	logReply(h, "on-opus", "claude-opus-5-5", time.Minute, 10)
	logReply(h, "on-sonnet", "claude-sonnet-5-5", 2*time.Minute, 9000)
	h.OK("refresh")
	expectVerdict(h, t, "WATCH", "Opus week spent")
	expectVerdict(h.With("CLAUDE_CODE_SESSION_ID=on-opus"), t, "STOP", "Opus week spent")
	expectVerdict(h.With("CLAUDE_CODE_SESSION_ID=on-sonnet"), t, "WATCH", "Opus week spent")
}

func TestRoomForAModelLeavesOutPlansThatLackIt(t *testing.T) {
	h := newUser(t)
	h.OK("refresh")
	expect(t, h.OK("room", "--model", "gpt-5.5", "--json"), "roomNow.[lane,command]", `["codex","codex"]`)
	harness.Contains(t, h.Expect(1, "room", "--model", "opus").Stdout, "No plan with that model has room")
	h.Expect(1, "room", "--provider", "claude")
	expect(t, callTool(h, "which_plan_has_room", `{"provider":"claude"}`), "roomNow", "null")
}

func TestUseBehindTheClockIsNoWarning(t *testing.T) {
	h := withClaude(t, harness.ClaudeReply(harness.Used(5, time.Hour), harness.Used(61, 2*time.Hour+10*time.Minute)))
	expectVerdict(h, t, "GO", "39% expires in 2h")
	harness.Contains(t, h.OK("room"), "39% expires in 2h")
}

func TestThePickPrefersQuotaThatWouldExpire(t *testing.T) {
	h := newUser(t)
	h.ServeClaude(map[string]http.HandlerFunc{
		"dev":  harness.ClaudeReply(harness.Used(5, time.Hour), harness.Used(40, 6*day)),
		"work": harness.ClaudeReply(harness.Used(5, time.Hour), harness.Used(50, 2*time.Hour)),
	})
	h.OK("refresh")
	harness.Contains(t, h.OK("room"), "Claude (work) has room", "`CLAUDE_CONFIG_DIR=~/.claude-work claude`")
	harness.Contains(t, h.OK("best", "--env"), h.Path(".claude-work"))
	harness.Contains(
		t,
		h.OK("best"),
		"Claude (dev@example.com in ~/.claude) has the most room",
		"For the next job, use Claude (work)",
	)
}

func TestARefusedOrSignedOutAccountGetsCheckAndTheFix(t *testing.T) {
	h := withClaude(t, harness.ClaudeReply(harness.Used(5, time.Hour), harness.Used(20, 3*day)))
	h.Providers.Handle(harness.ClaudeUsage, harness.Reply(401, "{}"))
	h.OK("refresh")
	expectVerdict(h, t, "CHECK", "sign-in refused", "claude auth login")
	harness.Must(t, os.Remove(h.Path(".claude/.credentials.json")))
	h.OK("refresh")
	expectVerdict(h, t, "CHECK", "signed out", "claude auth login")
}

func TestWithNoWindowsTheSpendingCapIsTheLimit(t *testing.T) {
	h := withClaude(
		t,
		harness.Reply(
			200,
			`{"five_hour":null,"seven_day":null,"extra_usage":{"is_enabled":true,"monthly_limit":40000,`+
				`"used_credits":40000,"currency":"USD"}}`,
		),
	)
	expectVerdict(h, t, "STOP", "spending cap spent", "100%", "400.00 of 400.00 USD")
	harness.Lacks(t, h.Expect(1, "room").Stdout, "Worth a try")
}

func TestTwoShortWindowsAreBothKept(t *testing.T) {
	h := newUser(t)
	window := func(percent, seconds int) string {
		return fmt.Sprintf(
			`{"used_percent":%d,"limit_window_seconds":%d,"reset_at":%d}`,
			percent,
			seconds,
			time.Now().Add(30*time.Minute).Unix(),
		)
	}
	h.Providers.Handle(
		harness.ChatGPTUsage,
		harness.Reply(
			200,
			`{"plan_type":"plus","rate_limit":{"primary_window":`+window(100, 3600)+`,"secondary_window":`+window(
				10,
				18000,
			)+`}}`,
		),
	)
	h.Configure(`{"providers": {"chatgpt": true}, "main": "codex"}`)
	h.OK("refresh")
	expectVerdict(h, t, "STOP", "1h window spent")
	expect(t, h.OK("lane", "codex", "--json"), "windows.#.[window,usedPercent]", `[["1h",100],["5h",10]]`)
}

func TestAPausedAccountIsSaidAndNeverPicked(t *testing.T) {
	h := withClaude(t, harness.ClaudeReply(harness.Used(45, time.Hour), harness.Used(20, 3*day)))
	h.Configure(`{"guard": {"threshold_pause": 40}}`)
	h.StartDaemon()
	h.OK("connect", "claude", "--guard")
	h.OK("guard", "arm")
	harness.Eventually(t, "the pause", func() bool { return strings.HasPrefix(h.Run("status").Stdout, "STOP") })
	h.Expect(1, "room")
	expectVerdict(h, t, "STOP", "paused by the guard until ")
	selected := h.Expect(1, "best", "--env").Stdout
	if selected != "" {
		t.Errorf("selected a paused account: %s", selected)
	}
	h.OK("guard", "disarm")
	expectVerdict(h, t, "GO")
}

func TestAToolThatWasNeverTurnedOnIsNamedEverywhere(t *testing.T) {
	const note = "not counted: Codex. Run `brimline providers on chatgpt`"
	h := newUser(t)
	h.Configure(`{}`)
	h.OK("refresh")
	for _, command := range [][]string{
		{"status"}, {"room"}, {"best"}, {"accounts"}, {"lane", "claude"}, {"spend"}, {"activity"},
	} {
		harness.Contains(t, h.Run(command...).Stdout, note)
		harness.Contains(t, h.Run(append(command, "--json")...).Stderr, note)
	}
	expect(t, h.OK("status", "--json"), "notCounted", `["chatgpt"]`)
	for _, tool := range []string{
		"usage_status", "which_plan_has_room", "best_account", "list_accounts", "get_usage", "spend_summary",
		"recent_activity",
	} {
		harness.Contains(t, callTool(h, tool, "{}"), note)
	}
	expectVerdict(h.With("CODEX_SESSION_ID=a"), t, "CHECK", "brimline providers on chatgpt")
	h.OK("providers", "off", "codex")
	harness.Lacks(t, h.OK("status")+callTool(h, "usage_status", "{}"), "not counted")
}

func TestSomeoneWithOnlyCodexHearsNothingOfClaude(t *testing.T) {
	t.Parallel()
	h := harness.NewHome(t)
	h.SignInCodex(".codex", "dev", harness.Tomorrow())
	serveCodex(h, 12)
	first := h.Expect(3, "refresh")
	harness.Contains(t, first.Stderr, "not counted: Codex")
	harness.Lacks(t, first.Stdout+first.Stderr, "Claude")
	h.OK("providers", "on", "codex")
	harness.Lacks(t, h.OK("refresh")+h.OK("best"), "Claude")
	expectVerdict(h, t, "GO", "Codex: 12%")
}

func TestAPlanWithNoRoomForOpenEndedWorkSaysThatASmallJobFits(t *testing.T) {
	h := withClaude(t, harness.ClaudeReply(harness.Used(37, 2*time.Hour), harness.Used(62, 5*day)))
	harness.Contains(t, h.Expect(1, "room").Stdout, "for long work now. A job of up to 63 points fits on Claude.")
	h.OK("room", "--need", "63")
	harness.Contains(t, h.Expect(1, "room", "--need", "64").Stdout, "No plan has room for 64 points now.")
}

func TestAPlanWhoseLimitsCannotBeReadDoesNotLead(t *testing.T) {
	t.Parallel()
	h := harness.NewHome(t)
	h.Write(".claude/settings.json", "{}")
	h.Write(".gemini/settings.json", "{}")
	harness.Contains(t, h.Run("setup", "--yes").Stdout, "CHECK  Claude", "limits not readable")
}

func TestActivityTellsOneToolsAccountsApart(t *testing.T) {
	t.Parallel()
	harness.Slow(t, "it builds the demo")
	harness.Contains(t, harness.NewHome(t).OK("demo", "activity"), "Claude (")
}
