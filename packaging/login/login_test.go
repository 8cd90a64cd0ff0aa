package login_test

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/bitrise-io/go-plist"

	"brimline/app/host"
	"brimline/packaging/login"
	"brimline/tests/harness"
)

// awkward holds every character that one of the formats treats specially.
const awkward = "O'Neil & <\"Co\"> 100%f $HOME `x` \\ é"

// machine has Brimline at an awkward path, and records calls to the service manager.
type machine struct {
	host.Host
	calls   []string
	refuses string
	// disabled is what `launchctl print-disabled` lists.
	disabled string
}

func newMachine(t *testing.T, system, executable string) *machine {
	home, err := filepath.EvalSymlinks(t.TempDir())
	harness.Must(t, err)
	m := &machine{}
	m.Host = host.Host{OS: system, Home: home, Executable: filepath.Join(home, awkward, executable), Run: m.run,
		Environ: []string{"PATH=" + home, "BRIMLINE_HOME=~/" + awkward}}
	harness.Must(t, os.MkdirAll(filepath.Dir(m.Executable), 0o700))
	harness.Must(
		t,
		os.WriteFile(m.Executable, []byte("#!/bin/sh\nprintf '%s\\n' \"$0\" \"$BRIMLINE_HOME\" \"$@\"\n"), 0o700),
	)
	harness.Must(t, os.WriteFile(filepath.Join(home, "systemctl"), nil, 0o700))
	return m
}

func (m *machine) run(_ context.Context, c host.Command) (host.Output, error) {
	if slices.Contains(c.Args, "print-disabled") {
		return host.Output{Stdout: []byte("\tdisabled services = {\n\t\t" + m.disabled + "\n\t}\n")}, nil
	}
	m.calls = append(m.calls, filepath.Base(c.Path)+" "+strings.Join(c.Args, " "))
	if slices.Contains(c.Args, m.refuses) {
		return host.Output{ExitCode: 1, Stderr: []byte("not today")}, nil
	}
	return host.Output{}, nil
}

func (m *machine) expectGone(t *testing.T, item login.Item) {
	t.Helper()
	if _, err := os.Lstat(item.File(m.Host)); !errors.Is(err, fs.ErrNotExist) || item.Enabled(m.Host) {
		t.Errorf("the %s is still there", item)
	}
}

func TestLaunchAgents(t *testing.T) {
	domain := fmt.Sprint("gui/", os.Getuid())
	for _, item := range []login.Item{login.App, login.Daemon} {
		m := newMachine(t, host.MacOS, "Brimline.app/Contents/MacOS/brimline")
		m.refuses = "print"
		harness.Must(t, os.Symlink(m.Executable, filepath.Join(m.Home, "brimline")))
		harness.Must(t, item.Set(t.Context(), m.Host, true))

		label := "local.brimline." + string(item)
		file := filepath.Join(m.Home, "Library/LaunchAgents", label+".plist")
		data, err := os.ReadFile(file)
		harness.Must(t, err)
		var agent struct {
			Label, ProcessType   string
			ProgramArguments     []string
			RunAtLoad            bool
			EnvironmentVariables map[string]string
		}
		_, err = plist.Unmarshal(data, &agent)
		harness.Must(t, err)
		arguments := []string{m.Executable}
		calls := []string(nil)
		if item == login.Daemon {
			arguments = append(arguments, "daemon")
			calls = []string{
				"launchctl print " + domain + "/" + label,
				"launchctl bootstrap " + domain + " " + file,
				"launchctl bootout " + domain + "/" + label,
			}
		}
		if agent.Label != label || !agent.RunAtLoad || agent.ProcessType != "Interactive" ||
			!slices.Equal(agent.ProgramArguments, arguments) ||
			agent.EnvironmentVariables["BRIMLINE_HOME"] != filepath.Join(m.Home, awkward) ||
			!item.Enabled(m.Host) {
			t.Errorf("%+v", agent)
		}

		for range 2 {
			harness.Must(t, item.Set(t.Context(), m.Host, false))
		}
		m.expectGone(t, item)
		if !slices.Equal(m.calls, calls) {
			t.Errorf("ran %q, want %q", m.calls, calls)
		}
	}
}

