package guard_test

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"brimline/tests/agentcli"
	"brimline/tests/harness"
)

// zaiHome also has a Claude and a ChatGPT plan that are spent, and that no session here uses.
func zaiHome(t *testing.T) *harness.Home {
	home := newHome(t)
	home.Configure(`{"providers": {"chatgpt": true, "zai": true, "opencode": true, "copilot": true}}`)
	home.SignInCodex(".codex", "ada", harness.Tomorrow())
	serve(home, harness.Used(100, time.Hour))
	home.Providers.Handle(
		harness.ChatGPTUsage,
		harness.ChatGPTReply(harness.Used(100, time.Hour), harness.Used(20, 72*time.Hour)),
	)
	return home
}

func serveZai(home *harness.Home, w harness.Window) {
	home.Providers.Handle("api.z.ai/api/monitor/usage/quota/limit", harness.Reply(http.StatusOK, fmt.Sprintf(
		`{"success":true,"data":{"limits":[{"type":"CREDIT_LIMIT","unit":3,"number":5,`+
			`"percentage":%v,"nextResetTime":%d}]}}`,
		w.Percent,
		w.ResetsAt.UnixMilli(),
	)))
}

// followsZai has the agent ask for its verdict by MCP and by command, and then be held for Z.ai's limit.
func followsZai(
	t *testing.T,
	client agentcli.Client,
	id string,
	point func(*agentcli.Agent) *agentcli.Agent,
) (*harness.Home, *agentcli.Agent) {
	home := zaiHome(t)
	arrived := make(chan struct{}, 9)
	open := make(chan struct{})
	// OpenCode 2 sends its first request before its MCP servers are up.
	steps := agentcli.Steps(
		client.Shell("sleep 1; "+harness.Executable(t)+" status --json"),
		client.MCP("which_plan_has_room", `{}`),
		client.Shell("touch done"),
	)
	agent := point(agentcli.New(home, client, func(request agentcli.Request) agentcli.Reply {
		if len(request.Results) == 2 {
			arrived <- struct{}{}
			<-open
		}
		return steps(request)
	}))
	connect(home, id)
	if client == agentcli.Codex {
		agent.TrustHooks(".codex")
	}
	window := harness.Used(4, time.Hour)
	serveZai(home, window)
	home.OK("guard", "arm")
	run := agent.Start("go")
	t.Cleanup(func() { t.Log(run.Output()) })
	harness.Eventually(t, "the third request", func() bool { return len(arrived) > 0 || run.Exited() })
	window.Percent = 95
	serveZai(home, window)
	home.OK("guard", "poll")
	close(open)
	if run.Exited() {
		t.Fatal(run.Output())
	}

	awaitHeld(home, 1)
	time.Sleep(holdTime(t))
	if exists(home, "done") || heldCalls(home) != 1 {
		t.Fatalf("work went on during the pause:\n%s", run.Output())
	}
	serveZai(home, harness.Used(0, 5*time.Hour))
	home.OK("guard", "poll")
	home.OK("guard", "poll")
	code := run.Wait(t)
	if code != 0 || !exists(home, "done") {
		t.Fatalf("the task was not finished; exit %d:\n%s", code, run.Output())
	}
	requests := agent.Requests()
	for _, result := range requests[len(requests)-1].Results[:2] {
		harness.Contains(t, result, "Z.ai: 4% of its 5h window used")
	}
	return home, agent
}

// wantCounts compares a provider's totals with what the model served: 10 tokens in and 5 out for each request.
func wantCounts(home *harness.Home, provider string, requests int) {
	home.T.Helper()
	spent := home.OK("spend", "--json", "--live", "--by", "day")
	got := gjson.Get(spent, `rows.#.[provider,requests,input,cacheRead,output]`).Raw
	want := fmt.Sprintf(`[[%q,%d,%d,%d,%d]]`, provider, requests, 6*requests, 4*requests, 5*requests)
	if got != want {
		home.T.Errorf("counted %s, want %s\n%s", got, want, spent)
	}
}

