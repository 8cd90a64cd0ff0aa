package limits

import (
	"fmt"
	"testing"
	"time"

	"brimline/tests/harness"
)

func TestALateDayGetsOneAnswer(t *testing.T) {
	t.Parallel()
	h := harness.NewHome(t)
	h.Configure(`{"providers": {"chatgpt": true, "claude": false}}`)
	h.SignInCodex(".codex", "dev", harness.Tomorrow())
	end := harness.Used(0, time.Hour).ResetsAt
	use := func(percent int) {
		const reply = `{"plan_type":"plus","rate_limit":{` +
			`"primary_window":{"used_percent":%d,"limit_window_seconds":86400,"reset_at":%d},` +
			`"secondary_window":{"used_percent":20,"limit_window_seconds":604800,"reset_at":%d}}}`
		body := fmt.Sprintf(reply, percent, end.Unix(), end.Add(2*day).Unix())
		h.Providers.Handle(harness.ChatGPTUsage, harness.Reply(200, body))
		h.OK("refresh")
	}
	use(75)
	harness.Contains(t, h.OK("room"), "75% of its day used until ", end.Format("15:04"))
	use(88)
	expectVerdict(h, t, "WATCH", "12 points left until ", end.Format("15:04"), "A job of up to ")
	harness.Lacks(t, h.OK("status")+h.Expect(1, "room").Stdout, "room to spare", "  day")
	expect(t, callTool(h, "which_plan_has_room", "{}"), "action", `"keep_small"`)
}

func TestWithNoReadingRoomIsUnknown(t *testing.T) {
	t.Parallel()
	h := harness.NewHome(t)
	h.SignInClaude(".claude", "dev", harness.Tomorrow())
	h.Providers.Handle(harness.ClaudeUsage, harness.Reply(429, "{}"))
	logReply(h, "work", "claude-opus-5-5", 0, 1000)
	h.Run("refresh")
	for _, command := range []string{"status", "report"} {
		harness.Contains(t, h.Run(command).Stdout, "No plan is known to have room now.")
	}
}

func TestWithoutTokensOnlyAReplyBringsAReading(t *testing.T) {
	h, reply := codexLog(t)
	reply(time.Now().Add(-25*time.Minute), 300, harness.Used(10, time.Hour))
	h.OK("refresh")
	room := h.Expect(1, "room").Stdout
	harness.Contains(t, room, "the next reply in Codex brings a new reading")
	harness.Lacks(t, room, "refresh")
}

func TestAWindowWithNoFigureIsSaidPlainly(t *testing.T) {
	h, reply := codexLog(t)
	reply(time.Now().Add(-3*time.Hour), 300, harness.Used(10, -time.Hour))
	h.OK("refresh")
	reply(time.Now().Add(-time.Minute), 7*24*60, harness.Used(30, 3*day))
	h.OK("refresh")
	harness.Contains(t, callTool(h, "which_plan_has_room", "{}"),
		"Codex has 70 points left of its week until ", "Its 5h window has reset, and no reading has given a figure")
}

func TestTheGuardGivesAnOldFigureItsAge(t *testing.T) {
	h := withCalmClaude(t)
	harness.Lacks(t, h.OK("guard", "status"), "ago")
	ageReadings(h, 20*time.Minute)
	harness.Contains(t, h.OK("guard", "status"), "5h 5% (read 20m ago) · week 31% (read 20m ago)")
}
