package connect

import (
	"cmp"
	"path/filepath"
	"slices"
	"sync"

	"brimline/app/agent"
	"brimline/app/host"
	"brimline/cache"
	"brimline/cache/settingsstore"
)

// Machine is where agents are connected.
type Machine struct {
	Host     host.Host
	Dir      cache.Dir
	settings settingsstore.Store

	// record reads connections.json once, for the checks of all targets.
	record func() Record
}

// NewMachine returns a machine for one round of checks or changes.
func NewMachine(h host.Host, dir cache.Dir, settings settingsstore.Store) Machine {
	return Machine{Host: h, Dir: dir, settings: settings, record: sync.OnceValue(func() Record {
		record, _ := RecordFile(dir).LoadOrReset() // without it, Brimline's entries are known by its name
		return record
	})}
}

// Target is one folder of one agent.
type Target struct {
	Agent  agent.Agent
	Folder string // absolute

	serverPath string
	installed  bool
	// former marks a folder that was connected once, and that the user has since taken out of the settings.
	former bool
}

// Label names a target for people: "Claude Code (~/.claude-work)".
func (m Machine) Label(t Target) string {
	return t.Agent.Name + " (" + m.Host.Abbreviate(t.Folder) + ")"
}

func (t Target) path(name string) string { return filepath.Join(t.Folder, name) }

func (t Target) inUse() bool {
	return slices.ContainsFunc(t.Agent.Traces, func(name string) bool { return host.Exists(t.path(name)) })
}

// Target is the agent's folder of that path, which may start with "~". With no path it is the default one.
func (m Machine) Target(a agent.Agent, folder string) Target {
	home := cmp.Or(m.Host.Getenv(a.HomeVariable), m.Host.Home)
	standard := filepath.Join(home, a.Folders.Default)
	if a.Folders.InConfigHome {
		standard = filepath.Join(m.Host.ConfigHome(), filepath.Base(standard))
	}
	t := Target{Agent: a, Folder: m.absolute(cmp.Or(folder, standard))}
	t.serverPath = t.path(a.Server.File.Name)
	other := t.path(a.Server.OtherName)
	if a.Server.OtherName != "" && !host.Exists(t.serverPath) && host.Exists(other) {
		t.serverPath = other
	}
	// Claude Code keeps its default account's servers beside the folder, unless a variable names that folder.
	if a.Folders.Beside == a.Server.File.Name && t.Folder == standard {
		selected := m.Host.Getenv(a.Folders.Variable)
		if selected == "" || m.absolute(selected) != standard {
			t.serverPath = filepath.Join(home, a.Server.File.Name)
		}
	}
	t.installed = t.inUse() || slices.ContainsFunc(a.Programs, func(name string) bool {
		_, found := m.Host.FindProgram(name)
		return found
	})
	return t
}

// Targets lists every folder of the named agents or, with no names, of the installed ones.
// If config.json is broken, it returns that fault with the folders that can be found without it.
func (m Machine) Targets(names ...string) ([]Target, error) {
	settings, settingsErr := m.settings.Load()
	targets, err := m.findTargets(names, settings.Folders)
	if settingsErr != nil {
		return targets, settingsErr
	}
	return slices.DeleteFunc(targets, func(t Target) bool { return t.former }), err
}

// findTargets is Targets with the former folders, given the settings' extra folders by provider id.
func (m Machine) findTargets(names []string, configured map[string][]string) ([]Target, error) {
	agents, err := findAgents(names)
	if err != nil {
		return nil, err
	}
	record, err := RecordFile(m.Dir).LoadOrReset()
	if err != nil {
		return nil, err
	}
	var targets []Target
	for _, a := range agents {
		folders := m.folders(a, configured[a.Provider], record.Folders[a.ID])
		found := slices.DeleteFunc(folders, func(t Target) bool { return !t.installed })
		if len(found) == 0 && len(names) > 0 {
			found = []Target{m.Target(a, "")}
		}
		targets = append(targets, found...)
	}
	return targets, nil
}

func findAgents(names []string) ([]agent.Agent, error) {
	wanted := map[string]bool{}
	for _, name := range names {
		a, err := agent.Find(name)
		if err != nil {
			return nil, err
		}
		wanted[a.ID] = true
	}
	return agent.Where(func(a agent.Agent) bool { return len(names) == 0 || wanted[a.ID] }), nil
}

// folders lists an agent's account folders, with the default one first. Any other is listed
// only if it exists, or if this shell's variable selects it.
func (m Machine) folders(a agent.Agent, configured, connected []string) []Target {
	others := connected
	var selected string
	if a.Folders.Variable != "" {
		others = slices.Concat(a.Folders.Siblings(m.Host), configured)
		selected = m.Host.Getenv(a.Folders.Variable)
	}
	targets := []Target{m.Target(a, "")}
	known := map[string]bool{resolve(targets[0].Folder): true}
	for i, folder := range slices.Concat(others, []string{selected}, connected) {
		t := m.Target(a, folder)
		t.former = i > len(others) // only the record still knows it
		target := resolve(t.Folder)
		if !known[target] && (host.Exists(t.Folder) || folder == selected) {
			targets = append(targets, t)
			known[target] = true
		}
	}
	// Creating a default folder that is not in use would show up as a signed-out account.
	if len(targets) > 1 && !targets[1].former && !targets[0].inUse() {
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
func (t Target) Standard(h host.Host) bool {
	return t.Folder == filepath.Join(h.Home, t.Agent.Folders.Default)
}
