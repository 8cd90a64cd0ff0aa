// Package guard_test runs the guard in the built executable, alone and under real agents.
package guard_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"brimline/app/host"
	"brimline/cache"
	"brimline/tests/harness"
)

// status is the documented part of `guard status --json`.
type status struct {
	Armed              bool
	State, Phase       string
	Mock, Estimated    bool
	Message            string
	PauseReason        string     `json:"pause_reason"`
	FiveHourPercent    *float64   `json:"five_hour_percent"`
	ResumeAt           *time.Time `json:"resume_at"`
	SecondsUntilResume int        `json:"seconds_until_resume"`
	LastHookAt         *time.Time `json:"last_hook_at"`
	Held               []struct {
		Project string
		Calls   int
	} `json:"held_sessions"`
}

func statusOf(home *harness.Home) status {
	home.T.Helper()
	return harness.Decode[status](home.T, home.OK("guard", "status", "--json"))
}

func wantState(home *harness.Home, state string) status {
	home.T.Helper()
	got := statusOf(home)
	if got.State != state {
		home.T.Fatalf("the state is %s, want %s: %+v", got.State, state, got)
	}
	return got
}

func heldCalls(home *harness.Home) (calls int) {
	for _, session := range statusOf(home).Held {
		calls += session.Calls
	}
	return calls
}

func awaitHeld(home *harness.Home, calls int) {
	home.T.Helper()
	harness.Eventually(home.T, fmt.Sprintf("%d held calls", calls), func() bool { return heldCalls(home) == calls })
}

// newHome has the hooks installed for Claude Code, and leaves no daemon behind.
func newHome(t testing.TB) *harness.Home {
	home := harness.NewHome(t)
	home.SignInClaude(".claude", "ada", harness.Tomorrow())
	connect(home, "claude")
	t.Cleanup(func() {
		home.Run("guard", "disarm")
		awaitNoDaemon(home)
	})
	return home
}

func connect(home *harness.Home, agent string) { home.OK("connect", agent, "--guard", "--yes") }

func daemonRuns(home *harness.Home) bool {
	return cache.Open(host.Host{Environ: home.Env}).Taken(cache.RoleGuardDaemon)
}

func awaitNoDaemon(home *harness.Home) {
	home.T.Helper()
	harness.Eventually(home.T, "the daemon to end", func() bool { return !daemonRuns(home) })
}

// fiveHour answers with a 5-hour window and a week that has room.
func fiveHour(window harness.Window) http.HandlerFunc {
	return harness.ClaudeReply(window, harness.Used(20, 72*time.Hour))
}

func serve(home *harness.Home, window harness.Window) {
	home.Providers.Handle(harness.ClaudeUsage, fiveHour(window))
}

// inSession is the environment of a command that an agent runs.
func inSession(home *harness.Home, id string) *harness.Home {
	return home.With("CLAUDE_CODE_SESSION_ID=" + id)
}

func shellCall(session, line string) string {
	command, _ := json.Marshal(line)
	return fmt.Sprintf(
		`{"session_id":%q,"cwd":"/home/dev/private/shop","hook_event_name":"PreToolUse",`+
			`"tool_name":"Bash","tool_input":{"command":%s}}`,
		session,
		command,
	)
}

func startHook(home *harness.Home, input string) *harness.Process {
	cmd := home.Command(home.T.Context(), harness.Executable(home.T), "hook", "claude")
	cmd.Stdin = strings.NewReader(input)
	return harness.Background(home.T, cmd)
}

// passes runs a hook that must end by itself with exit code 0, and returns its output.
func passes(home *harness.Home, input string) string {
	home.T.Helper()
	process := startHook(home, input)
	code := process.Wait(home.T)
	if code != 0 {
		home.T.Fatalf("the hook exited %d: %s", code, process.Output())
	}
	return process.Output()
}
