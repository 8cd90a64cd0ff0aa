package harness

import (
	"bytes"
	"context"
	"os"
	"os/exec"
	"strconv"
	"sync"
	"syscall"
	"testing"
	"time"
)

// Process is a program running in the background. It is stopped when the test ends.
type Process struct {
	Cmd  *exec.Cmd
	done chan struct{}

	mu     sync.Mutex
	output bytes.Buffer
}

// Start runs Brimline in the background.
func (h *Home) Start(args ...string) *Process {
	h.T.Helper()
	return Background(h.T, h.Command(context.Background(), Executable(h.T), args...))
}

// StartDaemon returns once the daemon takes the readings. Before that, a command would take them or start another.
func (h *Home) StartDaemon() *Process {
	h.T.Helper()
	daemon := h.Start("daemon")
	Eventually(h.T, "the daemon to hold the writer's lock", func() bool {
		holder, _ := os.ReadFile(h.Data("locks", "writer")) // it may not be there yet
		return string(holder) == strconv.Itoa(daemon.Cmd.Process.Pid)
	})
	return daemon
}

// Background starts a prepared command.
func Background(t testing.TB, cmd *exec.Cmd) *Process {
	t.Helper()
	Slow(t, "it waits on a program in the background")
	p := &Process{Cmd: cmd, done: make(chan struct{})}
	cmd.Stdout = p
	cmd.Stderr = p
	cmd.WaitDelay = time.Second // a child may outlive it and keep the pipe open
	Must(t, cmd.Start())
	go func() {
		_ = cmd.Wait() // Wait reports the exit code
		close(p.done)
	}()
	t.Cleanup(func() { p.Signal(syscall.SIGKILL) })
	return p
}

func (p *Process) Write(data []byte) (int, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.output.Write(data)
}

// Output is all that the program has printed so far, on either stream.
func (p *Process) Output() string {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.output.String()
}

// Exited reports whether the program has ended.
func (p *Process) Exited() bool {
	select {
	case <-p.done:
		return true
	default:
		return false
	}
}

// Wait returns the exit code once the program has ended.
func (p *Process) Wait(t testing.TB) int {
	t.Helper()
	Eventually(t, "the program to exit", p.Exited)
	return p.Cmd.ProcessState.ExitCode()
}

// Signal sends a signal that ends the program, and waits for that.
func (p *Process) Signal(signal syscall.Signal) {
	_ = p.Cmd.Process.Signal(signal) // it may have ended already
	<-p.done
}
