package hook

import (
	"cmp"
	"context"
	"errors"
	"os"
	"strconv"
	"time"

	"golang.org/x/sys/unix"

	"brimline/app/guard"
	"brimline/app/service"
	"brimline/app/text"
)

const (
	// pollInterval is short enough to release a held call within two seconds of a disarm.
	pollInterval = 1500 * time.Millisecond
	// longestHold is shorter than the client's time-out for hooks, because a hook that times out lets the tool run.
	longestHold = guard.HookTimeout - time.Hour
)

// hold blocks while the guard pauses the call. It then says whether the call goes ahead or the turn ends.
func (h *Hook) hold(entry guard.Entry) (guard.Entry, guard.Action) {
	now := h.Host.Now()
	release := h.HookRecords().MarkHeld(guard.Held{
		Session: h.session, Account: entry.Account, Provider: h.client.Provider,
		Project: guard.ProjectAt(h.call.Dir).Name, Model: text.Name(h.call.Model), Since: now.UTC(),
	})
	defer release()
	if len(h.runs()) == 0 && !entry.LongPause(now) { // A run keeps the machine awake itself.
		allowSleep := h.KeepAwake(context.Background(), "A session is held")
		defer allowSleep()
	}
	client := h.watchClient()
	// Not every agent reveals its API key. If this one does not, keep the key that the call was first held for, so that
	// a later change to the settings does not move the call to another account.
	heldKey := h.accountRef().KeyIn(entry.Folders)
	var seen service.GuardStamp
	// The client's time-out counts neither sleep nor changes of the clock, so this does not either.
	for started, loaded := time.Now(), time.Now(); time.Since(started) < longestHold; {
		if h.timedOut(now) {
			break
		}
		untilResume := entry.ResumeAt.Sub(now) + time.Millisecond
		if client.leftWithin(max(min(pollInterval, untilResume), 0)) {
			return entry, guard.ActionPass
		}
		now = h.Host.Now()
		// Reloading also restarts the process that takes readings if it has died, so that an early reset is seen.
		stamp := h.HookRecords().GuardStamp(h.session)
		if stamp != seen || !entry.Paused(now) || time.Since(loaded) > guard.CallInterval {
			seen = stamp
			loaded = time.Now()
			h.load()
			var action guard.Action
			ref := h.accountRef()
			ref.Key = cmp.Or(ref.Key, heldKey)
			entry, action = h.decide(ref)
			if action == guard.ActionStop {
				return entry, action
			} else if action != guard.ActionHold {
				return entry, guard.ActionPass
			}
		}
	}
	return entry, guard.ActionStop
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
		// Linux reports a hang-up unasked, but macOS only watches a descriptor for which some event is asked.
		w.output = []unix.PollFd{{Fd: int32(out.Fd()), Events: unix.POLLHUP}}
	}
	return w
}

// leftWithin waits for up to d, and reports whether the client has gone.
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
