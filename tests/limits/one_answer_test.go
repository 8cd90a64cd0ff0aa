package limits

import (
	"fmt"
	"net/http"
	"os"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"brimline/tests/harness"
)

var calmWeek = harness.Used(31, 3*day)

// ageReadings makes every stored reading that much older.
func ageReadings(h *harness.Home, by time.Duration) {
	stamps := regexp.MustCompile(`"(read_at|verified_at)":"[^"]+"`)
	older := time.Now().Add(-by).UTC().Format(time.RFC3339)
	h.Write(h.Data("usage.json"), stamps.ReplaceAllString(h.Read(h.Data("usage.json")), `"$1":"`+older+`"`))
}

// guard arms every session, with Claude Code's hooks installed.
func guard(h *harness.Home) {
	h.StartDaemon()
	h.OK("connect", "claude", "--guard")
	h.OK("guard", "arm")
}

func statusLine(h *harness.Home, session string, short harness.Window) string {
	const input = `{"session_id":%q,"cost":{"total_api_duration_ms":%d},` +
		`"rate_limits":{"five_hour":{"used_percentage":%g,"resets_at":%d}}}`
	return h.Pipe(
		fmt.Sprintf(input, session, time.Now().UnixMilli(), short.Percent, short.ResetsAt.Unix()),
		"statusline",
	).Stdout
}

func TestALateWindowGetsOneAnswer(t *testing.T) {
	short := harness.Used(82, 40*time.Minute)
	reset := short.ResetsAt.Format("15:04")
	h := withClaude(t, harness.ClaudeReply(short, calmWeek))
	expectVerdict(h, t, "WATCH", "18 points left until ", reset, "A job of up to 18 points fits on Claude.")
	harness.Lacks(t, h.OK("status"), "room to spare")

	answer := callTool(h, "which_plan_has_room", "{}")
	expect(
		t,
		answer,
		"[action,roomNow,left.#.[window,points,basis]]",
		`["keep_small",null,[["5h",18,"read"],["week",69,"read"]]]`,
	)
	advice := gjson.Get(answer, "advice").Str
	harness.Contains(
		t,
		advice,
		"18 points left of its 5h window until ",
		reset,
		"69 points of its week",
		"Keep it small",
	)
	result := gjson.Get(h.Pipe(toolCall("which_plan_has_room", "{}"), "mcp").Stdout, "result")
	for _, form := range []string{"content", "structuredContent"} {
		if strings.Count(result.Get(form).Raw, "Keep it small") != 1 {
			t.Errorf("the sentence is not in %s once: %s", form, result.Get(form).Raw)
		}
	}

	expect(t, callTool(h, "which_plan_has_room", `{"need":18}`), "[action,roomNow.lane]", `["go_on","claude"]`)
	tooBig := callTool(h, "which_plan_has_room", `{"need":99}`)
	expect(t, tooBig, "[verdict.mode,action,roomNow]", `["STOP","wait",null]`)
	harness.Contains(t, tooBig, "A job of 99 points does not fit", "Wait until ", reset)
	harness.Contains(t, h.Pipe(toolCall("which_plan_has_room", `{"need":"a lot"}`), "mcp").Stdout, `"isError":true`)
}

func TestWorkThatDoesNotFitIsHandedOver(t *testing.T) {
	h := newUser(t)
	h.OK("refresh")
	answer := callTool(h, "which_plan_has_room", `{"need":"70%"}`)
	expect(t, answer, "[action,roomNow.lane]", `["hand_over","codex"]`)
	harness.Contains(t, answer, "Hand over to Codex", "`codex`")
}

func TestAnOldReadingGivesNobodyRoom(t *testing.T) {
	h := withClaude(t, harness.ClaudeReply(harness.Used(5, time.Hour), calmWeek))
	ageReadings(h, 20*time.Minute)
	expectVerdict(h, t, "CHECK", "No plan is known to have room now. Claude had room 20m ago")
	harness.Contains(t, h.Expect(1, "room").Stdout, "Claude had room 20m ago")
	expect(t, h.OK("status", "--json"), "[roomNow,lanes.0.basis,lanes.0.stale]", `[null,"old",true]`)
	expect(t, callTool(h, "which_plan_has_room", "{}"), "[action,usable]", `["check",[]]`)
}