func TestAnAgentThatSystemSettingsSwitchedOffIsOff(t *testing.T) {
	m := newMachine(t, host.MacOS, "brimline")
	harness.Must(t, login.App.Set(t.Context(), m.Host, true))
	for line, want := range map[string]bool{
		`"local.brimline.app" => disabled`: false, `"local.brimline.app" => true`: false,
		`"local.brimline.app" => enabled`: true, `"local.brimline.daemon" => disabled`: true,
	} {
		m.disabled = line
		err := login.App.Set(t.Context(), m.Host, true)
		if login.App.Enabled(m.Host) != want || (err == nil) != want {
			t.Errorf("with %s: on is %v, and turning it on gave %v", line, !want, err)
		}
	}
	harness.Contains(t, strings.Join(m.calls, "\n"), "launchctl enable gui/")
}

func linuxTool(t *testing.T, name string) string {
	if runtime.GOOS != "linux" {
		t.Skip("skipped: Linux only")
	}
	return harness.Tool(t, name)
}

func TestGLibStartsTheAutostartEntry(t *testing.T) {
	gio := linuxTool(t, "gio")
	validate := linuxTool(t, "desktop-file-validate")
	m := newMachine(t, "linux", "brimline")
	harness.Must(t, login.App.Set(t.Context(), m.Host, true))
	file := filepath.Join(m.Home, ".config/autostart/brimline.desktop")
	user := harness.NewHome(t).With("LANG=C.UTF-8")
	result := user.Exec("", validate, file)
	if result.Code != 0 {
		t.Error(result.Stdout)
	}
	result = user.Exec("", gio, "launch", file)
	want := m.Executable + "\n" + filepath.Join(m.Home, awkward) + "\n"
	if result.Stdout != want {
		t.Errorf("started %+v, want %q", result, want)
	}
}

func TestAnEntryThatTheDesktopSwitchedOffIsOff(t *testing.T) {
	m := newMachine(t, "linux", "brimline")
	for _, line := range []string{"Hidden=true\n", "X-GNOME-Autostart-enabled = false\r\n"} {
		harness.Must(t, login.App.Set(t.Context(), m.Host, true))
		wasOn := login.App.Enabled(m.Host)
		harness.Must(t, os.WriteFile(login.App.File(m.Host), []byte("[Desktop Entry]\n"+line), 0o600))
		if !wasOn || login.App.Enabled(m.Host) {
			t.Errorf("on before %q: %v; after: %v", line, wasOn, login.App.Enabled(m.Host))
		}
	}
	harness.Must(t, login.App.Set(t.Context(), m.Host, false))
	m.expectGone(t, login.App)
}

func TestSystemdAcceptsTheUnit(t *testing.T) {
	analyze := linuxTool(t, "systemd-analyze")
	m := newMachine(t, "linux", "brimline")
	harness.Must(t, login.Daemon.Set(t.Context(), m.Host, true))
	user := harness.NewHome(t)
	result := user.With("XDG_RUNTIME_DIR="+user.Dir).
		Exec("", analyze, "--user", "verify", filepath.Join(m.Home, ".config/systemd/user/brimline.service"))
	if result.Code != 0 || strings.Contains(result.Stderr, "brimline.service") {
		t.Errorf("%+v", result)
	}
	harness.Must(t, login.Daemon.Set(t.Context(), m.Host, false))
	m.expectGone(t, login.Daemon)
	want := []string{
		"systemctl --user enable --now brimline.service",
		"systemctl --user disable --now brimline.service",
	}
	if !slices.Equal(m.calls, want) {
		t.Errorf("ran %q", m.calls)
	}
}

func TestAFailureLeavesNothingBehind(t *testing.T) {
	for executable, want := range map[string]string{
		"brimline":                    "not today",
		"go-build1/b001/exe/brimline": "temporary",
		"two\nlines/brimline":         `two\nlines`,
		"a=b/brimline":                "equals sign",
	} {
		m := newMachine(t, "linux", executable)
		m.refuses = "enable"
		if err := login.Daemon.Set(t.Context(), m.Host, true); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", executable, err, want)
		}
		m.expectGone(t, login.Daemon)
	}
}
