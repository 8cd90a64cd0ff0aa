package host

import (
	"errors"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"runtime"
)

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
		Environ:    os.Environ(),
		Transport:  http.DefaultTransport,
		Run:        Exec,
	}
	clock := &wallClock{}
	if _, pinned := os.LookupEnv("TZ"); !pinned {
		clock.zoneFile = "/etc/localtime"
	}
	h.Now = clock.now
	return h, nil
}
