package guard_test

import (
	"context"
	"fmt"
	"syscall"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"brimline/app/host"
	"brimline/tests/harness"
)

// plugInHost plays both versions of OpenCode, as far as the real ones were seen to call a plug-in.
const plugInHost = `
import plugIn from "./brimline.mjs"
const [version, providerID, sessionID] = process.argv.slice(2)
const call = { sessionID, tool: "read" }, parents = { child: "top" }, hooks = {}
try {
  if (version === "2") {
    const hook = async (name, run) => void (hooks[name] = run)
    await plugIn.setup({ location: { directory: "/shop" }, tool: { hook }, shell: { hook },
      session: { hook, get: async (s) => ({ parentID: parents[s.sessionID] }) } })
    await hooks.context({ sessionID, model: { providerID } })
    await hooks["execute.before"](call)
  } else {
    const own = await plugIn.server({ directory: "/shop",
      client: { session: { get: async (s) => ({ data: { parentID: parents[s.path.id] } }) } } })
    process.on("SIGUSR2", () => own.event({ event: { type: "session.idle", properties: { sessionID } } }))
    await own["chat.params"]({ sessionID, model: { providerID } })
    await own["tool.execute.before"](call, { args: {} })
  }
  console.log("ran")
} catch (error) {
  console.log(error.message)
}`

func TestOpenCodesPlugIn(t *testing.T) {
	t.Parallel()
	home := zaiHome(t)
	node := harness.Tool(t, "node")
	const settings = "{\n  // Mine.\n  \"mcp\": {\"other\": {\"type\": \"local\", \"command\": [\"x\"]}},\n}\n"
	home.Write(".config/opencode/opencode.jsonc", settings)
	home.Write(".local/share/opencode/auth.json", `{"zai-coding-plan": {"type": "api", "key": "made-up"}}`)
	serveZai(home, harness.Used(95, time.Hour))
	home.OK("refresh")
	inOpenCode := home.With("OPENCODE_SESSION_ID=top", "BRIMLINE_SERVICE=zai-coding-plan")
	harness.Contains(t, inOpenCode.Run("guard", "arm").Stderr, "brimline connect opencode --guard")
	connect(home, "opencode")
	harness.Contains(t, home.Read(".config/opencode/opencode.jsonc"), "// Mine.", `"other"`, `"brimline"`)
	inOpenCode.OK("guard", "arm")
	home.Write("brimline.mjs", home.Read(".config/opencode/plugins/brimline.js"))
	home.Write("host.mjs", plugInHost)
	start := func(args ...string) *harness.Process {
		return harness.Background(t, home.Command(context.Background(), node, append([]string{"host.mjs"}, args...)...))
	}
	expect := func(p *harness.Process, want string) {
		t.Helper()
		p.Wait(t)
		harness.Contains(t, p.Output(), want)
	}

	interrupted := start("1", "zai-coding-plan", "top")
	subagent := start("2", "zai-coding-plan", "child")
	awaitHeld(home, 2)
	interrupted.Signal(syscall.SIGUSR2)
	expect(interrupted, "interrupted while Brimline held it")
	home.OK("guard", "disarm")
	expect(subagent, "ran")

	home.OK("guard", "arm")
	expect(start("1", "anthropic", "top"), "ran")
	home.Configure(`{"guard": {"mode": "stop"}, "providers": {"zai": true}}`)
	expect(start("2", "zai-coding-plan", "top"), "Brimline's guard has paused Z.ai")

	home.OK("disconnect", "opencode", "--yes")
	if home.Read(".config/opencode/opencode.jsonc") != settings || host.Exists(home.Path(".config/opencode/plugins")) {
		t.Error("disconnect left something behind")
	}
}

func TestOpenCodeGetsTheVerdictOfThePlanItUses(t *testing.T) {
	t.Parallel()
	home := zaiHome(t)
	serveZai(home, harness.Used(4, time.Hour))
	verdict := func(env ...string) string {
		home.Run("refresh")
		return gjson.Get(
			home.With("OPENCODE_SESSION_ID=ses_main").With(env...).OK("status", "--json"),
			"verdict.[mode,lane]",
		).Raw
	}
	home.Write(".local/share/opencode/auth.json", `{"zai-coding-plan": {"type": "api", "key": "made-up"}}`)
	harness.Contains(t, verdict(), `["GO","zai"]`)
	harness.Contains(t, verdict("BRIMLINE_SERVICE=anthropic"), `["CHECK",null]`)
	home.Write(
		".local/share/opencode/auth.json",
		`{"zai-coding-plan": {"type": "api", "key": "made-up"}, "openai": {"type": "oauth", "access": "made-up"}}`,
	)
	harness.Contains(t, verdict(), `["CHECK",null]`)
	home.Exec("", harness.Tool(t, "sqlite3"), home.Path(".local/share/opencode/opencode.db"), fmt.Sprintf(`
		CREATE TABLE session (id, parent_id, directory, time_created); CREATE TABLE message (id, session_id, data);
		INSERT INTO message VALUES ('m', 'ses_main',
			'{"role":"assistant","providerID":"openai","tokens":{"input":1},"time":{"created":%d}}')`,
		time.Now().UnixMilli()))
	harness.Contains(t, verdict(), `["STOP","codex:opencode"]`)
}
