package agentcli

import (
	"fmt"
	"slices"

	"github.com/tidwall/gjson"

	"brimline/tests/harness"
)

// Claude is Claude Code, run with -p. It prints its result as JSON.
var Claude claude

type claude struct{}

func (claude) Program() string { return "claude" }

func (claude) Shell(line string) Reply { return call("", "Bash", jsonf(`{"command":%s}`, line)) }

func (claude) MCP(tool, arguments string) Reply {
	return call("", "mcp__brimline__"+tool, rawJSON(arguments))
}

func (c claude) Subagent(prompt string) Reply { return c.agent(prompt, false) }

// BackgroundSubagent starts a subagent that the main agent does not wait for.
func (c claude) BackgroundSubagent(prompt string) Reply { return c.agent(prompt, true) }

func (claude) agent(prompt string, background bool) Reply {
	return call(
		"",
		"Agent",
		jsonf(
			`{"description":"child","prompt":%s,"subagent_type":"general-purpose","run_in_background":%t}`,
			prompt,
			background,
		),
	)
}

func (claude) prepare(_ *harness.Home, url string) (env, flags []string) {
	return []string{"ANTHROPIC_BASE_URL=" + url, "ANTHROPIC_API_KEY=made-up"},
		[]string{
			"--permission-mode",
			"default",
			"--allowedTools",
			"Bash,Agent,mcp__brimline",
			"--output-format",
			"json",
		}
}

func (claude) prompt(text string, flags []string) []string {
	return slices.Concat([]string{"-p", text}, flags)
}

func (claude) parse(path string, body []byte) (Request, bool) {
	var request Request
	for _, content := range gjson.GetBytes(body, `messages.#(role=="user")#.content`).Array() {
		request.Prompt += textOf(content) + "\n"
		for _, result := range content.Get(`#(type=="tool_result")#`).Array() {
			request.Results = append(request.Results, textOf(result.Get("content")))
		}
	}
	return request, path == "/v1/messages"
}

func (claude) stream(id string, reply Reply) []rawJSON {
	events := []rawJSON{jsonf(`{"type":"message_start","message":{"id":%s,"type":"message","role":"assistant",`+
		`"model":"claude-opus-5-6","content":[],"usage":{"input_tokens":%d,`+
		`"output_tokens":1}}}`, "msg_"+id, reply.input())}
	block := func(index int, start, delta rawJSON) {
		events = append(events,
			jsonf(`{"type":"content_block_start","index":%d,"content_block":%s}`, index, start),
			jsonf(`{"type":"content_block_delta","index":%d,"delta":%s}`, index, delta),
			jsonf(`{"type":"content_block_stop","index":%d}`, index))
	}
	stop := "tool_use"
	if len(reply.Calls) == 0 {
		stop = "end_turn"
		block(0, `{"type":"text","text":""}`, jsonf(`{"type":"text_delta","text":%s}`, reply.Text))
	}
	for i, c := range reply.Calls {
		block(i, jsonf(`{"type":"tool_use","id":%s,"name":%s,"input":{}}`, fmt.Sprintf("toolu_%s_%d", id, i), c.Name),
			jsonf(`{"type":"input_json_delta","partial_json":%s}`, c.Arguments))
	}
	return append(
		events,
		jsonf(`{"type":"message_delta","delta":{"stop_reason":%s},"usage":{"output_tokens":5}}`, stop),
		`{"type":"message_stop"}`,
	)
}
