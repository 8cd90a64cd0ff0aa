package run_test

import (
	"fmt"
	"os"
	"strings"
	"syscall"
	"testing"
	"time"

	"brimline/tests/harness"
)

func TestALoopThatIsRunAgainDoesOnlyWhatIsLeft(t *testing.T) {
	t.Parallel()
	harness.Slow(t, "it starts a daemon")
	home, _ := newHome(t, 0, 0)
	home = withStandIn(home)
	once := func(name, line string) []string {
		return []string{"run", "--name", name, "--once", "--need", "1", "--", "claude", line}
	}
	home.OK(once("a", "echo a >>log")...)
	home.Expect(3, once("b", "echo b >>log; exit 3")...)
	crashing := home.Start(once("c", "echo c >>log; echo ready; while kill -0 $PPID; do sleep 0.1; done")...)
	harness.Eventually(t, "the third job", func() bool { return strings.Contains(crashing.Output(), "ready") })
	harness.Contains(t, home.Expect(0, once("c", "echo twice >>log")...).Stderr, `skipped "c", which is under way`)
	harness.Contains(t, home.OK("jobs"), "1 finished, 1 needs you, 1 running.", "failed (exit 3)")
	crashing.Signal(syscall.SIGKILL)
	awaitOutcome(home, "unknown")

	for _, name := range []string{"a", "b", "c"} {
		home.OK(once(name, "echo again "+name+" >>log")...)
	}
	got := home.Read("log")
	if got != "a\nb\nc\nagain b\nagain c\n" {
		t.Errorf("the jobs did %q", got)
	}
	harness.Contains(t, home.OK("jobs"), ": 3 finished.", "tried again since")

	home.Write("other/.git/HEAD", "")
	line := `cd other && "$0" run --name a --once claude 'echo another project'`
	harness.Contains(t, home.Exec("", "sh", "-c", line, harness.Executable(t)).Stdout, "another project")
}

func TestOfJobsThatStartTogetherUnderOneNameOneRuns(t *testing.T) {
	t.Parallel()
	home, _ := newHome(t, 0, 0)
	home = withStandIn(home)
	var jobs []*harness.Process
	for range 4 {
		jobs = append(jobs, home.Start("run", "--name", "a", "--once", "claude", "echo ran >>log"))
	}
	for _, job := range jobs {
		job.Wait(t)
	}
	if home.Read("log") != "ran\n" {
		t.Errorf("the jobs did %q", home.Read("log"))
	}
}

func TestTheFirstCommandWithRoomIsStarted(t *testing.T) {
	t.Parallel()
	harness.Slow(t, "it starts a daemon")
	home, p := newHome(t, 95, 95)
	home = withStandIn(home)
	home.SignInCodex(".codex-b", "linus", harness.Tomorrow())
	p.set("linus", 60, time.Hour)
	either := []string{"--", "claude", "echo first", "--or", "codex", "echo second"}
	got := home.OK(append([]string{"run"}, either...)...)
	if got != "second\n" || lastJob(home).Agent != "codex" {
		t.Errorf("got %q and %+v", got, lastJob(home))
	}
	waiting := home.Start(append([]string{"run", "--need", "50"}, either...)...)
	harness.Eventually(t, "the wait's end", func() bool { return !lastJob(home).Until.IsZero() })
	harness.Contains(t, waiting.Output(), "Claude Code: no account", "Codex: no account")
	until := lastJob(home).Until.Sub(p.window("linus").ResetsAt)
	if lastJob(home).Outcome != "waiting" || until.Abs() > 2*time.Minute {
		t.Errorf("got %+v", lastJob(home))
	}
	harness.Contains(t, home.OK("report"), "Runs with no account", "waiting")
	waiting.Signal(syscall.SIGINT)
	awaitOutcome(home, "interrupted")
}

func TestAnyCommandRunsAsAnAgentOrIsSaidToBeUnguarded(t *testing.T) {
	t.Parallel()
	harness.Slow(t, "it starts a daemon")
	home, _ := newHome(t, 95, 0)
	got := home.Expect(0, "run", "--as", "claude", "--", "timeout", "60", "sh", "-c", where)
	harness.Contains(t, got.Stdout, "in .claude-b.")
	harness.Contains(t, got.Stderr, "no hook reached the guard")
	if lastJob(home).Percent != nil {
		t.Error("a job that was not counted has a share")
	}
	home.Install("opencode", `echo "$@"`)
	got = home.Expect(0, "run", "--", "opencode", "run", "go")
	harness.Contains(t, got.Stdout+got.Stderr, "run go\n", "not guarded", "connect opencode --guard")
	home.Expect(4, "run", "--budget", "5", "--", "opencode", "run", "go")
}

