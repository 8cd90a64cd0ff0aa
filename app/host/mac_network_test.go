package host

import (
	"context"
	"net/http"
	"net/http/httptest"
	"net/url"
	"testing"
	"time"

	"brimline/tests/harness"
)

func macWithProxy(settings string, env ...string) network {
	return network{Host{OS: MacOS, Environ: env, Run: func(context.Context, Command) (Output, error) {
		return Output{Stdout: []byte("<dictionary> {\n" + settings + "\n}\n")}, nil
	}}}
}

func TestAMacUsesTheSystemsProxyAndTrustsTheCertificateFile(t *testing.T) {
	standIn := harness.NewStandIn(t)
	standIn.Handle(harness.ClaudeUsage, harness.Reply(http.StatusOK, "{}"))
	variables := Host{Environ: standIn.Env()}
	proxy, err := url.Parse(variables.Getenv("HTTPS_PROXY"))
	harness.Must(t, err)
	settings := "  HTTPSEnable : 1\n  HTTPSPort : " + proxy.Port() + "\n  HTTPSProxy : " + proxy.Hostname()
	for file, trusted := range map[string]bool{variables.Getenv("SSL_CERT_FILE"): true, "": false} {
		mac := Host{Transport: macWithProxy(settings, "SSL_CERT_FILE="+file)}
		if _, err := mac.Get(
			t.Context(),
			Request{URL: "https://" + harness.ClaudeUsage, Timeout: time.Minute, MaxBytes: 9},
		); (err == nil) != trusted {
			t.Errorf("with SSL_CERT_FILE=%q: %v", file, err)
		}
	}
}

func TestTheSystemsProxySettings(t *testing.T) {
	const https = "  HTTPSEnable : 1\n  HTTPSPort : 8080\n  HTTPSProxy : proxy.example\n"
	for settings, want := range map[string]string{
		"  HTTPSEnable : 0\n  HTTPSPort : 8080\n  HTTPSProxy : proxy.example":     "",
		"  ExceptionsList : <array> {\n    0 : *.local\n  }\n" + https:            "http://proxy.example:8080",
		"  ExceptionsList : <array> {\n    0 : *.example.com\n  }\n" + https:      "",
		"  SOCKSEnable : 1\n  SOCKSPort : 1080\n  SOCKSProxy : ::1":               "socks5://[::1]:1080",
		"  __SCOPED__ : <dictionary> {\n    en5 : <dictionary> {\n" + https + "}": "",
	} {
		got, err := macWithProxy(
			settings,
		).systemProxy(httptest.NewRequest(http.MethodGet, "https://api.example.com/", nil))
		if err != nil || (got == nil) != (want == "") || (got != nil && got.String() != want) {
			t.Errorf("got %v, %v; want %q for:\n%s", got, err, want, settings)
		}
	}
}

func TestNoProxyAloneKeepsTheSystemsProxyForOtherHosts(t *testing.T) {
	mac := macWithProxy(
		"  HTTPSEnable : 1\n  HTTPSPort : 8080\n  HTTPSProxy : proxy.example",
		"NO_PROXY=.inside.example",
	)
	for site, proxied := range map[string]bool{"api.example.com": true, "api.inside.example": false} {
		got, err := mac.proxy(httptest.NewRequest(http.MethodGet, "https://"+site, nil))
		if err != nil || (got != nil) != proxied {
			t.Errorf("the proxy for %s is %v, %v", site, got, err)
		}
	}
}
