package guard_test

import (
	"net/http"
	"os"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"brimline/tests/agentcli"
	"brimline/tests/harness"
)

func exists(home *harness.Home, name string) bool {
	_, err := os.Stat(home.Path("project", name))
	return err == nil
}

func offline(t *testing.T, body func(t *testing.T)) {
	t.Helper()
	t.Parallel()
	agentcli.Offline(t, body)
}

// holdTime is short unless BRIMLINE_TEST_HOLD gives another, such as 11m, to outlast the clients' own time-outs.
func holdTime(t *testing.T) time.Duration {
	value, ok := os.LookupEnv("BRIMLINE_TEST_HOLD")
	if !ok {
		return 2 * time.Second
	}
	d, err := time.ParseDuration(value)
	harness.Must(t, err)
	return d
}

// gate keeps each agent's second request unanswered, so that both are at work when the pause begins.
type gate struct {
	arrived sync.WaitGroup
	open    chan struct{}
}

func newGate(agents int) *gate {
	g := &gate{open: make(chan struct{})}
	g.arrived.Add(agents)
	return g
}

func (g *gate) steps(replies ...agentcli.Reply) agentcli.Script {
	arrive := sync.OnceFunc(g.arrived.Done)
	return func(request agentcli.Request) agentcli.Reply {
		if len(request.Results) == 1 {
			arrive()
			<-g.open
		}
		return agentcli.Steps(replies...)(request)
	}
}

// holdsAndFinishes takes an agent and its subagent from 40% to 91%, and then past the reset.
func holdsAndFinishes(
	home *harness.Home,
	agent *agentcli.Agent,
	g *gate,
	hold time.Duration,
	serve func(harness.Window),
) {
	t := home.T
	window := harness.Used(40, time.Hour)
	serve(window)
	home.OK("guard", "arm")
	run := agent.OnPlan().Start("PARENT")
	g.arrived.Wait()
	window.Percent = 91
	serve(window)
	home.OK("guard", "poll")
	close(g.open)

	awaitHeld(home, 2)
	requests := len(agent.Requests())
	time.Sleep(hold)
	sent := len(agent.Requests()) - requests
	if sent > 0 || exists(home, "parent") || exists(home, "child") ||
		heldCalls(home) != 2 {
		t.Fatalf("work went on during the pause, with %d requests:\n%s", sent, run.Output())
	}
	atWork, _ := os.ReadDir(home.Data("guard", "working"))
	if len(atWork) != 3 {
		t.Errorf(
			"%d agents are counted, want the parent, its call that starts the subagent, and the subagent",
			len(atWork),
		)
	}
	sessions := statusOf(home).Held
	if len(sessions) != 1 || sessions[0].Project != "project" {
		t.Errorf("held sessions: %+v", sessions)
	}

	serve(harness.Used(0, 5*time.Hour))
	harness.Contains(t, home.OK("guard", "poll"), "PAUSE") // an early reset takes a second reading
	home.OK("guard", "poll")
	code := run.Wait(t)
	if code != 0 || !exists(home, "parent") || !exists(home, "child") {
		t.Fatalf("the task was not finished; exit %d:\n%s", code, run.Output())
	}
	harness.Contains(t, run.Output(), agentcli.Finished)
}

func TestClaudeCodeAndItsSubagentAreHeldUntilTheReset(t *testing.T) {
	offline(t, func(t *testing.T) {
		home := newHome(t)
		claude := agentcli.Claude
		g := newGate(2)
		script := g.steps(claude.BackgroundSubagent("CHILD"), claude.Shell("touch parent")).
			When("CHILD", g.steps(claude.Shell("true"), claude.Shell("touch child")))
		holdsAndFinishes(
			home,
			agentcli.New(home, claude, script),
			g,
			holdTime(t),
			func(w harness.Window) { serve(home, w) },
		)
	})
}

func TestABackgroundSubagentOutlastsItsParentsTurn(t *testing.T) {
	offline(t, func(t *testing.T) {
		home := newHome(t)
		claude := agentcli.Claude
		g := newGate(2)
		agent := agentcli.New(
			home,
			claude,
			g.steps(claude.BackgroundSubagent("CHILD")).
				When("CHILD", g.steps(claude.Shell("true"), claude.Shell("touch child"))),
		)
		run := agent.Start("PARENT")
		g.arrived.Wait()
		hold := holdTime(t) + time.Second
		home.OK("guard", "arm", "--mock-percent", "91", "--mock-reset-in", hold.String())
		close(g.open)

		time.Sleep(hold - time.Second)
		ran := exists(home, "child")
		if ran && statusOf(home).State == "PAUSE" {
			t.Fatal("the subagent was not held")
		}
		code := run.Wait(t)
		if code != 0 || !exists(home, "child") {
			t.Fatalf("the subagent did not finish; exit %d:\n%s", code, run.Output())
		}
	})
}

func codexHome(t *testing.T, script agentcli.Script) (*harness.Home, *agentcli.Agent) {
	home := newHome(t)
	home.Configure(`{"providers":{"claude":false,"chatgpt":true}}`)
	home.SignInCodex(".codex", "ada", harness.Tomorrow())
	connect(home, "codex")
	agent := agentcli.New(home, agentcli.Codex, script)
	agent.TrustHooks(".codex")
	return home, agent
}

