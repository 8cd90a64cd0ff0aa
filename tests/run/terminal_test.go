package run_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"brimline/app/shell"
	"brimline/tests/agentcli"
	"brimline/tests/harness"
)

// terminal is an interactive shell in a tmux of its own.
type terminal struct {
	home *harness.Home
	tmux string
}

func newTerminal(home *harness.Home, dir string) terminal {
	term := terminal{home.With("PS1=ready> ", "LANG=C.UTF-8"), harness.Tool(home.T, "tmux")}
	term.do("new-session", "-d", "-x", "200", "-y", "60", "-c", dir, "env 'PS1=ready> ' bash --norc --noprofile")
	home.T.Cleanup(func() {
		if home.T.Failed() {
			home.T.Log(term.screen())
		}
		term.do("kill-server")
	})
	return term
}

func (t terminal) do(args ...string) string {
	return t.home.Exec("", t.tmux, append([]string{"-S", "tmux.socket"}, args...)...).Stdout
}

func (t terminal) screen() string { return t.do("capture-pane", "-p", "-J") }

func (t terminal) enter(line string) {
	t.do("send-keys", "-l", line)
	t.do("send-keys", "Enter")
}

// prompt is enter for an agent, which takes keys that it reads at once for a paste.
func (t terminal) prompt(line string) {
	t.do("send-keys", "-l", line)
	t.await(line)
	time.Sleep(300 * time.Millisecond)
	t.do("send-keys", "Enter")
}

func (t terminal) await(text string) {
	t.home.T.Helper()
	harness.Eventually(t.home.T, text, func() bool { return strings.Contains(t.screen(), text) })
}

func TestCtrlCArrivesOnceAndEndsALoop(t *testing.T) {
	t.Parallel()
	home, _ := newHome(t, 0, 0)
	home = withStandIn(home)
	// dash starts a foreground command with vfork, and never stops if Ctrl-Z comes during that.
	home.Write(
		"counts",
		`n=0; trap 'n=$((n+1))' INT; trap 'echo resumed' CONT; echo waiting
		while [ $n = 0 ]; do sleep 0.1 & wait; done; sleep 0.5; echo "got $n."`,
	)
	term := newTerminal(home, home.Dir)
	run := harness.Executable(t) + " run claude "
	term.enter(run + "'. ./counts'")
	term.await("waiting")
	term.do("send-keys", "C-z")
	term.await("Stopped")
	term.enter("fg")
	term.await("resumed")
	term.do("send-keys", "C-c")
	term.await("brimline: ran on")
	harness.Contains(t, term.screen(), "got 1.")

	term.enter(`clear; for i in 1 2; do ` + run + `"echo job $i.; exec sleep 60"; done`)
	term.await("job 1.")
	term.do("send-keys", "C-c")
	term.await("brimline: ran on")
	term.enter(`echo "code $?."`)
	term.await("code 130.")
	harness.Lacks(t, term.screen(), "job 2.")
}

// prepareForTerminal answers an agent's first questions, and returns the line that starts it. states are Claude Code's
// files for each account.
func prepareForTerminal(agent *agentcli.Agent, states ...string) []string {
	home := agent.Home
	line := agent.InteractiveLine()
	answers := fmt.Sprintf(`{"hasCompletedOnboarding":true,"projects":{%q:{"hasTrustDialogAccepted":true}},`, agent.Dir)
	for _, state := range states {
		home.Write(state, strings.Replace(home.Read(state), "{", answers, 1))
	}
	if line[0] != "codex" {
		return line
	}
	// In a terminal, Codex first asks where its workspace is served.
	backend := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		fmt.Fprintf(w, `{"accounts":[{"id":"acct-%s","plan_type":"plus",`+
			`"workspace_backend_origin":"https://chatgpt.com","account_routing_override":"NO_CONSTRAINT"}]}`,
			userOf(r.Header))
	}))
	home.T.Cleanup(backend.Close)
	for _, config := range []string{".codex/config.toml", ".codex-b/config.toml"} {
		home.Write(config, home.Read(config)+fmt.Sprintf("\n[projects.%q]\ntrust_level = \"trusted\"\n", agent.Dir))
	}
	return append(line, "-c", "chatgpt_base_url="+backend.URL+"/backend-api")
}

func TestAnInteractiveSessionIsAsWithoutRun(t *testing.T) {
	eachAgent(t, 10, 95, func(client agentcli.Client, p *plans) agentcli.Script {
		return p.charging(0.1, 0, agentcli.Steps(client.Shell("true")))
	}, func(t *testing.T, agent *agentcli.Agent, _ *plans) {
		home := agent.Home
		line := prepareForTerminal(agent, ".claude.json")
		term := newTerminal(home, agent.Dir)
		term.enter(shell.Line(append([]string{harness.Executable(t), "run", "--"}, append(line, "--", "go")...)...))
		harness.Eventually(t, "the first turn", func() bool {
			if strings.Contains(term.screen(), "Use existing model") {
				term.do("send-keys", "2")
			}
			return strings.Contains(term.screen(), agentcli.Finished)
		})

		term.do("send-keys", "C-z")
		term.await("Stopped")
		term.enter("clear")
		harness.Eventually(
			t,
			"an empty screen",
			func() bool { return !strings.Contains(term.screen(), agentcli.Finished) },
		)
		term.enter("fg")
		term.await(agentcli.Finished)
		asked := len(agent.Requests())
		term.prompt("typed again")
		harness.Eventually(t, "the typed prompt", func() bool {
			return len(agent.Requests()) > asked &&
				strings.Contains(fmt.Sprint(agent.Requests()[asked:]), "typed again")
		})

		harness.Eventually(t, "Ctrl-C to end the session", func() bool {
			term.do("send-keys", "C-c")
			time.Sleep(300 * time.Millisecond)
			return !lastJob(home).EndedAt.IsZero()
		})
		term.await(" and used ")
		// A Ctrl-C that comes while the agent is closing kills it.
		outcome := lastJob(home).Outcome
		if outcome != "finished" && outcome != "interrupted" {
			t.Errorf("the session is %s", outcome)
		}
	})
}
