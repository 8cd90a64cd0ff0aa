package agentcli

import (
	"fmt"
	"net/http/httputil"
	"net/url"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"brimline/tests/harness"
)

// OpenCode is one version of OpenCode, on a Z.ai key. It reaches the model through the stand-in for Z.ai.
type OpenCode struct {
	chatCompletions
	Version int
}

// Program implements Client.
func (OpenCode) Program() string { return "opencode" }

// Shell implements Client.
func (o OpenCode) Shell(line string) Reply {
	return call("", map[int]string{1: "bash", 2: "shell"}[o.Version], jsonf(`{"command":%s}`, line))
}

// MCP implements Client. Version 2 offers such tools only to a script.
func (o OpenCode) MCP(tool, arguments string) Reply {
	if o.Version == 1 {
		return call("", "brimline_"+tool, rawJSON(arguments))
	}
	return call("", "execute", jsonf(`{"code":%s}`, fmt.Sprintf("return await tools.brimline.%s(%s)", tool, arguments)))
}

// Subagent implements Client.
func (o OpenCode) Subagent(prompt string) Reply {
	if o.Version == 1 {
		return call("", "task", jsonf(`{"description":"child","subagent_type":"general","prompt":%s}`, prompt))
	}
	return call("", "subagent", jsonf(`{"description":"child","agent":"general","prompt":%s}`, prompt))
}

func (o OpenCode) prepare(home *harness.Home, modelURL string) (env, flags []string) {
	home.Write(
		".config/opencode/opencode.json",
		`{"model": "zai-coding-plan/glm-5.3", "provider": {"zai-coding-plan": {"npm": "@ai-sdk/openai-compatible",
		"options": {"baseURL": "https://api.z.ai/v1", "apiKey": "made-up"},
		"models": {"glm-5.3": {"limit": {"context": 200000, "output": 8000}}}}}}`,
	)
	// A title costs a request that OpenCode does not record.
	flags = []string{"--title", "test"}
	if o.Version == 2 {
		flags = append(flags, "--standalone", "--auto")
	}
	return append(serveAs(home, "api.z.ai/v1/chat/completions", modelURL),
		"OPENCODE_DISABLE_MODELS_FETCH=1", "OPENCODE_DISABLE_AUTOUPDATE=1", "npm_config_offline=true"), flags
}

// At returns the same Claude Code or Codex pointed at a host such as api.z.ai by the user's own settings.
func (a *Agent) At(site, key string) *Agent {
	pointed := *a
	if a.client == Codex {
		a.Home.Write(
			".codex/config.toml",
			fmt.Sprintf("model_provider = \"cheap\"\n[model_providers.cheap]\nname = \"cheap\"\n"+
				"base_url = \"https://%s/v1\"\nexperimental_bearer_token = %q\n", site, key),
		)
		pointed.flags = slices.Concat(a.flags, []string{"-c", `model_provider="cheap"`})
		pointed.Home = a.Home.With(serveAs(a.Home, site+"/v1/responses", a.model.url)...)
		return &pointed
	}
	a.Home.Write(
		".claude/settings.json",
		fmt.Sprintf(`{"env": {"ANTHROPIC_BASE_URL": "https://%s", "ANTHROPIC_AUTH_TOKEN": %q}}`, site, key),
	)
	pointed.Home = a.Home.With(serveAs(a.Home, site+"/v1/messages", a.model.url)...).
		With("ANTHROPIC_BASE_URL=", "ANTHROPIC_API_KEY=")
	return &pointed
}

// serveAs has the stand-in pass an address on to the model, and returns what makes a client trust the stand-in.
func serveAs(home *harness.Home, address, modelURL string) (env []string) {
	target, err := url.Parse(modelURL)
	harness.Must(home.T, err)
	home.Providers.Handle(address, httputil.NewSingleHostReverseProxy(target).ServeHTTP)
	for _, entry := range home.Providers.Env() {
		if file, found := strings.CutPrefix(entry, "SSL_CERT_FILE="); found {
			env = append(env, "NODE_EXTRA_CA_CERTS="+file)
		}
	}
	return env
}

func (OpenCode) prompt(text string, flags []string) []string {
	return slices.Concat([]string{"run", "--format", "json"}, flags, []string{text})
}

// Copilot is Copilot CLI. Without a sign-in it runs only on the user's own key.
var Copilot copilot

type copilot struct{ chatCompletions }

func (copilot) Program() string { return "copilot" }

func (copilot) Shell(line string) Reply {
	return call("", "bash", jsonf(`{"command":%s,"description":"run"}`, line))
}

func (copilot) MCP(tool, arguments string) Reply {
	return call("", "brimline-"+tool, rawJSON(arguments))
}

func (copilot) Subagent(prompt string) Reply {
	return call(
		"",
		"task",
		jsonf(
			`{"name":"child","description":"child","agent_type":"general-purpose","mode":"sync","prompt":%s}`,
			prompt,
		),
	)
}

func (copilot) prepare(_ *harness.Home, url string) (env, flags []string) {
	return []string{
			"COPILOT_OFFLINE=true",
			"COPILOT_PROVIDER_BASE_URL=" + url + "/v1",
			"COPILOT_PROVIDER_API_KEY=made-up",
			"COPILOT_MODEL=gpt-4.1",
		},
		[]string{
			"--allow-all-tools",
		}
}

func (copilot) prompt(text string, flags []string) []string {
	return slices.Concat(flags, []string{"-p", text})
}

// chatCompletions is OpenAI's older API. Of each reply's tokens, 4 of the input are cached and 2 of the output are
// reasoning.
type chatCompletions struct{}

func (chatCompletions) parse(path string, body []byte) (Request, bool) {
	var request Request
	for _, message := range gjson.GetBytes(body, "messages").Array() {
		switch message.Get("role").Str {
		case "tool":
			request.Results = append(request.Results, textOf(message.Get("content")))
		case "user":
			request.Prompt += textOf(message.Get("content")) + "\n"
		}
	}
	return request, path == "/v1/chat/completions"
}

func (chatCompletions) stream(id string, reply Reply) []rawJSON {
	delta := jsonf(`{"role":"assistant","content":%s}`, reply.Text)
	finish := "stop"
	for _, c := range reply.Calls {
		delta = jsonf(
			`{"role":"assistant","tool_calls":[{"index":0,"id":%s,"type":"function","function":{"name":%s,`+
				`"arguments":%s}}]}`,
			"call_"+id,
			c.Name,
			c.Arguments,
		)
		finish = "tool_calls"
	}
	chunk := func(rest rawJSON) rawJSON {
		return jsonf(`{"id":%s,"object":"chat.completion.chunk","created":1,"model":"m",%s}`, id, rest)
	}
	return []rawJSON{
		chunk(jsonf(`"choices":[{"index":0,"delta":%s}]`, delta)),
		chunk(jsonf(`"choices":[{"index":0,"delta":{},"finish_reason":%s}]`, finish)),
		chunk(jsonf(`"choices":[],"usage":{"prompt_tokens":%d,"completion_tokens":5,"total_tokens":%d,`+
			`"prompt_tokens_details":{"cached_tokens":4},"completion_tokens_details":{`+
			`"reasoning_tokens":2}}`, reply.input(), reply.input()+5)),
		"[DONE]",
	}
}
