package chatgpt

import (
	"bytes"
	"path/filepath"
	"strings"

	"github.com/tidwall/gjson"

	"brimline/app/spend"
	"brimline/app/usage"
	"brimline/providers/internal/field"
	"brimline/providers/internal/logs"
)

const (
	// indexReach is how much is read of each end of the index, which grows by about 130 bytes for each name.
	indexReach = 2 << 20
	// headerReach holds a rollout's first line, which includes the model's instructions.
	headerReach = 256 << 10
	// rolloutPrefix shows what comes before the thread's id in a rollout's name.
	rolloutPrefix = "rollout-2006-01-02T15-04-05-"
)

// SessionTitles implements spend.Titler. It does not use the title in Codex's database, which is the raw first prompt.
func (p *Provider) SessionTitles(folder usage.Folder, wanted func(id string) bool) map[string]spend.SessionTitle {
	home := p.host.Expand(folder.Path)
	titles := map[string]spend.SessionTitle{}
	var peeker logs.Peeker
	findBranches(&peeker, filepath.Join(home, "sessions"), 3, wanted, titles)
	findBranches(&peeker, filepath.Join(home, "archived_sessions"), 0, wanted, titles)
	for line := range bytes.Lines(peeker.Ends(filepath.Join(home, "session_index.jsonl"), indexReach)) {
		id := gjson.GetBytes(line, "id").Str
		if wanted(id) && gjson.ValidBytes(line) {
			name := field.Name(gjson.GetBytes(line, "thread_name"))
			titles[id] = spend.SessionTitle{Title: name, Branch: titles[id].Branch}
		}
	}
	return titles
}

// findBranches notes the branch of each wanted rollout in a directory, and in those up to so many levels below it.
func findBranches(
	peeker *logs.Peeker,
	dir string,
	levels int,
	wanted func(id string) bool,
	titles map[string]spend.SessionTitle,
) {
	for _, name := range logs.Names(dir) {
		stem, isLog := strings.CutSuffix(name, ".jsonl")
		id := stem[min(len(rolloutPrefix), len(stem)):]
		switch {
		case isLog && wanted(id):
			header := peeker.FirstLine(filepath.Join(dir, name), headerReach)
			titles[id] = spend.SessionTitle{Branch: field.Name(gjson.GetBytes(header, "payload.git.branch"))}
		case !isLog && levels > 0:
			findBranches(peeker, filepath.Join(dir, name), levels-1, wanted, titles)
		}
	}
}
