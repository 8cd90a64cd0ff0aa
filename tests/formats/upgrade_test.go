package formats_test

import (
	"flag"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"brimline/app/usage"
	"brimline/cache"
	"brimline/cli"
	"brimline/tests/harness"
)

var released = flag.String("released", "", "the executable of an earlier release, to upgrade from")

const (
	installed = "bin/brimline"
	toolCall  = `{"session_id":"s","hook_event_name":"PreToolUse","cwd":"/src/shop","tool_name":"Bash",` +
		`"tool_input":{"command":"make"}}`
	connected = "connect --guard --statusline --rule"
)

// ownFiles are the agents' files before any Brimline changed them.
var ownFiles = map[string]string{
	".claude.json": `{"oauthAccount":{"accountUuid":"uuid-dev","emailAddress":"dev@example.com",` +
		`"organizationUuid":"org-dev"}}`,
	".claude/settings.json": "{\n    \"permissions\": {\"allow\": [\"Bash(make)\"]},\n" +
		"    \"statusLine\": {\"type\": \"command\", \"command\": \"echo 'my line'\"},\n" +
		"    \"hooks\": {\"PreToolUse\": [{\"matcher\": \"Edit\", \"hooks\": [{\"type\": \"command\", " +
		"\"command\": \"lint\"}]}]}\n}\n",
	".claude/CLAUDE.md":     "# Mine\r\n\r\nBe brief.",
	".codex/config.toml":    "model = \"gpt-5.5\" # mine\n",
	".gemini/settings.json": "{\n\t// mine\n\t\"ui\": {\"theme\": \"dark\"}\n}\n",
}

// agentFiles lists the home but for Brimline and its folder. A folder has no content.
func agentFiles(h *harness.Home) map[string]string {
	files := map[string]string{}
	harness.Must(h.T, fs.WalkDir(os.DirFS(h.Dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if name == ".local" || name == "bin" {
			return fs.SkipDir
		}
		files[name] = ""
		if err == nil && !entry.IsDir() {
			files[name] = h.Read(name)
		}
		return err
	}))
	return files
}

// install replaces the executable, as an upgrade does.
func install(h *harness.Home, executable string) {
	h.Write(installed, h.Read(executable))
	harness.Must(h.T, os.Chmod(h.Path(installed), 0o700))
}

// runInstalled fails on an error, and on a warning about a stored file.
func runInstalled(h *harness.Home, command string) string {
	h.T.Helper()
	result := h.Exec("", h.Path(installed), strings.Fields(command)...)
	if result.Code > 1 || strings.Contains(result.Stderr, "/brimline/") {
		h.T.Errorf("%s: %+v", command, result)
	}
	return result.Stdout
}

func startHook(h *harness.Home, file string) *harness.Process {
	hook := h.Command(
		h.T.Context(),
		"/bin/sh",
		"-c",
		gjson.Get(h.Read(file), "hooks.PreToolUse|@reverse|0.hooks.0.command").Str,
	)
	hook.Stdin = strings.NewReader(toolCall)
	return harness.Background(h.T, hook)
}

func TestAgentsThatTheFirstReleaseConnected(t *testing.T) {
	t.Parallel()
	fixture := harness.Decode[map[string]string](t, string(read(os.ReadFile("testdata/connected-by-0.1.0.json"))))
	for _, first := range []string{"connect", connected, "doctor"} {
		h := harness.NewHome(t)
		original := harness.NewHome(t)
		// The skill names the executable, so its recorded hash moves with the home.
		skill := strings.ReplaceAll(fixture[".claude/skills/usage-guard/SKILL.md"], "/home/dev", h.Dir)
		for name, content := range fixture {
			h.Write(
				name,
				strings.NewReplacer("/home/dev", h.Dir, "7edd4aba0da8", usage.ShortHash(skill)).Replace(content),
			)
		}
		for name, content := range ownFiles {
			original.Write(name, content)
		}
		install(h, harness.Executable(t))
		said := runInstalled(h, first)
		if first == "doctor" {
			harness.Contains(t, said, "ok    The guard's hooks are installed", "ok    The status line feeds Brimline")
			same(t, strings.Count(said, "ok    The MCP server is connected"), 3)
		}
		settings := h.Read(".claude/settings.json")
		same(t, gjson.Get(settings, "hooks.PreToolUse.#").Int(), 2)
		same(
			t,
			h.Exec("{}", "/bin/sh", "-c", gjson.Get(settings, "statusLine.command").Str),
			harness.Result{Stdout: "my line\n"},
		)
		runInstalled(h, "disconnect")
		same(t, agentFiles(h), agentFiles(original))
	}
}

