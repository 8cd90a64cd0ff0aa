package guard_test

import (
	"os"
	"strconv"
	"strings"
	"testing"
	"time"

	"brimline/tests/harness"
)

func TestArmStartsADaemonThatEndsWithTheLastSession(t *testing.T) {
	t.Parallel()
	home := newHome(t)
	window := harness.Used(91, time.Hour)
	serve(home, window)
	home.SignInClaude(".claude-work", "grace", harness.Tomorrow())
	one := inSession(home, "one")
	two := inSession(home, "two")

	got := harness.Decode[status](t, one.OK("guard", "arm", "--json"))
	if !got.Armed || got.State != "PAUSE" || got.Phase != "cooldown" || got.PauseReason != "five_hour" ||
		*got.FiveHourPercent != 91 ||
		!got.ResumeAt.Equal(window.ResetsAt.Add(time.Minute)) ||
		got.SecondsUntilResume < 3600 ||
		got.Mock ||
		got.LastHookAt != nil {
		t.Errorf("after arming: %+v", got)
	}
	wantState(two, "IDLE")
	wantState(home.With("CLAUDE_CONFIG_DIR="+home.Path(".claude-work")), "IDLE")
	passes(home, shellCall("two", "make"))
	if wantState(home, "PAUSE").LastHookAt == nil {
		t.Error("the hook's run was not noted")
	}

	two.OK("guard", "arm", "--force")
	one.OK("guard", "disarm")
	wantState(one, "IDLE")
	wantState(two, "PAUSE")
	if !daemonRuns(home) {
		t.Fatal("no daemon runs for the second session")
	}
	two.OK("guard", "disarm")
	awaitNoDaemon(home)
	harness.Lacks(t, home.Read(home.Data("guard", "control.json")), "PAUSE", `"armed":true`)
}

func TestASessionCanLeaveWhileAllAreArmed(t *testing.T) {
	t.Parallel()
	home := pausedHome(t)
	inSession(home, "one").OK("guard", "disarm")
	passes(home, shellCall("one", "make"))
	wantState(inSession(home, "two"), "PAUSE")
	harness.Contains(t, home.OK("guard", "status"), "apart from 1 session")
}

func TestTheSkillsLastStepUndoesOnlyItsOwnArming(t *testing.T) {
	t.Parallel()
	home := pausedHome(t)
	session := inSession(home, "one")
	session.Run("guard", "arm", "--task", "work")
	session.OK("guard", "disarm", "--own")
	wantState(session, "PAUSE")
	home.Expect(2, "guard", "disarm", "--own")

	home.OK("guard", "disarm")
	session.Run("guard", "arm")
	session.OK("guard", "disarm", "--own")
	wantState(session, "IDLE")
}

func TestAMockIsMarkedAndHidesNothingReal(t *testing.T) {
	t.Parallel()
	home := newHome(t)
	serve(home, harness.Used(40, time.Hour))
	one := inSession(home, "one")
	two := inSession(home, "two")
	two.OK("guard", "arm")
	got := harness.Decode[status](t, one.OK("guard", "arm", "--mock-percent", "91", "--json"))
	if !got.Mock || got.State != "PAUSE" || got.SecondsUntilResume > 121 || got.SecondsUntilResume < 60 {
		t.Errorf("the mock: %+v", got)
	}
	wantState(two, "RUN")
	harness.Lacks(t, home.Read(home.Data("usage.json")), "mock", `"percent":91`)

	one.OK("guard", "arm", "--mock-percent", "5")
	serve(home, harness.Used(95, time.Hour))
	polled := harness.Decode[status](t, one.OK("guard", "poll", "--json"))
	if polled.State != "PAUSE" || polled.Mock {
		t.Errorf("a low mock hid a real pause: %+v", polled)
	}
	for _, flags := range [][]string{
		{"--mock-percent", "101"}, {"--mock-percent", "NaN"}, {"--mock-reset-in", "1m"},
		{"--mock-percent", "91", "--mock-reset-in", "6h"},
	} {
		home.Expect(2, append([]string{"guard", "arm"}, flags...)...)
	}
}

