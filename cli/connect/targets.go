package connect

import (
	"cmp"
	"path/filepath"
	"slices"
	"sync"

	"brimline/app/host"
	"brimline/cache"
)

// Machine is where agents are connected.
type Machine struct {
	Host   host.Host
	Folder cache.Folder

	// pastCommands gives the paths that connect has written before. It reads them once, for all targets.
	pastCommands func() []string
}

// NewMachine returns a machine for one round of checks or changes.
func NewMachine(h host.Host, folder cache.Folder) Machine {
	return Machine{Host: h, Folder: folder, pastCommands: sync.OnceValue(func() []string {
		record, _ := folder.Connections() // without it, Brimline is known by its name
		return record.Commands
	})}
}

// Target is one folder of one agent.
type Target struct {
	Agent  Agent
	Folder string // absolute

	serverPath string
	installed  bool
}

// Label names a target for people: "Claude Code (~/.claude-work)".
func (m Machine) Label(t Target) string {
	return t.Agent.Name + " (" + m.Host.Abbreviate(t.Folder) + ")"
}

func (t Target) path(name string) string { return filepath.Join(t.Folder, name) }

func (t Target) inUse() bool {
	return slices.ContainsFunc(t.Agent.traces, func(name string) bool { return host.Exists(t.path(name)) })
}

// Target is the agent's folder of that path, which may start with "~". With no path it is the default one.
func (m Machine) Target(agent Agent, folder string) Target {
	home := cmp.Or(m.Host.Getenv(agent.homeVariable), m.Host.Home)
	standard := filepath.Join(home, agent.folder)
	t := Target{Agent: agent, Folder: m.absolute(cmp.Or(folder, standard))}
	t.serverPath = t.path(agent.server.name)
	if a := agent.accounts; a != nil && a.serverBesideDefault && t.Folder == standard {
		if selected := m.Host.Getenv(a.variable); selected == "" || m.absolute(selected) != standard {
			t.serverPath = filepath.Join(home, agent.server.name)
		}
	}
	t.installed = t.inUse() || slices.ContainsFunc(agent.programs, func(name string) bool {
		_, found := m.Host.FindProgram(name)
		return found
	})
	return t
}

// Targets lists every folder of the named agents or, with no names, of the installed ones.
func (m Machine) Targets(names ...string) ([]Target, error) {
	settings, err := m.Folder.Settings()
	if err != nil {
		return nil, err
	}
	return m.findTargets(names, settings.Folders)
}

// findTargets takes the folders in the settings, by provider.
func (m Machine) findTargets(names []string, configured map[string][]string) ([]Target, error) {
	agents, err := findAgents(names)
	if err != nil {
		return nil, err
	}
	record, err := m.Folder.Connections()
	if err != nil {
		return nil, err
	}
	var targets []Target
	for _, agent := range agents {
		folders := m.folders(agent, configured[agent.Provider], record.Folders[agent.ID])
		found := slices.DeleteFunc(folders, func(t Target) bool { return !t.installed })
		if len(found) == 0 && len(names) > 0 {
			found = []Target{m.Target(agent, "")}
		}
		targets = append(targets, found...)
	}
	return targets, nil
}

func findAgents(names []string) ([]Agent, error) {
	wanted := map[string]bool{}
	for _, name := range names {
		agent, err := FindAgent(name)
		if err != nil {
			return nil, err
		}
		wanted[agent.ID] = true
	}
	return slices.DeleteFunc(Agents(), func(a Agent) bool { return len(names) > 0 && !wanted[a.ID] }), nil
}

// folders puts the default one first. The others must exist, unless this shell selects them.
func (m Machine) folders(agent Agent, configured, connected []string) []Target {
	others := connected
	var selected string
	if agent.accounts != nil {
		others = slices.Concat(m.Host.SiblingFolders(agent.folder, agent.accounts.markers), configured, connected)
		selected = m.Host.Getenv(agent.accounts.variable)
	}
	targets := []Target{m.Target(agent, "")}
	known := map[string]bool{resolve(targets[0].Folder): true}
	for _, folder := range append(slices.Clip(others), selected) {
		t := m.Target(agent, folder)
		if target := resolve(t.Folder); !known[target] && (host.Exists(t.Folder) || folder == selected) {
			targets, known[target] = append(targets, t), true
		}
	}
	// Creating a default folder that is not in use would show up as a signed-out account.
	if len(targets) > 1 && !targets[0].inUse() {
		return targets[1:]
	}
	return targets
}

func (m Machine) absolute(path string) string {
	path = m.Host.Expand(path)
	if absolute, err := filepath.Abs(path); err == nil {
		return absolute
	}
	return path
}

// Standard reports whether the folder has the name that the agent gives it, and not one of the user's.
func (t Target) Standard(h host.Host) bool { return t.Folder == filepath.Join(h.Home, t.Agent.folder) }