func TestThePauseOfVersion1StopsACall(t *testing.T) {
	var out strings.Builder
	a := open(t)
	harness.Must(t, a.Dir.WriteFile("config.json", []byte(`{"guard":{"mode":"stop"}}`)))
	writer := read(a.Dir.Take(cache.RoleWriter)) // or the hook would start one
	defer writer.Release()
	a.Streams = cli.Streams{In: strings.NewReader(toolCall), Out: &out, Err: &out}
	cli.CalledByAgent([]string{"hook"})(a, []string{"claude"})
	harness.Contains(t, out.String(), `"deny"`, "10:42")
}

// TestAnUpgradeInTheMiddleOfAPause has the release itself write the folder, and leaves its daemon and a held call
// running.
func TestAnUpgradeInTheMiddleOfAPause(t *testing.T) {
	if *released == "" {
		t.Skip("needs -released; scripts/test-upgrade.sh gives it")
	}
	h := harness.NewHome(t)
	h.SignInClaude(".claude", "dev", harness.Tomorrow())
	h.SignInCodex(".codex", "bob", harness.Tomorrow())
	for name, content := range ownFiles {
		h.Write(name, content)
	}
	h.Providers.Handle(
		harness.ClaudeUsage,
		harness.ClaudeReply(harness.Used(92, time.Hour), harness.Used(20, 80*time.Hour)),
	)
	h.Providers.Handle(
		harness.ChatGPTUsage,
		harness.ChatGPTReply(harness.Used(93, time.Hour), harness.Used(30, 80*time.Hour)),
	)
	logReply := func(name string, daysAgo int) {
		h.Write(
			".claude/projects/shop/"+name+".jsonl",
			fmt.Sprintf(`{"type":"assistant","timestamp":%q,"sessionId":%q,"cwd":"/src/shop",`+
				`"message":{"id":%[2]q,"model":"claude-opus-5-5",`+
				`"usage":{"output_tokens":1000}}}`+"\n",
				time.Now().AddDate(0, 0, -daysAgo).UTC().Format(time.RFC3339), name),
		)
	}
	logReply("s", 0)
	original := agentFiles(h)
	logReply("deleted", 40)
	h.Configure("{\"refresh_minutes\": 10} // mine\n")

	install(h, *released)
	t.Cleanup(func() { h.Run("guard", "disarm") })
	for _, command := range []string{
		"providers on codex",
		"providers off gemini",
		connected,
		"refresh",
		"guard checkpoint --done cart --next checkout",
		"guard arm --task shop",
	} {
		runInstalled(h, command)
	}
	harness.Must(t, os.Remove(h.Path(".claude/projects/shop/deleted.jsonl")))
	var held []*harness.Process
	holdOneMore := func(file string) {
		held = append(held, startHook(h, file))
		harness.Eventually(t, "the call to be held", func() bool {
			marks, _ := os.ReadDir(h.Data("guard/held"))
			waiting := slices.DeleteFunc(slices.Clone(held), (*harness.Process).Exited)
			return strings.Contains(runInstalled(h, "guard status"), "Held") && len(marks) == len(waiting)
		})
	}
	holdOneMore(".claude/settings.json")
	answers := func() (values []string) {
		for _, q := range [][2]string{
			{"accounts", "accounts.#.[id,email,plan,limits.#.[percent,resets_at]]"},
			{"spend --by day,model,project,account --days 60", "rows.#.[day,model,project,account,output,apiValueUSD]"},
			{"spend", "total.tokens"},
			{"activity", "sessions.#.project"},
			{"guard status", "[state,resume_at,pause_reason]"},
			{"guard resume", "[done,next]"},
		} {
			values = append(values, gjson.Get(runInstalled(h, q[0]+" --json"), q[1]+"|@ugly").Raw)
		}
		return values
	}
	before := answers()
	settings := h.Read(h.Data("config.json"))
	harness.Contains(
		t,
		strings.Join(before, "\n"),
		"[92,",
		"[93,",
		"PAUSE",
		"cart",
		time.Now().AddDate(0, 0, -40).UTC().Format(time.DateOnly),
	)

	install(h, harness.Executable(t))
	for _, step := range []string{
		"refresh", "guard arm --force",
	} { // through the release's daemon, and then in its place
		same(t, answers(), before)
		holdOneMore(".claude/settings.json")
		holdOneMore(".codex/hooks.json")
		for _, command := range []string{
			"status", "room", "best", "lane claude", "breakdown", "report", "prices", "config get", "doctor", step,
		} {
			runInstalled(h, command)
		}
	}
	runInstalled(h, "refresh")
	same(t, answers(), before)
	same(t, h.Read(h.Data("config.json")), settings)
	harness.Contains(t, runInstalled(h, "breakdown"), "92%", "shop")
	runInstalled(h, connected)
	// The first call is held by the release's own process, which cannot read the new guard's state.
	for i, hook := range held[1:] {
		if hook.Exited() {
			t.Errorf("held call %d went on: %s", i+1, hook.Output())
		}
	}
	runInstalled(h, "guard disarm")
	for _, hook := range held {
		same(t, hook.Wait(t), 0)
	}
	runInstalled(h, "disconnect")
	same(t, agentFiles(h), original)
}