func TestAnAgentThatPointsAtAnotherPlanFollowsThatPlan(t *testing.T) {
	for id, client := range map[string]agentcli.Client{"claude": agentcli.Claude, "codex": agentcli.Codex} {
		t.Run(id, func(t *testing.T) {
			offline(t, func(t *testing.T) {
				followsZai(
					t,
					client,
					id,
					func(a *agentcli.Agent) *agentcli.Agent { return a.At("api.z.ai", "made-up") },
				)
			})
		})
	}
}

// larger runs a test only under scripts/test-more-agents.sh, since these clients take 1.3 GB.
func larger(t *testing.T, name string, body func(t *testing.T)) {
	if os.Getenv("BRIMLINE_TEST_CLIENT") != name {
		t.Skip("skipped: run scripts/test-more-agents.sh")
	}
	offline(t, body)
}

// record keeps what a real client wrote, for the tests that run without it.
func record(t *testing.T, name, content string) {
	if os.Getenv("BRIMLINE_TEST_RECORD") != "" {
		harness.Must(
			t,
			os.WriteFile(filepath.Join(harness.Root(t), "tests/spend/testdata/plans", name), []byte(content), 0o600),
		)
	}
}

func TestRealOpenCode(t *testing.T) {
	for _, version := range []int{1, 2} {
		client := agentcli.OpenCode{Version: version}
		name := fmt.Sprint("opencode", version)
		t.Run(name+" asks, is held and goes on", func(t *testing.T) {
			larger(t, name, func(t *testing.T) {
				home, agent := followsZai(t, client, "opencode", func(a *agentcli.Agent) *agentcli.Agent { return a })
				wantCounts(home, "zai", len(agent.Requests()))
			})
		})
		t.Run(name+" is counted through a subagent and a fork", func(t *testing.T) {
			larger(t, name, func(t *testing.T) {
				home := zaiHome(t)
				agent := agentcli.New(
					home,
					client,
					agentcli.Delegate(
						client,
						[]agentcli.Reply{client.Shell("true")},
						[]agentcli.Reply{client.Shell("true")},
					),
				)
				first, _, _ := strings.Cut(agent.Run("go"), "\n")
				agent.Run("again", "--session", gjson.Get(first, "sessionID").Str, "--fork")
				n := len(agent.Requests())
				if n != 6 {
					t.Errorf("%d requests, want 3 of the session, 2 of its subagent and 1 of the fork", n)
				}
				wantCounts(home, "zai", 6)
				dump := home.Exec(
					"",
					harness.Tool(t, "sqlite3"),
					home.Path(".local/share/opencode/opencode.db"),
					".dump message session session_message session_v2",
				)
				record(t, name+".sql", strings.ReplaceAll(dump.Stdout, home.Dir, "/home/dev"))
			})
		})
		t.Run(name+" arms its own session, is warned and has a call refused", func(t *testing.T) {
			larger(t, name, func(t *testing.T) {
				home := zaiHome(t)
				home.Configure(`{"guard": {"mode": "stop"}, "providers": {"zai": true}}`)
				arm := func(percent string) agentcli.Reply {
					return client.Shell(
						harness.Executable(t) + " guard arm --mock-reset-in 5m --mock-percent " + percent,
					)
				}
				agent := agentcli.New(
					home,
					client,
					agentcli.Steps(arm("87"), client.Subagent("CHILD"), arm("95"), client.Shell("touch done")).
						When("CHILD", agentcli.Steps(client.Shell("true"))),
				)
				connect(home, "opencode")
				serveZai(home, harness.Used(4, time.Hour))
				agent.Run("go")
				requests := agent.Requests()
				harness.Contains(t, requests[3].Results[0], "is near the limit") // the subagent's
				harness.Contains(t, requests[len(requests)-1].Results[3], "Brimline's guard has paused")
				if exists(home, "done") {
					t.Error("the call ran")
				}
				harness.Contains(t, home.OK("guard", "status", "--json"), `"all_sessions": false`)
			})
		})
	}
}

