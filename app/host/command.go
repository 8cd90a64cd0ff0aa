package host

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"
)

const maxOutput = 1 << 20

// Command is a program to run. No shell is involved.
type Command struct {
	Path    string
	Args    []string
	Env     []string // the whole environment; nothing is inherited
	Dir     string
	Stdin   []byte
	Timeout time.Duration // zero leaves the deadline to the context
	// MaxStdout, if set, is the size past which the program is ended with ErrTooMuchOutput.
	MaxStdout int
}

// ErrTooMuchOutput is the error of a program that passed Command.MaxStdout.
var ErrTooMuchOutput = errors.New("too much output")

// Output is what a program that ran to its end left behind.
type Output struct {
	Stdout, Stderr []byte // each cut at 1 MiB, unless MaxStdout is set
	ExitCode       int
}

// Exec runs the command. A non-zero exit is not an error; failing to start and
// running out of time are, and then the program's children are ended with it.
func Exec(ctx context.Context, c Command) (Output, error) {
	if c.Timeout > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, c.Timeout)
		defer cancel()
	}
	ctx, end := context.WithCancelCause(ctx)
	defer end(nil)
	stdout := cappedBuffer{limit: maxOutput}
	stderr := cappedBuffer{limit: maxOutput}
	if c.MaxStdout > 0 {
		stdout = cappedBuffer{limit: c.MaxStdout, overflow: func() { end(ErrTooMuchOutput) }}
	}
	cmd := exec.CommandContext(ctx, c.Path, c.Args...)
	cmd.Env = append([]string{}, c.Env...)
	cmd.Dir = c.Dir
	if c.Stdin != nil {
		cmd.Stdin = bytes.NewReader(c.Stdin)
	}
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
	// A child that outlives the program may hold its input open without reading it.
	cmd.WaitDelay = childGrace

	err := runInto(cmd, &stdout, &stderr)
	cause := context.Cause(ctx)
	if errors.Is(cause, ErrTooMuchOutput) {
		return Output{}, cause
	}
	if err != nil && ctx.Err() != nil {
		return Output{}, fmt.Errorf("running %s: %w", filepath.Base(c.Path), ctx.Err())
	}
	if _, exited := errors.AsType[*exec.ExitError](err); err != nil && !exited && !errors.Is(err, exec.ErrWaitDelay) {
		return Output{}, fmt.Errorf("running %s: %w", filepath.Base(c.Path), err)
	}
	return Output{Stdout: stdout.data, Stderr: stderr.data, ExitCode: cmd.ProcessState.ExitCode()}, nil
}

// installFolders are where agents' programs usually live. An app opened at
// login has a bare PATH that holds none of them.
var installFolders = []string{
	"~/.local/bin", "~/.npm-global/bin", "~/.bun/bin", "~/.volta/bin",
	"~/.asdf/shims", "~/.local/share/mise/shims", "~/.local/share/pnpm", "~/Library/pnpm",
	"/opt/homebrew/bin", "/usr/local/bin", "/home/linuxbrew/.linuxbrew/bin",
}

// FindProgram looks for an executable on PATH, then where installers put them, the tool's own folder last.
func (h Host) FindProgram(name string) (path string, found bool) {
	for _, dir := range append(h.programFolders(), h.Expand("~/."+name+"/local")) {
		path := filepath.Join(dir, name)
		if Runnable(path) {
			return path, true
		}
	}
	return "", false
}

// Runnable reports whether the path is an executable file.
func Runnable(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular() && info.Mode()&0o111 != 0
}

// ProgramEnv is the environment for a program found by FindProgram. Its PATH
// is as wide as the search, so that a script finds its interpreter.
func (h Host) ProgramEnv(extra ...string) []string {
	path := "PATH=" + strings.Join(h.programFolders(), string(filepath.ListSeparator))
	return slices.Concat(h.Environ, []string{path}, extra)
}

func (h Host) programFolders() []string {
	folders := filepath.SplitList(h.Getenv("PATH"))
	for _, dir := range installFolders {
		folders = append(folders, h.Locate(dir))
	}
	nvm := h.Expand("~/.nvm/versions/node")
	versions, _ := os.ReadDir(nvm)
	for _, version := range slices.Backward(versions) {
		folders = append(folders, filepath.Join(nvm, version.Name(), "bin"))
	}
	return slices.DeleteFunc(folders, func(dir string) bool { return !filepath.IsAbs(dir) })
}
