// Package matrix_test compares Brimline's count with what a scripted model served to real clients.
// scripts/version-matrix.sh runs it on many releases of each, and can record their logs for the other tests here.
package matrix_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/tidwall/gjson"

	"brimline/app/report/spending"
	"brimline/tests/agentcli"
	"brimline/tests/harness"
)

const (
	allOn = `{"providers":{"chatgpt":true,"gemini":true}}`
	// The scripted model gives every reply this many output tokens. A reply of largeInput makes a client compact.
	output, largeInput = 5, 50_000
)

// run is one scenario with one client, in a home of its own.
type run struct {
	testing.TB
	*agentcli.Agent
	client agentcli.Client

	mu     sync.Mutex
	queue  []agentcli.Reply // for the main thread, before it finishes
	served []int            // the input of each request
}

// charge gives each request another size, so that one missed and one doubled cannot cancel out.
func (r *run) charge(extra int) int {
	r.served = append(r.served, extra+1000+(7<<len(r.served))%8009)
	return r.served[len(r.served)-1]
}

func bySubagent(request agentcli.Request) bool {
	return strings.Contains(request.Prompt, "CHILD") || request.Header.Get("X-Openai-Subagent") != ""
}

func (r *run) serve(request agentcli.Request) agentcli.Reply {
	r.mu.Lock()
	defer r.mu.Unlock()
	reply := agentcli.Reply{Text: agentcli.Finished}
	switch {
	case bySubagent(request) && r.client == agentcli.Gemini:
		reply = agentcli.Gemini.CompleteTask()
	case bySubagent(request), strings.Contains(request.Prompt, "Warmup"), !gjson.Get(request.Body, "tools.0").Exists():
	case len(r.queue) > 0:
		reply = r.queue[0]
		r.queue = r.queue[1:]
	}
	for i := range reply.Calls { // older releases name these tools otherwise
		call := &reply.Calls[i]
		if call.Name == "Agent" && strings.Contains(request.Body, `"name":"Task"`) {
			call.Name = "Task"
			call.Arguments = strings.Replace(call.Arguments, `,"run_in_background":false`, "", 1)
		}
		if !strings.Contains(request.Body, `"name":"collaboration"`) {
			call.Namespace = ""
		}
		call.Arguments = strings.Replace(call.Arguments, `"fork_turns":"none"`, `"fork_turns":"1"`, 1)
	}
	reply.Input = r.charge(reply.Input)
	reply.Header = http.Header{"Request-Id": {fmt.Sprint("req_", reply.Input)}}
	return reply
}

// ask gives a prompt, to which the model answers with the replies and then finishes. It reports whether the client
// succeeded.
func (r *run) ask(prompt string, flags []string, replies ...agentcli.Reply) bool {
	r.mu.Lock()
	r.queue = replies
	r.mu.Unlock()
	process := r.Start(prompt, flags...)
	code := process.Wait(r)
	r.Log(process.Output())
	return code == 0
}

func (r *run) begin() {
	if !r.ask("one", nil, r.client.Shell("true"), agentcli.Reply{Text: agentcli.Finished, Input: largeInput}) {
		r.Fatal("the client failed")
	}
}

func (r *run) resuming() []string {
	return map[agentcli.Client][]string{
		agentcli.Claude: {"--continue"}, agentcli.Codex: {"resume", "--last"}, agentcli.Gemini: {"--resume", "latest"},
	}[r.client]
}

func (r *run) fork() bool {
	switch r.client {
	case agentcli.Claude:
		return r.ask("two", []string{"--continue", "--fork-session"})
	case agentcli.Codex:
		rollouts, _ := filepath.Glob(r.Home.Path(".codex/sessions/*/*/*/*.jsonl"))
		return r.ask("two", []string{"fork", gjson.Get(r.Home.Read(rollouts[0]), "payload.id").Str})
	}
	chats, _ := filepath.Glob(r.Home.Path(".gemini/tmp/*/chats/*.json*"))
	return r.ask("two", []string{"--session-file", chats[0]})
}

func (r *run) delegate() bool {
	replies := []agentcli.Reply{r.client.Shell("true"), r.client.Subagent("CHILD")}
	if r.client == agentcli.Codex {
		replies = append(replies, agentcli.Codex.WaitForSubagent())
	}
	return r.ask("two", r.resuming(), replies...) && slices.ContainsFunc(r.Requests(), bySubagent)
}

func (r *run) compact() bool {
	before := len(r.served)
	switch r.client {
	case agentcli.Claude:
		return r.ask("/compact", r.resuming()) && len(r.served) > before && r.ask("two", r.resuming())
	case agentcli.Codex:
		return r.ask("two", append([]string{"-c", "model_auto_compact_token_limit=40000"}, r.resuming()...)) &&
			len(r.served) > before+1
	}
	r.answerUnstreamed()
	settings := "project/.gemini/settings.json"
	r.Home.Write(settings, `{"model":{"compressionThreshold":0.00001},`+r.Home.Read(settings)[1:])
	return r.ask("two", r.resuming(), r.client.Shell("true")) && len(r.served) > before+2
}

