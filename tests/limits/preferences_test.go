package limits

import (
	"fmt"
	"net/http"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"brimline/tests/harness"
)

func TestShowLeftChangesWhatPeopleReadAndNothingElse(t *testing.T) {
	t.Parallel()
	h := withClaudeAndCodex(t)
	// Ages and countdowns move between the two rounds, so only the percentages and their words are compared.
	figures := regexp.MustCompile(`\d+%[^,.;"]*|(?i:percent\w*)": ?[\d.]+|_ratio\S* [\d.]+`)
	forPrograms := func() string {
		var all []string
		for _, command := range []string{"status", "room", "lane claude", "best", "accounts"} {
			all = append(all, h.OK(strings.Fields(command+" --json")...))
		}
		all = append(all, h.OK("status", "--format", "prometheus"), h.Pipe(everyToolCall(), "mcp").Stdout)
		return strings.Join(figures.FindAllString(strings.Join(all, "\n"), -1), "\n")
	}
	before := forPrograms()
	harness.Contains(t, before, "62% of its week used")

	h.OK("config", "set", "show", "left")
	for command, want := range map[string][]string{
		"status":                {"Left", "63% left", "38% left", "96% left", "88% left"},
		"lane claude":           {"63% left", "38% left"},
		"accounts":              {"38% left"},
		"room":                  {"88% of its week left"},
		"best claude":           {"38% of its week left"},
		"status --format short": {"Claude 38% left"},
		"status --format tmux":  {"Claude 38% left"},
	} {
		printed := h.OK(strings.Fields(command)...)
		harness.Contains(t, printed, want...)
		harness.Lacks(t, printed, "37%", "62%", "12%", "used")
	}
	statusLine := h.Pipe(`{"rate_limits": {"five_hour": {"used_percentage": 37}}}`, "statusline").Stdout
	harness.Contains(t, statusLine, "5h 63% left")
	waybar := h.OK("status", "--format", "waybar")
	expect(t, waybar, "[text,percentage]", `["Claude 38% left",62]`)
	harness.Contains(t, waybar, "week 88% left")
	harness.Contains(t, h.OK("config", "get", "--json"), `"left"`)
	after := forPrograms()
	if after != before {
		t.Errorf("programs read:\n%s\nand before:\n%s", after, before)
	}
	harness.Contains(t, h.Expect(2, "config", "set", "show", "remaining").Stderr, `"used" or "left"`)
}

func TestWorkDaysSetThePaceOfAWeek(t *testing.T) {
	t.Parallel()
	h := harness.NewHome(t).AtMidday()
	h.SignInClaude(".claude", "dev", harness.Tomorrow())
	// Four and a half days of seven have passed, and the two after today are days of rest.
	reply := harness.ClaudeReply(harness.Used(5, time.Hour), harness.Used(85, 59*time.Hour))
	h.ServeClaude(map[string]http.HandlerFunc{"dev": reply})
	h.OK("refresh")
	pace := func() string { return gjson.Get(h.OK("status", "--json"), "lanes.0.pace").Str }
	if pace() != "running_hot" {
		t.Errorf("with every day it is %s", pace())
	}
	today := time.Now().In(harness.Midday)
	h.OK("config", "set", "work_days", fmt.Sprintf("%s-%s", today.AddDate(0, 0, -4).Weekday(), today.Weekday()))
	if pace() != "on_pace" {
		t.Errorf("on the last of five days it is %s", pace())
	}
	harness.Lacks(t, h.OK("status"), "runs out", "hot")

	h.OK("config", "set", "work_days", "Sat-Mon, wednesday")
	harness.Contains(
		t,
		strings.Join(strings.Fields(h.OK("config", "get", "work_days")), ""),
		`["mon","wed","sat","sun"]`,
	)
	for _, typed := range []string{"mon-", "t", "1", "mon-wed-fri", "weekdays"} {
		harness.Contains(t, h.Expect(2, "config", "set", "work_days", typed).Stderr, "work_days")
	}
	h.OK("config", "unset", "work_days")
	if pace() != "running_hot" {
		t.Errorf("back on every day it is %s", pace())
	}
}

func TestAMonthStandsUnderItsOwnHeading(t *testing.T) {
	t.Parallel()
	harness.Slow(t, "it builds the demo three times")
	h := harness.NewHome(t)
	alone := h.OK("demo", "status", "--provider", "copilot")
	harness.Contains(t, alone, "Month")
	harness.Lacks(t, alone, "Week")
	harness.Contains(t, h.OK("demo", "status"), "Week/month")
	harness.Lacks(t, h.OK("demo", "status", "--provider", "codex"), "onth")
}
