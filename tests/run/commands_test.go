package run_test

import (
	"fmt"
	"net/http"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"brimline/tests/harness"
)

func TestStreamsAndTheExitCodePassThrough(t *testing.T) {
	t.Parallel()
	home, _ := newHome(t, 0, 0)
	home = withStandIn(home)
	got := home.Pipe(
		"typed\n",
		"run",
		"--need",
		"20%",
		"claude",
		"--need",
		"two words",
		`cat; echo "$2|$3" >&2; exit 7`,
	)
	if got.Code != 7 || got.Stdout != "typed\n" ||
		!strings.HasPrefix(got.Stderr, "--need|two words\nbrimline: ran on Claude") ||
		strings.Count(got.Stderr, "\n") != 2 {
		t.Errorf("got %+v", got)
	}
	harness.Contains(t, home.OK("report"), "1 needs you", "failed (exit 7)")
	home.OK("run", "claude", "true")
	harness.Contains(t, home.OK("report"), "1 finished, 1 needs you")

	for _, signal := range []syscall.Signal{syscall.SIGINT, syscall.SIGTERM} {
		job := home.Start("run", "--", "claude", "echo ready; exec sleep 60")
		harness.Eventually(t, "the job", func() bool { return strings.Contains(job.Output(), "ready") })
		job.Signal(signal)
		status, _ := job.Cmd.ProcessState.Sys().(syscall.WaitStatus)
		if status.Signal() != signal {
			t.Errorf("after %v: %v\n%s", signal, job.Cmd.ProcessState, job.Output())
		}
	}
}

func TestAnInteractiveCodexIsKeptOutOfItsSharedServer(t *testing.T) {
	t.Parallel()
	home, _ := newHome(t, 0, 0)
	home = withStandIn(home)
	for _, c := range []struct{ help, args, want string }{
		{"--no-daemon", "go", "--no-daemon go"},
		{"--no-daemon", "exec go", "exec go"},
		{"--no-daemon", "go --no-daemon", "go --no-daemon"},
		{"--model", "go", "go"},
	} {
		home.Exec(`#!/bin/sh
if [ "$1" = --help ]; then echo `+c.help+`; else echo "$*"; fi`, "/bin/sh", "-c", "cat >bin/codex")
		got := home.OK(strings.Fields("run --need 1 -- codex " + c.args)...)
		if got != c.want+"\n" {
			t.Errorf("%s became %s", c.args, got)
		}
	}
}

func TestAClaimEndsWithItsProcess(t *testing.T) {
	t.Parallel()
	home, _ := newHome(t, 20, 85)
	home = withStandIn(home)
	first := home.Start("run", "--need", "60", "--", "claude", "echo ready; while kill -0 $PPID; do sleep 0.1; done")
	harness.Eventually(t, "the first job", func() bool { return strings.Contains(first.Output(), "ready") })
	home.Expect(1, "room", "--provider", "claude", "--need", "20")
	harness.Contains(
		t,
		home.Expect(1, "run", "--need", "20", "--timeout", "1ms", "--", "claude", where).Stderr,
		"--timeout ends the wait at",
		"nothing was started",
	)

	second := home.Start("run", "--need", "20", "--", "claude", where)
	harness.Eventually(
		t,
		"the wait",
		func() bool { return strings.Contains(second.Output(), "or until a running job ends") },
	)
	harness.Contains(t, second.Output(), "no account has room for 20 points; waiting until ")
	first.Signal(syscall.SIGKILL)
	second.Wait(t)
	harness.Contains(t, second.Output(), "in .\n")
}

func accountID(home *harness.Home, user string) string {
	return gjson.Get(home.OK("accounts", "--json"), `accounts.#(email=="`+user+`@example.com").id`).Str
}

func TestWorkStaysInItsPool(t *testing.T) {
	t.Parallel()
	home, _ := newHome(t, 75, 0)
	home = withStandIn(home)
	home.Write(
		".claude-b/.credentials.json",
		strings.Replace(home.Read(".claude-b/.credentials.json"), `"max"`, `"team"`, 1),
	)
	waits := func(home *harness.Home, args ...string) {
		t.Helper()
		harness.Contains(
			t,
			home.Expect(1, append([]string{"run", "--timeout", "1ms"}, args...)...).Stderr,
			"waiting until",
		)
	}
	waits(home, "claude", where)
	wantOn(home, "", "--need", "10")
	wantOn(home, ".claude-b", "--any")
	wantOn(home, ".claude-b", "--account", "b")
	atWork := home.With("CLAUDE_CONFIG_DIR=" + home.Path(".claude-b"))
	wantOn(atWork, ".claude-b", "--need", "1")
	wantOn(atWork, "", "--need", "1", "--account", "claude")
	waits(home, "--any", "claude", "--continue", where) // the conversation is in this folder only
	home.OK("config", "set", "accounts."+accountID(home, "grace")+".hidden", "true")
	waits(home, "--any", "claude", where)
	harness.Contains(t, atWork.Expect(2, "run", "claude", where).Stderr, "hidden")
}

