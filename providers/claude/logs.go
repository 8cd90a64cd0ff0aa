package claude

import (
	"path/filepath"
	"strings"

	"brimline/app/host"
	"brimline/app/spend"
	"brimline/app/usage"
	"brimline/providers/internal/logs"
)

// Logs implements spend.Source with the transcripts of an account folder.
func (p *Provider) Logs(folder usage.Folder) spend.Logs {
	dir := p.host.Expand(folder.Path)
	roots := []logs.Root{transcripts(filepath.Join(dir, "projects"))}
	if folder.Default {
		settings := p.host.ConfigHome()
		if p.host.OS == host.MacOS {
			settings = p.host.Expand("~/Library/Application Support")
		}
		desktop := transcripts(filepath.Join(settings, "Claude", "local-agent-mode-sessions"))
		desktop.Match = func(path string) bool {
			return isTranscript(path) && strings.Contains(path, "/.claude/projects/")
		}
		roots = append(roots, transcripts(filepath.Join(p.host.ConfigHome(), "claude", "projects")), desktop)
	}
	// The markers change with each session: one lists the running processes, and the other the typed prompts.
	return logs.Follow(p.host, roots...).
		WithMarkers(filepath.Join(dir, "sessions"), filepath.Join(dir, "history.jsonl"))
}

func transcripts(dir string) logs.Root {
	return logs.Root{
		Dir: dir, TopDepth: 1, Match: isTranscript,
		Parser: func(string) logs.Parser { return &transcript{} },
		Parent: func(path string) string {
			i := strings.LastIndex(path, "/subagents/")
			if i > len(dir) {
				return path[:i] + ".jsonl"
			}
			return ""
		},
		Subagents: func(path string) string { return strings.TrimSuffix(path, ".jsonl") + "/subagents" },
	}
}

// isTranscript includes subagents/model-calls/calls.jsonl.record, which has the client's own requests.
func isTranscript(path string) bool {
	return strings.HasSuffix(strings.TrimSuffix(path, ".record"), ".jsonl")
}
