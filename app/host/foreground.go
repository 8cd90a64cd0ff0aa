package host

import (
	"errors"
	"os"
	"os/signal"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// signalExit is what shells add to a signal's number, to give an exit code.
const signalExit = 128

// Ending is how a program ended: by its own Code or, if that is set, by a Signal.
type Ending struct {
	Code   int
	Signal syscall.Signal
}

// Foreground runs a program in this process's place: with its files, terminal and process group. Signals sent to this
// process are passed on, and it stops when the program does. A message on interrupt is like Ctrl-C.
// No signal cuts afterwards short.
func Foreground(path string, args, env []string, interrupt <-chan struct{}, afterwards func(Ending)) (Ending, error) {
	signals := make(chan os.Signal, 8)
	for _, s := range []os.Signal{unix.SIGINT, unix.SIGQUIT, unix.SIGTSTP, unix.SIGTERM, unix.SIGHUP, unix.SIGUSR1, unix.SIGUSR2, unix.SIGCONT} {
		if !signal.Ignored(s) { // as under nohup, which the program must inherit
			signal.Notify(signals, s)
		}
	}
	defer signal.Stop(signals)
	process, err := os.StartProcess(
		path,
		args,
		&os.ProcAttr{Env: env, Files: []*os.File{os.Stdin, os.Stdout, os.Stderr}},
	)
	if err != nil {
		return Ending{}, err
	}
	var ending Ending
	ended := make(chan error)
	go func() { ended <- awaitEnd(process.Pid, &ending) }()
	for {
		select {
		case <-interrupt:
			_ = process.Signal(unix.SIGINT) // it may have ended
		case s := <-signals:
			if !sentToBoth(s) {
				_ = process.Signal(s)
			}
		case err := <-ended:
			if err == nil {
				afterwards(ending)
			}
			// One Ctrl-C too many must neither cut that short, nor be lost on a loop.
			for len(signals) > 0 {
				if <-signals == unix.SIGINT {
					ending = killedBy(unix.SIGINT)
				}
			}
			return ending, err
		}
	}
}

func killedBy(s syscall.Signal) Ending { return Ending{Code: signalExit + int(s), Signal: s} }

func awaitEnd(pid int, ending *Ending) error {
	for {
		var status unix.WaitStatus
		switch _, err := unix.Wait4(pid, &status, unix.WUNTRACED, nil); {
		case errors.Is(err, unix.EINTR):
		case err != nil:
			return err
		case status.Signaled():
			*ending = killedBy(status.Signal())
			return nil
		case status.Exited():
			ending.Code = status.ExitStatus()
			return nil
		case ownsTerminal():
			_ = unix.Kill(os.Getpid(), unix.SIGSTOP) // the shell takes the terminal back only when its own child stops
		}
	}
}

// sentToBoth reports a signal that the terminal or its shell gives the whole group. Passing it on would make one Ctrl-C
// two.
func sentToBoth(s os.Signal) bool {
	return (s == unix.SIGINT || s == unix.SIGQUIT || s == unix.SIGTSTP || s == unix.SIGCONT) && ownsTerminal()
}

func ownsTerminal() bool {
	terminal, err := os.Open("/dev/tty")
	if err != nil {
		return false
	}
	defer func() { _ = terminal.Close() }()
	group, err := unix.IoctlGetInt(int(terminal.Fd()), unix.TIOCGPGRP)
	return err == nil && group == unix.Getpgrp()
}

// Repeat ends this process by the same signal, since only that makes a shell leave a loop at Ctrl-C.
// It returns if there was none, or one that Go would answer with a stack trace.
func (e Ending) Repeat() {
	if e.Signal == unix.SIGINT || e.Signal == unix.SIGTERM || e.Signal == unix.SIGHUP || e.Signal == unix.SIGKILL {
		signal.Reset(e.Signal)
		_ = unix.Kill(os.Getpid(), e.Signal)
		time.Sleep(time.Second) // delivery is not instant
	}
}
