package doctor

import (
	"cmp"
	"context"
	"encoding/json"
	"net/http"
	"time"

	"golang.org/x/mod/semver"

	"brimline/app/host"
	"brimline/app/text"
	"brimline/cache"
)

const (
	releaseInterval = 24 * time.Hour
	releaseTimeout  = 5 * time.Second
	maxReleaseReply = 1 << 20
)

// ReleaseCheck is what GitHub last said about Brimline's newest release.
type ReleaseCheck struct {
	AskedAt time.Time `json:"asked_at"`
	Latest  string    `json:"latest"` // "" if it has never answered
}

// ReleaseFile is release.json.
func ReleaseFile(dir cache.Dir) cache.Document[ReleaseCheck] {
	return cache.Document[ReleaseCheck]{Dir: dir, Name: "release.json", Version: 1}
}

func (e *examination) release(ctx context.Context) {
	if e.Repository == "" || e.Host.Getenv("BRIMLINE_NO_UPDATE_CHECK") == "1" {
		return
	}
	var latest string
	// A folder that cannot be written shows in the other checks.
	_ = ReleaseFile(e.Dir).Update(func(check *ReleaseCheck) {
		now := e.Host.Now()
		if now.Sub(check.AskedAt).Abs() >= releaseInterval {
			check.AskedAt = now.UTC()
			check.Latest = cmp.Or(e.askGitHub(ctx), check.Latest)
		}
		latest = check.Latest
	})
	switch {
	case latest == "":
		e.add(brimline, "release", Info, "GitHub did not say which release is the newest.", "")
	case semver.Compare(latest, withV(e.Version)) > 0:
		fix := "Get it from https://github.com/" + e.Repository + "/releases/latest"
		e.add(brimline, "release", Warn, "A newer release exists: "+latest+".", fix)
	default:
		e.add(brimline, "release", OK, "No newer release exists.", "")
	}
}

// askGitHub returns the newest release's version, or "".
func (e *examination) askGitHub(ctx context.Context) string {
	response, err := e.Host.Get(ctx, host.Request{
		URL:      "https://api.github.com/repos/" + e.Repository + "/releases/latest",
		Timeout:  releaseTimeout,
		MaxBytes: maxReleaseReply,
		Header:   map[string]string{"Accept": "application/vnd.github+json"},
	})
	var release struct {
		Tag string `json:"tag_name"`
	}
	if err != nil || response.Status != http.StatusOK || json.Unmarshal(response.Body, &release) != nil {
		return ""
	}
	return semver.Canonical(withV(text.Name(release.Tag)))
}

func withV(version string) string {
	if semver.IsValid(version) {
		return version
	}
	return "v" + version
}
