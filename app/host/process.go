package host

import (
	"os"
	"syscall"
)

// Process names one process. The start time tells it from a later one that was given the same id.
type Process struct {
	PID int `json:"pid"`
	// Started is in the system's own units, and is only ever compared.
	Started int64 `json:"started"`
}

// processInfo is what the system says about a process that has not ended.
type processInfo struct {
	Process
	parent int
	name   string
}

// Alive reports whether the process still runs. It is false for the zero Process.
func (p Process) Alive() bool {
	info, found := lookUpProcess(p.PID)
	return found && info.Process == p
}

// Signal sends a signal, unless the process has ended.
func (p Process) Signal(signal syscall.Signal) {
	if p.Alive() {
		_ = syscall.Kill(p.PID, signal) // It may have ended just now.
	}
}

// Ancestor is the nearest process above this one that is wanted, or the zero Process.
func Ancestor(wanted func(pid int, name string) bool) Process {
	for pid := os.Getppid(); pid > 1; {
		info, found := lookUpProcess(pid)
		if !found {
			break
		}
		if wanted(pid, info.name) {
			return info.Process
		}
		pid = info.parent
	}
	return Process{}
}
