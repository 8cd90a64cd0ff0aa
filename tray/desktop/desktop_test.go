package desktop_test

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"brimline/app/host"
	"brimline/tests/harness"
	"brimline/tray/desktop"
)

const awkward = `-x" & (do shell script "date") \ $(date) é`

// machine runs stand-ins, which record their arguments, locale and input.
type machine struct {
	host.Host
	t *testing.T
}

func newMachine(t *testing.T, system string, env ...string) machine {
	home := t.TempDir()
	env = append(env, "HOME="+home, "PATH="+home+"/usr/bin")
	return machine{
		t:    t,
		Host: host.Host{OS: system, Home: home, Run: host.Exec, Environ: env},
	}
}

func (m machine) program(name, ending string) {
	path := filepath.Join(m.Home, "usr/bin", name)
	harness.Must(m.t, os.MkdirAll(filepath.Dir(path), 0o700))
	harness.Must(
		m.t,
		os.WriteFile(
			path,
			[]byte("#!/bin/sh\n"+`{ printf '%s\n' "${0##*/}" "$LC_ALL" "$@"; /bin/cat; } >"$HOME/call"`+"\n"+ending),
			0o700,
		),
	)
}

func (m machine) expectCall(want ...string) {
	m.t.Helper()
	got, err := os.ReadFile(filepath.Join(m.Home, "call"))
	harness.Must(m.t, err)
	if string(got) != strings.Join(want, "\n") {
		m.t.Errorf("called:\n%s\nwant:\n%s", got, strings.Join(want, "\n"))
	}
}

func TestMacOSGetsTextApartFromScript(t *testing.T) {
	m := newMachine(t, host.MacOS)
	for _, name := range []string{"osascript", "pbcopy", "open"} {
		m.program(name, "")
	}
	harness.Must(t, desktop.Notify(t.Context(), m.Host, "Title\x1b\n", awkward))
	m.expectCall(
		"osascript",
		"en_US.UTF-8",
		"-e",
		"on run argv",
		"-e",
		"display notification (item 1 of argv) with title (item 2 of argv)",
		"-e",
		"end run",
		"--",
		awkward,
		"Title",
		"",
	)
	harness.Must(t, desktop.Copy(t.Context(), m.Host, awkward))
	m.expectCall("pbcopy", "en_US.UTF-8", awkward)
	harness.Must(t, desktop.Open(t.Context(), m.Host, "http://127.0.0.1:1/?a&b"))
	m.expectCall("open", "", "http://127.0.0.1:1/?a&b", "")
}

func TestTheClipboardProgramSuitsTheDisplay(t *testing.T) {
	for variable, want := range map[string][]string{
		"WAYLAND_DISPLAY": {"wl-copy", "", "--type", "text/plain;charset=utf-8", awkward},
		"DISPLAY":         {"xclip", "", "-selection", "clipboard", awkward},
	} {
		m := newMachine(t, "linux", variable+"=stand-in")
		for _, name := range []string{"wl-copy", "xclip", "xsel"} {
			m.program(name, "")
		}
		harness.Must(t, desktop.Copy(t.Context(), m.Host, awkward))
		m.expectCall(want...)
	}
}

func TestOpeningLeavesTheBrowserRunning(t *testing.T) {
	harness.Slow(t, "it waits out a grace period")
	m := newMachine(t, "linux", "DISPLAY=stand-in")
	m.program("xdg-open", `while [ -e "$HOME/call" ]; do /bin/sleep 0.05; done; echo still here; : >"$HOME/survived"`)
	ctx, cancel := context.WithCancel(t.Context())
	harness.Must(t, desktop.Open(ctx, m.Host, "/some "+awkward))
	cancel()
	exists := func(name string) func() bool {
		return func() bool {
			info, err := os.Stat(filepath.Join(m.Home, name))
			return err == nil && (info.Size() > 0 || name == "survived")
		}
	}
	harness.Eventually(t, "the call", exists("call"))
	m.expectCall("xdg-open", "", "/some "+awkward, "")
	harness.Must(t, os.Remove(filepath.Join(m.Home, "call")))
	harness.Eventually(t, "the browser to go on", exists("survived"))
}

func TestFailuresNameTheirCause(t *testing.T) {
	m := newMachine(t, host.MacOS, "SSH_CONNECTION=somewhere")
	m.program("open", "echo no browser >&2; exit 3")
	server := newMachine(t, "linux").Host
	for want, err := range map[string]error{
		"status 3: no browser": desktop.Open(t.Context(), m.Host, "https://example.com"),
		"only a web address":   desktop.Open(t.Context(), m.Host, "-a Calculator"),
		"SSH":                  desktop.Check(t.Context(), m.Host),
	} {
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
	for _, err := range []error{
		desktop.Check(t.Context(), server), desktop.Notify(t.Context(), server, "a", "b"),
		desktop.Copy(t.Context(), server, "a"), desktop.Open(t.Context(), server, "/a"),
	} {
		if !errors.Is(err, desktop.ErrAbsent) {
			t.Errorf("on a server: %v", err)
		}
	}
}
