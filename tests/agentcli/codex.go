package agentcli

import (
	"bufio"
	"fmt"
	"os"
	"slices"

	"github.com/tidwall/gjson"

	"brimline/tests/harness"
)

// Codex is Codex CLI, run with exec. It prints its events as JSON lines.
var Codex codex

type codex struct{}

func (codex) Program() string { return "codex" }

func (codex) Shell(line string) Reply {
	return call("", "exec_command", jsonf(`{"cmd":%s,"login":false,"yield_time_ms":30000}`, line))
}

func (codex) MCP(tool, arguments string) Reply {
	return call("mcp__brimline", tool, rawJSON(arguments))
}

// Subagent does not wait for the subagent; WaitForSubagent does.
func (codex) Subagent(prompt string) Reply {
	return call("collaboration", "spawn_agent", jsonf(`{"task_name":"child","message":%s,"fork_turns":"none"}`, prompt))
}

// WaitForSubagent returns when a subagent has finished.
func (codex) WaitForSubagent() Reply { return call("collaboration", "wait_agent", `{}`) }

func (codex) prepare(home *harness.Home, url string) (env, flags []string) {
	harness.Must(home.T, os.MkdirAll(home.Path(".codex"), 0o700))
	for _, setting := range []string{
		`model="gpt-5.5"`,
		`model_provider="mock"`,
		`features.plugins=false`,
		`features.multi_agent_v2=true`,
		`analytics.enabled=false`,
		fmt.Sprintf(`model_providers.mock={name="mock",base_url="%s/v1",wire_api="responses"}`, url),
		`sandbox_mode="danger-full-access"`, // its own sandbox needs namespaces that CI may not nest
	} {
		flags = append(flags, "-c", setting)
	}
	return nil, flags
}

func (codex) prompt(text string, flags []string) []string {
	return slices.Concat([]string{"exec", "--skip-git-repo-check", "--json"}, flags, []string{text})
}

func (codex) parse(path string, body []byte) (Request, bool) {
	var request Request
	for _, item := range gjson.GetBytes(body, "input").Array() {
		switch {
		case item.Get("type").Str == "function_call_output":
			request.Results = append(request.Results, textOf(item.Get("output")))
		case item.Get("role").Str == "user", item.Get("type").Str == "agent_message":
			request.Prompt += item.Get("content").Raw + "\n"
		}
	}
	return request, path == "/v1/responses"
}

func (codex) stream(id string, reply Reply) []rawJSON {
	events := []rawJSON{jsonf(`{"type":"response.created","response":{"id":%s}}`, "resp_"+id)}
	item := func(item rawJSON) {
		events = append(events, jsonf(`{"type":"response.output_item.done","item":%s}`, item))
	}
	if len(reply.Calls) == 0 {
		item(
			jsonf(
				`{"type":"message","role":"assistant","id":%s,"content":[{"type":"output_text","text":%s}]}`,
				"msg_"+id,
				reply.Text,
			),
		)
	}
	for i, c := range reply.Calls {
		namespace := rawJSON("null")
		if c.Namespace != "" {
			namespace = jsonf("%s", c.Namespace)
		}
		item(jsonf(`{"type":"function_call","call_id":%s,"namespace":%s,"name":%s,"arguments":%s}`,
			fmt.Sprintf("call_%s_%d", id, i), namespace, c.Name, c.Arguments))
	}
	return append(events, jsonf(`{"type":"response.completed","response":{"id":%s,`+
		`"usage":{"input_tokens":%d,"output_tokens":5,`+
		`"total_tokens":%d}}}`, "resp_"+id, reply.input(), reply.input()+5))
}

// TrustHooks does what a person does with /hooks in Codex, which skips a hook
// until then. folder is the agent's Codex home, such as ".codex".
func (a *Agent) TrustHooks(folder string) {
	t := a.Home.T
	t.Helper()
	config, err := os.OpenFile(a.Home.Path(folder, "config.toml"), os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o600)
	harness.Must(t, err)
	for _, hook := range a.askAppServer("hooks/list").Get("data.0.hooks").Array() {
		if hook.Get("trustStatus").Str != "trusted" {
			fmt.Fprintf(
				config,
				"\n[hooks.state.%s]\ntrusted_hash = %s\n",
				hook.Get("key").Raw,
				hook.Get("currentHash").Raw,
			)
		}
	}
	harness.Must(t, config.Close())
}

func (a *Agent) askAppServer(method string) gjson.Result {
	t := a.Home.T
	t.Helper()
	cmd := a.Command(slices.Concat(a.flags, []string{"app-server"})...)
	input, err := cmd.StdinPipe()
	harness.Must(t, err)
	output, err := cmd.StdoutPipe()
	harness.Must(t, err)
	harness.Must(t, cmd.Start())
	defer func() {
		_ = input.Close()
		_ = cmd.Wait()
	}()
	fmt.Fprintf(
		input,
		`{"id":1,"method":"initialize","params":{"clientInfo":{"name":"test","version":"0"},`+
			`"capabilities":{"experimentalApi":true}}}
{"method":"initialized"}
{"id":2,"method":%q,"params":{}}
`,
		method,
	)
	for lines := bufio.NewScanner(output); lines.Scan(); {
		reply := gjson.Parse(lines.Text())
		if reply.Get("id").Int() == 2 {
			return reply.Get("result")
		}
	}
	t.Fatalf("codex app-server did not answer %s", method)
	return gjson.Result{}
}
