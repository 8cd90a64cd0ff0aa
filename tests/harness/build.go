// Package harness runs the built executable in a scratch home, with a cleared
// environment and a loopback stand-in for the providers.
package harness

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/gofrs/flock"
)

// Root is the top of the checkout.
func Root(t testing.TB) string {
	t.Helper()
	dir, err := os.Getwd()
	Must(t, err)
	for ; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, "go.mod")); err == nil {
			return dir
		}
	}
	t.Fatal("no go.mod above the test's folder")
	return ""
}

// Confined is the linker flag that makes Brimline look for the machine's own programs and files below the home.
const Confined = "-X brimline/app/host.root="

var built struct {
	sync.Once
	path string
	err  error
}

// Executable builds Brimline once for all test packages, and returns its path.
func Executable(t testing.TB) string {
	t.Helper()
	root := Root(t)
	built.Do(func() { built.path, built.err = build(root) })
	Must(t, built.err)
	return built.path
}

// BuiltVariable gives a copy of the test program the executable that its parent has just built.
const BuiltVariable = "BRIMLINE_TEST_BUILT"

func build(root string) (string, error) {
	inherited := os.Getenv(BuiltVariable)
	if inherited != "" {
		return inherited, nil
	}
	path := filepath.Join(root, ".tools", "test", "brimline")
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return "", err
	}
	lock := flock.New(path + ".lock")
	if err := lock.Lock(); err != nil {
		return "", err
	}
	defer func() { _ = lock.Close() }()
	cmd := exec.Command("go", "build", "-ldflags=-w "+Confined, "-o", path, ".")
	cmd.Dir = root
	if out, err := cmd.CombinedOutput(); err != nil {
		return "", fmt.Errorf("building Brimline: %w\n%s", err, out)
	}
	// Brimline resolves links in its own path, and tests compare what it writes with this one.
	path, err := filepath.EvalSymlinks(path)
	return path, errors.Join(err, dependOnSources(root))
}

// dependOnSources stats every source file, which is how go test learns that a
// cached result is out of date once the program has changed.
func dependOnSources(root string) error {
	return filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		if entry.IsDir() && path != root && strings.HasPrefix(entry.Name(), ".") {
			return filepath.SkipDir
		}
		_, err = os.Stat(path)
		return err
	})
}
