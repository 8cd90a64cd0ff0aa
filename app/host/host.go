// Package host is Brimline's view of the machine it runs on. main builds the
// real one; tests and the demo pass others, so the program needs no test switches.
package host

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"time"
)

// MacOS is the value of Host.OS on a Mac.
const MacOS = "darwin"

// Host is the machine: its system, home, environment, clock, network and programs.
type Host struct {
	OS         string
	Home       string
	Executable string
	// Root is "/" on a real machine. A Host without one is confined to its home: see SystemPath.
	Root    string
	Environ []string
	// Now is the wall clock. Its location is the user's zone, which can change
	// while the app runs, so use now.Location() and never time.Local.
	Now       func() time.Time
	Transport http.RoundTripper
	Run       func(context.Context, Command) (Output, error)
}

// Getenv returns the variable's value, or "" when it is unset.
func (h Host) Getenv(name string) string {
	for _, entry := range slices.Backward(h.Environ) {
		key, value, _ := strings.Cut(entry, "=")
		if key == name {
			return value
		}
	}
	return ""
}

// ConfigHome is the XDG settings folder, which some tools use on macOS too.
func (h Host) ConfigHome() string {
	dir := h.Getenv("XDG_CONFIG_HOME")
	if filepath.IsAbs(dir) {
		return dir
	}
	return filepath.Join(h.Home, ".config")
}

// Expand replaces a leading "~" with the home folder and keeps the rest as spelled.
func (h Host) Expand(path string) string {
	if path == "~" || strings.HasPrefix(path, "~/") {
		return h.Home + path[1:]
	}
	return path
}

// SystemPath locates a program or file that belongs to the whole machine, such as "/bin/launchctl". A Host with no Root
// finds it below the home, so that the demo and the tests never reach the user's services, Keychain or browser.
func (h Host) SystemPath(path string) string { return filepath.Join(cmp.Or(h.Root, h.Home), path) }

// Locate gives the full path of an entry in a list of usual places, which starts with either "~/" or "/".
func (h Host) Locate(place string) string {
	if filepath.IsAbs(place) {
		return h.SystemPath(place)
	}
	return h.Expand(place)
}

// Abbreviate is the inverse of Expand.
func (h Host) Abbreviate(path string) string {
	if path == h.Home || strings.HasPrefix(path, h.Home+"/") {
		return "~" + path[len(h.Home):]
	}
	return path
}

// Exists reports whether there is a file or folder at the path.
func Exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// WriteFiles puts files that only the user can read into a folder, by their paths below it.
func WriteFiles(dir string, files map[string]string) error {
	for name, content := range files {
		path := filepath.Join(dir, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			return err
		}
		if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
			return err
		}
	}
	return nil
}

// root is a variable so that the linker can empty it in the executable that the tests run.
var root = "/"

// System describes the machine that this process runs on.
func System() (Host, error) {
	home := os.Getenv("HOME")
	if !filepath.IsAbs(home) {
		return Host{}, errors.New("HOME is not set to an absolute path")
	}
	executable, err := os.Executable()
	if err != nil {
		return Host{}, fmt.Errorf("finding Brimline's own path: %w", err)
	}
	h := Host{
		OS:         runtime.GOOS,
		Home:       filepath.Clean(home),
		Executable: executable,
		Root:       root,
		Environ:    os.Environ(),
		Run:        Exec,
	}
	h.Transport = network{h}
	clock := &wallClock{}
	if _, pinned := os.LookupEnv("TZ"); !pinned {
		clock.zoneFile = "/etc/localtime"
	}
	h.Now = clock.now
	return h, nil
}

// BundleOf gives the macOS app whose executable has that path, or "". It follows no link.
func BundleOf(executable string) string {
	if bundle, inside := strings.CutSuffix(filepath.Dir(executable), ".app/Contents/MacOS"); inside {
		return bundle + ".app"
	}
	return ""
}
