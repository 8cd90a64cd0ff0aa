//go:build paced

// These tests take minutes, since Brimline learns what a reply costs from readings at least 30 seconds apart.

package run_test

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"brimline/tests/agentcli"
	"brimline/tests/harness"
)

func wantNoHoldOrCharge(t *testing.T, agent *agentcli.Agent, p *plans) {
	t.Helper()
	t.Logf("ada stands at %.1f%%, and grace at %.1f%%", p.of("ada"), p.of("grace"))
	held := agent.Home.Exec("", "test", "-e", agent.Home.Data("guard", "held")).Code == 0
	if held ||
		max(p.of("ada"), p.of("grace")) > 90 {
		t.Errorf("a call was held (%t), or an account was filled", held)
	}
}

func TestTheTenFileLoopCrossesTwoAccounts(t *testing.T) {
	eachAgent(t, 35, 5, func(client agentcli.Client, p *plans) agentcli.Script {
		return p.charging(1, 3*time.Second, agentcli.Steps(steps(client, 9)...))
	}, func(t *testing.T, agent *agentcli.Agent, p *plans) {
		for file := range 10 {
			harness.Lacks(t, finish(t, start(agent, fmt.Sprint("file ", file)), 0), "waiting")
		}
		wantNoHoldOrCharge(t, agent, p)
	})
}

func TestEightRunsAtOnceOverfillNothing(t *testing.T) {
	eachAgent(t, 35, 5, func(client agentcli.Client, p *plans) agentcli.Script {
		return p.charging(1.5, 8*time.Second, agentcli.Steps(steps(client, 7)...))
	}, func(t *testing.T, agent *agentcli.Agent, p *plans) {
		var jobs []*harness.Process
		for file := range 8 {
			jobs = append(jobs, start(agent, fmt.Sprint("file ", file)))
		}
		for _, job := range jobs {
			finish(t, job, 0)
		}
		wantNoHoldOrCharge(t, agent, p)
	})
}

func TestABudgetIsKeptWithinTwoPoints(t *testing.T) {
	eachAgent(t, 88, 5.5, func(client agentcli.Client, p *plans) agentcli.Script {
		parent := slices.Concat(steps(client, 8), []agentcli.Reply{client.Subagent("CHILD")}, steps(client, 200))
		work := agentcli.Steps(parent...).When("CHILD", agentcli.Steps(steps(client, 200)...))
		own := agentcli.Steps(
			slices.Concat(
				[]agentcli.Reply{client.Shell(harness.Executable(t) + " guard arm --budget 8")},
				steps(client, 200),
			)...)
		return p.charging(0.4, 2*time.Second, func(request agentcli.Request) agentcli.Reply {
			if strings.Contains(request.Body, "End your turn now") {
				return agentcli.Reply{Text: agentcli.Finished}
			}
			return work.When("OWN", own)(request)
		})
	}, func(t *testing.T, agent *agentcli.Agent, p *plans) {
		within := func(budget float64, job func()) {
			before := p.of("grace")
			asked := len(agent.Requests())
			job()
			used := math.Round((p.of("grace")-before)*10) / 10
			warned := slices.ContainsFunc(
				agent.Requests()[asked:],
				func(r agentcli.Request) bool { return strings.Contains(r.Body, "its turn will be ended soon") },
			)
			t.Logf("%.1f points were used of a budget of %g", used, budget)
			if math.Abs(used-budget) > 2 || !warned {
				t.Errorf("that is too far off, or the agent was not warned (warned: %t)", warned)
			}
		}
		within(20, func() { finish(t, start(agent, "PARENT", "--budget", "20%"), 5) })
		agent.Home.OK("connect", "claude", "--guard", "--yes")
		agent.Home = agent.Home.With(
			"CLAUDE_CONFIG_DIR="+agent.Home.Path(".claude-b"),
			"CODEX_HOME="+agent.Home.Path(".codex-b"),
		)
		within(8.4, func() { // the reply that arms it is not counted
			for job := agent.Start("OWN"); !job.Exited(); {
				time.Sleep(time.Second)
			}
		})
	})
}

func TestABudgetHolds(t *testing.T) {
	t.Parallel()
	for _, client := range []agentcli.Client{agentcli.Claude, agentcli.Codex} {
		t.Run(client.Program(), func(t *testing.T) { tryBudgets(t, client, slices.Sorted(maps.Keys(budgetTrials))...) })
	}
}

func TestABudgetSurvivesARestartOfTheDaemon(t *testing.T) {
	t.Parallel()
	for _, replies := range []int{4, 10, 18} {
		t.Run(fmt.Sprint("after_", replies), func(t *testing.T) {
			eachAgent(t, 10, 95, func(client agentcli.Client, p *plans) agentcli.Script {
				return p.charging(0.4, 2*time.Second, agentcli.Steps(steps(client, 60)...))
			}, func(t *testing.T, agent *agentcli.Agent, p *plans) {
				job := start(agent, "go", "--budget", "10")
				for len(agent.Requests()) <= replies && !job.Exited() {
					time.Sleep(100 * time.Millisecond)
				}
				signalWriter(agent.Home, syscall.SIGKILL)
				finish(t, job, 5)
				served := p.of("ada") - 10
				listed := *lastJob(agent.Home).Percent
				t.Logf("%.1f points were served, and %.1f are listed", served, listed)
				// The kill can lose the replies of one scan, and Codex does not log the one at which it is interrupted.
				if math.Abs(served-10) > 3 || math.Abs(listed-served) > 3 {
					t.Error("that is too far off")
				}
			})
		})
	}
}
