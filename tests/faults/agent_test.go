package faults_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"brimline/app/guard"
	"brimline/app/host"
	"brimline/cache"
	"brimline/cache/guardstore"
	"brimline/tests/harness"
)

// Where the answers keep the figures that these tests follow.
const (
	firstPercent = "accounts.0.limits.0.percent"
	firstStatus  = "accounts.0.status"
	monthTokens  = "total.tokens.month"
	todayTokens  = "total.tokens.today"
)

const transcript = ".claude/projects/-work-shop/one.jsonl"

// reply is a line of a Claude transcript with 1,000 tokens.
func reply(id string, at time.Time) string {
	return fmt.Sprintf(
		`{"message":{"id":%q,"model":"claude-opus-5-5","usage":{"output_tokens":1000}},"requestId":"req",`+
			`"type":"assistant",`+
			`"timestamp":%q,"cwd":"/src/shop","sessionId":"s-%s"}`+"\n",
		id,
		at.UTC().Format(time.RFC3339),
		at.UTC().Format("010215"),
	)
}

func appendTo(h *harness.Home, name, content string) {
	h.T.Helper()
	harness.Must(h.T, os.MkdirAll(filepath.Dir(h.Path(name)), 0o700))
	file, err := os.OpenFile(h.Path(name), os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o600)
	harness.Must(h.T, err)
	_, err = file.WriteString(content)
	harness.Must(h.T, errors.Join(err, file.Close()))
}

// statusInput is what Claude Code passes to its status line after its nth reply.
func statusInput(session string, n int, fiveHour harness.Window) string {
	return fmt.Sprintf(
		`{"session_id":%q,"cost":{"total_api_duration_ms":%d},"rate_limits":{"five_hour":{"used_percentage":%g,`+
			`"resets_at":%d}}}`,
		session,
		n,
		fiveHour.Percent,
		fiveHour.ResetsAt.Unix(),
	)
}

const toolCall = `{"session_id":"a","hook_event_name":"PreToolUse","cwd":"/src/shop","tool_name":"Bash",` +
	`"tool_input":{"command":"make"}}`

func expectJSON(t testing.TB, document, path, want string) {
	t.Helper()
	got := gjson.Get(document, path)
	if got.String() != want || !got.Exists() {
		t.Errorf("%s is %s, want %s", path, got.Raw, want)
	}
}

// user is a home for the built executable, with one account and one logged reply.
type user struct {
	*harness.Home
	fiveHour harness.Window
}

func newUser(h *harness.Home) *user {
	u := &user{Home: h, fiveHour: harness.Used(0, 2*time.Hour)}
	u.SignInClaude(".claude", "dev", harness.Tomorrow())
	u.serve(40)
	appendTo(h, transcript, reply("first", time.Now()))
	return u
}

func (u *user) used(percent float64) harness.Window {
	return harness.Window{Percent: percent, ResetsAt: u.fiveHour.ResetsAt}
}

func (u *user) serve(percent float64) {
	u.Providers.Handle(harness.ClaudeUsage, harness.ClaudeReply(u.used(percent), harness.Used(10, 100*time.Hour)))
}

func (u *user) expect(percent, tokens string) {
	u.T.Helper()
	expectJSON(u.T, u.OK("accounts", "--json"), firstPercent, percent)
	expectJSON(u.T, u.OK("spend", "--json"), monthTokens, tokens)
}

// startDaemon returns once the daemon has stored its first reading and scan.
func (u *user) startDaemon() *harness.Process {
	daemon := u.StartDaemon()
	u.OK("refresh")
	return daemon
}

// expectWorkGoesOn runs what an agent runs, which must neither fail nor hold it up.
func (u *user) expectWorkGoesOn() {
	u.T.Helper()
	hook := u.Pipe(toolCall, "hook", "claude")
	harness.Lacks(u.T, hook.Stdout, "deny", "continue")
	// A figure under any that is served changes no reading.
	line := u.Pipe(statusInput("a", int(time.Now().UnixMilli()), u.used(7)), "statusline")
	if hook.Code != 0 || line.Code != 0 {
		u.T.Errorf("hook: %+v; statusline: %+v", hook, line)
	}
	harness.Contains(u.T, line.Stdout, "5h ", "% (resets ")
}

func (u *user) folder() cache.Dir { return cache.Open(host.Host{Environ: u.Env}) }

// pause arms every session and takes a reading that pauses them. No daemon is left running.
func (u *user) pause() {
	u.serve(92)
	harness.Must(u.T, guardstore.New(u.folder()).ChangeArming(func(a *guard.Arming) { a.ArmAll("") }))
	expectJSON(u.T, u.OK("guard", "poll", "--json"), "state", "PAUSE")
}