func TestTheMachineIsKeptAwakeForAJob(t *testing.T) {
	t.Parallel()
	harness.Slow(t, "it starts a daemon")
	home, _ := newHome(t, 0, 0)
	home = withStandIn(home)
	const keeper = `echo $$ >"$HOME/pid"; mv "$HOME/pid" "$HOME/awake"; exec sleep 600`
	home.Install("/usr/bin/caffeinate", keeper)
	home.Install("systemd-inhibit", keeper)
	home.OK("run", "claude", "until [ -e awake ]; do sleep 0.05; done; kill -0 $(cat awake)")
	if home.Exec("", "sh", "-c", "kill -0 $(cat awake) || ! rm awake").Code == 0 {
		t.Error("the machine is kept awake after the job")
	}
	home.OK("config", "set", "keep_awake", "false")
	home.OK("run", "claude", "sleep 0.3; ! [ -e awake ]")
}

func TestEventsReachAProgramAndWaitForNone(t *testing.T) {
	t.Parallel()
	harness.Slow(t, "it starts a daemon")
	home, _ := newHome(t, 0, 0)
	home = withStandIn(home)
	harness.Contains(t, home.Expect(2, "event").Stderr, "names no program")
	harness.Contains(t, home.Expect(2, "config", "set", "on_event.command", `["true"]`).Stderr, "only config.json")
	configure := func(line string) {
		home.Configure(fmt.Sprintf(`{"on_event": {"command": ["sh", "-c", %q]}, "notify_at": [1]}`, line))
	}
	configure("echo refused >&2; exit 9")
	harness.Contains(t, home.Expect(4, "event").Stderr, "exited with 9: refused")

	// This program ends only with the test, so a job that waited for it would hang.
	configure("cat >>events; while [ -e events ]; do sleep 0.2; done")
	home.Expect(7, "run", "--name", "mail ada@example.com", "claude", "exit 7")
	home.Run("guard", "arm", "--mock-percent", "95")
	harness.Eventually(t, "both events", func() bool {
		events, _ := os.ReadFile(home.Path("events"))
		return harness.HasAll(string(events), `"event":"job_ended"`, `"outcome":"failed"`, "agents paused")
	})
	harness.Lacks(t, home.Read("events"), "@", home.Dir)
}

func TestAJobCannotDisarmButAPersonCan(t *testing.T) {
	t.Parallel()
	home, _ := newHome(t, 0, 0)
	home = withStandIn(home)
	line := harness.Executable(t) + ` guard disarm; echo "code $?"; until [ -e lifted ]; do sleep 0.05; done`
	job := home.Start("run", "--as", "claude", "--", "sh", "-c", line)
	harness.Eventually(t, "the refusal", func() bool { return strings.Contains(job.Output(), "code ") })
	harness.Contains(t, job.Output(), "a job cannot lift", "code 2")
	home.OK("guard", "disarm")
	home.Write("lifted", "")
	job.Wait(t)
}

func TestAHeldSessionKeepsTheMachineAwake(t *testing.T) {
	t.Parallel()
	home, _ := newHome(t, 95, 0)
	home.Install("/usr/bin/caffeinate", `touch "$HOME/awake"`)
	home.Install("systemd-inhibit", `touch "$HOME/awake"`)
	home.Run("guard", "arm")
	const call = `{"session_id":"s","hook_event_name":"PreToolUse","tool_name":"Read"}`
	cmd := home.Command(t.Context(), harness.Executable(t), "hook", "claude")
	cmd.Stdin = strings.NewReader(call)
	harness.Background(t, cmd)
	harness.Eventually(t, "the request", func() bool { return home.Exec("", "test", "-e", "awake").Code == 0 })
}

func TestAKillAtAnyMomentLeavesAQueueThatCanBeRunAgain(t *testing.T) {
	t.Parallel()
	home, _ := newHome(t, 0, 0)
	home = withStandIn(home)
	home.StartDaemon()
	const jobs = 12
	line := func(i int) []string {
		return []string{"run", "--once", "--name", fmt.Sprint(i), "--need", "80", "claude", fmt.Sprint("touch did-", i)}
	}
	for i := range jobs {
		job := home.Start(line(i)...)
		time.Sleep(time.Duration(i*i) * time.Millisecond)
		job.Signal(syscall.SIGKILL)
	}
	for i := range jobs {
		home.OK(line(i)...) // A claim that outlived its job would keep this one waiting.
		home.Read(fmt.Sprint("did-", i))
	}
	harness.Contains(t, home.OK("jobs"), ": 12 finished.")
}
