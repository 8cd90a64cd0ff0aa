// Package agent describes the coding agents: where each keeps its files, which
// one is calling, and the environment that selects an account.
package agent

import (
	"fmt"
	"slices"
	"strings"

	"brimline/app/host"
	"brimline/app/text"
	"brimline/app/usage"
)

// Agent describes one coding agent. File names are relative to its folder, and
// are "" when the agent lacks that feature.
type Agent struct {
	ID, Name string
	// Provider is the id of the provider whose plan the agent uses.
	Provider string

	// ServiceFlag, followed by a service's name, starts the agent on that service.
	ServiceFlag string

	Folders Layout
	// HomeVariable replaces the home folder.
	HomeVariable string
	// Any of the Programs, or of the Traces in the folder, shows that the agent is installed.
	Programs, Traces []string

	// SessionVariable gives the session's id to the commands that the agent runs.
	SessionVariable string
	// PIDVariable gives the agent's process id to its hooks.
	PIDVariable string
	// Service gives a session's usage.AccountRef.Service, and Unattended says that a script gave its prompt.
	Service    func(RunningSession) string
	Unattended func(RunningSession) bool
	// ServiceVariables are those by which the environment takes a new session off its folder's plan.
	ServiceVariables []string
	// OwnEnviron, if set, gives the variables that a folder's settings set over the inherited ones.
	OwnEnviron func(folder string) []string
	// Key, if set, gives the key that a session sends to that service, or "" if it cannot be seen.
	Key func(r RunningSession, service string) string
	// FindLog gives the path of a session's log in the agent's folder, or "".
	FindLog func(folder, session string) string

	Server     Server
	Hooks      Hooks
	StatusLine StatusLine
	Launch     Launch
	// Rule is the file of global instructions, and Skill that of the guard's skill.
	Rule, Skill string
	// RuleOverride is a file that the agent reads in place of Rule, unless it is blank.
	RuleOverride string
}

// Server says how the agent is given an MCP server.
type Server struct {
	File ConfigFile
	// OtherName is used in place of the File's if only it exists.
	OtherName string
	// CommandList means that servers stand under "mcp", each with its program and arguments in one list.
	CommandList bool
	// Permissions is the file that must allow the tools, for an agent that would ask about each.
	Permissions ConfigFile
	// AddCommand is the agent's own command for that, up to the server's path.
	AddCommand string
	// Advice is what the user must still do.
	Advice string
}

// Hooks says how the guard holds the agent.
type Hooks struct {
	File   ConfigFile
	Events []string
	// PlugIn means that the File is JavaScript of Brimline's, which calls the hook.
	PlugIn bool
	// ZeroVariable is an environment variable that `connect` sets to "0" in the file's "env".
	ZeroVariable string
	// OffSetting is a key of the file that, when true, disables every hook.
	OffSetting string
	// Policy reads what an administrator forbids the agent in a folder. It is nil for an agent without such settings.
	Policy func(h host.Host, folder string) Policy
	// NeedTrust means that a hook runs only once the user's approval is recorded in Server.File.
	NeedTrust bool
	// EndsTurn means that a hook can end the turn. Codex ignores an answer that tries to, and runs the tool.
	EndsTurn bool
}

// StatusLine says how the agent pipes its limits to Brimline.
type StatusLine struct {
	File ConfigFile
	Args []string
	// Stacks means that the agent can keep its built-in line beside Brimline's.
	Stacks bool
}

// ConfigFile is a file that an agent parses.
type ConfigFile struct {
	Name   string
	TOML   bool
	Syntax Syntax
	// LockedByDir means that running sessions rewrite the file while they hold the folder NAME.lock.
	LockedByDir bool
}

// Syntax is what the real client accepts beyond plain JSON.
type Syntax struct{ ByteOrderMark, Comments, TrailingCommas bool }

// AnySyntax is for agents whose parser has not been tried.
var AnySyntax = Syntax{ByteOrderMark: true, Comments: true, TrailingCommas: true}

// All lists every agent.
func All() []Agent { return slices.Clone(table) }

// IDs lists the agents as commands take them.
func IDs(agents []Agent) (ids []string) {
	for _, a := range agents {
		ids = append(ids, a.ID)
	}
	return ids
}

// Names lists the agents as people know them.
func Names(agents []Agent) (names []string) {
	for _, a := range agents {
		names = append(names, a.Name)
	}
	return names
}

// Find takes an agent's id, name or program, or its provider's id, in any letter case.
func Find(name string) (Agent, error) {
	spelled := strings.ReplaceAll(strings.TrimSpace(name), "-", " ")
	for _, a := range table {
		names := append([]string{a.ID, a.Name, a.Provider}, a.Programs...)
		matches := func(n string) bool { return strings.EqualFold(n, name) || strings.EqualFold(n, spelled) }
		if slices.ContainsFunc(names, matches) {
			return a, nil
		}
	}
	message := fmt.Sprintf("unknown agent %q; choose from %s", text.Name(name), strings.Join(IDs(table), ", "))
	return Agent{}, usage.InputError(message)
}

// CanBeGuarded reports whether the agent has hooks that can hold a tool call.
func (a Agent) CanBeGuarded() bool { return a.Hooks.File.Name != "" }

// Where lists the agents that have a feature.
func Where(has func(Agent) bool) []Agent {
	return slices.DeleteFunc(All(), func(a Agent) bool { return !has(a) })
}

// Guardable lists the agents that can be guarded.
func Guardable() []Agent { return Where(Agent.CanBeGuarded) }

// HasStatusLine reports whether the agent can pipe its limits to Brimline.
func (a Agent) HasStatusLine() bool { return a.StatusLine.File.Name != "" }

// GuardableOn finds a provider's own agent, if that can be guarded.
func GuardableOn(provider string) (Agent, bool) {
	for _, a := range table {
		if a.Provider == provider && a.CanBeGuarded() {
			return a, true
		}
	}
	return Agent{}, false
}

// HeldOn lists the kinds of session on an account that the guard can hold: those of the account's own agent, and those
// of any other agent that has its key.
func HeldOn(account usage.Account) (refs []usage.AccountRef) {
	own, guardable := GuardableOn(account.Provider)
	for _, f := range account.Folders {
		if f.Via != nil && len(f.Via.Services) > 0 {
			refs = append(refs, usage.AccountRef{Provider: f.Via.Provider, Folder: f.Path, Service: f.Via.Services[0]})
		} else if guardable && !own.Hooks.PlugIn { // a plug-in's session always names its service
			refs = append(refs, usage.AccountRef{Provider: account.Provider, Folder: f.Path})
		}
	}
	return refs
}

// CanHold reports whether the guard can hold any session on an account.
func CanHold(account usage.Account) bool {
	own, guardable := GuardableOn(account.Provider)
	return (guardable && !own.Hooks.PlugIn && !account.Imported()) || len(HeldOn(account)) > 0
}