func TestRealCopilotCLI(t *testing.T) {
	larger(t, "copilot", func(t *testing.T) {
		home := zaiHome(t)
		client := agentcli.Copilot
		agent := agentcli.New(
			home,
			client,
			agentcli.Delegate(client, []agentcli.Reply{client.Shell("true")}, []agentcli.Reply{client.Shell("true")}),
		)
		agent.Run("go")
		agent.Run("again", "--continue")
		n := len(agent.Requests())
		if n != 6 {
			t.Errorf("%d requests, want 3 of the session, 2 of its subagent and 1 after the resume", n)
		}
		wantCounts(home, "other", 6) // the user's own key is no use of the plan
		logs, _ := filepath.Glob(home.Path(".copilot/session-state/*/events.jsonl"))
		var kept strings.Builder
		for line := range strings.Lines(home.Read(logs[0])) {
			kind := gjson.Get(line, "type").Str
			if strings.HasPrefix(kind, "session.") ||
				strings.HasPrefix(kind, "subagent.") {
				kept.WriteString(strings.ReplaceAll(line, home.Dir, "/home/dev"))
			}
		}
		record(t, "copilot-recorded.jsonl", kept.String())
	})
}

func TestRealOpenCodeNeverRunsAHeldCallThatWasInterrupted(t *testing.T) {
	for _, version := range []int{1, 2} {
		client := agentcli.OpenCode{Version: version}
		name := fmt.Sprint("opencode", version)
		t.Run(name, func(t *testing.T) {
			larger(t, name, func(t *testing.T) {
				home := zaiHome(t)
				agent := agentcli.New(
					home,
					client,
					agentcli.Steps(call("write", `{"filePath":"done","path":"done","content":"x"}`)),
				)
				connect(home, "opencode")
				serveZai(home, harness.Used(95, time.Hour))
				home.OK("guard", "arm")
				// Each version's server outlives the interruption, as it does in a terminal session.
				if version == 1 {
					server := harness.Background(t, agent.Command("serve", "--port", "4096"))
					harness.Eventually(
						t,
						"the server",
						func() bool { return strings.Contains(server.Output(), "listening") },
					)
					session := "/session/" + gjson.Get(post(t, "/session", `{"title":"test"}`), "id").Str
					post(t, session+"/prompt_async", `{"parts":[{"type":"text","text":"go"}]}`)
					awaitHeld(home, 1)
					post(t, session+"/abort", `{}`)
				} else {
					t.Cleanup(func() { harness.Must(t, agent.Command("service", "stop").Run()) })
					run := harness.Background(t, agent.Command("run", "--auto", "--title", "test", "go"))
					awaitHeld(home, 1)
					run.Signal(syscall.SIGINT)
					run.Wait(t)
				}
				time.Sleep(3 * time.Second)
				home.OK("guard", "disarm")
				time.Sleep(4 * time.Second)
				if exists(home, "done") {
					t.Error("the call ran")
				}
				output := agent.Run("go")
				if !exists(home, "done") {
					t.Errorf("the call does not run even when it may:\n%s", output)
				}
			})
		})
	}
}

func call(tool, arguments string) agentcli.Reply {
	return agentcli.Reply{Calls: []agentcli.Call{{Name: tool, Arguments: arguments}}}
}

func post(t *testing.T, path, body string) string {
	reply, err := http.Post("http://127.0.0.1:4096"+path, "application/json", strings.NewReader(body))
	harness.Must(t, err)
	answer, err := io.ReadAll(reply.Body)
	harness.Must(t, errors.Join(err, reply.Body.Close()))
	return string(answer)
}
