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
	// lookInterval frees a call within two seconds of a disarm.
	lookInterval = 1500 * time.Millisecond
	// longestHold ends before the client's time-out does, because that would let the tool run.
	longestHold = guard.HookTimeout - time.Hour
)

// hold waits until there is something else to do with the call.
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
	// Not every agent shows its key. The call then keeps the one that it was held for, whatever the settings say later.
	heldKey := h.accountRef().KeyIn(entry.Folders)
	var seen service.GuardStamp
	// The client's time-out counts neither sleep nor changes of the clock, so this does not either.
	for started, loaded := time.Now(), time.Now(); time.Since(started) < longestHold; {
		if client.leftWithin(max(min(lookInterval, entry.ResumeAt.Sub(now)+time.Millisecond), 0)) {
			return entry, guard.ActionPass
		}
		now = h.Host.Now()
		// Looking again also starts a reader that has died, so that an early reset is seen.
		stamp := h.HookRecords().GuardStamp(h.session)
		if stamp != seen || !entry.Paused(now) ||
			time.Since(loaded) > guard.CallInterval {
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
