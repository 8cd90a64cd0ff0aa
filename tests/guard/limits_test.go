package guard_test

import (
	"fmt"
	"net/http"
	"os"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"brimline/tests/agentcli"
	"brimline/tests/harness"
)

func window(w harness.Window) string {
	return fmt.Sprintf(`{"utilization":%g,"resets_at":%q}`, w.Percent, w.ResetsAt.Format(time.RFC3339))
}

func serveBody(home *harness.Home, format string, args ...any) {
	home.Providers.Handle(harness.ClaudeUsage, harness.Reply(http.StatusOK, fmt.Sprintf(format, args...)))
}

// finishesAfterADisarm wants a run that is held before it has sent anything.
func finishesAfterADisarm(agent *agentcli.Agent, home *harness.Home) {
	sent := len(agent.Requests())
	run := agent.Start("go")
	awaitHeld(home, 1)
	if len(agent.Requests()) != sent {
		home.T.Error("a request was sent during the pause")
	}
	home.OK("guard", "disarm")
	code := run.Wait(home.T)
	if code != 0 || len(agent.Requests()) == sent {
		home.T.Errorf("after the disarm: exit %d\n%s", code, run.Output())
	}
}

func TestABatchStopsBeforeTheWeekIsBilled(t *testing.T) {
	offline(t, func(t *testing.T) {
		home := newHome(t)
		short := harness.Used(10, time.Hour)
		week := harness.Used(97, 72*time.Hour)
		used := func(percent float64) {
			week.Percent = percent
			serveBody(
				home,
				`{"five_hour":%s,"seven_day":%s,`+
					`"extra_usage":{"is_enabled":true,"monthly_limit":5000,"used_credits":0}}`,
				window(short),
				window(week),
			)
		}
		used(97)
		harness.Contains(t, home.OK("guard", "arm"), "RUN", "near the limit")
		// A job that calls no tool can be stopped only at its prompt.
		job := agentcli.New(home, agentcli.Claude, agentcli.Steps()).OnPlan()
		job.Run("go")
		used(98)
		harness.Contains(t, home.OK("guard", "poll"), "PAUSE", "for the weekly limit", "brimline guard disarm")
		harness.Lacks(t, passes(home, sample(t, "user-prompt-submit")), "block")
		used(100)
		home.OK("guard", "poll")
		harness.Contains(
			t,
			passes(home, sample(t, "user-prompt-submit")),
			`"decision":"block"`,
			"brimline guard allow --paid",
		)
		finishesAfterADisarm(job, home)
	})
}

func TestAPlanWithOneLongLimitIsHeldAndAnotherProviderIsNot(t *testing.T) {
	offline(t, func(t *testing.T) {
		home, ownProvider := codexHome(t, agentcli.Steps(agentcli.Codex.Shell("true")))
		for days, words := range map[int]string{7: "for the weekly limit", 30: "for the monthly limit"} {
			home.Providers.Handle(harness.ChatGPTUsage, harness.Reply(http.StatusOK, fmt.Sprintf(
				`{"plan_type":"free","rate_limit":{"primary_window":{"used_percent":100,`+
					`"limit_window_seconds":%d,"reset_at":%d}}}`,
				days*86400,
				time.Now().AddDate(0, 0, days-1).Unix(),
			)))
			home.OK("guard", "arm")
			harness.Contains(t, home.OK("guard", "poll"), "PAUSE", words)
			ownProvider.Run("go")
			finishesAfterADisarm(ownProvider.OnPlan(), home)
			awaitNoDaemon(home)
			// The next plan is not the same one with a window missing, whose old window would stay for a while.
			harness.Must(t, os.Remove(home.Data("usage.json")))
		}
	})
}

