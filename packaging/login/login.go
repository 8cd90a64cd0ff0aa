// Package login has the system start Brimline when its user logs in.
package login

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/google/renameio/v2"

	"brimline/app/host"
	"brimline/app/setup/connect"
	"brimline/app/text"
)

// Item is what is started at login.
type Item string

// The items.
const (
	App    Item = "app"    // the menu-bar app, from the next login on
	Daemon Item = "daemon" // readings with no menu; turning it on or off takes effect at once
)

// folderVariable is passed on, so that the item writes the folder that the user's commands read.
const folderVariable = "BRIMLINE_HOME"

// starter is one system's way to start an item.
type starter interface {
	file() string
	enabled() bool
	enable(ctx context.Context, program string) error
	disable(ctx context.Context) error
}

func (i Item) starter(h host.Host) starter {
	switch {
	case h.OS == host.MacOS:
		return launchAgent{h, i}
	case i == Daemon:
		return userUnit{h}
	}
	return autostartEntry{h}
}

// File is the path of the file that starts the item.
func (i Item) File(h host.Host) string { return i.starter(h).file() }

// Enabled reports whether the item starts at login.
func (i Item) Enabled(h host.Host) bool { return i.starter(h).enabled() }

// Set turns starting at login on or off. Doing so twice changes nothing.
func (i Item) Set(ctx context.Context, h host.Host, on bool) error {
	if !on {
		return i.starter(h).disable(ctx)
	}
	program, err := connect.CommandPath(h)
	if errors.Is(err, connect.ErrTemporary) {
		const advice = "install it with scripts/install.sh, and run that copy"
		return errors.New("this copy of Brimline is a temporary file; " + advice)
	}
	if err != nil {
		return err
	}
	folder := dataFolder(h)
	if !utf8.ValidString(folder) || strings.ContainsFunc(folder, unicode.IsControl) {
		return fmt.Errorf("a login item cannot name the folder %q", folder)
	}
	return i.starter(h).enable(ctx, program)
}

// dataFolder is the full path of the folder that the user chose, or "".
func dataFolder(h host.Host) string {
	chosen := h.Getenv(folderVariable)
	if chosen == "" {
		return ""
	}
	folder, _ := filepath.Abs(h.Expand(chosen)) // fails only in a deleted working folder
	return folder
}

func write(path, content string) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	return renameio.WriteFile(path, []byte(content), 0o644)
}

func remove(path string) error {
	if err := os.Remove(path); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}

func run(ctx context.Context, h host.Host, program string, args ...string) error {
	out, err := h.Run(ctx, host.Command{Path: program, Args: args, Env: h.Environ, Timeout: 30 * time.Second})
	if err != nil || out.ExitCode == 0 {
		return err
	}
	stderr := text.Printable(string(out.Stderr), 300)
	return fmt.Errorf("`%s %s` failed: %s", filepath.Base(program), strings.Join(args, " "), stderr)
}
