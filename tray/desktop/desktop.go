// Package desktop shows notifications, fills the clipboard and opens addresses.
// Text is always passed as an argument or on standard input, never inside a script.
package desktop

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/godbus/dbus/v5"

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
	return onBus(ctx, h, func(ctx context.Context, bus *dbus.Conn) error {
		// systemd gives SSH sessions a bus too.
		if !hasDisplay(h) && !HasPanel(ctx, bus) {
			return fmt.Errorf("%w (no display and no panel)", ErrAbsent)
		}
		return nil
	})
}

// run runs a program, and turns a non-zero exit into an error that quotes its standard error.
func run(ctx context.Context, h host.Host, c host.Command) error {
	c.Timeout = callTimeout
	out, err := h.Run(ctx, c)
	if err != nil || out.ExitCode == 0 {
		return err
	}
	stderr := text.Printable(string(out.Stderr), 200)
	return fmt.Errorf("%s ended with status %d: %s", filepath.Base(c.Path), out.ExitCode, stderr)
}

// copiers are the Linux programs that fill the clipboard, each with the variable that names its display.
var copiers = []struct {
	program, display string
	args             []string
}{
	{"wl-copy", "WAYLAND_DISPLAY", []string{"--type", "text/plain;charset=utf-8"}},
	{"xclip", "DISPLAY", []string{"-selection", "clipboard"}},
	{"xsel", "DISPLAY", []string{"--clipboard", "--input"}},
}

// Copy puts text on the clipboard.
func Copy(ctx context.Context, h host.Host, content string) error {
	if h.OS == host.MacOS {
		return run(ctx, h, host.Command{Path: h.SystemPath("/usr/bin/pbcopy"), Env: utf8Env(h), Stdin: []byte(content)})
	}
	if !hasDisplay(h) {
		return ErrAbsent
	}
	for _, copier := range copiers {
		if path, found := h.FindProgram(copier.program); found && h.Getenv(copier.display) != "" {
			return run(ctx, h, host.Command{Path: path, Args: copier.args, Env: h.ProgramEnv(), Stdin: []byte(content)})
		}
	}
	return errors.New("no clipboard program was found; install wl-clipboard (Wayland) or xclip (X11)")
}

// utf8Env is for Apple's tools. An app opened from Finder has no locale, and they would read its text as Mac Roman.
func utf8Env(h host.Host) []string {
	return slices.Concat(h.Environ, []string{"LANG=en_US.UTF-8", "LC_ALL=en_US.UTF-8"})
}

// launchGrace is how long xdg-open gets to fail. When it has to start the
// browser, it succeeds only once the browser is closed.
const launchGrace = time.Second

// Open shows a web address in the browser, or a file, given by its full path, in its usual program.
func Open(ctx context.Context, h host.Host, target string) error {
	if !strings.HasPrefix(target, "http://") && !strings.HasPrefix(target, "https://") && !filepath.IsAbs(target) {
		return errors.New("only a web address or a full path can be opened")
	}
	if h.OS == host.MacOS {
		return run(ctx, h, host.Command{Path: h.SystemPath("/usr/bin/open"), Args: []string{target}, Env: h.Environ})
	}
	if !hasDisplay(h) {
		return ErrAbsent
	}
	opener, found := h.FindProgram("xdg-open")
	if !found {
		return errors.New("xdg-open was not found; install xdg-utils")
	}
	ended := make(chan error, 1)
	go func() { ended <- launch(context.WithoutCancel(ctx), h, opener, target) }()
	select {
	case err := <-ended:
		return err
	case <-time.After(launchGrace):
		return nil
	}
}

// launch runs the opener with no deadline and with its output discarded, so that the browser can outlive Brimline.
func launch(ctx context.Context, h host.Host, opener, target string) error {
	out, err := h.Run(ctx, host.Command{
		Path: "/bin/sh", Args: []string{"-c", `exec "$0" "$1" >/dev/null 2>&1`, opener, target}, Env: h.ProgramEnv(),
	})
	if err == nil && out.ExitCode != 0 {
		return fmt.Errorf("xdg-open ended with status %d", out.ExitCode)
	}
	return err
}
