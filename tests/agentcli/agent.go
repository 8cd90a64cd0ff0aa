// Package agentcli runs the real Claude Code, Codex and Gemini CLI against a
// scripted model on loopback, with no network:
//
//	agentcli.Offline(t, func(t *testing.T) {
//		home, client := harness.NewHome(t), agentcli.Claude
//		agent := agentcli.New(home, client, agentcli.Steps(client.Shell("touch ran")))
//		agent.Run("go")
//	})
package agentcli

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"

	"brimline/tests/harness"
)

// Client is one maker's program and the dialect of its model's API.
type Client interface {
	// Program is the command's name.
	Program() string
	// Shell, MCP and Subagent are replies that call the client's own tools.
	// MCP names one of Brimline's tools, and its arguments in JSON.
	Shell(line string) Reply
	MCP(tool, arguments string) Reply
	Subagent(prompt string) Reply

	// prepare points the client at the model, without touching its user-level files.
	prepare(home *harness.Home, url string) (env, flags []string)
	prompt(text string, flags []string) []string
	// parse reports false for a request that is not for the model.
	parse(path string, body []byte) (Request, bool)
	// stream gives the data of each server-sent event.
	stream(id string, reply Reply) []rawJSON
}

// All are the three clients.
var All = []Client{Claude, Codex, Gemini}

// Delegate is a script in which the agent gives its own replies, then starts a
// subagent that gives the child's, and ends only after it.
func Delegate(client Client, own, child []Reply) Script {
	const task = "CHILD"
	own = slices.Concat(own, []Reply{client.Subagent(task)})
	switch client {
	case Codex:
		own = append(own, Codex.WaitForSubagent())
	case Gemini:
		child = slices.Concat(child, []Reply{Gemini.CompleteTask()})
	}
	return Steps(own...).When(task, Steps(child...))
}

// project is the folder, in the home, where agents work.
const project = "project"

// Agent is a client that talks to a scripted model.
type Agent struct {
	// Home has the agent's environment, which later runs pick up when it is changed.
	Home *harness.Home
	// Dir is the folder the agent works in.
	Dir string

	client Client
	flags  []string
	model  *model
}

// WithPrograms returns the same home with the three clients on its PATH.
func WithPrograms(home *harness.Home) *harness.Home {
	home.T.Helper()
	mustBeOffline(home.T)
	// Node's own folder may hold the user's agents too.
	nodeAlone := home.T.TempDir()
	harness.Must(home.T, os.Symlink(harness.Tool(home.T, "node"), filepath.Join(nodeAlone, "node")))
	return home.WithPath(programFolder(home.T), nodeAlone).With(
		"TMPDIR="+harness.TempDir(home.T),
		"CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1",
		"GEMINI_CLI_TRUST_WORKSPACE=true",
		"GEMINI_CLI_NO_RELAUNCH=true",
	)
}

// New starts the model. For another account, pass a home With its CLAUDE_CONFIG_DIR or CODEX_HOME.
func New(home *harness.Home, client Client, script Script) *Agent {
	home.T.Helper()
	home = WithPrograms(home)
	harness.Must(home.T, os.MkdirAll(home.Path(project), 0o700))
	model := newModel(home.T, client, script)
	env, flags := client.prepare(home, model.url)
	return &Agent{Home: home.With(env...), Dir: home.Path(project), client: client, flags: flags, model: model}
}

// OnPlan returns the same Claude Code or Codex using the sign-in in its folder, in place of a key or a provider of its
// own.
func (a *Agent) OnPlan() *Agent {
	onPlan := *a
	onPlan.Home = a.Home.With("ANTHROPIC_API_KEY=", "NO_PROXY=127.0.0.1")
	if a.client == Codex {
		onPlan.flags = slices.Concat(
			a.flags,
			[]string{"-c", `model_provider="openai"`, "-c", `openai_base_url="` + a.model.url + `/v1"`,
				"-c", "features.enable_request_compression=false", "-c", "features.apps=false"},
		)
	}
	return &onPlan
}

// Start gives the agent a prompt in the background. Flags are the client's own.
func (a *Agent) Start(prompt string, flags ...string) *harness.Process {
	a.Home.T.Helper()
	return harness.Background(a.Home.T, a.Command(a.client.prompt(prompt, slices.Concat(a.flags, flags))...))
}

// Line is the command line that Start runs, for a test that starts it through another program.
func (a *Agent) Line(prompt string) []string {
	return slices.Concat([]string{a.client.Program()}, a.client.prompt(prompt, a.flags))
}

// InteractiveLine starts Claude Code or Codex in a terminal.
func (a *Agent) InteractiveLine() []string {
	flags := a.flags
	i := slices.Index(flags, "--output-format")
	if i >= 0 {
		flags = slices.Delete(slices.Clone(flags), i, i+2)
	}
	return slices.Concat([]string{a.client.Program()}, flags)
}

// Run is Start that waits for the agent to succeed, and returns what it printed.
func (a *Agent) Run(prompt string, flags ...string) string {
	t := a.Home.T
	t.Helper()
	process := a.Start(prompt, flags...)
	code := process.Wait(t)
	if code != 0 {
		t.Fatalf("%s: exit %d\n%s", a.client.Program(), code, process.Output())
	}
	return process.Output()
}

// Command prepares the client's program with any arguments.
func (a *Agent) Command(args ...string) *exec.Cmd {
	cmd := a.Home.Command(context.Background(), filepath.Join(programFolder(a.Home.T), a.client.Program()), args...)
	cmd.Dir = a.Dir
	return cmd
}

// Requests lists what the model has been asked so far, oldest first.
func (a *Agent) Requests() []Request { return a.model.recorded() }

// programFolder is where scripts/install-agent-clis.sh put the clients.
func programFolder(t testing.TB) string {
	t.Helper()
	folder := os.Getenv("BRIMLINE_TEST_AGENTS")
	if !filepath.IsAbs(folder) {
		if folder == "" {
			folder = filepath.Join(".tools", "agents")
		}
		folder = filepath.Join(harness.Root(t), folder)
	}
	folder = filepath.Join(folder, "node_modules", ".bin")
	if _, err := os.Stat(folder); err != nil {
		harness.Missing(t, "Claude Code, Codex and Gemini CLI are not installed; run scripts/install-agent-clis.sh")
	}
	return folder
}
