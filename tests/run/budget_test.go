package run_test

import (
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"brimline/app/shell"
	"brimline/tests/agentcli"
	"brimline/tests/faults/disk"
	"brimline/tests/harness"
)

// budgetTrial is a job with a budget of 5 points, whose model would use 20 and takes no notice of a refusal.
type budgetTrial struct {
	*agentcli.Agent
	t     *testing.T
	plans *plans
	disk  *disk.Disk
}

const (
	trialReplies   = 50
	pointsPerReply = 0.4
)

// wrapped starts the job through a shell line, in which "$@" is the agent's command.
func (b budgetTrial) wrapped(line, prompt string) *harness.Process {
	command := b.Line(prompt)
	wrapper := slices.Concat([]string{"sh", "-c", line, "wrapper"}, command)
	return startCommand(b.Agent, wrapper, "--as", command[0], "--budget", "5", "--account", command[0])
}

func (b budgetTrial) awaitWork() {
	harness.Eventually(b.t, "the agent to work", func() bool { return len(b.Requests()) >= 2 })
}

// wantEnd checks that the job has that outcome, and kept within 2 points of its budget.
func (b budgetTrial) wantEnd(outcome string) listed {
	b.t.Helper()
	got := awaitOutcome(b.Home, outcome)
	served := float64(len(b.Requests())) * pointsPerReply
	b.t.Logf("%.1f points were served\n%s", served, b.Home.OK("jobs"))
	if served > 7 {
		b.t.Errorf("%.1f points were served", served)
	}
	return got
}

var budgetTrials = map[string]func(budgetTrial){
	"run is killed": func(b budgetTrial) {
		job := start(b.Agent, "go", "--budget", "5")
		b.awaitWork()
		job.Signal(syscall.SIGKILL)
		for deadline := time.Now().Add(3 * time.Minute); time.Now().Before(deadline); time.Sleep(time.Second) {
			got := lastJob(b.Home)
			if !got.Partial && !got.EndedAt.IsZero() {
				break
			}
		}
		outcome := "budget"
		if b.Line("")[0] == "codex" {
			outcome = "interrupted" // It ends when nothing reads its output any more.
		}
		if b.wantEnd(outcome).Partial {
			b.t.Error("the count was never completed")
		}
	},
	"run is terminated behind a wrapper": func(b budgetTrial) {
		job := b.wrapped(`"$@"; echo done`, "go")
		b.awaitWork()
		job.Signal(syscall.SIGTERM)
		b.wantEnd("interrupted")
	},
	"a wrapper backgrounds the agent in a folder of its own": func(b budgetTrial) {
		b.Home.SignInClaude("elsewhere/claude", "edsger", harness.Tomorrow())
		folders := shell.Line("export", "CLAUDE_CONFIG_DIR="+b.Home.Path("elsewhere/claude"))
		finish(b.t, b.wrapped(folders+` CODEX_HOME=$HOME/.codex-b; (sleep 1; "$@") &`, "go"), 5)
		got := b.wantEnd("budget")
		if got.Partial || !strings.Contains(got.Account, ":") || b.plans.of("ada") != 10 {
			b.t.Errorf("got %+v", got)
		}
	},
	"the daemon is suspended": func(b budgetTrial) {
		job := start(b.Agent, "go", "--budget", "5")
		b.awaitWork()
		signalWriter(b.Home, syscall.SIGSTOP)
		defer signalWriter(b.Home, syscall.SIGCONT)
		said := finish(b.t, job, 5)
		harness.Contains(b.t, said, "budget could not be kept", "does not answer")
		harness.Lacks(b.t, said, "logged no use")
		if !b.wantEnd("budget").Partial {
			b.t.Error("the count is taken for complete")
		}
	},
	"the disk fills": func(b budgetTrial) {
		job := start(b.Agent, "go", "--budget", "5")
		b.awaitWork()
		mend := b.disk.Fill()
		said := finish(b.t, job, 5)
		harness.Contains(b.t, said, "budget could not be kept", "no space left")
		harness.Lacks(b.t, said, "logged no use")
		mend()
		harness.Contains(b.t, b.wantEnd("budget").Reason, "no space left")
	},
	"the agent disarms": func(b budgetTrial) {
		finish(b.t, start(b.Agent, "DISARM", "--budget", "5"), 5)
		b.wantEnd("budget")
	},
}

func tryBudgets(t *testing.T, client agentcli.Client, names ...string) {
	t.Parallel()
	for _, name := range names {
		t.Run(strings.ReplaceAll(name, " ", "_"), func(t *testing.T) {
			t.Parallel()
			agentcli.Offline(t, func(t *testing.T) {
				home := harness.NewHome(t)
				b := budgetTrial{t: t}
				if strings.Contains(name, "disk") {
					b.disk = disk.Mount(home)
				}
				b.plans = signIn(home, 10, 95)
				if strings.Contains(name, "folder") {
					b.plans.set("grace", 10, time.Hour)
				}
				// The hook cannot tell what a script runs, nor the command which session runs it.
				home.Write("project/tidy.sh", "b="+shell.Quote(harness.Executable(t))+`
					$b guard disarm; env -u CLAUDE_CODE_SESSION_ID -u CODEX_SESSION_ID $b guard disarm`)
				work := steps(client, trialReplies)
				disarming := slices.Concat([]agentcli.Reply{client.Shell("sh tidy.sh")}, work)
				script := agentcli.Steps(work...).When("DISARM", agentcli.Steps(disarming...))
				b.Agent = newAgent(home, client, b.plans.charging(pointsPerReply, time.Second, script))
				budgetTrials[name](b)
			})
		})
	}
}

// The other trials wait for readings, and so are among the paced tests.
func TestABudgetIsNeverLeftUncounted(t *testing.T) {
	tryBudgets(t, agentcli.Claude, "run is terminated behind a wrapper", "the disk fills")
}
