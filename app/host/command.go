package host

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os/exec"
	"path/filepath"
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
}

// Output is what a program that ran to its end left behind.
type Output struct {
	Stdout, Stderr []byte // each cut at 1 MiB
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
	var stdout, stderr cappedBuffer
	cmd := exec.CommandContext(ctx, c.Path, c.Args...)
	cmd.Env, cmd.Dir = append([]string{}, c.Env...), c.Dir
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	if c.Stdin != nil {
		cmd.Stdin = bytes.NewReader(c.Stdin)
	}
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
	// Clipboard and browser launchers leave a child holding our pipes.
	cmd.WaitDelay = 200 * time.Millisecond

	err := cmd.Run()
	if err != nil && ctx.Err() != nil {
		return Output{}, fmt.Errorf("running %s: %w", filepath.Base(c.Path), ctx.Err())
	}
	if _, exited := errors.AsType[*exec.ExitError](err); err != nil && !exited && !errors.Is(err, exec.ErrWaitDelay) {
		return Output{}, fmt.Errorf("running %s: %w", filepath.Base(c.Path), err)
	}
	return Output{Stdout: stdout.data, Stderr: stderr.data, ExitCode: cmd.ProcessState.ExitCode()}, nil
}

type cappedBuffer struct{ data []byte }

func (b *cappedBuffer) Write(p []byte) (int, error) {
	b.data = append(b.data, p[:min(len(p), maxOutput-len(b.data))]...)
	return len(p), nil
}
