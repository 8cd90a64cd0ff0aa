package guard_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"brimline/tests/agentcli"
	"brimline/tests/harness"
)

func TestASessionOnATokenOfItsOwnIsNotJudgedByItsFoldersAccount(t *testing.T) {
	offline(t, func(t *testing.T) {
		home := newHome(t)
		client := agentcli.Claude
		paused := make(chan struct{})
		log := func() string {
			found, _ := filepath.Glob(home.Path(".claude/projects/*/*.jsonl"))
			return strings.Join(found, "")
		}
		steps := agentcli.Steps(
			client.Shell(harness.Executable(t)+" status --json"),
			client.MCP("which_plan_has_room", `{}`),
		)
		onToken := home.With("CLAUDE_CODE_OAUTH_TOKEN=made-up")
		agent := agentcli.New(onToken, client, func(request agentcli.Request) agentcli.Reply {
			<-paused
			return steps(request)
		}).
			OnPlan()
		window := harness.Used(4, time.Hour)
		serve(home, window)
		home.OK("guard", "arm")
		run := agent.Start("go")
		// Claude Code writes its log a moment after the fact, and this model takes no time.
		harness.Eventually(t, "the log", func() bool {
			content, _ := os.ReadFile(log())
			return len(agent.Requests()) > 0 && strings.Contains(string(content), "api-request-route")
		})
		window.Percent = 95
		serve(home, window)
		home.OK("guard", "poll")
		wantState(home, "PAUSE")
		close(paused)

		code := run.Wait(t)
		if code != 0 {
			t.Fatalf("exit %d:\n%s", code, run.Output())
		}
		requests := agent.Requests()
		for _, result := range requests[len(requests)-1].Results {
			harness.Contains(t, result, "CHECK", "on a token of its own")
		}

		home.OK("guard", "disarm")
		awaitNoDaemon(home)
		input := strings.Replace(
			statusInput(t, 42, 1),
			`"transcript_path": `,
			fmt.Sprintf(`"transcript_path": %q, "was": `, log()),
			1,
		)
		shown := home.With("AI_AGENT=claude-code_2-1-358_harness", "CLAUDE_CODE_ENTRYPOINT=cli").
			Pipe(input, "statusline").
			Stdout
		harness.Contains(t, shown, "5h 42%")
		if passiveReadings(home) > 0 {
			t.Error("the status line's figures were recorded")
		}
	})
}
