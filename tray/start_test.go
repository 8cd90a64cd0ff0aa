package tray

import (
	"context"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"brimline/app/host"
	"brimline/app/provider"
	"brimline/app/service"
	"brimline/tests/harness"
)

func TestALinkIntoTheBundleOpensTheBundle(t *testing.T) {
	home, err := filepath.EvalSymlinks(t.TempDir())
	harness.Must(t, err)
	inside := home + "/My Apps/Brimline.app/Contents/MacOS/brimline"
	link := home + "/brimline"
	harness.Must(t, os.MkdirAll(filepath.Dir(inside), 0o700))
	harness.Must(t, os.WriteFile(inside, nil, 0o700))
	harness.Must(t, os.Symlink(inside, link))
	expect := func(what, system, executable, want string) *App {
		var ran string
		h := host.Host{
			OS:         system,
			Home:       home,
			Executable: executable,
			Run: func(_ context.Context, c host.Command) (host.Output, error) {
				ran = c.Path + " " + strings.Join(c.Args, " ")
				return host.Output{}, nil
			},
		}
		app := &App{Service: service.New(h, func(host.Host) provider.List { return provider.Fixed() }), Desktop: h}
		if opened, err := app.OpenBundle(t.Context()); err != nil || ran != want || opened != (want != "") {
			t.Errorf("%s: opened is %v, with %q and %v", what, opened, ran, err)
		}
		return app
	}
	expect("as macOS starts it", host.MacOS, inside, "")
	expect("on Linux", "linux", link, "")
	app := expect("through the link", host.MacOS, link, home+"/usr/bin/open "+home+"/My Apps/Brimline.app")
	lock, err := app.LockMenu()
	harness.Must(t, err)
	go lock.Hold(t.Context(), func() {})
	expect("while it runs", host.MacOS, link, "")
}
