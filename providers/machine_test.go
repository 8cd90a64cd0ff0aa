package providers_test

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"time"

	"brimline/app/config"
	"brimline/app/host"
	"brimline/app/provider"
	"brimline/app/usage"
	"brimline/providers"
	"brimline/tests/harness"
)

// The samples were composed for two clocks.
var (
	january  = time.Date(2027, 1, 2, 7, 0, 0, 0, time.UTC)
	november = time.Date(2026, 11, 10, 12, 0, 0, 0, time.UTC)
)

// machine is a made-up computer with one provider turned on.
type machine struct {
	t        testing.TB
	id       string
	host     host.Host
	now      time.Time
	settings config.Settings
	provider provider.Provider // built at first use, so that a test can change the host before

	replies  map[string]http.HandlerFunc // by host and path
	requests []*http.Request
	program  func(host.Command) (host.Output, error)
	commands []host.Command
}

func newMachine(t testing.TB, id string, now time.Time) *machine {
	home, err := filepath.EvalSymlinks(t.TempDir())
	harness.Must(t, err)
	m := &machine{t: t, id: id, now: now, settings: config.Defaults(nil), replies: map[string]http.HandlerFunc{}}
	m.host = host.Host{OS: "linux", Home: home, Now: func() time.Time { return m.now }, Transport: m}
	m.host.Run = func(_ context.Context, c host.Command) (host.Output, error) {
		m.commands = append(m.commands, c)
		if m.program == nil {
			t.Fatalf("ran %s %q", c.Path, c.Args)
		}
		return m.program(c)
	}
	return m
}

func (m *machine) RoundTrip(r *http.Request) (*http.Response, error) {
	m.requests = append(m.requests, r)
	handler := m.replies[r.URL.Host+r.URL.Path]
	if handler == nil {
		return nil, errors.New("no route to host")
	}
	recorder := httptest.NewRecorder()
	handler(recorder, r)
	return recorder.Result(), r.Context().Err()
}

func (m *machine) serve(address, body string) {
	m.replies[address] = harness.Reply(http.StatusOK, body)
}

func (m *machine) setenv(entries ...string) { m.host.Environ = append(m.host.Environ, entries...) }

func (m *machine) path(name string) string { return filepath.Join(m.host.Home, name) }

func (m *machine) write(name, content string) {
	m.t.Helper()
	harness.Must(m.t, os.MkdirAll(filepath.Dir(m.path(name)), 0o700))
	harness.Must(m.t, os.WriteFile(m.path(name), []byte(content), 0o700))
}

func (m *machine) remove(name string) { harness.Must(m.t, os.RemoveAll(m.path(name))) }

// writeDatabase runs a script in a new database, and closes it.
func (m *machine) writeDatabase(name, script string) {
	m.t.Helper()
	m.write(name, "")
	db, err := sql.Open("sqlite", m.path(name))
	harness.Must(m.t, err)
	_, err = db.Exec("PRAGMA synchronous=OFF;" + script)
	harness.Must(m.t, errors.Join(err, db.Close()))
}

// sample is a file of the provider's testdata, or the text itself when that is JSON.
func (m *machine) sample(name string) string {
	m.t.Helper()
	if strings.HasPrefix(name, "{") {
		return name
	}
	data, err := os.ReadFile(filepath.Join("testdata", m.id, name))
	harness.Must(m.t, err)
	return string(data)
}

func (m *machine) source() provider.Provider {
	for _, p := range providers.All(m.host)(config.Settings{}) {
		if m.provider == nil && p.Info().ID == m.id {
			m.provider = p
		}
	}
	return m.provider
}

func (m *machine) signIns() []provider.SignIn {
	return m.source().SignIns(context.Background(), m.settings)
}

func (m *machine) only() provider.SignIn {
	m.t.Helper()
	found := m.signIns()
	if len(found) != 1 {
		m.t.Fatalf("found %d sign-ins, want one: %+v", len(found), found)
	}
	return found[0]
}

func (m *machine) ask(s provider.SignIn) (usage.Reading, *provider.Problem) {
	m.t.Helper()
	if s.Ask == nil {
		m.t.Fatalf("the sign-in cannot be asked: %v", s.Problem)
	}
	reading, err := s.Ask(context.Background())
	problem, ok := errors.AsType[*provider.Problem](err)
	if err != nil && !ok {
		m.t.Fatalf("%v is no Problem", err)
	}
	return reading, problem
}

// read asks the only sign-in, and describes the reading or names the failure.
func (m *machine) read() string {
	m.t.Helper()
	reading, problem := m.ask(m.only())
	if problem != nil {
		return string(problem.Status)
	}
	return m.describe(reading)
}

// sent is a header of the request that a sign-in makes first.
func (m *machine) sent(s provider.SignIn, header string) string {
	m.t.Helper()
	m.requests = nil
	_, _ = m.ask(s)
	return m.requests[0].Header.Get(header)
}

// describe puts a reading on one line, as it is stored.
func (m *machine) describe(reading usage.Reading) string {
	reading.At = m.now
	account := usage.Account{}.Merge(reading, m.now)
	var parts []string
	if account.Plan != "" {
		parts = append(parts, account.Plan)
	}
	for _, l := range account.Limits {
		part := l.Title() + " " + figure(l.Percent) + "%"
		if !l.ResetsAt.IsZero() {
			part += l.ResetsAt.Format(" to Jan 2 15:04")
		}
		parts = append(parts, part)
	}
	w := account.Wallet
	if w != nil && w.Enabled {
		part := "wallet " + figure(w.Used) + " of " + figure(w.Limit)
		if w.Currency != nil {
			part += " " + *w.Currency
		}
		parts = append(parts, part)
	}
	if reading.Blocked {
		parts = append(parts, "blocked")
	}
	if reading.Note != "" {
		parts = append(parts, "note")
	}
	return strings.Join(parts, "; ")
}

func figure(n *float64) string {
	if n == nil {
		return "?"
	}
	return fmt.Sprint(*n)
}

// state is the status of a sign-in that sends nothing, "askable", or "token-free".
func state(s provider.SignIn) string {
	switch {
	case s.Problem != nil && s.Ask != nil:
		return "both askable and " + string(s.Problem.Status)
	case s.Problem != nil:
		return string(s.Problem.Status)
	case s.Ask != nil:
		return "askable"
	}
	return "token-free"
}

// files is the content and date of everything in the home.
func (m *machine) files() map[string]string {
	all := map[string]string{}
	harness.Must(m.t, filepath.Walk(m.host.Home, func(path string, info fs.FileInfo, err error) error {
		data, _ := os.ReadFile(path)
		all[path] = usage.ShortHash(string(data)) + info.ModTime().String()
		return err
	}))
	return all
}

func equal[T any](t testing.TB, what string, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("%s\n got: %v\nwant: %v", what, got, want)
	}
}

func page(status int, body string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "text/html")
		w.WriteHeader(status)
		_, _ = io.WriteString(w, "<!DOCTYPE html><title>"+body+"</title>")
	}
}

func withHeader(name, value string, next http.HandlerFunc) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set(name, value)
		next(w, r)
	}
}
