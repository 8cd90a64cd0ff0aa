package guard_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"regexp"
	"strings"
	"testing"
	"time"

	"brimline/app/shell"
	"brimline/tests/agentcli"
	"brimline/tests/harness"
)

// sitting is a person in front of a real agent in a terminal, whose model gives each reply when the test says so.
type sitting struct {
	harness.Terminal
	home    *harness.Home
	client  agentcli.Client
	window  harness.Window
	replies chan agentcli.Reply
}

// sit runs only on request, because an agent's terminal takes long to start. With -v it prints each screen.
func sit(t *testing.T, client agentcli.Client, body func(*sitting)) {
	if os.Getenv("BRIMLINE_TEST_KEYBOARD") == "" {
		t.Skip("set BRIMLINE_TEST_KEYBOARD=1 to sit through a pause in a terminal")
	}
	offline(t, func(t *testing.T) {
		s := &sitting{client: client, window: harness.Used(40, time.Hour), replies: make(chan agentcli.Reply, 1)}
		model := func(request agentcli.Request) agentcli.Reply {
			// The agents also ask for titles and suggestions.
			aside := strings.Contains(request.Prompt, "SUGGESTION MODE") ||
				strings.Contains(request.Body, `"json_schema"`)
			if aside || !strings.Contains(request.Body, `"tools":[{`) {
				return agentcli.Reply{Text: "Fix cart totals"}
			}
			select {
			case reply := <-s.replies:
				return reply
			case <-t.Context().Done():
				return agentcli.Reply{Text: agentcli.Finished}
			}
		}
		agent, line := s.prepare(t, model)
		s.home.Install("brimline", "exec "+harness.Executable(t)+` "$@"`)
		s.home.Write(".profile", "PATH=~/bin:$PATH\n") // Codex runs what follows a "!" in a login shell.
		s.use(40)
		s.home.OK("guard", "arm")
		s.Terminal = harness.NewTerminal(agent.Home, agent.Dir, 110)
		s.Enter(shell.Line(append(line, "--", "Fix the cart totals")...))
		harness.Eventually(t, "the first request", func() bool {
			if strings.Contains(s.Screen(), "Use existing model") {
				s.Press("2")
				harness.Eventually(t, "the question to go", func() bool {
					return !strings.Contains(s.Screen(), "Use existing model")
				})
			}
			return len(agent.Requests()) > 0
		})
		body(s)
	})
}

// prepare connects the agent and answers the questions of its first start.
func (s *sitting) prepare(t *testing.T, model agentcli.Script) (agent *agentcli.Agent, line []string) {
	if s.client == agentcli.Claude {
		s.home = newHome(t)
		s.home.OK("connect", "claude", "--statusline", "--yes")
		agent = agentcli.New(s.home, s.client, model).OnPlan()
		known := fmt.Sprintf(
			`{"hasCompletedOnboarding":true,"projects":{%q:{"hasTrustDialogAccepted":true}},`,
			agent.Dir,
		)
		s.home.Write(".claude.json", strings.Replace(s.home.Read(".claude.json"), "{", known, 1))
		return agent, agent.InteractiveLine()
	}
	s.home, agent = codexHome(t, model)
	agent = agent.OnPlan()
	backend := httptest.NewServer(harness.Reply(http.StatusOK, `{"accounts":[{"id":"acct-ada","plan_type":"plus",`+
		`"workspace_backend_origin":"https://chatgpt.com","account_routing_override":"NO_CONSTRAINT"}]}`))
	t.Cleanup(backend.Close)
	trust := fmt.Sprintf("\n[projects.%q]\ntrust_level = \"trusted\"\n", agent.Dir)
	s.home.Write(".codex/config.toml", s.home.Read(".codex/config.toml")+trust)
	return agent, append(agent.InteractiveLine(), "-c", "chatgpt_base_url="+backend.URL+"/backend-api")
}