// answerUnstreamed puts a server before Gemini CLI's model, for the requests with which it compacts.
func (r *run) answerUnstreamed() {
	const variable = "GOOGLE_GEMINI_BASE_URL="
	i := slices.IndexFunc(r.Home.Env, func(setting string) bool { return strings.HasPrefix(setting, variable) })
	model, err := url.Parse(strings.TrimPrefix(r.Home.Env[i], variable))
	harness.Must(r, err)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		if !strings.HasSuffix(request.URL.Path, ":generateContent") {
			httputil.NewSingleHostReverseProxy(model).ServeHTTP(w, request)
			return
		}
		r.mu.Lock()
		defer r.mu.Unlock()
		fmt.Fprintf(
			w,
			`{"candidates":[{"content":{"role":"model","parts":[{"text":"Summary."}]},"finishReason":"STOP"}],`+
				`"usageMetadata":{"promptTokenCount":%d,"candidatesTokenCount":%d}}`,
			r.charge(0),
			output,
		)
	}))
	r.Cleanup(server.Close)
	r.Home = r.Home.With(variable + server.URL)
}

// toolResult can repeat the usage of a subagent's reply, but does not say which.
var toolResult = regexp.MustCompile(`"toolUseResult".*`)

// logged is the part of what was served that the client wrote down. It searches the logs for each request's size.
func (r *run) logged(logs map[string]string) (tokens int64) {
	for _, input := range r.served {
		pattern := regexp.MustCompile(
			fmt.Sprintf(`(?s)"input(?:_tokens)?": ?%d,.*?"output(?:_tokens)?": ?(\d+)`, input),
		)
		largest := int64(-1)
		for _, content := range logs {
			for _, match := range pattern.FindAllStringSubmatch(toolResult.ReplaceAllString(content, ""), -1) {
				largest = max(largest, min(gjson.Parse(match[1]).Int(), output))
			}
		}
		if largest >= 0 {
			tokens += int64(input) + largest
		}
	}
	return tokens
}

func counted(home *harness.Home) (tokens int64) {
	answer := harness.Decode[spending.Spend](
		home.T,
		home.OK("spend", "--live", "--json", "--by", "day", "--days", "3660"),
	)
	if len(answer.Warnings) > 0 || answer.SkippedLines > 0 {
		home.T.Errorf("%d lines were skipped; warnings: %q", answer.SkippedLines, answer.Warnings)
	}
	for _, row := range answer.Rows {
		tokens += row.Sum()
	}
	return tokens
}

func TestMatrix(t *testing.T) {
	release := os.Getenv("BRIMLINE_MATRIX_RELEASE") // such as "codex-0.148.0"
	i := slices.IndexFunc(agentcli.All, func(c agentcli.Client) bool { return strings.HasPrefix(release, c.Program()) })
	if i < 0 {
		t.Skip("skipped: scripts/version-matrix.sh runs this")
	}
	for _, scenario := range []struct {
		name string
		play func(*run) (supported bool)
	}{
		{"plain", func(*run) bool { return true }},
		{"resume", func(r *run) bool { return r.ask("two", r.resuming()) }},
		{"fork", (*run).fork}, {"subagent", (*run).delegate}, {"compaction", (*run).compact},
	} {
		t.Run(scenario.name, func(t *testing.T) {
			agentcli.Offline(t, func(t *testing.T) {
				home := harness.NewHome(t)
				r := &run{TB: t, client: agentcli.All[i]}
				home.Configure(allOn)
				r.Agent = agentcli.New(home, r.client, r.serve)
				r.begin()
				if !scenario.play(r) {
					t.Logf("| %s | %s | not offered | | | |", release, scenario.name)
					return
				}
				logs := logsIn(home)
				served := int64(0)
				for _, input := range r.served {
					served += int64(input + output)
				}
				got := counted(home)
				logged := r.logged(logs)
				peer := home.Exec("", os.Getenv("BRIMLINE_MATRIX_CCUSAGE"), "daily", "--json", "--offline")
				t.Logf(
					"| %s | %s | %d | %d | %d | %d |",
					release,
					scenario.name,
					served,
					logged,
					got,
					gjson.Get(peer.Stdout, "totals.totalTokens").Int(),
				)
				if got != served && got != logged {
					t.Error("Brimline's count is not exact")
				} else if os.Getenv("BRIMLINE_MATRIX_RECORD") != "" &&
					scenario.name != "plain" && scenario.name != "resume" {
					record(home, release+"-"+scenario.name, logs, got)
				}
			})
		})
	}
}
