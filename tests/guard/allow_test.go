package guard_test

import (
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"brimline/tests/harness"
)

// plan is a Claude account whose 5-hour window the test moves.
type plan struct {
	*harness.Home
	window harness.Window
}

func newPlan(t *testing.T, percent float64, armFlags ...string) plan {
	p := plan{newHome(t), harness.Used(percent, 3*time.Hour)}
	serve(p.Home, p.window)
	p.OK(append([]string{"guard", "arm"}, armFlags...)...)
	return p
}

func (p plan) use(percent float64) {
	p.window.Percent = percent
	serve(p.Home, p.window)
	p.OK("guard", "poll")
}

func callIn(project, session string) string {
	return strings.Replace(shellCall(session, "make"), "shop", project, 1)
}

func prompt(session string) string {
	return fmt.Sprintf(`{"session_id":%q,"hook_event_name":"UserPromptSubmit","prompt":"go on"}`, session)
}

// logReply puts a reply of that session in Claude Code's logs.
func logReply(home *harness.Home, session, title string) {
	home.Write(".claude/projects/-work-shop/"+session+".jsonl", fmt.Sprintf(
		`{"type":"assistant","sessionId":%[1]q,"cwd":"/work/shop","timestamp":%[2]q,`+
			`"requestId":"req_%[1]s",`+
			`"message":{"id":"msg_%[1]s","model":"claude-opus-5-5",`+
			`"usage":{"input_tokens":10,"output_tokens":5}}}`+"\n"+
			`{"type":"ai-title","aiTitle":%[3]q,"sessionId":%[1]q}`+"\n",
		session, time.Now().UTC().Format(time.RFC3339Nano), title))
}

func TestAllowFreesOneSessionForFivePoints(t *testing.T) {
	t.Parallel()
	p := newPlan(t, 91)
	harness.Contains(t, p.Expect(4, "guard", "allow").Stderr, "no session is held")
	logReply(p.Home, "a", "Fix cart totals")
	chosen := startHook(p.Home, callIn("shop", "a"))
	batch := startHook(p.Home, callIn("batch", "b"))
	awaitHeld(p.Home, 2)
	listed := p.Expect(2, "guard", "allow").Stderr
	harness.Contains(t, listed, "2 sessions are held", "Fix cart totals · shop (Claude Code)", "batch (Claude Code)")
	harness.Contains(t, p.Expect(4, "guard", "allow", "other").Stderr, `no held session is called "other"`)

	harness.Contains(t, p.OK("guard", "allow", "shop"), "until the 5-hour limit reaches 96%")
	chosen.Wait(t)
	harness.Contains(t, p.OK("guard", "status"), "Let go", "Fix cart totals · shop (Claude Code) may go on")
	harness.Lacks(t, p.OK("guard", "status", "--json"), "Fix cart totals")
	p.use(95)
	passes(p.Home, callIn("shop", "a"))
	wantState(inSession(p.Home, "a"), "RUN")
	harness.Lacks(t, inSession(p.Home, "a").Run("status").Stdout, "paused")

	p.use(96)
	wantState(inSession(p.Home, "a"), "PAUSE")
	harness.Lacks(t, p.OK("guard", "status"), "Let go")
	harness.Contains(t, inSession(p.Home, "a").OK("guard", "allow", "--points", "2"), "reaches 98%")
	if batch.Exited() {
		t.Error("the other session was let go")
	}
}

func TestAllowStopsShortOfPaidUse(t *testing.T) {
	t.Parallel()
	home := newHome(t)
	short := harness.Used(97, time.Hour)
	wallet := func() {
		serveBody(home, `{"five_hour":%s,"extra_usage":{"is_enabled":true,"used_credits":0}}`, window(short))
	}
	wallet()
	home.OK("guard", "arm")
	session := inSession(home, "a")
	harness.Contains(t, session.OK("guard", "allow", "--points", "50"), "reaches 99%")
	short.Percent = 99
	wallet()
	home.OK("guard", "poll")
	harness.Contains(t, session.Expect(4, "guard", "allow").Stderr, "may be charged", "--paid")
	wantState(session, "PAUSE")
	harness.Contains(t, session.OK("guard", "allow", "--paid"), "past the limit")
	wantState(session, "RUN")
}

func TestAnAllowedSessionWaitsWhileItsRepliesCouldOverrunTheLimit(t *testing.T) {
	t.Parallel()
	p := newPlan(t, 91)
	session := inSession(p.Home, "a")
	session.OK("guard", "allow")
	wantState(session, "RUN")

	// No reading has shown what a reply costs on this account, and this one is worth most of a window.
	time.Sleep(time.Second)
	logReply(p.Home, "a", "Fix cart totals")
	const log = ".claude/projects/-work-shop/a.jsonl"
	p.Write(log, strings.Replace(p.Read(log), `"output_tokens":5`, `"output_tokens":500000`, 1))
	harness.Eventually(t, "the wait", func() bool { return statusOf(session).State == "PAUSE" })
	harness.Contains(t, p.OK("guard", "status"), "could overrun the limit", "--paid")
	session.OK("guard", "allow", "--paid")
	wantState(session, "RUN")
}