// use moves the plan's 5-hour window, and has it read.
func (s *sitting) use(percent float64) {
	s.window.Percent = percent
	serve(s.home, s.window)
	s.home.Providers.Handle(harness.ChatGPTUsage, harness.ChatGPTReply(s.window, harness.Used(20, 72*time.Hour)))
	s.home.OK("guard", "poll")
}

// run has the model call for a shell line. The reply carries the figure from before the call, as a real one does.
func (s *sitting) run(line string, percent float64) {
	reply := s.client.Shell(line)
	reply.Header = http.Header{
		"Anthropic-Ratelimit-Unified-Status":         {"allowed"},
		"Anthropic-Ratelimit-Unified-5h-Utilization": {fmt.Sprint(percent / 100)},
		"Anthropic-Ratelimit-Unified-5h-Reset":       {fmt.Sprint(s.window.ResetsAt.Unix())},
	}
	s.replies <- reply
}

func (s *sitting) read(step string, texts ...string) {
	s.home.T.Helper()
	for _, text := range texts {
		s.Await(text)
	}
	s.home.T.Logf("%s:\n%s", step, regexp.MustCompile(`\s*\n\s*\n`).ReplaceAllString(s.Screen(), "\n"))
}

func (s *sitting) awaitFile(name string) {
	s.home.T.Helper()
	harness.Eventually(s.home.T, name, func() bool { return exists(s.home, name) })
}

func TestAPersonSitsThroughAWarningAPauseAndAnAllow(t *testing.T) {
	for _, client := range []agentcli.Client{agentcli.Claude, agentcli.Codex} {
		t.Run(client.Program(), func(t *testing.T) {
			sit(t, client, func(s *sitting) {
				statusLine := func(texts ...string) []string {
					if client == agentcli.Codex {
						return nil
					}
					return texts
				}
				s.use(87)
				s.run("touch warned", 87)
				s.awaitFile("warned")
				s.read("the warning", append(statusLine("work will pause soon"), "is near the limit (5h 87%")...)

				s.use(91)
				s.run("brimline guard disarm", 87)
				s.read("the model tries to disarm", "Only a person")

				s.run("touch held", 87)
				awaitHeld(s.home, 1)
				paused := statusLine("5h 91%", "paused until", "! brimline guard allow")
				s.read("the pause", append(paused, "Brimline's guard holds")...)

				// Claude Code queues what is typed during a call, and Codex runs it at once.
				if client == agentcli.Claude {
					s.Press("Escape")
					awaitHeld(s.home, 0)
				}
				s.Press("!")
				s.Prompt("brimline guard allow")
				s.read("allowed in the agent", "may go on until the 5-hour limit reaches 96%")
				s.run("touch allowed", 91)
				s.awaitFile("allowed")

				s.use(96)
				s.run("touch again", 96)
				awaitHeld(s.home, 1)
				s.read("the allowance is used", statusLine("at 96%")...)
				s.home.T.Log(s.home.OK("guard", "status"))
				harness.Contains(s.home.T, s.home.OK("guard", "allow"), "reaches 99%")
				s.awaitFile("again")
				s.read(
					"allowed from a terminal",
					statusLine("this session may go on until the 5-hour limit reaches 99%")...)
				harness.Lacks(s.home.T, s.home.OK("guard", "status"), "calls no hook")
				if exists(s.home, "held") != (client == agentcli.Codex) {
					s.home.T.Error("the first held call should run, unless it was interrupted")
				}
			})
		})
	}
}

func TestAnArmingFromInsideOutlastsClear(t *testing.T) {
	sit(t, agentcli.Claude, func(s *sitting) {
		s.home.OK("guard", "disarm")
		s.run("brimline guard arm", 40)
		s.replies <- agentcli.Reply{Text: agentcli.Finished}
		s.Await(agentcli.Finished)
		s.Prompt("/clear")
		harness.Eventually(
			t,
			"an empty screen",
			func() bool { return !strings.Contains(s.Screen(), agentcli.Finished) },
		)
		s.use(91)
		s.Prompt("another task")
		s.run("touch held", 91)
		awaitHeld(s.home, 1)
		s.read("held after /clear", "paused until")
	})
}