func TestOneEmptyReplyIsNotBelieved(t *testing.T) {
	h := withClaude(t, harness.ClaudeReply(harness.Used(88, time.Hour), calmWeek))
	const empty = `{"five_hour":{"utilization":0,"resets_at":null},"seven_day":{"utilization":31,"resets_at":%q}}`
	h.Providers.Handle(
		harness.ClaudeUsage,
		harness.Reply(200, fmt.Sprintf(empty, calmWeek.ResetsAt.Format(time.RFC3339))),
	)
	h.OK("refresh")
	expectVerdict(h, t, "WATCH", "88%", "counts only if the next one agrees")
	h.Expect(1, "room", "--need", "50")
	expect(t, h.Run("guard", "status", "--json").Stdout, "five_hour_percent", "88")
	h.OK("refresh")
	expectVerdict(h, t, "GO")
	h.OK("room", "--need", "50")
}

func TestUseSinceTheReadingShowsEverywhere(t *testing.T) {
	short := harness.Used(35, 90*time.Minute)
	h := withClaude(t, harness.ClaudeReply(short, calmWeek))
	h.StartDaemon()
	// Readings and replies are matched by the second.
	nextSecond := func() { time.Sleep(time.Until(time.Now().Truncate(time.Second).Add(time.Second))) }
	h.OK("refresh")
	nextSecond()
	logReply(h, "first", "claude-opus-5-5", 0, 400_000)
	short.Percent = 45
	h.Providers.Handle(harness.ClaudeUsage, harness.ClaudeReply(short, calmWeek))
	h.OK("refresh")
	nextSecond()
	logReply(h, "batch", "claude-opus-5-5", 0, 700_000) // If the first cost 10 points, this costs 17.5.
	harness.Eventually(t, "the estimate", func() bool { return strings.Contains(h.OK("status"), "~62%") })

	expect(t, h.OK("status", "--json"), "lanes.0.windows.0.[usedPercent,estimatedPercent,basis]", `[45,62,"estimated"]`)
	harness.Contains(t, h.OK("room"), "~62% of its 5h window")
	harness.Contains(t, h.OK("lane", "claude"), "~62%")
	harness.Contains(t, h.Run("guard", "status").Stdout, "~62%")
	harness.Contains(t, h.OK("status", "--format", "short"), "5h ~62%")
	harness.Contains(t, callTool(h, "which_plan_has_room", "{}"), "~38 points left of its 5h window")
	h.Expect(1, "room", "--need", "50")
}

func TestTwoRoundingsMakeOneSteadyPauseUntilOneTime(t *testing.T) {
	short := harness.Used(89, time.Hour)
	reset := short.ResetsAt.Format("15:04")
	const reply = `{"five_hour":{"utilization":89,"resets_at":%q},"seven_day":{"utilization":31,"resets_at":%q}}`
	justBefore := short.ResetsAt.Add(-190 * time.Millisecond).Format(time.RFC3339Nano)
	h := withClaude(t, harness.Reply(200, fmt.Sprintf(reply, justBefore, calmWeek.ResetsAt.Format(time.RFC3339))))
	guard(h)
	short.Percent = 90
	statusLine(h, "s", short)
	paused := func() bool { return gjson.Get(h.Run("guard", "status", "--json").Stdout, "state").Str == "PAUSE" }
	harness.Eventually(t, "the pause", paused)
	for range 3 {
		h.OK("refresh")
		if !paused() {
			t.Fatal("a reading of 89% released the pause")
		}
	}
	expect(t, h.Read(h.Data("guard", "pauses.json")), "pauses.#", "1")
	expect(t, callTool(h, "lane_detail", `{"provider":"claude"}`), "status", `"PAUSED"`)

	clock := regexp.MustCompile(`(until|at|resets) (\w{3} )?(\d\d:\d\d)`)
	for _, surface := range []string{
		h.OK("status"),
		h.Run("room").Stdout,
		h.Run("guard", "status").Stdout,
		statusLine(h, "s", short),
		h.OK("status", "--format", "short"),
		strings.Replace(regexp.MustCompile(`Paused .*`).FindString(h.OK("report")), " to ", " until ", 1),
	} {
		times := clock.FindAllStringSubmatch(surface, -1)
		for _, match := range times {
			if match[3] != reset {
				t.Errorf("the reset is at %s, but:\n%s", reset, surface)
			}
		}
		if len(times) == 0 {
			t.Errorf("no time in:\n%s", surface)
		}
	}
}

