// Package agents tests connecting agents through the built executable, and with the real clients.
package agents

import (
	"fmt"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"brimline/tests/harness"
)

var (
	allAgents  = []string{"claude", "codex", "gemini", "antigravity", "cursor"}
	everything = append([]string{"connect", "--rule", "--guard", "--statusline"}, allAgents...)
)

func newHome(t *testing.T) *harness.Home {
	t.Parallel()
	return harness.NewHome(t)
}

// signIn gives the home two Claude accounts, of which the second has more room, and a first reading.
func signIn(h *harness.Home) {
	h.SignInClaude(".claude", "dev", harness.Tomorrow())
	h.SignInClaude(".claude-work", "work", harness.Tomorrow())
	serveClaude(h, harness.ClaudeReply(harness.Used(5, time.Hour), harness.Used(23, 72*time.Hour)))
	h.OK("refresh")
}

// install puts Brimline at a path in the home, as a file of its own.
func install(h *harness.Home, name string) string {
	h.T.Helper()
	path := h.Path(name)
	harness.Must(h.T, os.MkdirAll(filepath.Dir(path), 0o700))
	result := h.Exec("", "/bin/cp", harness.Executable(h.T), path)
	if result.Code != 0 {
		h.T.Fatal(result.Stderr)
	}
	return path
}

// run expects any program to succeed, and returns all that it printed.
func run(h *harness.Home, program string, args ...string) string {
	h.T.Helper()
	result := h.Exec("", program, args...)
	if result.Code != 0 {
		h.T.Fatalf("%s %q: exit %d\n%s%s", program, args, result.Code, result.Stdout, result.Stderr)
	}
	return result.Stdout + result.Stderr
}

// tree is the mode and content of everything in the home but ~/.local, which has Brimline's folder.
func tree(h *harness.Home) map[string]string {
	h.T.Helper()
	found := map[string]string{}
	harness.Must(h.T, filepath.Walk(h.Dir, func(path string, info fs.FileInfo, err error) error {
		if err != nil {
			return err
		}
		if path == h.Path(".local") {
			return filepath.SkipDir
		}
		content, _ := os.Readlink(path)
		if info.Mode().IsRegular() {
			content = h.Read(path)
		}
		found[strings.TrimPrefix(path, h.Dir)] = fmt.Sprint(info.Mode(), " ", content)
		return nil
	}))
	return found
}

func expectTree(h *harness.Home, want map[string]string) {
	h.T.Helper()
	diff := cmp.Diff(want, tree(h))
	if diff != "" {
		h.T.Errorf("the home differs (-want +got):\n%s", diff)
	}
}

func expect(t testing.TB, got, want string) {
	t.Helper()
	if got != want {
		t.Errorf("got:\n%s\nwant:\n%s", got, want)
	}
}

func edit(h *harness.Home, name, old, with string) {
	h.T.Helper()
	harness.Contains(h.T, h.Read(name), old)
	h.Write(name, strings.Replace(h.Read(name), old, with, 1))
}

func serveClaude(h *harness.Home, work http.HandlerFunc) {
	h.ServeClaude(map[string]http.HandlerFunc{
		"dev": harness.ClaudeReply(harness.Used(10, time.Hour), harness.Used(47, 72*time.Hour)), "work": work,
	})
}