func TestOnlyAPersonLiftsAPersonsGuard(t *testing.T) {
	t.Parallel()
	p := newPlan(t, 10, "--keep", "50")
	harness.Contains(t, passes(p.Home, shellCall("a", "cd app && brimline guard disarm")), "deny", "Only a person")

	p.OK("guard", "disarm")
	inSession(p.Home, "a").OK("guard", "arm", "--keep", "50")
	for _, line := range []string{"brimline guard disarm", "brimline guard arm --keep 0"} {
		harness.Lacks(t, passes(p.Home, shellCall("a", line)), "deny")
	}
	harness.Contains(t, passes(p.Home, shellCall("b", "brimline guard arm --keep 0")), "deny")
}

func TestAReserveSparesTheSessionThatAPersonTypesIn(t *testing.T) {
	t.Parallel()
	p := newPlan(t, 30, "--keep", "50")
	harness.Contains(t, p.OK("guard", "status"), "pauses at 50% of the 5-hour limit to keep the reserve")
	passes(p.Home, prompt("person"))
	logReply(p.Home, "person", "Fix cart totals")
	p.use(46)
	harness.Contains(t, passes(p.Home, shellCall("batch", "make")), "systemMessage", "near the reserve")
	harness.Lacks(t, passes(p.Home, shellCall("person", "make")), "near")

	p.use(55)
	harness.Lacks(t, passes(p.Home, shellCall("person", "make")), "paused")
	harness.Lacks(t, inSession(p.Home, "person").Run("status").Stdout, "STOP", "paused")
	script := startHook(p.With("CLAUDE_CODE_ENTRYPOINT=sdk-cli"), prompt("script"))
	waiting := startHook(p.Home, shellCall("batch", "make"))
	awaitHeld(p.Home, 2)
	harness.Contains(t, p.OK("guard", "status"), "to keep the reserve", "may use the reserve, since you typed in it")
	passes(p.Home, prompt("batch"))
	waiting.Wait(t)

	p.use(86)
	harness.Contains(t, passes(p.Home, shellCall("person", "make")), "near the limit")
	p.use(90)
	harness.Contains(t, inSession(p.Home, "person").OK("guard", "status"), "PAUSE", "for the 5-hour limit")
	if script.Exited() {
		t.Error("a script's prompt counted as typed")
	}
}

func TestTwoReservesEndWhenTheLaterDoes(t *testing.T) {
	t.Parallel()
	soon := time.Now().UTC().Add(time.Hour).Truncate(time.Minute)
	p := newPlan(t, 35, "--keep", "70", "--at", soon.Format("15:04"))
	account := harness.Decode[struct{ Account string }](t, p.OK("guard", "status", "--json")).Account
	p.Configure(fmt.Sprintf(`{"accounts":{%q:{"keep":60}}}`, account))
	p.use(35)
	if !wantState(p.Home, "PAUSE").ResumeAt.Equal(soon) {
		t.Errorf("only the timed reserve is reached, but the pause ends at %v", statusOf(p.Home).ResumeAt)
	}
	p.use(42)
	if !wantState(p.Home, "PAUSE").ResumeAt.Equal(p.window.ResetsAt.Add(time.Minute)) {
		t.Errorf("the standing reserve is reached too, but the pause ends at %v", statusOf(p.Home).ResumeAt)
	}
	harness.Contains(t, p.OK("guard", "status"), "until "+p.window.ResetsAt.UTC().Format(clockOf(p.window.ResetsAt)))
	harness.Contains(t, p.Run("status").Stdout, "reserve")

	harness.Contains(t, p.OK("guard", "disarm"), "Claude keeps 60% of each 5-hour window", "only while the guard is on")
	passes(p.Home, shellCall("a", "make"))
}

// clockOf is the layout in which a time within the next days is shown.
func clockOf(t time.Time) string {
	if t.UTC().YearDay() == time.Now().UTC().YearDay() {
		return "15:04"
	}
	return "Mon 15:04"
}

func TestResumeListsAndChoosesAmongCheckpoints(t *testing.T) {
	t.Parallel()
	home := harness.NewHome(t)
	home.OK("guard", "checkpoint", "--next", "the cart")
	inSession(home, "a").OK("guard", "checkpoint", "--next", "the checkout")
	harness.Contains(t, home.OK("guard", "resume"), "1 older checkpoint")
	harness.Contains(t, home.OK("guard", "resume", "--list"), "terminal", "next: the cart", "next: the checkout")
	chosen := home.OK("guard", "resume", "terminal")
	harness.Contains(t, chosen, "the cart")
	harness.Lacks(t, chosen, "the checkout")
	harness.Contains(t, home.Expect(2, "guard", "resume", "nope").Stderr, "--list")
}

func TestAnArmingFollowsItsAgentToANewSessionID(t *testing.T) {
	t.Parallel()
	home := newHome(t)
	serve(home, harness.Used(91, time.Hour))
	agent := home.With(fmt.Sprint("CLAUDE_PID=", os.Getpid()))
	inSession(agent, "before").OK("guard", "arm")
	passes(home, shellCall("elsewhere", "make"))
	held := startHook(agent, shellCall("after", "make"))
	awaitHeld(home, 1)
	inSession(agent, "after").OK("guard", "disarm")
	held.Wait(t)
	passes(agent, shellCall("after", "make"))
}
