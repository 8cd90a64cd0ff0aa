package doctor

import (
	"cmp"
	"context"
	"encoding/json"
	"io"
	"net/http"
	"time"

	"golang.org/x/mod/semver"

	"brimline/app/text"
	"brimline/cache"
)

const (
	releaseInterval = 24 * time.Hour
	releaseTimeout  = 5 * time.Second
	maxReleaseReply = 1 << 20
)

func (e *examination) release(ctx context.Context) {
	if e.Repository == "" || e.Host.Getenv("BRIMLINE_NO_UPDATE_CHECK") == "1" {
		return
	}
	var latest string
	// A folder that cannot be written shows in the other checks.
	_ = e.Folder.UpdateReleaseCheck(func(check *cache.ReleaseCheck) {
		if now := e.Host.Now(); now.Sub(check.AskedAt).Abs() >= releaseInterval {
			check.AskedAt, check.Latest = now.UTC(), cmp.Or(e.askGitHub(ctx), check.Latest)
		}
		latest = check.Latest
	})
	switch {
	case latest == "":
		e.add(brimline, "release", Info, "GitHub did not say which release is the newest.", "")
	case semver.Compare(latest, withV(e.Version)) > 0:
		e.add(brimline, "release", Warn, "A newer release exists: "+latest+".", "Get it from https://github.com/"+e.Repository+"/releases/latest")
	default:
		e.add(brimline, "release", OK, "No newer release exists.", "")
	}
}

// askGitHub returns the newest release's version, or "".
func (e *examination) askGitHub(ctx context.Context) string {
	ctx, cancel := context.WithTimeout(ctx, releaseTimeout)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, "https://api.github.com/repos/"+e.Repository+"/releases/latest", nil)
	if err != nil {
		return ""
	}
	request.Header.Set("Accept", "application/vnd.github+json")
	request.Header.Set("User-Agent", "Brimline/"+e.Version)
	response, err := e.Host.Transport.RoundTrip(request)
	if err != nil {
		return ""
	}
	defer func() { _ = response.Body.Close() }()
	var release struct {
		Tag string `json:"tag_name"`
	}
	if response.StatusCode != http.StatusOK || json.NewDecoder(io.LimitReader(response.Body, maxReleaseReply)).Decode(&release) != nil {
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