func TestAModelsWeekHoldsOnlyThatModel(t *testing.T) {
	offline(t, func(t *testing.T) {
		home := newHome(t)
		claude := agentcli.Claude
		serveBody(
			home,
			`{"five_hour":%s,"seven_day":%[2]s,"seven_day_opus":%s}`,
			window(harness.Used(10, time.Hour)),
			window(harness.Used(20, 72*time.Hour)),
			window(harness.Used(100, 72*time.Hour)),
		)
		harness.Contains(t, home.OK("guard", "arm"), "for the Opus weekly limit only")
		held := agentcli.New(home, claude, agentcli.Steps(claude.Shell("touch opus"))).
			OnPlan().
			Start("go", "--model", "opus")
		awaitHeld(home, 1)
		agentcli.New(home, claude, agentcli.Steps(claude.Shell("touch sonnet"))).OnPlan().Run("go", "--model", "sonnet")
		if exists(home, "opus") || !exists(home, "sonnet") {
			t.Fatalf("the wrong model was held:\n%s", held.Output())
		}
		home.Expect(0, "room", "--model", "sonnet")
		harness.Contains(t, home.Expect(1, "room", "--model", "opus").Stdout, "Claude")
	})
}

func TestASessionOffThePlanIsNotHeld(t *testing.T) {
	offline(t, func(t *testing.T) {
		home := newHome(t)
		serve(home, harness.Used(95, time.Hour))
		home.OK("guard", "arm")
		onAKey := agentcli.New(
			home,
			agentcli.Claude,
			agentcli.Steps(agentcli.Claude.Shell(harness.Executable(t)+" guard status; true")),
		)
		onAKey.Run("go")
		harness.Contains(t, onAKey.Requests()[1].Results[0], "IDLE", "does not use a plan")
		for _, variable := range []string{
			"CLAUDE_CODE_USE_BEDROCK=1", "ANTHROPIC_AUTH_TOKEN=made-up", "ANTHROPIC_API_KEY=made-up",
		} {
			out := passes(home.With(variable), shellCall("a", "make"))
			if out != "" {
				t.Errorf("%s: %s", variable, out)
			}
		}

		home.Write(
			".claude.json",
			strings.Replace(home.Read(".claude.json"), "{", `{"customApiKeyResponses":{"rejected":["declined"]},`, 1),
		)
		for _, variable := range []string{
			"CLAUDE_CODE_USE_BEDROCK=0", "ANTHROPIC_BASE_URL=http://127.0.0.1:1", "ANTHROPIC_API_KEY=declined",
		} {
			startHook(home.With(variable), shellCall("a", "make"))
		}
		awaitHeld(home, 3)
	})
}

func TestTheStatusSaysWhatIsNotGuarded(t *testing.T) {
	t.Parallel()
	home := newHome(t)
	home.Configure(`{"providers":{"chatgpt":true},"guard":{"weekly_enabled":false}}`)
	home.SignInCodex(".codex", "ada", harness.Tomorrow())
	connect(home, "codex")
	home.Providers.Handle(
		harness.ChatGPTUsage,
		harness.ChatGPTReply(harness.Used(5, time.Hour), harness.Used(5, 72*time.Hour)),
	)
	home.Providers.Handle(
		harness.ClaudeUsage,
		harness.ClaudeReply(harness.Used(10, time.Hour), harness.Used(100, 72*time.Hour)),
	)
	home.OK("guard", "arm")
	harness.Contains(
		t,
		home.OK("guard", "poll"),
		"RUN",
		"week 100% (not watched)",
		"weekly_enabled is false",
		"not guarded: no hook",
		"/hooks",
	)

	good := home.Read(".claude/settings.json")
	for _, settings := range []string{"{}", strings.ReplaceAll(good, "691200", "600")} {
		home.Write(".claude/settings.json", settings)
		harness.Contains(t, home.OK("guard", "status"), "Claude: not guarded", "brimline connect claude --guard")
	}
}

func TestAnOddReplyReleasesNobody(t *testing.T) {
	t.Parallel()
	home := newHome(t)
	week := window(harness.Used(20, 72*time.Hour))
	full := fmt.Sprintf(`{"five_hour":%s,"seven_day":%s}`, window(harness.Used(97, time.Hour)), week)
	var next atomic.Value
	next.Store(full)
	home.Providers.Handle(harness.ClaudeUsage, func(w http.ResponseWriter, r *http.Request) {
		harness.Reply(http.StatusOK, next.Load().(string))(w, r)
	})
	home.OK("guard", "arm")
	for _, odd := range []string{"null", `{"utilization":0,"resets_at":null}`} {
		for _, body := range []string{fmt.Sprintf(`{"five_hour":%s,"seven_day":%s}`, odd, week), full} {
			next.Store(body)
			harness.Contains(t, home.OK("guard", "poll"), "PAUSE")
		}
	}
}
