package harness

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
)

// basicPrograms are all that a test's home may find of this machine. None of them is an agent, or reaches the user's
// services, browser or clipboard. Putting /usr/bin itself on the PATH would bring in whatever the user has installed.
var basicPrograms = strings.Fields(`
	[ awk base64 basename bash cat chmod cksum cmp cp cut date dd df diff dirname du echo env expr false find getconf
	git grep gzip head id install jq kill ln ls mkdir mkfifo mktemp mount mv nice nohup od printenv printf ps pwd
	readlink realpath rm rmdir sed seq setsid sh sha256sum sleep sort stat stty tail tar tee test timeout touch tr true
	tty umount uname uniq unshare wc which xargs yes`)

var linked struct {
	sync.Once
	folder string
	err    error
}

// BasicPrograms returns a folder of links to the shell's everyday programs, to stand in a PATH.
func BasicPrograms(t testing.TB) string {
	t.Helper()
	linked.Do(func() {
		linked.folder = filepath.Join(Root(t), ".tools", "test", "bin")
		linked.err = linkBasicPrograms(linked.folder)
	})
	Must(t, linked.err)
	return linked.folder
}

func linkBasicPrograms(folder string) error {
	if err := os.MkdirAll(folder, 0o755); err != nil {
		return err
	}
	for _, name := range basicPrograms {
		for _, source := range []string{"/usr/bin/" + name, "/bin/" + name} {
			if _, err := os.Stat(source); err != nil {
				continue
			}
			err := os.Symlink(source, filepath.Join(folder, name))
			if err != nil && !errors.Is(err, fs.ErrExist) {
				return err
			}
		}
	}
	return nil
}

// WithPath returns the same home with more folders at the front of its PATH.
func (h *Home) WithPath(folders ...string) *Home {
	for _, entry := range slices.Backward(h.Env) {
		if rest, ok := strings.CutPrefix(entry, "PATH="); ok {
			return h.With("PATH=" + strings.Join(folders, ":") + ":" + rest)
		}
	}
	return h.With("PATH=" + strings.Join(folders, ":"))
}

// Install adds a stand-in program that runs a shell script. A bare name goes on the PATH. A full path, such as
// "/usr/bin/open", goes below the home, which is where the executable under test looks for the system's programs.
func (h *Home) Install(program, script string) {
	h.T.Helper()
	path := h.Path("bin", program)
	if filepath.IsAbs(program) {
		path = h.Path(program)
	}
	h.Write(path, "#!/bin/sh\n"+script+"\n")
	Must(h.T, os.Chmod(path, 0o700))
}

// Lend puts one of this machine's programs on the home's PATH. It is for those that harm nothing, such as sqlite3.
func (h *Home) Lend(name string) {
	h.T.Helper()
	Must(h.T, os.MkdirAll(h.Path("bin"), 0o700))
	Must(h.T, os.Symlink(Tool(h.T, name), h.Path("bin", name)))
}

// InstallAppleTools plays a Mac with an empty Keychain and no proxy, on which nothing is ever loaded or opened.
func (h *Home) InstallAppleTools() {
	h.T.Helper()
	h.Install("/usr/bin/security", "exit 44") // the item was not found
	h.Install("/bin/launchctl", "")
	h.Install("/usr/sbin/scutil", "")
	for _, name := range []string{"caffeinate", "open", "osascript", "pbcopy"} {
		h.Install("/usr/bin/"+name, "")
	}
}
