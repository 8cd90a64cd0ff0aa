// Package speed times every interface of the release build, beside an empty Go program.
package speed

import (
	"flag"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"brimline/tests/harness"
)

var (
	accounts  = flag.Int("accounts", 1, "Claude accounts in the home")
	megabytes = flag.Int("mb", 20, "size of the logs")
	files     = flag.Int("files", 0, "number of short logs, in place of -mb")
	days      = flag.Int("days", 45, "days that the logs cover")
	seed      = flag.Int("seed", 1, "seed of the logs")
	program   = flag.String("program", "", "an executable to measure, in place of a new build")
	keptLogs  = flag.String("logs", "", "folder to keep the generated logs in, and to take them from next time")
)

// fiveHourWindow is that of every Claude account. A status line must give the same reset, or its figure is doubted.
var fiveHourWindow = harness.Used(37, 3*time.Hour)

func goTool(b *testing.B, args ...string) {
	b.Helper()
	cmd := exec.Command("go", args...)
	cmd.Dir = harness.Root(b)
	cmd.Env = append(os.Environ(), "CGO_ENABLED=0")
	if out, err := cmd.CombinedOutput(); err != nil {
		b.Fatalf("go %s: %v\n%s", args, err, out)
	}
}

func releaseBuild(b *testing.B, pkg, name string) string {
	path := filepath.Join(b.TempDir(), name)
	goTool(b, "build", "-trimpath", "-ldflags=-s -w "+harness.Confined, "-o", path, pkg)
	return path
}

func userOf(account int) string { return fmt.Sprint("user", account) }

func folderOf(account int) string {
	if account == 0 {
		return ".claude"
	}
	return ".claude-" + userOf(account)
}

// newHome has generated logs of Claude Code, Codex and Gemini CLI, and accounts that the stand-in answers.
func newHome(b *testing.B) *harness.Home {
	h := harness.NewHome(b)
	logs := *keptLogs
	if logs == "" {
		logs = b.TempDir()
	}
	if _, err := os.Stat(filepath.Join(logs, "truth.json")); err != nil {
		size := fmt.Sprintf("-mb %d -logs %d -days %d -seed %d", *megabytes, *files, *days, *seed)
		goTool(b, append([]string{"run", "./scripts/gencorpus", "-home", logs}, strings.Fields(size)...)...)
	}
	for _, folder := range []string{".claude/projects", ".codex/sessions", ".codex/archived_sessions", ".gemini/tmp"} {
		harness.Must(b, os.MkdirAll(filepath.Dir(h.Path(folder)), 0o700))
		harness.Must(b, os.Symlink(filepath.Join(logs, folder), h.Path(folder)))
	}

	h.Configure(`{"providers": {"chatgpt": true, "gemini": true}}`)
	replies := map[string]http.HandlerFunc{}
	for i := range *accounts {
		h.SignInClaude(folderOf(i), userOf(i), harness.Tomorrow())
		replies[userOf(i)] = harness.ClaudeReply(fiveHourWindow, harness.Used(42, 90*time.Hour))
	}
	h.ServeClaude(replies)
	h.SignInCodex(".codex", "dev", harness.Tomorrow())
	h.Providers.Handle(
		harness.ChatGPTUsage,
		harness.ChatGPTReply(harness.Used(4, time.Hour), harness.Used(12, 140*time.Hour)),
	)
	return h
}
