package gemini

import (
	"path/filepath"
	"strings"

	"brimline/app/host"
	"brimline/app/spend"
	"brimline/app/usage"
	"brimline/providers/gemini/antigravity"
	"brimline/providers/internal/logs"
)

// Logs implements spend.Source with Gemini CLI's chats and Antigravity's conversations.
func (p *Provider) Logs(folder usage.Folder) spend.Logs {
	roots := []logs.Root{chats(p.host.Expand(folder.Path))}
	for _, program := range antigravityFolders {
		roots = append(roots, antigravity.Conversations(filepath.Join(p.host.Expand(folder.Path), program)))
	}
	home := p.host.Getenv("GEMINI_CLI_HOME")
	if filepath.IsAbs(home) {
		roots = append(roots, chats(filepath.Join(home, folderName)))
	}
	if p.host.OS == host.MacOS { // where its sandbox writes
		roots = append(roots, chats(filepath.Join(p.host.Home, ".cache", folderName)))
	}
	return logs.Follow(p.host, roots...)
}

// chats covers tmp/<project>/chats/, and the subagents' chats/<parent session>/ below it.
func chats(folder string) logs.Root {
	dir := filepath.Join(folder, "tmp")
	names := func(path string) []string { return strings.Split(strings.TrimPrefix(path, dir+"/"), "/") }
	return logs.Root{
		Dir: dir, TopDepth: 2,
		Enter: func(depth int, name string) bool { return depth != 2 || name == "chats" },
		Match: func(path string) bool {
			isChat := strings.HasSuffix(path, ".jsonl") || strings.HasSuffix(path, ".json")
			return isChat && strings.Count(path[len(dir):], "/") > 2
		},
		Parser: func(path string) logs.Parser {
			below := names(path)
			c := &chat{projectFile: filepath.Join(dir, below[0], ".project_root"), slug: below[0]}
			if len(below) > 3 {
				logs.SetName(&c.Session, []byte(below[2]))
				logs.SetName(&c.label.Agent, []byte(strings.TrimSuffix(filepath.Base(path), filepath.Ext(path))))
			}
			return c
		},
	}
}
