package install

import (
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"brimline/app/shell"
	"brimline/tests/harness"
)

// user has a home with an awkward name, and a folder of stand-in programs first on PATH.
type user struct {
	*harness.Home
	outside string // a folder beside the home
}

func newUser(t *testing.T) user {
	if runtime.GOOS != "linux" {
		t.Skip("skipped: on a Mac the workflow runs the real installer")
	}
	h := harness.NewHome(t)
	u := user{Home: h, outside: h.Dir}
	h.Dir = filepath.Join(u.outside, "O'Neil & Co $x")
	harness.Must(t, os.Mkdir(h.Dir, 0o700))
	u.Home = h.With("HOME="+h.Dir, "BRIMLINE_HOME=")
	return u
}

// withGo lends the user the toolchain and its caches, and nothing else of this machine's.
func (u user) withGo() user {
	harness.Slow(u.T, "it runs the Go toolchain")
	names := []string{"GOROOT", "GOCACHE", "GOMODCACHE", "GOFLAGS", "CGO_ENABLED"}
	out, err := exec.Command("go", append([]string{"env"}, names...)...).Output()
	harness.Must(u.T, err)
	values := strings.Split(string(out), "\n")
	for i, name := range names {
		u.Home = u.With(name + "=" + values[i])
	}
	u.Home = u.With("GOPROXY=off", "XDG_CONFIG_HOME="+u.outside+"/config")
	u.standIn("go", u.realGo())
	return u
}

// realGo is the shell line that runs the toolchain, which alone gets the real PATH, for the C compiler.
func (u user) realGo() string {
	return "HOME=" + u.outside + " PATH=" + shell.Quote(os.Getenv("PATH")) + ` exec "$GOROOT/bin/go" "$@"`
}

// standIn adds a program that logs each call.
func (u user) standIn(name, script string) {
	path := filepath.Join(u.outside, "bin", name)
	u.Write(path, "#!/bin/sh\necho \""+name+" $*\" >>"+u.outside+"/calls\n"+script+"\n")
	harness.Must(u.T, os.Chmod(path, 0o700))
}

func (u user) calls() string { return u.Read(filepath.Join(u.outside, "calls")) }

// must runs a program that has to succeed, and returns all that it printed.
func (u user) must(program string, args ...string) string {
	u.T.Helper()
	result := u.Exec("", program, args...)
	if result.Code != 0 {
		u.T.Fatalf("%s %q: exit %d\n%s%s", program, args, result.Code, result.Stdout, result.Stderr)
	}
	return result.Stdout + result.Stderr
}

func (u user) command() string { return u.Path(".local/bin/brimline") }

// files lists what is in the home, but for folders.
func (u user) files() []string {
	var names []string
	harness.Must(u.T, fs.WalkDir(os.DirFS(u.Dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			names = append(names, name)
		}
		return err
	}))
	return names
}

func script(t *testing.T, name string) string { return filepath.Join(harness.Root(t), "scripts", name) }

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}
