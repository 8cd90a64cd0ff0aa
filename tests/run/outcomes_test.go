package run_test

import (
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"brimline/tests/agentcli"
	"brimline/tests/harness"
)

// forbidden is a call that a headless agent has no permission for.
func forbidden(client agentcli.Client) agentcli.Reply {
	call := agentcli.Call{Name: "Write", Arguments: `{"file_path":"notes.txt","content":"a"}`}
	if client == agentcli.Codex {
		call.Name = "exec_command"
		call.Arguments = `{"cmd":"touch notes.txt","sandbox_permissions":"require_escalated","justification":"a"}`
	}
	return agentcli.Reply{Calls: []agentcli.Call{call}}
}

// confined is the agent's command line, on which forbidden is refused.
func confined(agent *agentcli.Agent, prompt string) []string {
	line := agent.Line(prompt)
	if line[0] == "codex" {
		return append(line, "-c", `sandbox_mode="read-only"`)
	}
	return line
}

func TestExitCodeZeroIsNotTakenForSuccess(t *testing.T) {
	eachAgent(t, 10, 95, func(client agentcli.Client, p *plans) agentcli.Script {
		script := agentcli.Steps(forbidden(client), forbidden(client)).
			When("SLOW", agentcli.Steps(client.Shell("touch slow; sleep 60")))
		return p.charging(0.1, 0, script)
	}, func(t *testing.T, agent *agentcli.Agent, _ *plans) {
		home := agent.Home
		said := finish(t, startCommand(agent, confined(agent, "a secret prompt"), "--name", "notes"), 0)
		got := lastJob(home)
		if got.Name != "notes" || got.Outcome != "denied" || got.DeniedCalls != 2 || got.Session == "" {
			t.Errorf("got %+v", got)
		}
		harness.Contains(t, said, "brimline: notes: ran on ")
		harness.Contains(t, said, "2 calls were denied", "go on: cd ~/project && brimline run -- ", got.Session)
		harness.Lacks(t, home.Exec("", "grep", "-rl", "secret prompt", home.Data()).Stdout, home.Data())

		slow := start(agent, "SLOW")
		harness.Eventually(t, "the tool", func() bool { return home.Exec("", "test", "-e", "project/slow").Code == 0 })
		awaitOutcome(home, "running")
		slow.Signal(syscall.SIGINT)
		harness.Contains(t, home.OK("jobs"), "2 need you", "2 calls were denied", "interrupted")
	})
}

func TestRunningOutOfTurnsIsNamed(t *testing.T) {
	t.Parallel()
	agentcli.Offline(t, func(t *testing.T) {
		home, p := newHome(t, 10, 95)
		agent := newAgent(home, agentcli.Claude, p.charging(0.1, 0, agentcli.Steps(steps(agentcli.Claude, 3)...)))
		finish(t, startCommand(agent, append(agent.Line("go"), "--max-turns", "1")), 1)
		awaitOutcome(home, "max_turns")
	})
}

func TestALimitIsWaitedOutInTheSameSession(t *testing.T) {
	eachAgent(t, 95, 10, func(client agentcli.Client, p *plans) agentcli.Script {
		work := p.charging(0.1, 0, agentcli.Steps(client.Shell("true"), client.Shell("touch done")))
		var spend sync.Once
		return func(request agentcli.Request) agentcli.Reply {
			if len(request.Results) == 1 {
				spend.Do(func() { p.set("grace", 100, 5*time.Second) })
			}
			if strings.Contains(request.Prompt, "LATE") {
				return refusal(request.Header, time.Now().Add(time.Hour))
			}
			return work(request)
		}
	}, func(t *testing.T, agent *agentcli.Agent, _ *plans) {
		home := agent.Home
		home.OK("config", "set", "guard.cooldown_margin_seconds", "0")
		harness.Contains(t, finish(t, start(agent, "FIRST"), 0), "the job goes on in the same session after")
		got := lastJob(home)
		if got.Outcome != "finished" || got.Resumes != 1 || len(jobsOf(home)) != 1 {
			t.Errorf("got %+v", jobsOf(home))
		}
		home.Read("project/done") // The tool is allowed only by the job's flags.
		requests := agent.Requests()
		prompt := requests[len(requests)-1].Prompt
		if strings.Count(prompt, "FIRST") != 1 || !strings.Contains(prompt, "Continue the task") {
			t.Errorf("the conversation is %q", prompt)
		}

		// The shell selects ada's folder, which does not have the session.
		line := agent.Line("LATE")
		if got.Agent == "claude" {
			line = append(line, "--resume", got.Session)
		} else {
			line = slices.Insert(line, len(line)-1, "resume", got.Session)
		}
		harness.Contains(t, finish(t, startCommand(agent, line, "--timeout", "10m"), 1), "after the time-out")
		late := lastJob(home)
		if late.Outcome != "limit" || late.Session != got.Session || late.GoOn == "" || late.Until.IsZero() {
			t.Errorf("got %+v", late)
		}
		for _, request := range agent.Requests() {
			if userOf(request.Header) != "grace" {
				t.Fatal("another account was used")
			}
		}
	})
}

func TestATurnThatTheGuardEndsIsNotTakenForFinished(t *testing.T) {
	withClaude(t, waitingForThePause(), func(t *testing.T, agent *agentcli.Agent, _ *plans) {
		agent.Home.Configure(`{"guard": {"mode": "stop"}}`)
		harness.Contains(t, finish(t, holdJob(t, agent, "--timeout", "1ms"), 1), "stopped at a limit")
	})
}
