package logs

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"brimline/app/host"
	"brimline/app/text"
	"brimline/providers/internal/signin"
)

const maxPathSize = 4096

// projects finds the project name of each working directory, and remembers it for one scan.
type projects struct {
	home string
	// private are folders that are not looked into, because macOS would ask the user for permission.
	private []string
	names   sync.Map
}

// newProjects keeps out of the folders that macOS guards, since a look there asks the user for permission.
func newProjects(h host.Host) *projects {
	p := &projects{home: h.Home}
	if h.OS == host.MacOS {
		for _, dir := range []string{
			"~/Desktop", "~/Documents", "~/Downloads",
			"~/Library/Mobile Documents", "~/Library/CloudStorage", "/Volumes",
		} {
			p.private = append(p.private, h.Expand(dir)+"/")
		}
	}
	return p
}

func (p *projects) name(dir string) string {
	if !filepath.IsAbs(dir) || len(dir) > maxPathSize {
		return ""
	}
	if name, known := p.names.Load(dir); known {
		return name.(string)
	}
	name := "~"
	top := p.repository(filepath.Clean(dir))
	if top != p.home {
		name = text.Name(filepath.Base(top))
	}
	p.names.Store(dir, name)
	return name
}

// repository is the top of the git checkout that holds dir, with a worktree
// counting as its repository. Outside git it is dir itself.
func (p *projects) repository(dir string) string {
	// Agents delete their own worktrees, often before the log is read.
	for _, inside := range []string{"/.claude/worktrees/", "/.worktrees/"} {
		if top, _, found := strings.Cut(dir, inside); found && top != p.home {
			dir = top
		}
	}
	if slices.ContainsFunc(p.private, func(private string) bool { return strings.HasPrefix(dir+"/", private) }) {
		return dir
	}
	// The home folder may be a repository of dotfiles, which is not everything's project.
	for top := dir; top != p.home && top != filepath.Dir(top); top = filepath.Dir(top) {
		marker := filepath.Join(top, ".git")
		if _, err := os.Stat(marker); err != nil {
			continue
		}
		gitDir := strings.TrimPrefix(ReadPath(marker), "gitdir: ")
		if !filepath.IsAbs(gitDir) {
			gitDir = filepath.Join(top, gitDir)
		}
		worktrees := filepath.Dir(gitDir)
		if filepath.Base(worktrees) == "worktrees" && gitDir != top {
			return mainCheckout(filepath.Dir(worktrees))
		}
		return top
	}
	return dir
}

// mainCheckout takes a repository's own folder: "shop/.git", "shop/.bare" or "shop.git".
func mainCheckout(gitDir string) string {
	if strings.HasPrefix(filepath.Base(gitDir), ".") {
		return filepath.Dir(gitDir)
	}
	return strings.TrimSuffix(gitDir, ".git")
}

// ReadPath returns the content of a file that holds one path, or "" if there is no such file.
func ReadPath(name string) string {
	content, _ := signin.ReadStart(name, maxPathSize)
	return strings.TrimSpace(string(content))
}
