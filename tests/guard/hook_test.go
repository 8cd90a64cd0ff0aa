package guard_test

import (
	"os"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"brimline/tests/harness"
)

func sample(t testing.TB, name string) string {
	data, err := os.ReadFile("testdata/" + name + ".json")
	harness.Must(t, err)
	return string(data)
}

func pausedHome(t testing.TB) *harness.Home {
	home := newHome(t)
	home.OK("guard", "arm", "--mock-percent", "91", "--mock-reset-in", "1h")
	return home
}

func TestHeldCallsAreListedAndFreedByADisarm(t *testing.T) {
	t.Parallel()
	home := pausedHome(t)
	var hooks []*harness.Process
	for _, input := range []string{
		shellCall("a", "brimline status && long-job"), sample(t, "pre-tool-use-inside-subagent"),
		sample(t, "post-tool-use"), sample(t, "user-prompt-submit-task-notification"),
	} {
		hooks = append(hooks, startHook(home, input))
	}
	killed := startHook(home, shellCall("a", "brimline run -- claude -p go"))
	awaitHeld(home, 5)
	harness.Contains(t, home.OK("guard", "status"), "PAUSE", "Mock", "shop (Claude Code) · 2 calls held until")
	harness.Lacks(t, home.Exec("", "grep", "-rh", "", home.Data()).Stdout, "/home/dev", "long-job")
	killed.Signal(syscall.SIGKILL)
	calls := heldCalls(home)
	if calls != 4 {
		t.Errorf("%d calls are listed after one was killed", calls)
	}

	home.OK("guard", "disarm")
	for _, hook := range hooks {
		code := hook.Wait(t)
		if code != 0 || hook.Output() != "" {
			t.Errorf("exit %d: %s", code, hook.Output())
		}
	}
}

func TestWhatGetsThroughAPause(t *testing.T) {
	t.Parallel()
	home := pausedHome(t)
	call := shellCall("a", "make")
	for _, input := range []string{
		shellCall("a", "brimline guard checkpoint --done 'a && b'"), sample(t, "stop"),
		`{"session_id":"a","hook_event_name":"PreToolUse","tool_name":"mcp__brimline__usage_status","tool_input":{}}`,
		"", "null", "[]", "{}", "\x00\xff", call[:len(call)-1], strings.Repeat("[", 100_000), shellCall("", "make"),
	} {
		out := passes(home, input)
		if out != "" {
			t.Errorf("%.80q: %s", input, out)
		}
	}
	out := passes(home, sample(t, "user-prompt-submit"))
	harness.Contains(t, out, "systemMessage", "has paused")
	harness.Lacks(t, out, "decision", "continue")

	for _, args := range [][]string{{"hook"}, {"hook", "--nope"}, {"hook", "nope"}, {"hook", "--help"}} {
		result := home.Pipe(call, args...)
		if result.Code != 0 || strings.Contains(result.Stdout, "{") {
			t.Errorf("%q: %+v", args, result)
		}
	}
	result := home.With("HOME=").Pipe(call, "hook", "claude")
	if result.Code != 0 || result.Stdout != "" {
		t.Errorf("with no home: %+v", result)
	}
}

// brokenSettings keep a hook from starting a reader.
const brokenSettings = "{"

// armedWithADeadDaemon leaves the guard armed with no process behind it.
func armedWithADeadDaemon(t *testing.T, percent float64, armFlags ...string) *harness.Home {
	home := newHome(t)
	serve(home, harness.Used(percent, time.Hour))
	daemon := home.Start("daemon")
	harness.Eventually(t, "a reading", func() bool { return statusOf(home).FiveHourPercent != nil })
	home.OK(append([]string{"guard", "arm"}, armFlags...)...)
	daemon.Signal(syscall.SIGKILL)
	daemon.Wait(t)
	return home
}

