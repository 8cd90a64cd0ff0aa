package run_test

import (
	"context"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"brimline/tests/agentcli"
	"brimline/tests/harness"
)

// eachAgent runs body with real Claude Code, which has no set-up, and with Codex, whose hooks the user has approved.
func eachAgent(
	t *testing.T,
	ada, grace float64,
	script func(agentcli.Client, *plans) agentcli.Script,
	body func(*testing.T, *agentcli.Agent, *plans),
) {
	t.Parallel()
	for _, client := range []agentcli.Client{agentcli.Claude, agentcli.Codex} {
		t.Run(client.Program(), func(t *testing.T) {
			t.Parallel()
			agentcli.Offline(t, func(t *testing.T) {
				home, p := newHome(t, ada, grace)
				body(t, newAgent(home, client, script(client, p)), p)
			})
		})
	}
}

func newAgent(home *harness.Home, client agentcli.Client, script agentcli.Script) *agentcli.Agent {
	agent := agentcli.New(home, client, script)
	if client == agentcli.Codex {
		home.OK("connect", "codex", "--guard", "--yes")
		agent.TrustHooks(".codex")
		agentcli.New(home.With("CODEX_HOME="+home.Path(".codex-b")), client, nil).TrustHooks(".codex-b")
	}
	return agent.OnPlan()
}

// start gives the agent a prompt through `brimline run` with those flags.
func start(agent *agentcli.Agent, prompt string, flags ...string) *harness.Process {
	return startCommand(agent, agent.Line(prompt), flags...)
}

func startCommand(agent *agentcli.Agent, command []string, flags ...string) *harness.Process {
	args := slices.Concat([]string{"run"}, flags, []string{"--"}, command)
	cmd := agent.Home.Command(context.Background(), harness.Executable(agent.Home.T), args...)
	cmd.Dir = agent.Dir
	return harness.Background(agent.Home.T, cmd)
}

func finish(t *testing.T, job *harness.Process, code int) string {
	t.Helper()
	for deadline := time.Now().Add(15 * time.Minute); !job.Exited() && time.Now().Before(deadline); {
		time.Sleep(50 * time.Millisecond)
	}
	got := job.Wait(t)
	if got != code {
		t.Fatalf("exit %d, want %d:\n%s", got, code, job.Output())
	}
	output := job.Output()
	t.Log(strings.TrimSpace(output[strings.LastIndex(output, "brimline: "):]))
	return output
}

func steps(client agentcli.Client, n int) []agentcli.Reply {
	return slices.Repeat([]agentcli.Reply{client.Shell("true")}, n)
}

func TestAJobGoesWhereItFitsAndIsStoppedAtItsBudget(t *testing.T) {
	eachAgent(t, 88, 5, func(client agentcli.Client, p *plans) agentcli.Script {
		// This model takes no notice of a refusal. Its first reply spends the budget.
		return p.charging(3, time.Second, agentcli.Steps(steps(client, 1000)...))
	}, func(t *testing.T, agent *agentcli.Agent, p *plans) {
		harness.Contains(
			t,
			finish(t, start(agent, "go", "--budget", "1"), 5),
			" (b) and used ",
			"stopped at its budget of 1",
		)
		if p.of("ada") != 88 {
			t.Error("the full account was used")
		}
		harness.Contains(t, agent.Home.OK("report"), "stopped at budget")
		harness.Contains(t, agent.Home.OK("report", "--json"), `"exitCode": 5`)
	})
}

func TestHooksAreGivenOnceAndHoldOnlyTheRun(t *testing.T) {
	t.Parallel()
	agentcli.Offline(t, func(t *testing.T) {
		home, _ := newHome(t, 10, 95)
		claude := agentcli.Claude
		agent := agentcli.New(home, claude, agentcli.Delegate(claude, nil, []agentcli.Reply{
			claude.Shell("touch ~/working; until rm ~/lowered; do sleep 0.1; done"),
			claude.Shell("true"),
		}).When("BESIDE", agentcli.Steps(claude.Shell("true")))).OnPlan()
		held := func() int64 { return gjson.Get(home.OK("guard", "status", "--json"), "held_sessions.0.calls").Int() }
		for _, connected := range []bool{false, true} {
			if connected {
				home.OK("connect", "claude", "--guard", "--yes")
			}
			job := start(agent, "PARENT")
			harness.Eventually(t, "the subagent to work", func() bool { return os.Remove(home.Path("working")) == nil })
			home.OK("config", "set", "guard.threshold_pause", "5")
			home.OK("guard", "poll")
			home.Write("lowered", "")
			harness.Eventually(t, "the subagent to be held", func() bool { return held() > 0 })
			agent.Run("BESIDE")
			if held() != 1 {
				t.Errorf("connected %t: %d hooks hold one call", connected, held())
			}
			harness.Lacks(t, home.OK("guard", "status"), "no hook holds")
			if awaitOutcome(home, "held").Until.IsZero() {
				t.Error("the hold has no end")
			}
			harness.Eventually(t, "the reason on stderr", func() bool {
				return harness.HasAll(job.Output(), "held, as Claude is paused until ", "for the 5-hour limit")
			})
			home.OK("config", "unset", "guard.threshold_pause")
			harness.Contains(t, finish(t, job, 0), agentcli.Finished)
		}
	})
}
