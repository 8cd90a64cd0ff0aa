package page_test

import (
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"strings"
	"syscall"
	"testing"

	"brimline/tests/harness"
)

type reply struct {
	status int
	header http.Header
	body   string
}

// request posts when there is a form. It follows no redirect and uses no proxy.
func request(t testing.TB, address, form string, headers ...string) reply {
	t.Helper()
	method := http.MethodGet
	if form != "" {
		method = http.MethodPost
	}
	r, err := http.NewRequestWithContext(t.Context(), method, address, strings.NewReader(form))
	harness.Must(t, err)
	r.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	for _, header := range headers {
		name, value, _ := strings.Cut(header, ": ")
		r.Header.Set(name, value)
		if name == "Host" {
			r.Host = value
		}
	}
	response, err := (&http.Transport{DisableKeepAlives: true}).RoundTrip(r)
	harness.Must(t, err)
	defer func() { _ = response.Body.Close() }()
	body, err := io.ReadAll(response.Body)
	harness.Must(t, err)
	return reply{response.StatusCode, response.Header, string(body)}
}

func TestOnlyThePageItselfGetsAnAnswer(t *testing.T) {
	t.Parallel()
	h := signedIn(t)
	h.OK("refresh")
	base := serve(h)
	own, err := url.Parse(base)
	harness.Must(t, err)
	other, err := url.Parse(serve(h))
	harness.Must(t, err)
	root := "http://" + own.Host
	origin := "Origin: http://" + own.Host
	const change = "name=refresh_minutes&value=9"

	for name, got := range map[string]reply{
		"no secret":              request(t, root+"/", ""),
		"a tab without it":       request(t, root+"/overview", ""),
		"a style without it":     request(t, root+"/static/frame.css", ""),
		"events without it":      request(t, root+"/events", ""),
		"a change without it":    request(t, root+"/change", change, origin),
		"part of the secret":     request(t, base[:len(base)-2]+"/overview", ""),
		"another start's secret": request(t, root+other.Path+"overview", ""),
		"another host name":      request(t, base+"overview", "", "Host: example.test:"+own.Port()),
		"another site reading":   request(t, base+"overview", "", "Origin: http://example.test"),
		"another port changing":  request(t, base+"change", change, "Origin: http://"+other.Host),
		"a sandbox changing":     request(t, base+"change", change, "Origin: null"),
		"no origin changing":     request(t, base+"change", change),
	} {
		if got.status != http.StatusForbidden {
			t.Errorf("%s: status %d", name, got.status)
		}
		harness.Lacks(t, got.body, "example.com", own.Path)
	}
	got := request(t, base+"change", "name=colour&value=red", origin)
	if got.status != http.StatusUnprocessableEntity {
		t.Errorf("a key that the page does not offer: status %d", got.status)
	}
	if _, err := os.Stat(h.Data("config.json")); err == nil {
		t.Error("a refused request wrote config.json")
	}

	page := request(t, base+"overview", "")
	harness.Contains(t, page.body, "dev@example.com")
	harness.Lacks(t, page.body, own.Path, " style=", "<style", "://")
	harness.Contains(t, page.header.Get("Content-Security-Policy"), "default-src 'none'", "frame-ancestors 'none'")
	harness.Lacks(t, page.header.Get("Content-Security-Policy"), "unsafe", "*")
	harness.Contains(t, page.header.Get("Referrer-Policy"), "no-referrer")
	harness.Contains(t, page.header.Get("Cache-Control"), "no-store")
	got = request(t, base+"change", change, origin)
	if got.status != http.StatusNoContent {
		t.Errorf("the page's own change: status %d, %s", got.status, got.body)
	}
}

func TestAnotherPageInTheBrowserGetsNothingEvenWithTheAddress(t *testing.T) {
	t.Parallel()
	h := signedIn(t)
	target := serve(h)
	elsewhere := httptest.NewServer(harness.Reply(http.StatusOK, "{}"))
	defer elsewhere.Close()
	b := newBrowser(t, elsewhere.URL)
	b.open("")
	got := eval[string](b, `(async () => {
		await fetch("`+target+`change", {method: "POST", mode: "no-cors",
			body: new URLSearchParams("name=read_tokens&value=false")}).catch(() => {});
		return fetch("`+target+`overview").then(r => r.text(), () => "refused")})()`)
	if _, err := os.Stat(h.Data("config.json")); got != "refused" || err == nil {
		t.Errorf("read %q; config.json was written: %t", got, err == nil)
	}
}

func TestTheBrowserIsStartedWithAnAddressThatWorksOnce(t *testing.T) {
	t.Parallel()
	onlyOnLinux(t)
	h := harness.NewHome(t)
	h.Write("bin/xdg-open", "#!/bin/sh\nprintf %s \"$1\" > ~/new && mv ~/new ~/opened\n")
	harness.Must(t, os.Chmod(h.Path("bin/xdg-open"), 0o700))
	process := h.With("DISPLAY=:none").Start("settings")
	base := addressOf(t, process)
	harness.Eventually(t, "xdg-open", func() bool { _, err := os.Stat(h.Path("opened")); return err == nil })

	ticket := h.Read("opened")
	harness.Lacks(t, ticket, base)
	to := request(t, ticket, "").header.Get("Location")
	if to != base+"overview" {
		t.Errorf("it leads to %q", to)
	}
	again := request(t, ticket, "")
	if again.status != http.StatusForbidden {
		t.Errorf("a second use: status %d", again.status)
	}
	process.Signal(syscall.SIGINT)
	code := process.Wait(t)
	if code != 0 {
		t.Errorf("exit %d after Ctrl-C:\n%s", code, process.Output())
	}
}

func TestABrokenFileAtTheStartIsShownWithoutGuessingTheSettings(t *testing.T) {
	t.Parallel()
	h := signedIn(t)
	h.OK("refresh")
	h.Configure(`{"refresh_minutes": 1}`)
	base := serve(h)
	for _, tab := range tabs {
		page := request(t, base+tab, "").body
		harness.Contains(t, page, "line 1: refresh_minutes must be a number from 3 to 10")
		harness.Lacks(t, page, "dev@example.com")
	}
}
