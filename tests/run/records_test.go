package run_test

import (
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"brimline/tests/agentcli"
	"brimline/tests/harness"
)

// withClaude runs body with real Claude Code, on an account that has room.
func withClaude(t *testing.T, script agentcli.Script, body func(*testing.T, *agentcli.Agent, *plans)) {
	t.Parallel()
	agentcli.Offline(t, func(t *testing.T) {
		home, p := newHome(t, 10, 95)
		body(t, newAgent(home, agentcli.Claude, p.charging(0.5, 0, script)), p)
	})
}

// inShell is a command that runs a shell line, in which "$@" is the agent's command.
func inShell(agent *agentcli.Agent, line, prompt string) []string {
	return slices.Concat([]string{"sh", "-c", line, "wrapper"}, agent.Line(prompt))
}

func TestARetryThatSucceedsIsFinished(t *testing.T) {
	script := agentcli.Steps(steps(agentcli.Claude, 2)...)
	withClaude(t, script, func(t *testing.T, agent *agentcli.Agent, _ *plans) {
		finish(t, startCommand(agent, inShell(agent, `"$@" --max-turns 1 || "$@"`, "go"), "--as", "claude"), 0)
		got := lastJob(agent.Home)
		if got.Outcome != "finished" || !strings.Contains(got.Reason, "an earlier attempt") {
			t.Errorf("got %+v", got)
		}

		// Both lists give the job what its two sessions used.
		harness.Eventually(t, "the job's share", func() bool {
			agent.Home.OK("refresh")
			return lastJob(agent.Home).Percent != nil
		})
		sessions := 0.0
		for _, share := range gjson.Get(agent.Home.OK("report", "--json"), "plans.0.sessions.#.percent").Array() {
			sessions += share.Num
		}
		listed := lastJob(agent.Home).Percent
		if listed == nil || math.Abs(*listed-sessions) > 0.2 {
			t.Errorf("the report's sessions used %.1f points, but:\n%s", sessions, agent.Home.OK("jobs"))
		}
	})
}

func TestOpeningASessionWithoutATurnLeavesItsJobUnfinished(t *testing.T) {
	script := agentcli.Steps(steps(agentcli.Claude, 2)...)
	withClaude(t, script, func(t *testing.T, agent *agentcli.Agent, _ *plans) {
		home := agent.Home
		home.Write("project/api/README", "")
		cut := inShell(agent, `cd api && "$@" --max-turns 1`, "go")
		finish(t, startCommand(agent, cut, "--as", "claude", "--name", "hints"), 1)
		first := lastJob(home)
		harness.Contains(t, first.GoOn, "cd ~/project/api && ")

		opened := startCommand(agent, []string{"claude", "--resume", first.Session, "--version"})
		harness.Contains(t, finish(t, opened, 0), "took no turn")
		if len(jobsOf(home)) != 1 || lastJob(home).Outcome != "max_turns" {
			t.Errorf("got %+v", jobsOf(home))
		}
		harness.Lacks(t, finish(t, start(agent, "go", "--name", "hints", "--once"), 0), "skipped")
	})
}

func TestAnAgentThatKeepsNoLogIsStoppedAndItsShareIsUnknown(t *testing.T) {
	script := agentcli.Steps(steps(agentcli.Claude, 20)...)
	withClaude(t, script, func(t *testing.T, agent *agentcli.Agent, p *plans) {
		hidden := inShell(agent, `"$@" --no-session-persistence`, "go")
		harness.Contains(t, finish(t, startCommand(agent, hidden, "--as", "claude", "--budget", "2"), 5), "no log")
		got := lastJob(agent.Home)
		if got.Percent != nil || got.GoOn != "" || p.of("ada") > 12 || p.of("grace") != 95 {
			t.Errorf("got %+v, with the windows at %.1f and %.1f", got, p.of("ada"), p.of("grace"))
		}
	})
}

// holdJob starts a job, and pauses its account while its first tool runs.
func holdJob(t *testing.T, agent *agentcli.Agent, flags ...string) *harness.Process {
	home := agent.Home
	job := start(agent, "go", flags...)
	harness.Eventually(t, "the tool", func() bool { return home.Exec("", "test", "-e", "project/started").Code == 0 })
	home.OK("config", "set", "guard.threshold_pause", "5")
	harness.Eventually(
		t,
		"the pause",
		func() bool { return strings.Contains(home.Run("guard", "poll").Stdout, "PAUSE") },
	)
	home.Write("project/paused", "")
	return job
}

// waitingForThePause is the script of a job for holdJob.
func waitingForThePause() agentcli.Script {
	claude := agentcli.Claude
	return agentcli.Steps(claude.Shell("touch started; until [ -e paused ]; do sleep 0.1; done"), claude.Shell("true"))
}

func TestTheTimeOutEndsAHold(t *testing.T) {
	withClaude(t, waitingForThePause(), func(t *testing.T, agent *agentcli.Agent, _ *plans) {
		harness.Contains(t, finish(t, holdJob(t, agent, "--timeout", "3s"), 1), "stopped at a limit", "go on: ")
	})
}

func TestAHeldJobGoesByItsNameAndItsBudgetIsNotLiftedInSilence(t *testing.T) {
	withClaude(t, waitingForThePause(), func(t *testing.T, agent *agentcli.Agent, _ *plans) {
		home := agent.Home
		job := holdJob(t, agent, "--name", "hints", "--budget", "20")
		awaitOutcome(home, "held")
		harness.Contains(t, home.OK("guard", "status"), "hints · project (Claude Code)", "held on Claude")
		disarmed := home.Expect(0, "guard", "disarm")
		harness.Contains(t, disarmed.Stderr, "lifted the budget of hints (20 points)")
		harness.Lacks(t, disarmed.Stdout, "held")
		finish(t, job, 0)
		harness.Contains(t, home.OK("jobs"), "budget of 20 lifted")
	})
}
