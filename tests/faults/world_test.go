// Package faults_test puts Brimline through kills, bad disks, bad files, wrong
// clocks, outages and a long life.
package faults_test

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"testing/synctest"
	"time"
	_ "time/tzdata" // the zones must not depend on the machine

	"brimline/app/host"
	"brimline/cli"
	"brimline/providers"
	"brimline/tests/harness"
)

// dawn is the true time at which a world starts: 00:00 in Berlin, two hours before its clocks go forward.
var dawn = time.Date(2027, 3, 27, 23, 0, 0, 0, time.UTC)

// world runs the real engine, providers, alerts, guard and ledger on a real
// folder, inside a synctest bubble. Only the clock and the far end of the network are made up.
type world struct {
	*harness.Home
	began time.Time

	mu       sync.Mutex
	skew     time.Duration // how wrong the machine's clock is
	zone     *time.Location
	offline  bool
	answer   http.HandlerFunc
	dials    int
	requests int
	notices  []string
	warnings []error
}

func newWorld(t *testing.T) *world {
	w := &world{Home: &harness.Home{T: t, Dir: t.TempDir()}, began: time.Now(), zone: time.UTC}
	w.SignInClaude(".claude", "dev", dawn.AddDate(50, 0, 0))
	w.serve(40)
	return w
}

func simulate(t *testing.T, test func(w *world)) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) { test(newWorld(t)) })
}

func pass(d time.Duration) {
	time.Sleep(d)
	synctest.Wait()
}

func (w *world) with(change func()) {
	w.mu.Lock()
	defer w.mu.Unlock()
	change()
}

func (w *world) trueTime() time.Time { return dawn.Add(time.Since(w.began)) }

func (w *world) clock() (now time.Time) {
	w.with(func() { now = w.trueTime().Add(w.skew).In(w.zone) })
	return now
}

func (w *world) setSkew(skew time.Duration) { w.with(func() { w.skew = skew }) }

func (w *world) moveTo(name string) {
	zone, err := time.LoadLocation(name)
	harness.Must(w.T, err)
	w.with(func() { w.zone = zone })
}

// serve reports a 5-hour window that resets four hours after dawn.
func (w *world) serve(percent float64) {
	w.serveWith(
		harness.ClaudeReply(
			harness.Window{Percent: percent, ResetsAt: dawn.Add(4 * time.Hour)},
			harness.Window{Percent: 10, ResetsAt: dawn.AddDate(0, 0, 5)},
		),
	)
}

func (w *world) serveWith(answer http.HandlerFunc) { w.with(func() { w.answer = answer }) }

// dial connects the real HTTP client to the made-up provider through a pipe.
func (w *world) dial(context.Context, string, string) (net.Conn, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.dials++
	if w.offline {
		return nil, syscall.ENETUNREACH
	}
	w.requests++
	client, server := net.Pipe()
	go func(answer http.HandlerFunc) {
		defer func() { _ = server.Close() }()
		if request, err := http.ReadRequest(bufio.NewReader(server)); err == nil {
			reply := httptest.NewRecorder()
			answer(reply, request)
			_, _ = fmt.Fprintf(server, "HTTP/1.1 %d -\r\n\r\n%s", reply.Code, reply.Body)
		}
	}(w.answer)
	return client, nil
}

func (w *world) app(streams cli.Streams) *cli.App {
	return cli.New(host.Host{
		OS: "linux", Home: w.Dir, Executable: w.Path("bin", "brimline"),
		Now: w.clock, Transport: &http.Transport{DialTLSContext: w.dial},
		Run: func(context.Context, host.Command) (host.Output, error) {
			return host.Output{}, errors.New("no programs here")
		},
	}, providers.All, streams)
}

// start wires the engine as the daemon does, but for the file watcher, which a bubble cannot wait for.
func (w *world) start() (stop func()) {
	a := w.app(cli.Streams{})
	a.Notify = func(_ context.Context, title, _ string) { w.with(func() { w.notices = append(w.notices, title) }) }
	a.Warn = func(err error) { w.with(func() { w.warnings = append(w.warnings, err) }) }
	e := a.Engine()
	ctx, cancel := context.WithCancel(context.Background())
	done := make(chan error)
	go func() { done <- e.Run(ctx, nil) }()
	stop = sync.OnceFunc(func() { cancel(); harness.Must(w.T, <-done) })
	w.T.Cleanup(stop)
	synctest.Wait()
	return stop
}

// ask runs a command in this process.
func (w *world) ask(args ...string) string {
	w.T.Helper()
	var out, errs strings.Builder
	code := w.app(cli.Streams{Out: &out, Err: &errs}).Execute(args)
	if code != 0 {
		w.T.Fatalf("brimline %q: exit %d\n%s%s", args, code, &out, &errs)
	}
	return out.String()
}

// expect checks one value of a command's JSON.
func (w *world) expect(command, path, want string) {
	w.T.Helper()
	expectJSON(w.T, w.ask(append(strings.Fields(command), "--json")...), path, want)
}

func (w *world) told() (titles []string) {
	w.with(func() { titles = slices.Clone(w.notices) })
	return titles
}

func (w *world) sent() (requests int) {
	w.with(func() { requests = w.requests })
	return requests
}
