package claude

import (
	"errors"
	"path/filepath"
	"time"

	"github.com/tidwall/gjson"

	"brimline/app/provider"
	"brimline/app/usage"
	"brimline/providers/internal/field"
	"brimline/providers/internal/signin"
)

// ReadStatusLine implements provider.StatusLineReader.
func (p *Provider) ReadStatusLine(input []byte) (provider.StatusLine, error) {
	status, ok := field.Object(input)
	if !ok {
		return provider.StatusLine{}, errors.New("the status line input is not a JSON object")
	}
	folder := p.sessionFolder(status.Get("transcript_path").Str)
	reading := usage.PassiveReading{Provider: id, Folder: folder.Path, Reading: usage.Reading{
		Source: usage.SourceStatusLine, At: p.host.Now(), Limits: statusLimits(status.Get("rate_limits")),
	}}
	if len(reading.Limits) > 0 && p.profileIsUnder(256<<10, folder) {
		// The input names nobody, and the figures must not pass to whoever signs in next.
		who, _, _ := p.findProfile(folder)
		reading.AccountID = who.accountID
	}
	return provider.StatusLine{
		Reading: reading,
		Session: field.Name(status.Get("session_id")),
		Log:     status.Get("transcript_path").Str,
		Marker:  usage.ShortHash(status.Get("cost.total_api_duration_ms").Raw),
	}, nil
}

// profileIsUnder reports whether .claude.json is small enough to read for an answer that must be quick.
func (p *Provider) profileIsUnder(size int64, folder signin.Folder) bool {
	isLarge := func(dir string) bool {
		info, err := signin.Stat(filepath.Join(dir, profileFile))
		return err == nil && info.Size() > size
	}
	return !isLarge(folder.Dir) && (!folder.Default || !isLarge(p.host.Home))
}

func statusLimits(limits gjson.Result) (found []usage.Limit) {
	for _, w := range windows {
		entry := limits.Get(w.name)
		percent, ok := field.Number(entry.Get("used_percentage"))
		if ok && w.AccountWide() && usage.PlausiblePercent(percent) {
			resetsAt := field.Unix(entry.Get("resets_at"), time.Second)
			found = append(found, usage.Limit{Seconds: w.Seconds, Percent: &percent, ResetsAt: resetsAt})
		}
	}
	return found
}

// sessionFolder finds the account folder of <folder>/projects/<project>/<session>.jsonl.
// The variable comes first, because accounts can share one linked projects folder.
func (p *Provider) sessionFolder(transcript string) signin.Folder {
	standard := filepath.Join(p.host.Home, layout.Default)
	dir := standard
	projects := filepath.Dir(filepath.Dir(transcript))
	selected := p.host.Expand(p.host.Getenv(layout.Variable))
	if filepath.IsAbs(selected) {
		dir = selected
	} else if filepath.IsAbs(projects) && filepath.Base(projects) == "projects" {
		dir = filepath.Dir(projects)
	}
	if signin.Resolve(dir) == signin.Resolve(standard) {
		return signin.NewFolder(p.host, standard, true)
	}
	return signin.NewFolder(p.host, dir, false)
}
