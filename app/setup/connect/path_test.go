package connect

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"brimline/app/host"
	"brimline/tests/harness"
)

func TestCommandPath(t *testing.T) {
	for _, c := range []struct{ name, executable, link, linkTo, want string }{
		{"no link", "apps/brimline", "", "", "apps/brimline"},
		{"replaced while running", "apps/brimline (deleted)", "", "", "apps/brimline"},
		{"the installer's link", "1.0/brimline", ".local/bin/brimline", "1.0/brimline", ".local/bin/brimline"},
		{"a link on PATH", "1.0/brimline", "bin/brimline", "1.0/brimline", "bin/brimline"},
		{"a link to another copy", "1.0/brimline", ".local/bin/brimline", "0.9/brimline", "1.0/brimline"},
		{"go run", "go-build42/b001/exe/brimline", "", "", ""},
		{"go run, cached", "cache/ab/" + strings.Repeat("ab", 32) + "-d/brimline", "", "", ""},
		{"a line break", "a\nb/brimline", "", "", ""},
		{"a quarantined app", "AppTranslocation/1/d/Brimline.app/Contents/MacOS/brimline", "", "", ""},
	} {
		t.Run(c.name, func(t *testing.T) {
			home := harness.NewHome(t)
			home.Write(strings.TrimSuffix(c.executable, " (deleted)"), "")
			if c.link != "" {
				home.Write(c.linkTo, "")
				harness.Must(t, os.MkdirAll(filepath.Dir(home.Path(c.link)), 0o700))
				harness.Must(t, os.Symlink(home.Path(c.linkTo), home.Path(c.link)))
			}
			got, err := CommandPath(
				host.Host{
					Home:       home.Dir,
					Executable: home.Path(c.executable),
					Environ:    []string{"PATH=" + home.Path("bin")},
				},
			)
			if (c.want == "" && err == nil) || (c.want != "" && got != home.Path(c.want)) {
				t.Errorf("got %q, %v", got, err)
			}
		})
	}
}
