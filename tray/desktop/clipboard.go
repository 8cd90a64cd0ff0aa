package desktop

import (
	"context"
	"errors"
	"slices"

	"brimline/app/host"
)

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
		return run(ctx, h, host.Command{Path: "/usr/bin/pbcopy", Env: utf8Env(h), Stdin: []byte(content)})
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
