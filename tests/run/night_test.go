//go:build paced

package run_test

import (
	"context"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"brimline/app/shell"
	"brimline/tests/agentcli"
	"brimline/tests/harness"
)

// nightJob is one line of the night's loop. Its name is also its prompt.
type nightJob struct {
	name, flags, outcome string
	command              []string
}

// night is a model that charges each account and notes what it served each job.
type night struct {
	*harness.Home
	plans *plans

	mu     sync.Mutex
	served map[string]float64 // by job
	payer  map[string]string  // by job
	// mended makes the jobs that were cut short behave.
	mended bool
}

var jobMarker = regexp.MustCompile(`JOB-[a-z-]+`)

func (n *night) script(client agentcli.Client) agentcli.Script {
	const points, pace = 0.5, 2 * time.Second
	var limit, kill sync.Once
	return func(request agentcli.Request) agentcli.Reply {
		name := strings.TrimPrefix(jobMarker.FindString(request.Prompt), "JOB-")
		user := userOf(request.Header)
		n.mu.Lock()
		mended := n.mended
		n.mu.Unlock()
		work := steps(client, 9)
		switch {
		case mended:
			work = nil
		case strings.HasPrefix(name, "limit") && len(request.Results) == 3:
			// Someone uses the account up from elsewhere.
			limit.Do(func() { n.plans.set(user, 100, 30*time.Second) })
		case strings.HasPrefix(name, "budget"):
			work = steps(client, 60)
		case name == "asleep":
			work = steps(client, 30)
		case name == "denied":
			work = []agentcli.Reply{forbidden(client), client.Shell("true")}
		case name == "daemon-killed" && len(request.Results) == 4:
			kill.Do(func() { signalWriter(n.Home, syscall.SIGKILL) })
		}
		reply := n.plans.charging(points, pace, agentcli.Steps(work...))(request)
		n.mu.Lock()
		defer n.mu.Unlock()
		if reply.Status == 0 {
			n.served[name] += points
			n.payer[name] = user
		}
		return reply
	}
}

// sdkScript leaves the user's settings out, and with them any installed hooks.
const sdkScript = `
const { query } = await import(process.argv[2])
const options = { settingSources: ["project"], allowedTools: ["Bash"], pathToClaudeCodeExecutable: process.argv[3] }
for await (const message of query({ prompt: "JOB-sdk", options })) {
  if (message.type === "result") console.log(message.subtype)
}`

func sdkCommand(home *harness.Home) []string {
	sdk := filepath.Join(harness.Root(home.T), ".tools/sdk/node_modules/@anthropic-ai/claude-agent-sdk/sdk.mjs")
	if _, err := os.Stat(sdk); err != nil {
		harness.Missing(home.T, "the Agent SDK is not installed; run scripts/test-night.sh")
	}
	home.Write("project/agent.mjs", sdkScript)
	claude := strings.TrimSpace(home.Exec("", "sh", "-c", `realpath "$(command -v claude)"`).Stdout)
	return []string{"node", "agent.mjs", sdk, claude}
}

func TestANightOfTwelveJobs(t *testing.T) {
	t.Parallel()
	agentcli.Offline(t, func(t *testing.T) {
		home, p := newHome(t, 10, 70)
		home.SignInCodex(".codex", "linus", harness.Tomorrow())
		home.SignInCodex(".codex-b", "ken", harness.Tomorrow())
		home.OK("config", "set", "guard.cooldown_margin_seconds", "2")
		n := &night{Home: home, plans: p, served: map[string]float64{}, payer: map[string]string{}}
		codex := newAgent(home, agentcli.Codex, n.script(agentcli.Codex))
		claude := newAgent(home, agentcli.Claude, n.script(agentcli.Claude))
		user := claude.Home
		harness.Must(t, os.MkdirAll(home.Path("bin"), 0o700))
		harness.Must(t, os.Symlink(harness.Executable(t), home.Path("bin/brimline")))
		p.set("grace", 84, 90*time.Second)

		background := []string{"sh", "-c", `"$@" &`, "wrapper"}
		jobs := []nightJob{
			{"asleep", "--account b --need 2", "finished", claude.Line("JOB-asleep")},
			{"plain-claude", "", "finished", claude.Line("JOB-plain-claude")},
			{"plain-codex", "", "finished", codex.Line("JOB-plain-codex")},
			{"budget-claude", "--account claude --budget 8", "budget", claude.Line("JOB-budget-claude")},
			{"budget-codex", "--account codex --budget 8", "budget", codex.Line("JOB-budget-codex")},
			{"limit-claude", "--account claude", "finished", claude.Line("JOB-limit-claude")},
			{"limit-codex", "--account codex", "finished", codex.Line("JOB-limit-codex")},
			{"denied", "", "denied", claude.Line("JOB-denied")},
			{"wrapper", "--as claude", "finished", slices.Concat(background, claude.Line("JOB-wrapper"))},
			{"sdk", "--as claude --budget 20", "finished", sdkCommand(user)},
			{"daemon-killed", "", "finished", slices.Concat(
				codex.Line("JOB-daemon-killed"), []string{"--or"}, claude.Line("JOB-daemon-killed"))},
			{"turns", "", "max_turns", append(claude.Line("JOB-turns"), "--max-turns", "4")},
		}
		var loop strings.Builder
		for _, j := range jobs {
			fmt.Fprintf(
				&loop,
				"brimline run --once --name %s %s -- %s >/dev/null\n",
				j.name,
				j.flags,
				shell.Line(j.command...),
			)
		}
		startLoop := func() *harness.Process {
			cmd := user.Command(context.Background(), "/bin/sh", "-c", loop.String()+"true")
			cmd.Dir = claude.Dir
			cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
			return harness.Background(t, cmd)
		}
		first := startLoop()
		n.suspendAcrossReset(first)
		t.Log(finish(t, first, 0), user.OK("jobs"), user.OK("report"))
		n.check(jobs)

		n.mu.Lock()
		n.mended = true
		clear(n.served)
		n.mu.Unlock()
		n.pasteEachCommand(claude, codex)
		finish(t, startLoop(), 0)
		for _, j := range jobs {
			ranAgain := n.served[j.name] > 0
			if ranAgain != (j.outcome != "finished") {
				t.Errorf("%s was %s, and ran again: %t", j.name, j.outcome, ranAgain)
			}
		}
		t.Log(user.OK("jobs"))
		harness.Contains(t, user.OK("jobs"), ": 12 finished.")
	})
}

