// Package hook is what an agent's client runs around each tool call. It lets
// the call go on by exiting silently, and holds it by not exiting.
package hook

import (
	"context"
	"io"
	"strconv"

	"brimline/app/agent"
	"brimline/app/config"
	"brimline/app/guard"
	"brimline/app/guard/job"
	"brimline/app/service"
	"brimline/app/usage"
)

// Hook is one run of `brimline hook`.
type Hook struct {
	*service.Service
	In  io.Reader
	Out io.Writer

	client  agent.Agent
	call    call
	session string
	arming  guard.Arming
	control guard.Control
}

// Run answers one call of the named client. It never fails: a call that it
// cannot parse goes ahead.
func (h *Hook) Run(clientName string) {
	clients := agent.Where(func(a agent.Agent) bool { return a.CanBeGuarded() && a.ID == clientName })
	if len(clients) == 0 {
		return
	}
	var ok bool
	h.call, ok = readCall(h.In)
	if !ok {
		return
	}
	h.client = clients[0]
	h.session = guard.SessionKey(h.call.Session)
	now := h.Host.Now()
	h.HookRecords().NoteHookRan(h.client.Provider, now)
	h.HookRecords().NoteCalled(h.session, now)
	if h.call.fromUser() && !h.unattended() {
		h.HookRecords().NoteTyped(h.session, now)
	}
	h.NoteLog(h.call.Log)
	guarded := h.load()
	if h.refuseLoosening() || h.refuseUncounted() {
		return
	}
	if !guarded && !h.arming.All {
		h.reportDamage()
		return
	}
	ref := h.accountRef()
	h.renew(ref)
	spending := h.control.Spending(h.arming, h.session)
	if h.refuseUnlogged(spending) || h.refuseOverBudget(spending) {
		return
	}
	entry, action := h.decide(ref)
	if action == guard.ActionHold {
		entry, action = h.hold(entry)
	} else if entry.State != guard.StatePause && h.warnOfBudget(spending) {
		return
	}
	h.answer(entry, action, h.Host.Now())
}

// load reads the guard's files, and reports whether the session is guarded. A file that cannot be read counts as
// empty, which pauses nothing.
func (h *Hook) load() bool {
	h.arming, _ = h.HookRecords().Arming()
	_ = h.joinRuns() // For a run with a budget, refuseUncounted handles a failure. Otherwise the next call tries again.
	h.followProcess()
	if !h.arming.Covers(h.session, h.Host.Now()) {
		return false
	}
	// Renew first, or the daemon of a session that was long silent would end at once.
	h.renew(h.arming.Sessions[h.session].AccountRef)
	// If nothing takes readings, the stored decisions still apply, and the user is told once they are out of date.
	_ = h.AwaitReader(context.Background())
	h.control, _ = h.HookRecords().GuardControl()
	return true
}

// followProcess keeps a session's own arming when its id or its process changes. Only an agent that names its process
// is followed, because Codex runs many sessions in one.
func (h *Hook) followProcess() {
	pid, err := strconv.Atoi(h.Host.Getenv(h.client.PIDVariable))
	session, known := h.arming.Sessions[h.session]
	moved := known && session.Armed && session.Process.PID != pid
	if err != nil || (!moved && (known || !h.arming.HasArmedIn(pid))) {
		return
	}
	agent := job.Agent{ID: h.client.ID, Session: h.call.Session, Process: h.client.Client(h.Host)}
	follow := func(a *guard.Arming) { a.Follow(h.session, agent, h.Host.Now()) }
	follow(&h.arming)
	_ = h.HookRecords().ChangeArming(follow) // The next call tries again.
}

func (h *Hook) renew(ref usage.AccountRef) {
	now := h.Host.Now()
	if h.arming.NeedsRenewal(h.session, ref, now) {
		h.arming.Renew(h.session, ref, now)
		renew := func(a *guard.Arming) { a.Renew(h.session, ref, now) }
		_ = h.HookRecords().ChangeArming(renew) // After a failure, the next call tries again.
	}
}

func (h *Hook) accountRef() usage.AccountRef {
	return h.client.SessionRef(h.Host, h.control.Folders(h.client.Provider), h.call.Log)
}

func (h *Hook) decide(ref usage.AccountRef) (guard.Entry, guard.Action) {
	entry := h.SessionEntry(h.arming, h.control, ref, h.call.Session, h.call.Model)
	if entry.Armed && entry.Account != "" {
		h.HookRecords().NoteWorking(entry.Account, h.call.worker(), h.Host.Now())
	}
	kind := guard.CallWork
	mode := config.ModeHold
	// The mode and the kind of call are slow to find and matter only during a pause.
	if entry.State == guard.StatePause {
		if settings, err := h.LoadSettings(); err == nil {
			mode = settings.Guard.Mode
		}
		kind = h.kind()
	}
	return entry, entry.Act(kind, mode)
}

func (h *Hook) kind() guard.Call {
	switch {
	case h.call.own(h.Host.Executable):
		return guard.CallOwn
	case h.call.fromUser() && !h.unattended():
		return guard.CallTyped
	}
	return guard.CallWork
}

func (h *Hook) unattended() bool {
	return h.client.Unattended != nil && h.client.Unattended(h.client.RunningSession(h.Host, h.call.Log))
}