func TestReservesHoldWorkAndSteerThePick(t *testing.T) {
	t.Parallel()
	home, _ := newHome(t, 55, 45)
	home = withStandIn(home)
	in := func(d time.Duration) string { return time.Now().UTC().Add(d).Format("15:04") }
	state := func() gjson.Result { return gjson.Parse(home.OK("guard", "poll", "--json")) }

	// With no hooks connected, arming exits 4, and the reserve holds for scripts and runs.
	// The running windows end in 4 hours, so they are not the morning's.
	home.Expect(4, "guard", "arm", "--keep", "50%", "--at", in(6*time.Hour))
	wantOn(home, ".claude-b", "--need", "40")
	got := state()
	if got.Get("state").Str != "RUN" || got.Get("reserve.keep").Num != 50 {
		t.Errorf("before the morning's window: %s", got)
	}

	morning := in(2 * time.Hour)
	home.Expect(4, "guard", "arm", "--keep", "50", "--at", morning)
	got = state()
	if got.Get("state").Str != "PAUSE" || !got.Get("pause_for_reserve").Bool() ||
		got.Get("resume_at").Time().Format("15:04") != morning {
		t.Errorf("in the morning's window: %s", got)
	}
	home.Expect(1, "room", "--provider", "claude")
	harness.Contains(
		t,
		home.Expect(1, "run", "--need", "10", "--timeout", "1ms", "claude", where).Stderr,
		"reserve of 50% of the 5-hour window at",
	)
	wantOn(home, ".claude-b", "--need", "5")

	home.Expect(4, "guard", "arm", "--keep", "0", "--keep-week", "92")
	harness.Contains(t, home.OK("guard", "poll"), "NOT GUARDED")
	home.OK("connect", "claude", "--guard", "--yes")
	harness.Contains(t, home.OK("guard", "poll"), "PAUSE", "to keep the reserve on the weekly limit", "92% of the week")
	home.OK("guard", "disarm")
	home.OK("config", "set", "accounts."+accountID(home, "grace")+".keep", "50%")
	wantOn(home, "", "--need", "10")
}

func TestBadInputStartsNothing(t *testing.T) {
	t.Parallel()
	home, _ := newHome(t, 0, 0)
	home = withStandIn(home)
	const job = " touch>started"
	for line, want := range map[string]string{
		"run":                                   "brimline run -- claude|codex",
		"run -- make":                           "--as claude",
		"run --as gemini -- true":               "--as takes one of",
		"run --once -- claude" + job:            "--once needs --name",
		"run --name= -- claude" + job:           "--name takes",
		"run -- claude" + job + " --or":         "name the command",
		"run -- /nowhere/claude":                "was not found",
		"run --need 95 -- claude" + job:         "an empty one holds 90",
		"run --need lots -- claude" + job:       "such as 20 or 20%",
		"run --budget 0 -- claude" + job:        "such as 20 or 20%",
		"run --account nobody -- claude" + job:  "nobody",
		"run --account b --any -- claude" + job: "cannot be used together",
		"run -- claude --model gpt-5.5" + job:   "no Claude plan has the model",
		"run --timeout -1s -- claude" + job:     "positive",
		"guard arm --keep 50 --at 8":            "such as 08:00",
		"guard arm --keep 50 --at 8:00":         "such as 08:00",
		"guard arm --at 08:00":                  "needs --keep",
		"guard arm --keep 100":                  "from 0 to 95",
		"guard arm --budget 10":                 "brimline run --budget",
	} {
		harness.Contains(t, home.Expect(2, strings.Fields(line)...).Stderr, want)
	}
	harness.Contains(
		t,
		home.With("ANTHROPIC_AUTH_TOKEN=made-up").Expect(2, "run", "claude", job).Stderr,
		"not the plan",
	)
	harness.Contains(
		t,
		home.Expect(4, "run", "--budget", "5", "claude", "--bare", job).Stderr,
		"--bare turns hooks off",
	)
	if len(jobsOf(home)) != 1 {
		t.Errorf("bad input was recorded beside the refused budget: %+v", jobsOf(home))
	}
	for agent, flag := range map[string]string{"claude": "--no-session-persistence", "codex": "--ephemeral"} {
		harness.Contains(t, home.Expect(4, "run", "--budget", "5", agent, flag, job).Stderr, flag+" turns off the log")
	}
	harness.Contains(t, home.Expect(4, "run", "--budget", "5", "codex", job).Stderr, "connect codex --guard")
	harness.Contains(t, home.Expect(0, "run", "codex", "true").Stderr, "this run is not guarded")
	harness.Lacks(t, home.Exec("", "ls").Stdout, "started")
}

func TestWithoutAUsableReadingNothingStarts(t *testing.T) {
	t.Parallel()
	home, _ := newHome(t, 0, 0)
	home = withStandIn(home)
	home.OK("refresh")
	stored := home.Read(home.Data("usage.json"))
	for _, at := range gjson.Get(stored, "accounts.#.verified_at").Array() {
		stored = strings.ReplaceAll(stored, at.Str, time.Now().UTC().Add(-time.Hour).Format(time.RFC3339))
	}
	home.Write(home.Data("usage.json"), stored)
	home.Providers.Handle(harness.ClaudeUsage, harness.Reply(http.StatusInternalServerError, ""))
	harness.Contains(
		t,
		home.Expect(3, "run", "claude", where).Stderr,
		"no account has a reading to go by",
		"Claude (b): ",
	)

	home.Exec("", "sh", "-c", fmt.Sprintf("rm -r .codex .codex-b; %s refresh", harness.Executable(t)))
	harness.Contains(t, home.Expect(3, "run", "codex", where).Stderr, "codex")
}