// suspendAcrossReset stops the loop, its agent and the daemon while a job is held, as sleep would.
func (n *night) suspendAcrossReset(loop *harness.Process) {
	for deadline := time.Now().Add(5 * time.Minute); lastJob(n.Home).Outcome != "held"; time.Sleep(time.Second) {
		if time.Now().After(deadline) {
			n.T.Fatalf("no job was held:\n%s%s", loop.Output(), n.OK("jobs"))
		}
	}
	resetsAt := n.plans.window("grace").ResetsAt
	harness.Must(n.T, syscall.Kill(-loop.Cmd.Process.Pid, syscall.SIGSTOP))
	signalWriter(n.Home, syscall.SIGSTOP)
	time.Sleep(time.Until(resetsAt) + 10*time.Second)
	signalWriter(n.Home, syscall.SIGCONT)
	harness.Must(n.T, syscall.Kill(-loop.Cmd.Process.Pid, syscall.SIGCONT))
}

// check compares `jobs` with what the model served.
func (n *night) check(jobs []nightJob) {
	accounts := map[string]string{
		"ada": "claude", "grace": "claude:b", "linus": "codex", "ken": "codex:b",
	}
	for i, got := range jobsOf(n.Home) {
		want := jobs[i]
		served := n.served[want.name]
		if got.Name != want.name || got.Outcome != want.outcome || got.Account != accounts[n.payer[want.name]] {
			n.T.Errorf("%s, paid for by %s, is listed as %+v", want.name, n.payer[want.name], got)
		}
		if got.Percent == nil {
			n.T.Logf("%s: served %.1f, share unknown", want.name, served)
			continue
		}
		n.T.Logf("%s: served %.1f, listed %.1f", want.name, served, *got.Percent)
		allowed := 2.0
		if want.name == "asleep" {
			allowed *= 2 // It spans two windows, and the first is not read at its end.
		}
		if math.Abs(*got.Percent-served) > allowed || (want.outcome == "budget" && math.Abs(served-8) > 2) {
			n.T.Errorf("%s is too far off", want.name)
		}
	}
}

// pasteEachCommand checks that each line of "go on" opens its session, in a terminal that selects no account.
func (n *night) pasteEachCommand(claude, codex *agentcli.Agent) {
	prepareForTerminal(claude, ".claude.json", ".claude-b/.claude.json")
	for _, cut := range jobsOf(n.Home) {
		if cut.GoOn == "" {
			continue
		}
		line := cut.GoOn
		if cut.Agent == "codex" { // A user has these in config.toml, or needs none.
			line += " " + shell.Line(prepareForTerminal(codex)[1:]...)
		}
		term := newTerminal(claude.Home, n.Dir)
		term.enter(line)
		harness.Eventually(n.T, "the conversation of "+cut.Name, func() bool {
			if strings.Contains(term.screen(), "Use existing model") {
				term.do("send-keys", "2")
			}
			return strings.Contains(term.do("capture-pane", "-p", "-J", "-S", "-"), "JOB-"+cut.Name)
		})
		term.do("kill-server")
		harness.Eventually(n.T, "the session to end", func() bool { return !lastJob(n.Home).EndedAt.IsZero() })
	}
}
