package limits

import (
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"brimline/tests/harness"
)

var cachedCommands = [][]string{
	{
		"status",
	},
	{"room"},
	{"lane", "claude"},
	{"accounts"},
	{"best"},
	{"spend"},
	{"spend", "--by", "day,model"},
	{"activity"},
	{"mcp"},
}

func everyToolCall() string {
	calls := []string{toolCall("lane_detail", `{"provider":"claude"}`)}
	for name := range strings.FieldsSeq("usage_status which_plan_has_room spend_summary recent_activity " +
		"list_accounts get_usage best_account") {
		calls = append(calls, toolCall(name, "{}"))
	}
	return strings.Join(calls, "")
}

// files maps each file below dir to its content.
func files(t *testing.T, dir string) map[string]string {
	t.Helper()
	contents := map[string]string{}
	harness.Must(t, filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		data, err := os.ReadFile(path)
		contents[path] = string(data)
		return err
	}))
	return contents
}

func TestSignInsAreUntouchedAndNoTokenLeaks(t *testing.T) {
	h := newUser(t)
	harness.Must(t, os.RemoveAll(h.Data()))
	before := files(t, h.Dir)
	serveWork(h, harness.Reply(401, `{"error": "`+harness.Secret+`"}`))
	for _, command := range append([][]string{
		{"setup", "--yes"}, {"status", "--live", "--json"}, {"doctor"},
	}, cachedCommands...) {
		result := h.Pipe(everyToolCall(), command...)
		harness.Lacks(t, result.Stdout+result.Stderr, harness.Secret)
	}

	after := files(t, h.Dir)
	for path, content := range files(t, h.Data()) {
		harness.Lacks(t, content, harness.Secret, "eyJ")
		delete(after, path)
	}
	diff := cmp.Diff(before, after)
	if diff != "" {
		t.Errorf("files outside Brimline's folder changed:\n%s", diff)
	}
	harness.Must(t, filepath.Walk(h.Data(), func(path string, info fs.FileInfo, err error) error {
		if err == nil && info.Mode().Perm()&0o077 != 0 {
			t.Errorf("%s has mode %v", path, info.Mode())
		}
		return err
	}))
	for _, request := range h.Providers.Requests("") {
		isClaudes := strings.HasPrefix(request.Header.Get("Authorization"), "Bearer "+harness.Secret)
		if isClaudes != (request.Address == harness.ClaudeUsage) ||
			!strings.HasPrefix(strings.ToLower(request.Header.Get("User-Agent")), "brimline") {
			t.Errorf("request to %s with %v", request.Address, request.Header)
		}
	}
}

// trace returns the system calls on files and sockets that a command makes.
func trace(h *harness.Home, args ...string) string {
	h.T.Helper()
	log := filepath.Join(h.T.TempDir(), "trace")
	strace := append(
		[]string{"-f", "-qq", "-e", "trace=%file,%network", "-e", "signal=none", "-o", log, harness.Executable(h.T)},
		args...)
	result := h.Exec(everyToolCall(), harness.Tool(h.T, "strace"), strace...)
	if result.Code != 0 {
		h.T.Fatalf("%s: exit %d\n%s", args, result.Code, result.Stderr)
	}
	return h.Read(log)
}

func TestCachedCommandsOnlyReadBrimlinesFolder(t *testing.T) {
	h := newUser(t)
	h.OK("refresh")
	forbidden := regexp.MustCompile(
		`O_WRONLY|O_RDWR|O_CREAT|\b(socket|connect|mkdir|rename|unlink|link|symlink|chmod|fchmod|utimens)\w*\(`,
	)
	for _, command := range cachedCommands {
		calls := trace(h, command...)
		harness.Contains(t, calls, h.Data("config.json"))
		for call := range strings.Lines(calls) {
			if forbidden.MatchString(call) || (strings.Contains(call, h.Dir) && !strings.Contains(call, h.Data())) {
				t.Errorf("%s: %s", command, call)
			}
		}
	}
}

func TestAProviderThatWasNeverTurnedOnIsOnlyLookedFor(t *testing.T) {
	h := newUser(t)
	h.Configure(`{}`)
	calls := trace(h, "refresh")
	harness.Contains(t, calls, ".codex")
	for call := range strings.Lines(calls) {
		if strings.Contains(call, ".codex") && !strings.Contains(call, "stat") {
			t.Error(call)
		}
	}
	n := len(h.Providers.Requests(harness.ChatGPTUsage))
	if n != 0 {
		t.Errorf("%d requests for Codex", n)
	}
}

func TestAProviderThatIsOffIsNotTouched(t *testing.T) {
	h := newUser(t)
	h.Configure(
		`{"providers": {"claude": false, "chatgpt": true, "gemini": false, "grok": false, "cursor": false, ` +
			`"copilot": false, "local": false}}`,
	)
	for _, command := range [][]string{{"refresh"}, {"status", "--live"}, {"spend", "--live"}} {
		calls := trace(h, command...)
		harness.Contains(t, calls, ".codex")
		harness.Lacks(
			t,
			strings.ToLower(calls),
			".claude",
			".gemini",
			".grok",
			".cursor",
			"/cursor/",
			"copilot",
			".ollama",
		)
	}
	n := len(h.Providers.Requests(harness.ClaudeUsage))
	if n != 0 {
		t.Errorf("%d requests for Claude", n)
	}
}

func TestWithoutReadTokensNoTokenFileIsOpened(t *testing.T) {
	h := newUser(t)
	h.OK("refresh")
	h.Configure(`{"read_tokens": false, "providers": {"chatgpt": true}}`)
	sent := len(h.Providers.Requests(""))
	for call := range strings.Lines(trace(h, "refresh")) {
		if strings.Contains(call, "open") {
			harness.Lacks(t, call, ".credentials.json", "auth.json")
		}
	}
	n := len(h.Providers.Requests(""))
	if n != sent {
		t.Errorf("%d more requests", n-sent)
	}
}

func TestLogsThatHaveNotChangedAreNotOpenedAgain(t *testing.T) {
	h := newUser(t)
	h.Write(
		".claude/projects/shop/session.jsonl",
		`{"type":"assistant","timestamp":"`+time.Now().UTC().Format(time.RFC3339)+
			`","message":{"id":"m","model":"claude-opus-5-5","usage":{"output_tokens":1}}}`+"\n",
	)
	opensLog := regexp.MustCompile(`open.*session\.jsonl`)
	first := trace(h, "refresh")
	second := trace(h, "refresh")
	if !opensLog.MatchString(first) ||
		opensLog.MatchString(second) {
		t.Errorf("opened at first: %v; again: %v", opensLog.MatchString(first), opensLog.MatchString(second))
	}
}
