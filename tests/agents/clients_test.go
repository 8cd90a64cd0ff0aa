package agents

import (
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"brimline/tests/agentcli"
	"brimline/tests/harness"
)

// awkwardPath is an install path that breaks any line that is quoted wrongly.
const awkwardPath = `My Apps/it's "中" $(false) & co/brimline`

func eachClient(t *testing.T, test func(*harness.Home, agentcli.Client), clients ...agentcli.Client) {
	t.Parallel()
	for _, client := range clients {
		t.Run(client.Program(), func(t *testing.T) {
			t.Parallel()
			agentcli.Offline(t, func(t *testing.T) { test(harness.NewHome(t), client) })
		})
	}
}

func snippet(h *harness.Home, brimline, id string) string {
	return gjson.Get(run(h, brimline, "prompt", "--json"), `snippets.#(id=="`+id+`").text`).Str
}

// ask has a real client call a tool, and returns the request that gave the answer to the model.
func ask(h *harness.Home, client agentcli.Client, tool string) (answer, request string) {
	h.T.Helper()
	agent := agentcli.New(h, client, agentcli.Steps(client.MCP(tool, "{}")))
	harness.Contains(h.T, agent.Run("Which plan has room?"), agentcli.Finished)
	requests := agent.Requests()
	last := requests[len(requests)-1]
	return strings.Join(last.Results, "\n"), last.Body
}

func TestEachCopiedCommandConnectsItsClient(t *testing.T) {
	eachClient(t, func(h *harness.Home, client agentcli.Client) {
		signIn(h)
		run(agentcli.WithPrograms(h), "/bin/sh", "-c", snippet(h, install(h, awkwardPath), client.Program()))
		answer, _ := ask(h, client, "best_account")
		harness.Contains(h.T, answer, "work@example.com", "77")
	}, agentcli.Claude, agentcli.Codex, agentcli.Gemini)
}

func TestEachCopiedFileConnectsItsClient(t *testing.T) {
	files := map[string][2]string{"codex": {"toml", ".codex/config.toml"}, "gemini": {"json", ".gemini/settings.json"}}
	eachClient(t, func(h *harness.Home, client agentcli.Client) {
		signIn(h)
		file := files[client.Program()]
		h.Write(file[1], snippet(h, install(h, awkwardPath), file[0]))
		answer, _ := ask(h, client, "usage_status")
		harness.Contains(h.T, answer, "Claude (work)", "23")
	}, agentcli.Codex, agentcli.Gemini)
}

func TestConnectGivesEachClientTheToolsAndTheRule(t *testing.T) {
	eachClient(t, func(h *harness.Home, client agentcli.Client) {
		signIn(h)
		brimline := install(h, awkwardPath)
		run(h, brimline, "connect", client.Program(), "--rule")
		answer, request := ask(h, client, "which_plan_has_room")
		harness.Contains(h.T, answer, "Claude (work)", "23%")
		harness.Contains(h.T, request, "Ask Brimline before long or parallel work")

		// The client has rewritten some of its files by now.
		run(h, brimline, "disconnect")
		harness.Lacks(h.T, run(agentcli.WithPrograms(h), "/bin/sh", "-c", client.Program()+" mcp list"), "brimline")
	}, agentcli.Claude, agentcli.Codex, agentcli.Gemini)
}

func TestASecondAccountsAgentGetsItsOwnVerdict(t *testing.T) {
	eachClient(t, func(h *harness.Home, client agentcli.Client) {
		// Codex passes neither variable on by itself.
		h = h.With("BRIMLINE_HOME="+h.Path("elsewhere"), "CODEX_HOME="+h.Path(".codex-work"))
		h.Write("elsewhere/config.json", `{"providers": {"claude": false, "chatgpt": true}}`)
		h.SignInCodex(".codex", "dev", harness.Tomorrow())
		h.SignInCodex(".codex-work", "work", harness.Tomorrow())
		h.Providers.Handle(
			harness.ChatGPTUsage,
			harness.ChatGPTReply(harness.Used(5, time.Hour), harness.Used(9, time.Hour)),
		)
		h.OK("refresh")
		h.OK("connect", "codex")
		answer, _ := ask(h, client, "which_plan_has_room")
		_, object, _ := strings.Cut(answer, "{")
		expect(h.T, gjson.Get("{"+object, "verdict.lane").Str, "codex:work")
	}, agentcli.Codex)
}

func TestDoctorSeesTheHooksThatARealClientRuns(t *testing.T) {
	eachClient(t, func(h *harness.Home, client agentcli.Client) {
		brimline := install(h, awkwardPath)
		hook := func() string {
			hooks := gjson.Get(h.Exec("", brimline, "doctor", "--json").Stdout, `checks.#(check=="hook")#`)
			return hooks.Get(`#(subject%"*.` + client.Program() + `)")`).Raw
		}
		run(h, brimline, "connect", client.Program(), "--guard")
		agent := agentcli.New(h, client, agentcli.Steps(client.Shell("true")))
		if client == agentcli.Codex {
			harness.Contains(h.T, hook(), `"fail"`, "/hooks")
			agent.TrustHooks(".codex")
		}
		harness.Contains(h.T, hook(), `"ok"`, "none has run yet")
		agent.Run("go")
		harness.Contains(h.T, hook(), `"ok"`, "one last ran")
	}, agentcli.Claude, agentcli.Codex)
}

func TestThePipelineFromTheDocsIsRightEveryTime(t *testing.T) {
	harness.Slow(t, "it starts 300 servers")
	const runs = 300
	h := newHome(t)
	signIn(h)
	replies := strings.Split(strings.TrimSpace(run(h, "/bin/sh", "-c", `for i in $(seq "$1"); do
printf '%s\n' \
  '{"jsonrpc":"2.0","id":1,"method":"initialize","params":{"protocolVersion":"2025-06-18",`+
		`"capabilities":{},"clientInfo":{"name":"try","version":"0"}}}' \
  '{"jsonrpc":"2.0","id":2,"method":"tools/call","params":{"name":"best_account",`+
		`"arguments":{"provider":"claude","window":"week"}}}' \
  | "$0" mcp | tail -n 1
done`, harness.Executable(t), strconv.Itoa(runs))), "\n")
	if len(replies) != runs {
		t.Fatalf("%d replies", len(replies))
	}
	for _, reply := range replies {
		got := gjson.Get(reply, "[id,result.isError,result.structuredContent.best.email]").Raw
		if !gjson.Valid(reply) ||
			got != `[2,false,"work@example.com"]` {
			t.Fatalf("%s in %s", got, reply)
		}
	}
}