func TestAPauseOutlastsItsDaemonAndEndsOnTime(t *testing.T) {
	t.Parallel()
	home := armedWithADeadDaemon(t, 10, "--mock-percent", "91", "--mock-reset-in", "4s")
	reset := harness.Decode[struct {
		Mock struct {
			ResetsAt time.Time `json:"resets_at"`
		}
	}](t, home.Read(home.Data("armed.json"))).Mock.ResetsAt
	harness.Contains(t, statusOf(home).Message, "Nothing is taking readings")
	home.Configure(brokenSettings)
	wait := home.Start("guard", "wait")
	passes(home, shellCall("a", "make"))
	if time.Now().Before(reset) {
		t.Error("the call was let go before the reset")
	}
	code := wait.Wait(t)
	if code != 0 {
		t.Errorf("wait: exit %d: %s", code, wait.Output())
	}
}

func TestABrokenFileHoldsNobody(t *testing.T) {
	t.Parallel()
	home := armedWithADeadDaemon(t, 91)
	home.Configure(brokenSettings)
	for _, file := range []string{home.Data("guard", "control.json"), home.Data("armed.json")} {
		good := home.Read(file)
		for _, broken := range []string{
			"", good[:len(good)/2], strings.Replace(good, `"version":1`, `"version":2`, 1),
			`{"version":1,"accounts":[{"provider":"claude","folders":[{"default":true}],` +
				`"armed":true,"state":"PAUSE"}]}`,
		} {
			home.Write(file, broken)
			harness.Lacks(t, passes(home, shellCall("a", "make")), "deny", "continue")
		}
		home.Write(file, good)
	}
	wantState(home, "PAUSE")
}

func TestAHookThatCannotWriteStillPassesAndStillHolds(t *testing.T) {
	t.Parallel()
	home := newHome(t)
	for _, dir := range []string{"ran", "told", "held", "working"} {
		home.Write(home.Data("guard", dir), "a file in the folder's place")
	}
	home.OK("guard", "arm", "--mock-percent", "86")
	out := passes(home, shellCall("a", "make"))
	if out != "" {
		t.Errorf("a warning that would repeat on every call: %s", out)
	}
	home.OK("guard", "arm", "--mock-percent", "91", "--mock-reset-in", "2s")
	passes(home, shellCall("a", "make"))
	got := statusOf(home)
	if got.State == "PAUSE" {
		t.Error("the call was not held")
	}
}

func TestAHeldHookLeavesWithItsClient(t *testing.T) {
	t.Parallel()
	home := pausedHome(t)
	client := harness.Background(t, home.Command(t.Context(), "sleep", "600"))
	hook := startHook(home.With("CLAUDE_PID="+strconv.Itoa(client.Cmd.Process.Pid)), shellCall("a", "make"))
	awaitHeld(home, 1)
	client.Signal(syscall.SIGKILL)
	hook.Wait(t)
}

func TestTheUserHearsOnceThatThereAreNoReadings(t *testing.T) {
	t.Parallel()
	home := newHome(t)
	serve(home, harness.Used(91, time.Hour))
	home.OK("guard", "arm")
	unknown := home.With("CLAUDE_CONFIG_DIR=" + home.Path("elsewhere"))
	harness.Contains(t, passes(unknown, shellCall("a", "make")), "systemMessage", "no recent reading")
	out := passes(unknown, shellCall("a", "make"))
	if out != "" {
		t.Errorf("told again: %s", out)
	}
	harness.Contains(t, wantState(inSession(unknown, "a"), "UNKNOWN").Message, "~/elsewhere", "folders.claude")

	harness.Must(t, os.Symlink(home.Path(".claude"), home.Path("linked")))
	wantState(inSession(home.With("CLAUDE_CONFIG_DIR="+home.Path("linked")+"/"), "a"), "PAUSE")
}

func TestAnUnarmedHookCreatesNothing(t *testing.T) {
	t.Parallel()
	home := harness.NewHome(t)
	out := passes(home, shellCall("a", "make"))
	if out != "" {
		t.Error(out)
	}
	if _, err := os.Stat(home.Data()); err == nil {
		t.Error("Brimline's folder was created")
	}
}
