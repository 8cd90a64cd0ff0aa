package doctor

import (
	"net/http"
	"net/http/httptest"
	"testing"
	"time"

	"brimline/app/host"
	"brimline/app/service"
	"brimline/cache"
	"brimline/tests/harness"
)

// gitHub answers every request in the test's own process.
type gitHub struct {
	reply http.HandlerFunc
	asked []string
}

func (g *gitHub) RoundTrip(r *http.Request) (*http.Response, error) {
	g.asked = append(g.asked, r.URL.String())
	recorder := httptest.NewRecorder()
	g.reply(recorder, r)
	return recorder.Result(), nil
}

func TestReleaseCheck(t *testing.T) {
	now := time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC)
	server := &gitHub{}
	h := host.Host{Home: t.TempDir(), Now: func() time.Time { return now }, Transport: server}
	for _, step := range []struct {
		later             time.Duration
		version, variable string
		status            int
		tag, want         string
		asked             int
	}{
		{0, "0.9.0", "1", 200, "v0.10.0", "", 0},
		{0, "0.9.0", "", 500, "", "GitHub did not say which release is the newest.", 1},
		{23 * time.Hour, "0.9.0", "", 200, "v0.10.0", "GitHub did not say which release is the newest.", 1},
		{time.Hour, "0.9.0", "", 200, "v0.10.0", "A newer release exists: v0.10.0.", 2},
		{0, "0.10.0-dev", "", 200, "v0.10.0", "A newer release exists: v0.10.0.", 2},
		{0, "0.10.0", "", 200, "v0.10.0", "No newer release exists.", 2},
		{48 * time.Hour, "0.9.0", "", 200, "<script>", "A newer release exists: v0.10.0.", 3},
	} {
		now = now.Add(step.later)
		h.Environ = []string{"BRIMLINE_NO_UPDATE_CHECK=" + step.variable}
		server.reply = harness.Reply(step.status, `{"tag_name": "`+step.tag+`"}`)
		e := examination{
			Doctor: Doctor{
				Service:    &service.Service{Host: h, Dir: cache.Open(h)},
				Version:    step.version,
				Repository: "owner/name",
			},
		}
		e.release(t.Context())
		got := ""
		if len(e.checks) > 0 {
			got = e.checks[0].Detail
		}
		if got != step.want || len(server.asked) != step.asked {
			t.Errorf("%+v: %q after %d requests", step, got, len(server.asked))
		}
	}
	harness.Contains(t, server.asked[0], "https://api.github.com/repos/owner/name/releases/latest")
}
