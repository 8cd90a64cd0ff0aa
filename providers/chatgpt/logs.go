package chatgpt

import (
	"path/filepath"
	"strings"

	"brimline/app/spend"
	"brimline/app/usage"
	"brimline/providers/internal/logs"
)

// Logs implements spend.Source with the rollouts of a Codex home.
func (p *Provider) Logs(folder usage.Folder) spend.Logs {
	dir := p.host.Expand(folder.Path)
	rollouts := func(name string) logs.Root {
		return logs.Root{
			Dir: filepath.Join(dir, name), TopDepth: 2, // a month's folder gains the new day's
			Match:  func(path string) bool { return strings.HasSuffix(strings.TrimSuffix(path, ".zst"), ".jsonl") },
			Parser: func(string) logs.Parser { return &rollout{} },
		}
	}
	// The markers change with each session: one has a lock for each open thread, and the other the typed prompts.
	return logs.Follow(p.host, rollouts("sessions"), rollouts("archived_sessions")).
		WithMarkers(filepath.Join(dir, "thread-writer-locks"), filepath.Join(dir, "history.jsonl"))
}
