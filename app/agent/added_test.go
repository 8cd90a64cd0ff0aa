package agent_test

import (
	"context"
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"brimline/app/agent"
	"brimline/app/host"
	"brimline/cli"
	"brimline/providers"
	"brimline/tests/harness"
)

// acme is a made-up agent on a Grok plan, whose hooks speak Claude Code's protocol. This entry is all that is added.
var acme = agent.Agent{
	ID:              "acme",
	Name:            "Acme Coder",
	Provider:        "grok",
	Folders:         agent.Layout{Default: ".acme"},
	Programs:        []string{"acme"},
	SessionVariable: "ACME_SESSION",
	Server:          agent.Server{File: agent.ConfigFile{Name: "servers.json"}},
	Hooks:           agent.Hooks{File: agent.ConfigFile{Name: "hooks.json"}, Events: []string{"PreToolUse"}},
	Rule:            "ACME.md",
}

// acmeUser has the agent installed, and runs Brimline's commands in this process, which alone has the entry.
type acmeUser struct{ *harness.Home }

func newAcmeUser(t *testing.T) acmeUser {
	agent.Add(t, acme)
	u := acmeUser{harness.NewHome(t)}
	u.Install("acme", "")
	u.Install("brimline", "")
	return u
}

func (u acmeUser) run(line, input string) string {
	var printed strings.Builder
	machine := host.Host{
		OS:         "linux",
		Home:       u.Dir,
		Executable: u.Path("bin/brimline"),
		Environ:    u.Env,
		Now:        time.Now,
		Run:        func(context.Context, host.Command) (host.Output, error) { return host.Output{}, exec.ErrNotFound },
	}
	app := cli.New(machine, providers.All, cli.Streams{In: strings.NewReader(input), Out: &printed, Err: &printed})
	args := strings.Fields(line)
	direct := cli.CalledByAgent(args)
	if direct != nil {
		direct(app, args[1:])
	} else {
		app.Execute(args)
	}
	return printed.String()
}

func TestAnAddedAgentIsFoundConnectedHeardAndDisconnected(t *testing.T) {
	u := newAcmeUser(t)
	harness.Contains(t, u.run("help connect", ""), "acme")
	harness.Contains(t, u.run("help hook", ""), "acme")
	harness.Contains(t, u.run("doctor", ""), "Acme Coder")

	harness.Contains(t, u.run("connect --guard --rule --yes", ""), "Acme Coder")
	server := gjson.Get(u.Read(".acme/servers.json"), "mcpServers.brimline.command").Str
	if server != u.Path("bin/brimline") {
		t.Errorf("the server is %q", server)
	}
	harness.Contains(t, u.Read(".acme/hooks.json"), "PreToolUse", "hook acme")
	harness.Contains(t, u.Read(".acme/ACME.md"), "brimline")

	harness.Contains(t, u.run("doctor --json", ""), "none has run yet")
	u.run("hook acme", `{"session_id": "one", "hook_event_name": "PreToolUse", "tool_name": "Read"}`)
	harness.Contains(t, u.run("doctor --json", ""), "one last ran")

	u.run("disconnect --yes", "")
	for _, file := range []string{"servers.json", "hooks.json", "ACME.md"} {
		if host.Exists(u.Path(".acme", file)) {
			t.Errorf("%s is left:\n%s", file, u.Read(".acme/"+file))
		}
	}
}

func TestASecondAgentOnOnePlanIsKnownByItsOwnSession(t *testing.T) {
	second := acme
	second.Provider = "claude"
	agent.Add(t, second)
	caller := agent.ShellCaller(host.Host{Home: t.TempDir(), Environ: []string{"ACME_SESSION=one"}}, nil)
	if !caller.IsAgent || caller.Session != "one" || caller.Accounts[0].Provider != "claude" {
		t.Errorf("the caller is %+v", caller)
	}
}
