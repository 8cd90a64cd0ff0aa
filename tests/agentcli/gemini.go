package agentcli

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"brimline/tests/harness"
)

// Gemini is Gemini CLI, run with -p and every tool approved.
var Gemini gemini

type gemini struct{}

func (gemini) Program() string { return "gemini" }

func (gemini) Shell(line string) Reply {
	return call("", "run_shell_command", jsonf(`{"command":%s}`, line))
}

func (gemini) MCP(tool, arguments string) Reply {
	return call("", "mcp_brimline_"+tool, rawJSON(arguments))
}

// Subagent starts a subagent, whose script must end with CompleteTask.
func (gemini) Subagent(prompt string) Reply {
	return call("", "invoke_agent", jsonf(`{"agent_name":"generalist","prompt":%s}`, prompt))
}

// CompleteTask ends a subagent.
func (gemini) CompleteTask() Reply {
	return call("", "complete_task", jsonf(`{"result":{"response":%s}}`, Finished))
}

func (gemini) prepare(home *harness.Home, url string) (env, flags []string) {
	home.Write(filepath.Join(project, ".gemini", "settings.json"),
		`{"security":{"auth":{"selectedType":"gemini-api-key"}},"privacy":{"usageStatisticsEnabled":false}}`)
	// Gemini CLI sends even loopback requests to a proxy.
	return []string{"GEMINI_API_KEY=made-up", "GOOGLE_GEMINI_BASE_URL=" + url, "HTTPS_PROXY="},
		[]string{"--model", "gemini-2.5-pro", "--approval-mode", "yolo"}
}

func (gemini) prompt(text string, flags []string) []string {
	return slices.Concat(flags, []string{"-p", text})
}

func (gemini) parse(path string, body []byte) (Request, bool) {
	var request Request
	for _, parts := range gjson.GetBytes(body, `contents.#(role=="user")#.parts`).Array() {
		request.Prompt += textOf(parts) + "\n"
		for _, response := range parts.Get("#.functionResponse.response").Array() {
			request.Results = append(request.Results, response.Get("output").Str+response.Get("error").Str)
		}
	}
	return request, strings.HasSuffix(path, ":streamGenerateContent")
}

func (gemini) stream(id string, reply Reply) []rawJSON {
	var parts []string
	if len(reply.Calls) == 0 {
		parts = append(parts, string(jsonf(`{"text":%s}`, reply.Text)))
	}
	for _, c := range reply.Calls {
		parts = append(parts, string(jsonf(`{"functionCall":{"name":%s,"args":%s}}`, c.Name, rawJSON(c.Arguments))))
	}
	return []rawJSON{jsonf(`{"candidates":[{"content":{"role":"model","parts":[%s]},"finishReason":"STOP","index":0}],`+
		`"usageMetadata":{"promptTokenCount":%d,"candidatesTokenCount":5,"totalTokenCount":%d},`+
		`"modelVersion":"gemini-2.5-pro",`+
		`"responseId":%s}`, rawJSON(strings.Join(parts, ",")), reply.input(), reply.input()+5, id)}
}
