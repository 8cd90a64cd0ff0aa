package desktop

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"strings"
	"time"

	"brimline/app/host"
)

// launchGrace is how long xdg-open gets to fail. When it has to start the
// browser, it succeeds only once the browser is closed.
const launchGrace = time.Second

// Open shows a web address in the browser, or a file, given by its full path, in its usual program.
func Open(ctx context.Context, h host.Host, target string) error {
	if !strings.HasPrefix(target, "http://") && !strings.HasPrefix(target, "https://") && !filepath.IsAbs(target) {
		return errors.New("only a web address or a full path can be opened")
	}
	if h.OS == host.MacOS {
		return run(ctx, h, host.Command{Path: "/usr/bin/open", Args: []string{target}, Env: h.Environ})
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

// launch sets no deadline and lends no pipe, so that the browser outlives Brimline.
func launch(ctx context.Context, h host.Host, opener, target string) error {
	out, err := h.Run(ctx, host.Command{
		Path: "/bin/sh", Args: []string{"-c", `exec "$0" "$1" >/dev/null 2>&1`, opener, target}, Env: h.ProgramEnv(),
	})
	if err == nil && out.ExitCode != 0 {
		return fmt.Errorf("xdg-open ended with status %d", out.ExitCode)
	}
	return err
}
