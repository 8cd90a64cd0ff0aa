package hook

import (
	"errors"
	"os"
	"strconv"
	"time"

	"golang.org/x/sys/unix"

	"brimline/app/guard"
	"brimline/cache/guardstore"
)

const (
	// lookInterval frees a call within two seconds of a disarm.
	lookInterval = 1500 * time.Millisecond
	// longestHold ends before the client's time-out does, because that would let the tool run.
	longestHold = guard.HookTimeout - time.Hour
)

// hold returns when the pause is over, or nobody waits for the answer any more.
func (h *Hook) hold(entry guard.Entry, now time.Time) {
	release := h.Guard.MarkHeld(guard.Held{
		Session: h.session, Account: entry.Account, Provider: h.client.Provider,
		Project: guard.ProjectAt(h.call.Dir).Name, Since: now.UTC(),
	})
	defer release()
	client := h.watchClient()
	var seen guardstore.GuardStamp
	// The client's time-out counts neither sleep nor changes of the clock, so this does not either.
	for started := time.Now(); time.Since(started) < longestHold; {
		if client.leftWithin(min(lookInterval, entry.ResumeAt.Sub(now)+time.Millisecond)) {
			return
		}
		now = h.Host.Now()
		if stamp := h.Guard.GuardStamp(); stamp != seen || !entry.Paused(now) {
			seen = stamp
			h.load(now)
			if entry = h.effectiveEntry(now); entry.State != guard.StatePause {
				return
			}
		}
	}
	h.stop(entry, now)
}

// clientWatch notices a client that was killed, which leaves its hooks running.
type clientWatch struct {
	parent, pid int
	output      []unix.PollFd
}

func (h *Hook) watchClient() clientWatch {
	w := clientWatch{parent: os.Getppid()}
	if pid, err := strconv.Atoi(h.Host.Getenv(h.client.PIDVariable)); err == nil && pid > 0 && alive(pid) {
		w.pid = pid
	}
	// A shell may stand between the client and the hook, but only the client reads its output.
	if out, ok := h.Out.(*os.File); ok {
		w.output = []unix.PollFd{{Fd: int32(out.Fd())}}
	}
	return w
}

// leftWithin waits for d, or until the client has gone.
func (w clientWatch) leftWithin(d time.Duration) bool {
	ready, err := unix.Poll(w.output, int(d.Milliseconds()))
	if err == nil && ready > 0 {
		if w.output[0].Revents&(unix.POLLHUP|unix.POLLERR) != 0 {
			return true
		}
		time.Sleep(d) // macOS cannot poll a device
	}
	return os.Getppid() != w.parent || (w.pid != 0 && !alive(w.pid))
}

func alive(pid int) bool { return !errors.Is(unix.Kill(pid, 0), unix.ESRCH) }
