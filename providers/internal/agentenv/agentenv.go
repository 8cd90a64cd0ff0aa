// Package agentenv reads the variables that an agent takes from its own files, and from them how it connects. Only the
// user's and the administrator's files count. A project's never do, since a cloned repository could then read every
// token.
package agentenv

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"brimline/app/agent"
	"brimline/app/host"
	"brimline/app/text"
	"brimline/providers/internal/signin"
)

// ClaudeRoute gives the route of the Claude Code in a folder. Its files are read anew at each call.
func ClaudeRoute(h host.Host, folder signin.Folder) func() host.Route {
	return func() host.Route {
		e := newEnvironment(h)
		state := folder.File(".claude.json")
		if folder.Default {
			state = filepath.Join(h.Home, ".claude.json")
		}
		inState, err := stateVariables.Load(state, readStateVariables)
		e.apply(state, inState, err)
		settings, err := signin.ReadObject(folder.File("settings.json"))
		e.apply(folder.File("settings.json"), variablesOf(settings.Get("env")), err)
		for _, managed := range agent.ClaudeManagedSettings(h, folder.Dir) {
			e.apply(managed.Path, variablesOf(managed.Get("env")), nil)
		}
		return host.Route{
			Proxy:       e.first("https_proxy", "HTTPS_PROXY", "http_proxy", "HTTP_PROXY", "all_proxy", "ALL_PROXY"),
			NoProxy:     e.first("no_proxy", "NO_PROXY"),
			Authorities: e.files("NODE_EXTRA_CA_CERTS"),
			Faults:      e.faults,
		}
	}
}

// CodexRoute gives the route of the Codex in a folder. Its file is read anew at each call.
func CodexRoute(h host.Host, folder signin.Folder) func() host.Route {
	return func() host.Route {
		e := codexEnvironment(h, folder)
		return host.Route{
			Proxy:       e.first("HTTPS_PROXY", "https_proxy", "ALL_PROXY", "all_proxy"),
			NoProxy:     e.first("NO_PROXY", "no_proxy"),
			Authorities: e.files("CODEX_CA_CERTIFICATE", "SSL_CERT_FILE"),
			Faults:      e.faults,
		}
	}
}

// CodexVariable is the value that the Codex in a folder has for a variable.
func CodexVariable(h host.Host, folder signin.Folder, name string) string {
	return codexEnvironment(h, folder).first(name).Value
}

func codexEnvironment(h host.Host, folder signin.Folder) *environment {
	e := newEnvironment(h)
	data, err := signin.ReadText(folder.File(".env"))
	variables := parseDotEnv(string(data), h.Getenv)
	for name := range variables {
		if strings.HasPrefix(strings.ToUpper(name), "CODEX_") {
			delete(variables, name) // Codex takes its own variables from the shell only
		}
	}
	e.apply(folder.File(".env"), variables, err)
	return e
}

// stateVariables saves reading .claude.json, which can have tens of megabytes, while it is unchanged.
var stateVariables signin.Memo[map[string]string]

func readStateVariables(path string) (map[string]string, error) {
	const maxState = 256 << 20
	data, err := signin.ReadFile(path, maxState)
	if err == nil {
		data, err = text.Decode(data)
	}
	if err != nil {
		return nil, err
	}
	if !json.Valid(data) {
		return nil, signin.ErrDamaged
	}
	return variablesOf(gjson.GetBytes(data, "env")), nil
}

func variablesOf(object gjson.Result) map[string]string {
	variables := map[string]string{}
	for name, value := range object.Map() {
		variables[name] = value.String()
	}
	return variables
}

// environment is Brimline's own environment, with an agent's files laid over it.
type environment struct {
	host      host.Host
	fromFiles map[string]host.Variable
	faults    []error
}

func newEnvironment(h host.Host) *environment {
	return &environment{host: h, fromFiles: map[string]host.Variable{}}
}

// apply lays a file's variables over the earlier ones, or notes why it could not be read.
func (e *environment) apply(path string, variables map[string]string, err error) {
	path = e.host.Abbreviate(path)
	if err != nil && !signin.Absent(err) {
		e.faults = append(e.faults, fmt.Errorf("%s could not be read: %w", path, err))
	}
	for name, value := range variables {
		e.fromFiles[name] = host.Variable{Name: name, Value: value, File: path}
	}
}

// first is the first of the variables that has a value, or else one that a file has emptied.
func (e *environment) first(names ...string) (emptied host.Variable) {
	for _, name := range names {
		variable, inFile := e.fromFiles[name]
		if !inFile {
			variable = host.Variable{Name: name, Value: e.host.Getenv(name)}
		}
		if variable.Value != "" {
			return variable
		}
		if inFile && e.host.Getenv(name) != "" {
			emptied = variable
		}
	}
	return emptied
}

// files are the variables that name a file. A relative path would lead into some project, so it is left out.
func (e *environment) files(names ...string) (files []host.Variable) {
	for _, name := range names {
		file := e.first(name)
		file.Value = e.host.Expand(strings.TrimSpace(file.Value))
		files = append(files, file)
	}
	return slices.DeleteFunc(files, func(file host.Variable) bool { return !filepath.IsAbs(file.Value) })
}
