package harness

import (
	"os"
	"sync"

	"golang.org/x/sys/unix"
)

// leaveTerminal gives up the controlling terminal, so that the programs under test behave as they do in CI, and cannot
// prompt whoever runs the tests. Unlike a new session, this keeps the process group, so Ctrl-C still ends them all.
var leaveTerminal = sync.OnceValue(func() error {
	terminal, err := os.Open("/dev/tty")
	if err != nil {
		return nil //nolint:nilerr // there is no terminal to leave
	}
	defer func() { _ = terminal.Close() }()
	session, err := unix.Getsid(0)
	if err != nil || session == os.Getpid() {
		return err // a session's leader would hang its terminal up
	}
	return unix.IoctlSetInt(int(terminal.Fd()), unix.TIOCNOTTY, 0)
})