func TestCodexAndItsSubagentAreHeldUntilTheReset(t *testing.T) {
	offline(t, func(t *testing.T) {
		codex := agentcli.Codex
		g := newGate(2)
		home, agent := codexHome(
			t,
			g.steps(codex.Subagent("CHILD"), codex.Shell("touch parent"), codex.WaitForSubagent()).
				When("CHILD", g.steps(codex.Shell("true"), codex.Shell("touch child"))),
		)
		holdsAndFinishes(home, agent, g, holdTime(t), func(w harness.Window) {
			home.Providers.Handle(harness.ChatGPTUsage, harness.ChatGPTReply(w, harness.Used(20, 72*time.Hour)))
		})
	})
}

func TestCodexArmsItsOwnSessionAndIsRefusedInStopMode(t *testing.T) {
	offline(t, func(t *testing.T) {
		codex := agentcli.Codex
		brimline := harness.Executable(t)
		home, agent := codexHome(
			t,
			agentcli.Steps(
				codex.Shell(brimline+" guard arm --mock-percent 91"),
				codex.Shell("touch ran"),
				codex.Shell(brimline+" guard status"),
			),
		)
		home.Configure(`{"providers":{"claude":false,"chatgpt":true},"guard":{"mode":"stop"}}`)
		agent.Run("go")
		requests := agent.Requests()
		results := requests[len(requests)-1].Results
		harness.Contains(t, results[1], "End your turn")
		harness.Contains(t, results[2], "PAUSE", "1 session")
		if exists(home, "ran") {
			t.Error("the refused call ran")
		}
	})
}

func TestOnlyArmedSessionsOfThePausedAccountAreHeld(t *testing.T) {
	offline(t, func(t *testing.T) {
		home := newHome(t)
		claude := agentcli.Claude
		home.SignInClaude(".claude-work", "grace", harness.Tomorrow())
		connect(home, "claude")
		home.ServeClaude(
			map[string]http.HandlerFunc{
				"ada":   fiveHour(harness.Used(91, time.Hour)),
				"grace": fiveHour(harness.Used(10, time.Hour)),
			},
		)
		arm := claude.Shell(harness.Executable(t) + " guard arm")

		held := agentcli.New(home, claude, agentcli.Steps(arm, claude.Shell("touch armed"))).OnPlan().Start("go")
		awaitHeld(home, 1)
		agentcli.New(home, claude, agentcli.Steps(claude.Shell("touch unarmed"))).OnPlan().Run("go")
		workHome := home.With("CLAUDE_CONFIG_DIR=" + home.Path(".claude-work"))
		work := agentcli.New(workHome, claude, agentcli.Steps(arm, claude.Shell("touch work"))).OnPlan()
		work.Run("go")
		harness.Contains(t, work.Requests()[1].Results[0], "RUN", "Claude (work)")
		if exists(home, "armed") || !exists(home, "unarmed") || !exists(home, "work") {
			t.Fatal("the wrong sessions were held")
		}

		held.Signal(syscall.SIGKILL)
		awaitHeld(home, 0)
	})
}

func TestStopModeEndsTheTurnAndANewSessionResumes(t *testing.T) {
	offline(t, func(t *testing.T) {
		home := newHome(t)
		claude := agentcli.Claude
		brimline := harness.Executable(t)
		home.Configure(`{"guard":{"mode":"stop"}}`)
		serve(home, harness.Used(91, time.Hour))

		first := agentcli.New(home, claude, agentcli.Steps(
			claude.Shell(brimline+" guard arm --task 'Port the tests'"),
			claude.Shell(brimline+" guard checkpoint --done 'cart; all of it' --next checkout"),
			claude.Shell("touch ran"))).OnPlan()
		harness.Contains(t, first.Run("/usage-guard Port the tests"), `"hook_stopped"`)
		harness.Contains(t, first.Requests()[0].Prompt, "The user's request: Port the tests", brimline+" guard arm")
		if len(first.Requests()) != 3 || exists(home, "ran") {
			t.Fatalf("the turn went on, with %d requests", len(first.Requests()))
		}

		second := agentcli.New(home, claude, agentcli.Steps(claude.Shell(brimline+" guard resume")))
		second.Run("/usage-guard resume")
		harness.Contains(t, second.Requests()[1].Results[0], "Port the tests", "cart; all of it", "checkout")
	})
}

func TestClaudeCodeIsWarnedOnce(t *testing.T) {
	offline(t, func(t *testing.T) {
		home := newHome(t)
		claude := agentcli.Claude
		serve(home, harness.Used(86, time.Hour))
		home.OK("guard", "arm")
		agent := agentcli.New(home, claude, agentcli.Steps(claude.Shell("true"), claude.Shell("true"))).OnPlan()
		agent.Run("go")
		warnings := strings.Count(agent.Requests()[2].Body, "is near the limit (5h 86%")
		if warnings != 1 {
			t.Errorf("the model saw %d warnings", warnings)
		}
	})
}
