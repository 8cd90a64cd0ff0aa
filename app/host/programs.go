package host

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// installFolders are where agents' programs usually live. An app opened at
// login has a bare PATH that holds none of them.
var installFolders = []string{
	"~/.local/bin", "~/.claude/local", "~/.npm-global/bin", "~/.bun/bin", "~/.volta/bin",
	"~/.asdf/shims", "~/.local/share/mise/shims", "~/.local/share/pnpm", "~/Library/pnpm",
	"/opt/homebrew/bin", "/usr/local/bin", "/home/linuxbrew/.linuxbrew/bin",
}

// FindProgram looks for an executable on PATH, then where installers put them.
func (h Host) FindProgram(name string) (path string, found bool) {
	for _, dir := range h.programFolders() {
		path := filepath.Join(dir, name)
		if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() && info.Mode()&0o111 != 0 {
			return path, true
		}
	}
	return "", false
}

// ProgramEnv is the environment for a program found by FindProgram. Its PATH
// is as wide as the search, so that a script finds its interpreter.
func (h Host) ProgramEnv(extra ...string) []string {
	path := "PATH=" + strings.Join(h.programFolders(), string(filepath.ListSeparator))
	return slices.Concat(h.Environ, []string{path}, extra)
}

func (h Host) programFolders() []string {
	folders := filepath.SplitList(h.Getenv("PATH"))
	for _, dir := range installFolders {
		folders = append(folders, h.Expand(dir))
	}
	nvm := h.Expand("~/.nvm/versions/node")
	versions, _ := os.ReadDir(nvm)
	for _, version := range slices.Backward(versions) {
		folders = append(folders, filepath.Join(nvm, version.Name(), "bin"))
	}
	return slices.DeleteFunc(folders, func(dir string) bool { return !filepath.IsAbs(dir) })
}
