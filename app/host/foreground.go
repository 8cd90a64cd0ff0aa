package host

import (
	"cmp"
	"errors"
	"os"
	"os/signal"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// signalExit is what shells add to a signal's number, to give an exit code.
const signalExit = 128

// stragglerInterval is how often Foreground looks at the work that a program has left behind.
const stragglerInterval = 200 * time.Millisecond

// Ending is how a program ended: by its own Code or, if that is set, by a Signal.
type Ending struct {
	Code   int
	Signal syscall.Signal
	// Asked is the last signal that told this process to end, which the program may have answered with any code.
	Asked syscall.Signal
}

// Program is what Foreground runs.
type Program struct {
	Path      string
	Args, Env []string
	// Stragglers is called once the program has ended, and again for as long as it reports work left. It lists the
	// processes that do that work. descendants says whether anything that the program started may still be running.
	Stragglers func(descendants bool) (processes []Process, workLeft bool)
	// Afterwards is called at the end. No signal cuts it short.
	Afterwards func(Ending)
}

// Foreground runs a program in this process's place: with its files, terminal and process group. Signals sent to this
// process are passed on, and it stops when the program does.
func Foreground(program Program) (Ending, error) {
	signals := make(chan os.Signal, 8)
	for _, s := range passedOn {
		if !signal.Ignored(s) { // Under nohup, the program must inherit that.
			signal.Notify(signals, s)
		}
	}
	defer signal.Stop(signals)
	process, lifeline, err := program.start()
	if err != nil {
		return Ending{}, err
	}
	defer func() { _ = lifeline.Close() }()
	ending, err := relaySignals(process, signals)
	if err != nil {
		return ending, err
	}
	program.awaitStragglers(lifeline, signals, &ending)
	program.Afterwards(ending)
	// A signal that came meanwhile must not be lost on a loop, or on a caller that would start the program again.
	for len(signals) > 0 {
		late := endingSignal(<-signals)
		if late != 0 {
			ending = killedBy(late)
			ending.Asked = late
		}
	}
	return ending, nil
}

var passedOn = []os.Signal{
	unix.SIGINT, unix.SIGQUIT, unix.SIGTSTP, unix.SIGTERM, unix.SIGHUP, unix.SIGUSR1, unix.SIGUSR2, unix.SIGCONT,
}

// endingSignal is 0 for a signal that does not ask a process to end.
func endingSignal(s os.Signal) syscall.Signal {
	if s == unix.SIGINT || s == unix.SIGTERM || s == unix.SIGHUP || s == unix.SIGQUIT {
		return s.(syscall.Signal)
	}
	return 0
}

// start also returns the reading end of a pipe. The program and what it starts inherit the other end, so the pipe
// closes when the last of them has ended.
func (p Program) start() (process *os.Process, lifeline *os.File, err error) {
	// The pipe gets a high descriptor, so that it does not clash with the low ones that a shell script uses.
	const lowestDescriptor = 64
	lifeline, held, err := os.Pipe()
	if err != nil {
		return nil, nil, err
	}
	defer func() { _ = held.Close() }()
	inherited, err := unix.FcntlInt(held.Fd(), unix.F_DUPFD, lowestDescriptor)
	if err != nil {
		return nil, nil, err
	}
	defer func() { _ = unix.Close(inherited) }()
	files := []*os.File{os.Stdin, os.Stdout, os.Stderr}
	process, err = os.StartProcess(p.Path, p.Args, &os.ProcAttr{Env: p.Env, Files: files})
	return process, lifeline, err
}

// relaySignals returns when the process has ended.
func relaySignals(process *os.Process, signals <-chan os.Signal) (Ending, error) {
	var ending Ending
	var asked syscall.Signal
	ended := make(chan error)
	go func() { ended <- awaitEnd(process.Pid, &ending) }()
	for {
		select {
		case s := <-signals:
			asked = cmp.Or(endingSignal(s), asked)
			if !sentToBoth(s) {
				_ = process.Signal(s) // It may have ended.
			}
		case err := <-ended:
			ending.Asked = asked
			return ending, err
		}
	}
}

// awaitStragglers waits for the work that a wrapper left behind, and ends it if this process was told to end. That
// takes SIGTERM, because a shell makes its background commands ignore SIGINT.
func (p Program) awaitStragglers(lifeline *os.File, signals <-chan os.Signal, ending *Ending) {
	for {
		pipe := []unix.PollFd{{Fd: int32(lifeline.Fd()), Events: unix.POLLIN}}
		closed, _ := unix.Poll(pipe, 0)
		processes, workLeft := p.Stragglers(closed <= 0)
		if !workLeft || (ending.Asked != 0 && len(processes) == 0) {
			return
		}
		if ending.Asked != 0 {
			for _, process := range processes {
				process.Signal(unix.SIGTERM)
			}
		}
		select {
		case <-time.After(stragglerInterval):
		case s := <-signals:
			asked := endingSignal(s)
			if asked != 0 {
				*ending = killedBy(asked)
				ending.Asked = asked
			}
		}
	}
}

func killedBy(s syscall.Signal) Ending { return Ending{Code: signalExit + int(s), Signal: s} }

func awaitEnd(pid int, ending *Ending) error {
	for {
		var status unix.WaitStatus
		_, err := unix.Wait4(pid, &status, unix.WUNTRACED, nil)
		switch {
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

// sentToBoth reports whether the terminal or its shell sends a signal to the whole process group. The program then
// gets it directly, and passing it on would turn one Ctrl-C into two.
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