func TestRoomEndsWhereTheGuardWouldPause(t *testing.T) {
	h := newUser(t)
	const reply = `{"plan_type":"plus","rate_limit":{` +
		`"primary_window":{"used_percent":85,"limit_window_seconds":86400,"reset_at":%d},` +
		`"secondary_window":{"used_percent":80,"limit_window_seconds":604800,"reset_at":%d}}}`
	now := time.Now()
	h.Providers.Handle(
		harness.ChatGPTUsage,
		harness.Reply(200, fmt.Sprintf(reply, now.Add(time.Hour).Unix(), now.Add(day).Unix())),
	)
	h.OK("refresh")
	left := func() string { return h.Run("room", "--provider", "codex", "--json").Stdout }
	expect(t, left(), "left.#.[window,points]", `[["day",15],["week",20]]`)
	h.StartDaemon()
	h.Run("guard", "arm")
	expect(t, left(), "left.#.points", `[5,18]`)
	h.Configure(`{"providers": {"chatgpt": true}, "guard": {"weekly_pause_within_hours": 5}}`)
	expect(t, left(), "left.#.points", `[5,20]`)
}

func TestAThrottledAccountIsNotCalledFull(t *testing.T) {
	h := newUser(t)
	h.Configure(`{}`)
	full := harness.ClaudeReply(harness.Used(96, 41*time.Minute), calmWeek)
	h.ServeClaude(
		map[string]http.HandlerFunc{"dev": harness.ClaudeReply(harness.Used(5, time.Hour), calmWeek), "work": full},
	)
	h.OK("refresh")
	ageReadings(h, 35*time.Minute)
	h.ServeClaude(map[string]http.HandlerFunc{"dev": harness.Reply(429, "{}"), "work": full})
	h.Run("refresh")
	harness.Contains(t, h.Expect(1, "room").Stdout, "is known to have room now.",
		"Claude had room 35m ago, and cannot be checked", "Claude (work) will have room in 41m")
	harness.Contains(t, h.OK("best"), "Claude (dev@example.com in ~/.claude) had the most left")
	harness.Contains(t, h.OK("best", "--env"), "unset CLAUDE_CONFIG_DIR")
}

func TestAFolderIsFoundThroughALink(t *testing.T) {
	h := newUser(t)
	h.OK("refresh")
	harness.Must(t, os.Symlink(h.Path(".claude-work"), h.Path("current")))
	linked := h.With("CLAUDE_CONFIG_DIR=" + h.Path("current"))
	for _, caller := range []*harness.Home{linked, linked.With("CLAUDE_CODE_SESSION_ID=s")} {
		expect(t, caller.OK("status", "--json"), "verdict.[mode,lane]", `["STOP","claude:work"]`)
		expect(t, callTool(caller, "which_plan_has_room", "{}"), "verdict.lane", `"claude:work"`)
	}
}