func TestArmSaysWhenNoAgentWillBeHeld(t *testing.T) {
	t.Parallel()
	home := newHome(t)
	home.Write(
		".claude/settings.json",
		strings.Replace(home.Read(".claude/settings.json"), "{", `{"disableAllHooks":true,`, 1),
	)
	harness.Contains(
		t,
		home.Expect(4, "guard", "arm", "--mock-percent", "91").Stderr,
		"no agent will be held",
		"disableAllHooks",
	)
	home.Write(".claude/settings.json", "{}")
	harness.Contains(t, inSession(home, "a").Expect(4, "guard", "arm").Stderr, "brimline connect claude --guard")
	wantState(home, "PAUSE")
}

// inDir runs Brimline in a folder of the home.
func inDir(home *harness.Home, dir string, args ...string) harness.Result {
	harness.Must(home.T, os.MkdirAll(home.Path(dir), 0o700))
	return home.Exec(
		"",
		"sh",
		append([]string{"-c", `cd "$0" && exec "$@"`, dir, harness.Executable(home.T)}, args...)...)
}

func TestCheckpointsAddUpAcrossSessionsOfOneProject(t *testing.T) {
	t.Parallel()
	home := harness.NewHome(t)
	home.Write("private/shop/.git/HEAD", "")
	inDir(
		inSession(home, "../one"),
		"private/shop/src",
		"guard",
		"checkpoint",
		"--done",
		"cart\x1b[2J\nline two",
		"--next",
		"checkout",
		"--note",
		"flaky",
	)
	inDir(
		inSession(home, "../one"),
		"private/shop",
		"guard",
		"checkpoint",
		"--done",
		"checkout",
		"--done",
		"checkout",
		"--next",
		"search",
	)
	inDir(inSession(home, "other"), "blog", "guard", "checkpoint", "--next", "posts")
	harness.Contains(
		t,
		inDir(inSession(home, "two"), "private/shop", "guard", "resume").Stdout,
		"for shop",
		"Next  search",
		"Note  flaky",
	)
	inDir(inSession(home, "two"), "private/shop", "guard", "checkpoint", "--done", "search", "--next", "docs")

	got := harness.Decode[struct {
		Done []string
		Next string
	}](t, inDir(home, "private/shop", "guard", "resume", "--json").Stdout)
	if strings.Join(got.Done, "|") != "cart[2J line two|checkout|search" || got.Next != "docs" {
		t.Errorf("resumed: %+v", got)
	}
	harness.Contains(t, inDir(home, "blog", "guard", "status").Stdout, "next: posts")
	harness.Lacks(t, home.Exec("", "grep", "-rh", "", home.Data()).Stdout, "private")

	result := inDir(home, "empty", "guard", "resume")
	if result.Code != 4 ||
		!strings.Contains(result.Stderr, "no checkpoint for empty") {
		t.Errorf("with no checkpoint: %+v", result)
	}
	harness.Contains(
		t,
		home.Expect(2, "guard", "checkpoint", "--note", strings.Repeat("é", 4001)).Stderr,
		"--note has 4001 characters",
	)
	home.Expect(2, "guard", "checkpoint")
}

func TestOnlyTheNewestCheckpointsAreKept(t *testing.T) {
	t.Parallel()
	home := harness.NewHome(t)
	for i := range 250 {
		file := home.Data("guard", "sessions", strconv.Itoa(i), "checkpoint.json")
		old := time.Now().Add(-time.Hour)
		home.Write(file, `{"version":1}`)
		harness.Must(t, os.Chtimes(file, old, old))
	}
	home.OK("guard", "checkpoint", "--next", "newest")
	kept, _ := os.ReadDir(home.Data("guard", "sessions"))
	if len(kept) != 200 {
		t.Errorf("%d checkpoints are kept", len(kept))
	}
	harness.Contains(t, home.OK("guard", "resume"), "newest")
}
