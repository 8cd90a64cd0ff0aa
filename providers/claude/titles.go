package claude

import (
	"cmp"
	"path/filepath"
	"strings"

	"brimline/app/spend"
	"brimline/app/usage"
	"brimline/providers/internal/field"
	"brimline/providers/internal/logs"
	"brimline/providers/internal/signin"
)

// titleReach is how much is read of each end of a transcript. Claude Code writes the title after the first prompt
// and repeats it as the session goes on, so the middle is not needed.
const titleReach = 128 << 10

// SessionTitles implements spend.Titler.
func (p *Provider) SessionTitles(folder usage.Folder, wanted func(id string) bool) map[string]spend.SessionTitle {
	titles := map[string]spend.SessionTitle{}
	var peeker logs.Peeker
	projects := filepath.Join(p.host.Expand(folder.Path), "projects")
	for _, project := range logs.Names(projects) {
		for _, name := range logs.Names(filepath.Join(projects, project)) {
			id, isLog := strings.CutSuffix(name, ".jsonl")
			if isLog && titles[id].Title == "" && wanted(id) {
				titles[id] = titleOf(&peeker, filepath.Join(projects, project, id))
			}
		}
	}
	return titles
}

// titleOf takes a transcript's path without its extension. A name that the user gave outranks a generated one.
func titleOf(peeker *logs.Peeker, session string) spend.SessionTitle {
	lines := peeker.Ends(session+".jsonl", titleReach)
	renamed, _ := signin.ReadObject(filepath.Join(session, "custom-title.json")) // only /rename writes it
	title := spend.SessionTitle{
		Title: cmp.Or(
			field.Name(renamed.Get("customTitle")),
			field.Name(logs.LastValue(lines, "customTitle")),
			field.Name(logs.LastValue(lines, "aiTitle")),
		),
		Branch: field.Name(logs.LastValue(lines, "gitBranch")),
	}
	if title.Branch == "HEAD" { // Claude Code writes this outside a repository
		title.Branch = ""
	}
	return title
}