// onZai points Claude Code's default folder at a Z.ai plan, although Claude is signed in there.
func onZai(t *testing.T, percent int, resetsIn time.Duration) *harness.Home {
	h := withClaude(t, harness.ClaudeReply(harness.Used(5, time.Hour), calmWeek))
	h.Write(".claude/settings.json",
		`{"env": {"ANTHROPIC_BASE_URL": "https://api.z.ai/api/anthropic", "ANTHROPIC_AUTH_TOKEN": "made-up"}}`)
	const reply = `{"data":{"limits":[{"type":"CREDIT_LIMIT","unit":3,"number":5,"percentage":%d,"nextResetTime":%d}]}}`
	h.Providers.Handle("api.z.ai/api/monitor/usage/quota/limit",
		harness.Reply(200, fmt.Sprintf(reply, percent, time.Now().Add(resetsIn).UnixMilli())))
	h.OK("providers", "on", "zai")
	h.OK("refresh")
	return h
}

func TestTheVerdictIsAboutThePlanThatTheCommandReaches(t *testing.T) {
	h := onZai(t, 97, time.Hour)
	for _, shell := range []*harness.Home{h, h.With("CLAUDE_CONFIG_DIR=" + h.Path(".claude"))} {
		expect(t, shell.OK("status", "--json"), "[verdict.mode,verdict.lane,roomNow]", `["STOP","zai",null]`)
	}
	harness.Contains(
		t,
		h.Expect(1, "room").Stdout,
		"Claude is within its limits, but no agent here is set up to use it.",
	)
}

func TestNoResetIsFurtherOffThanItsWindowIsLong(t *testing.T) {
	h := onZai(t, 93, 9*time.Hour)
	expect(t, h.OK("lane", "zai", "--json"), "[usedPercent,resetsAt]", `[93,null]`)
	expect(t, h.Expect(1, "room", "--json").Stdout, "[verdict.mode,roomAt]", `["STOP",null]`)
}

// codexLog is a token-free Codex user, and appends a reply with the plan's week to one growing log.
func codexLog(t *testing.T) (h *harness.Home, reply func(at time.Time, minutes int, w harness.Window)) {
	t.Parallel()
	h = harness.NewHome(t)
	h.SignInCodex(".codex", "dev", harness.Tomorrow())
	h.Configure(`{"providers": {"chatgpt": true, "claude": false}, "read_tokens": false}`)
	log := harness.NewRollout(h, "0")
	return h, func(at time.Time, minutes int, w harness.Window) {
		log.Reply(harness.CodexReply{At: at, Output: 10, Primary: harness.LoggedWindow{Window: w, Minutes: minutes}})
	}
}

func TestLogsCanMoveAResetEarlier(t *testing.T) {
	h, reply := codexLog(t)
	const week = 7 * 24 * 60
	now := time.Now()
	reply(now.Add(-4*time.Minute), week, harness.Used(60, 6*day))
	h.OK("refresh")
	for i, percent := range []float64{96, 97, 97} {
		reply(now.Add(time.Duration(i-3)*time.Minute), week, harness.Used(percent, 2*day))
		h.OK("refresh")
	}
	expect(t, h.OK("status", "--json"), "[verdict.mode,lanes.0.usedPercent]", `["STOP",97]`)
}

func TestAReplyJustAfterTheResetOpensNoWindow(t *testing.T) {
	h, reply := codexLog(t)
	const fiveHours = 300
	reset := time.Now().Add(-10 * time.Minute).Truncate(time.Minute).UTC()
	old := harness.Window{Percent: 25, ResetsAt: reset}
	for _, after := range []time.Duration{-20 * time.Minute, 9 * time.Second} {
		reply(reset.Add(after), fiveHours, old)
		h.OK("refresh")
	}
	reply(
		reset.Add(9*time.Minute),
		fiveHours,
		harness.Window{Percent: 1, ResetsAt: reset.Add(5*time.Hour + 9*time.Second)},
	)
	h.OK("refresh")
	harness.Contains(t, h.OK("breakdown"), " 1% of its 5h window", reset.Format("15:04"))
	harness.Contains(
		t,
		h.OK("breakdown", "--back", "1"),
		"25% of its 5h window",
		reset.Add(-5*time.Hour).Format("15:04"),
	)
}
