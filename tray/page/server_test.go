package page

import (
	"context"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"brimline/app/host"
	"brimline/app/provider"
	"brimline/app/service"
)

func TestPresenceEndsOnlyAfterTheLastTab(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var gone atomic.Bool
		p := newPresence(time.Minute, func() { gone.Store(true) })
		visit := func(length time.Duration) {
			p.count(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { time.Sleep(length) })).
				ServeHTTP(httptest.NewRecorder(), nil)
		}
		after := func(wait time.Duration, want bool, when string) {
			t.Helper()
			time.Sleep(wait)
			if gone.Load() != want {
				t.Fatalf("%s: gone is %t", when, !want)
			}
		}
		after(9*time.Minute, false, "before the first visit")
		go visit(5 * time.Hour)
		visit(time.Second)
		after(5*time.Hour, false, "just after a long visit")
		p.expect()
		after(9*time.Minute, false, "after the address was given again")
		visit(0)
		after(61*time.Second, true, "a minute after the last visit")
		if p.expect() {
			t.Error("a visitor is expected by a server that has stopped")
		}
	})
}

func TestTheServerStopsByItselfAndStartsAgainWithANewSecret(t *testing.T) {
	h := host.Host{Home: t.TempDir(), Now: time.Now}
	server := New(
		Backend{
			Service: service.New(h, func(host.Host) provider.List { return provider.Fixed() }),
			Linger:  10 * time.Millisecond,
		},
	)
	client := &http.Client{Transport: &http.Transport{}}
	secrets := map[string]bool{}
	for range 2 {
		address, err := server.Address(Overview)
		if err != nil {
			t.Fatal(err)
		}
		parsed, _ := url.Parse(address)
		secrets[parsed.Path] = true
		events, err := client.Get(strings.TrimSuffix(address, "overview") + "events")
		if err != nil || events.StatusCode != http.StatusOK {
			t.Fatal(events, err)
		}
		_ = events.Body.Close()

		ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
		server.Wait(ctx)
		if ctx.Err() != nil {
			t.Fatal("the server outlived its last tab")
		}
		cancel()
		if reply, err := client.Get(address); err == nil {
			_ = reply.Body.Close()
			t.Fatal("the server still answers")
		}
	}
	if len(secrets) != 2 {
		t.Error("the secret was used again")
	}
}
