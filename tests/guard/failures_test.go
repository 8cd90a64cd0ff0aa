package guard_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"brimline/tests/agentcli"
	"brimline/tests/harness"
)

func TestAHookOrStatusLineStartsAReaderThatDied(t *testing.T) {
	offline(t, func(t *testing.T) {
		home := armedWithADeadDaemon(t, 40)
		serve(home, harness.Used(99, time.Hour))
		finishesAfterADisarm(agentcli.New(home, agentcli.Claude, agentcli.Steps()).OnPlan(), home)

		home = armedWithADeadDaemon(t, 40)
		home.Configure(`{"read_tokens":false}`)
		home.Pipe(statusInput(t, 99, 1), "statusline")
		// The status line waits only a second for the reader that it starts.
		harness.Eventually(t, "the status line's reader", func() bool { return daemonRuns(home) })
		for range 3 {
			startHook(home, shellCall("a", "make"))
		}
		awaitHeld(home, 3)
	})
}

func TestSwitchingToStopEndsAHeldCall(t *testing.T) {
	offline(t, func(t *testing.T) {
		home := newHome(t)
		claude := agentcli.Claude
		serve(home, harness.Used(91, time.Hour))
		script := agentcli.Steps(claude.Shell(harness.Executable(t)+" guard arm"), claude.Shell("touch ran"))
		run := agentcli.New(home, claude, script).OnPlan().
			Start("go")
		awaitHeld(home, 1)
		home.Configure(`{"guard":{"mode":"stop"}}`)
		run.Wait(t)
		harness.Contains(t, run.Output(), `"hook_stopped"`)
		if exists(home, "ran") {
			t.Error("the held call ran")
		}
	})
}

func TestNoFailureOfBrimlineBlocksACallOrBlanksTheStatusLine(t *testing.T) {
	offline(t, func(t *testing.T) {
		home := newHome(t)
		brimline := harness.Executable(t)
		home.Write(".claude/settings.json", `{"statusLine":{"type":"command","command":"printf \"it's \"; cat"}}`)
		home.OK("connect", "claude", "--guard", "--statusline")
		installed := home.Read(".claude/settings.json")
		home.Write("starved", "ulimit -v 600000; exec "+brimline+` "$@"`)
		for _, program := range []string{home.Path("gone"), "sh " + home.Path("starved")} {
			settings := strings.ReplaceAll(installed, brimline, program)
			got := home.Exec("mine", "sh", "-c", gjson.Get(settings, "statusLine.command").Str)
			if got.Code != 0 ||
				got.Stdout != "it's mine" {
				t.Errorf("%s: the status line: %+v", program, got)
			}
			home.Write(".claude/settings.json", settings)
			ran := fmt.Sprint("ran", len(program))
			agentcli.New(home, agentcli.Claude, agentcli.Steps(agentcli.Claude.Shell("touch "+ran))).OnPlan().Run("go")
			if !exists(home, ran) {
				t.Errorf("%s: the call was blocked", program)
			}
		}
	})
}

func TestWhatVersion010InstalledIsStillKnown(t *testing.T) {
	t.Parallel()
	home := newHome(t)
	brimline := harness.Executable(t)
	hook := fmt.Sprintf(`[{"hooks":[{"type":"command","command":"%s hook claude","timeout":691200}]}]`, brimline)
	old := fmt.Sprintf(`{"hooks":{"PreToolUse":%[1]s,"PostToolUse":%[1]s,"UserPromptSubmit":%[1]s},`+
		`"statusLine":{"type":"command","command":"%s statusline --then 'date'"}}`, hook, brimline)
	home.Write(".claude/settings.json", old)
	home.OK("connect", "claude")
	harness.Lacks(t, home.Read(".claude/settings.json"), "||")
	harness.Contains(t, home.OK("guard", "arm", "--mock-percent", "5"), "Mock: guarded")
	home.OK("guard", "disarm")

	harness.Contains(t, home.OK("connect", "claude", "--guard", "--statusline"), "`brimline guard arm`")
	settings := home.Read(".claude/settings.json")
	if strings.Count(settings, " hook claude") != 3 ||
		strings.Count(settings, "||") != 4 {
		t.Errorf("after connecting again: %s", settings)
	}
	home.Write(".claude/settings.json", old)
	home.OK("disconnect", "claude")
	harness.Lacks(t, home.Read(".claude/settings.json"), brimline)
	harness.Contains(t, home.Read(".claude/settings.json"), `"date"`)
}
