// Package signin holds what providers share in finding a sign-in: account
// folders, small files, token claims and the sentences for each state.
package signin

import (
	"cmp"
	"path/filepath"
	"slices"

	"brimline/app/agent"
	"brimline/app/host"
	"brimline/app/provider"
	"brimline/app/usage"
)

// Folder is a tool's configuration folder, such as ~/.claude, which may hold an account.
type Folder struct {
	usage.Folder
	Dir string // absolute and clean
	// Spellings are the texts by which settings and the environment name it.
	Spellings []string
}

// NewFolder describes an absolute path.
func NewFolder(h host.Host, dir string, isDefault bool) Folder {
	dir = filepath.Clean(dir)
	return Folder{Folder: usage.Folder{Path: h.Abbreviate(dir), Default: isDefault}, Dir: dir}
}

// File is the path of a file in the folder.
func (f Folder) File(name ...string) string {
	return filepath.Join(f.Dir, filepath.Join(name...))
}

// Anonymous is the identity of an account that only its folder can name.
func (f Folder) Anonymous(provider string) usage.Identity {
	return usage.Identity{ID: usage.AccountID(provider, f.Path), Provider: provider}
}

// ForLogs is the sign-in of an agent that has no plan of its own, through which its logs are read.
func (f Folder) ForLogs(providerID string) provider.SignIn {
	f.LogsOnly = true
	return provider.SignIn{
		Identity: f.Anonymous(providerID),
		Folder:   f.Folder,
		Problem: Problem(
			usage.StatusOK,
			"No plan of its own was found. Its tokens count for the plans that served them.",
		),
	}
}

// Layout finds a tool's account folders.
type Layout struct{ agent.Layout }

// Folders lists the default folder, its marked siblings, those in the settings
// and the one in the environment, each once. The default folder is left out
// only when it is absent and there are others.
func (l Layout) Folders(h host.Host, configured []string) []Folder {
	var folders []Folder
	byTarget := map[string]int{}
	add := func(dir string, spellings ...string) {
		found := NewFolder(h, dir, len(folders) == 0)
		target := Resolve(dir)
		i, known := byTarget[target]
		if !known {
			i = len(folders)
			byTarget[target] = len(folders)
			folders = append(folders, found)
		}
		folders[i].Spellings = append(folders[i].Spellings, spellings...)
		if !usage.HasFolder([]usage.Folder{folders[i].Folder}, found.Path) {
			folders[i].Links = append(folders[i].Links, found.Path)
		}
	}
	add(filepath.Join(h.Home, l.Default))
	for _, dir := range l.Siblings(h) {
		add(dir)
	}
	selected := h.Getenv(l.Variable)
	if host.Exists(h.Expand(selected)) {
		configured = append(slices.Clone(configured), selected)
	}
	for _, spelling := range configured {
		dir := h.Expand(spelling)
		if filepath.IsAbs(dir) {
			add(dir, dir)
		}
	}
	inUse := host.Exists(folders[0].Dir) || (l.Beside != "" && host.Exists(filepath.Join(h.Home, l.Beside)))
	if !inUse && len(folders) > 1 {
		return folders[1:]
	}
	return folders
}

// SignIns has one sign-in for each folder.
func (l Layout) SignIns(h host.Host, configured []string, find func(Folder) provider.SignIn) (found []provider.SignIn) {
	for _, folder := range l.Folders(h, configured) {
		folder.Service = l.ServiceIn(h, folder.Folder)
		found = append(found, find(folder))
	}
	return found
}

// Installed reports whether the program, or any folder of the tool, exists.
func (l Layout) Installed(h host.Host, program string) bool {
	return Installed(h, program) ||
		slices.ContainsFunc(l.Folders(h, nil), func(f Folder) bool { return host.Exists(f.Dir) })
}

// Installed reports whether the program, or any of the paths, exists.
func Installed(h host.Host, program string, paths ...string) bool {
	_, found := h.FindProgram(program)
	return found || slices.ContainsFunc(paths, func(path string) bool { return host.Exists(h.Expand(path)) })
}

// Resolve follows symbolic links where it can.
func Resolve(path string) string {
	target, _ := filepath.EvalSymlinks(path)
	return cmp.Or(target, filepath.Clean(path))
}
