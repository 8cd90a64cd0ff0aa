// Package desktop shows notifications, fills the clipboard and opens addresses.
// Text is always passed as an argument or on standard input, never inside a script.
package desktop

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"time"

	"brimline/app/host"
	"brimline/app/text"
)

const callTimeout = 10 * time.Second

// ErrAbsent means that nobody is at a screen, as on a server.
var ErrAbsent = errors.New("there is no desktop here")

// hasDisplay reports an X11 or Wayland session.
func hasDisplay(h host.Host) bool {
	return h.Getenv("DISPLAY") != "" || h.Getenv("WAYLAND_DISPLAY") != ""
}

// Check fails with ErrAbsent when no menu could be shown. A desktop whose panel
// is not up yet passes, because at login the two start together.
func Check(ctx context.Context, h host.Host) error {
	if h.OS == host.MacOS {
		if h.Getenv("SSH_CONNECTION") != "" {
			return fmt.Errorf("%w (this is an SSH session)", ErrAbsent)
		}
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	bus, err := connect(ctx, h)
	if err != nil {
		return err
	}
	defer func() { _ = bus.Close() }()
	// systemd gives SSH sessions a bus too.
	if !hasDisplay(h) && !HasPanel(ctx, bus) {
		return fmt.Errorf("%w (no display and no panel)", ErrAbsent)
	}
	return nil
}

// run turns a program's failure into an error that quotes its complaint.
func run(ctx context.Context, h host.Host, c host.Command) error {
	c.Timeout = callTimeout
	out, err := h.Run(ctx, c)
	if err != nil || out.ExitCode == 0 {
		return err
	}
	return fmt.Errorf("%s ended with status %d: %s", filepath.Base(c.Path), out.ExitCode, text.Printable(string(out.Stderr), 200))
}
