package tray

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"

	"github.com/godbus/dbus/v5"

	"brimline/tests/harness"
)

const (
	watcherName = "org.kde.StatusNotifierWatcher"
	noticesName = "org.freedesktop.Notifications"
)

// session is a made-up user's desktop: a real bus, on which the test plays the panel and shows the notices.
type session struct {
	*harness.Home
	address string
	daemon  *harness.Process
	bus     *dbus.Conn

	mu      sync.Mutex
	items   []string // the bus names that registered with the panel
	notices []string
}

// newBareSession has a bus with nothing on it.
func newBareSession(t *testing.T) *session {
	// A socket's path must be shorter than a test's own folder can be.
	dir, err := os.MkdirTemp("", "bus")
	harness.Must(t, err)
	t.Cleanup(func() { _ = os.RemoveAll(dir) })
	s := &session{address: "unix:path=" + filepath.Join(dir, "bus")}
	s.Home = harness.NewHome(t).With("DBUS_SESSION_BUS_ADDRESS=" + s.address)
	s.Write("bus.conf", `<busconfig><type>session</type><listen>`+s.address+`</listen><auth>EXTERNAL</auth>
<policy context="default"><allow send_destination="*"/>
<allow receive_sender="*"/><allow own="*"/></policy></busconfig>`)
	s.startBus()
	return s
}

func newSession(t *testing.T) *session {
	s := newBareSession(t)
	s.startPanel()
	s.startNotices()
	// The display is never opened: these stand-ins are the only programs that would use it.
	s.Home = s.With("DISPLAY=:stand-in")
	s.program("xclip", `cat >"$HOME/copied.new" && mv "$HOME/copied.new" "$HOME/copied"`)
	s.program("xdg-open", `printf %s "$1" >"$HOME/opened.new" && mv "$HOME/opened.new" "$HOME/opened"`)
	return s
}

func (s *session) program(name, script string) {
	s.Write("bin/"+name, "#!/bin/sh\n"+script+"\n")
	harness.Must(s.T, os.Chmod(s.Path("bin", name), 0o700))
}

// take waits for a file that a stand-in writes, and removes it.
func (s *session) take(name string) string {
	s.T.Helper()
	harness.Eventually(s.T, name, func() bool { return exists(s.Path(name)) })
	defer func() { harness.Must(s.T, os.Remove(s.Path(name))) }()
	return s.Read(name)
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

func (s *session) startBus() {
	cmd := s.Command(
		context.Background(),
		harness.Tool(s.T, "dbus-daemon"),
		"--config-file",
		s.Path("bus.conf"),
		"--nofork",
		"--print-address",
	)
	s.daemon = harness.Background(s.T, cmd)
	harness.Eventually(s.T, "the bus", func() bool { return strings.Contains(s.daemon.Output(), "guid=") })
	bus, err := dbus.Connect(s.address)
	harness.Must(s.T, err)
	s.T.Cleanup(func() { _ = bus.Close() })
	s.bus = bus
}

func (s *session) stopBus() {
	s.daemon.Signal(syscall.SIGTERM)
	s.forgetItems()
}

func (s *session) serve(name string, path dbus.ObjectPath, methods map[string]any) {
	harness.Must(s.T, s.bus.ExportMethodTable(methods, path, name))
	_, err := s.bus.RequestName(name, dbus.NameFlagDoNotQueue)
	harness.Must(s.T, err)
}

func (s *session) startPanel() {
	s.serve(watcherName, "/StatusNotifierWatcher", map[string]any{
		"RegisterStatusNotifierItem": func(sender dbus.Sender, _ string) *dbus.Error {
			s.mu.Lock()
			defer s.mu.Unlock()
			if !slices.Contains(s.items, string(sender)) {
				s.items = append(s.items, string(sender))
			}
			return nil
		},
	})
}

func (s *session) stopPanel() {
	_, err := s.bus.ReleaseName(watcherName)
	harness.Must(s.T, err)
	s.forgetItems()
}

func (s *session) forgetItems() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.items = nil
}

func (s *session) registered() []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.items)
}

func (s *session) startNotices() {
	s.serve(noticesName, "/org/freedesktop/Notifications", map[string]any{
		"GetCapabilities": func() ([]string, *dbus.Error) { return []string{"body"}, nil },
		"Notify": func(
			_ string, _ uint32, _, title, body string, _ []string, _ map[string]dbus.Variant, _ int32,
		) (uint32, *dbus.Error) {
			s.mu.Lock()
			defer s.mu.Unlock()
			s.notices = append(s.notices, title+": "+body)
			return 1, nil
		},
	})
}

func (s *session) noticed() string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return strings.Join(s.notices, "\n")
}

func (s *session) awaitNotice(part string) {
	s.T.Helper()
	harness.Eventually(s.T, "the notice "+part, func() bool { return strings.Contains(s.noticed(), part) })
}
