// Package hook is what an agent's client runs around each tool call. It lets
// the call go on by exiting silently, and holds it by not exiting.
package hook

import (
	"io"
	"time"

	"brimline/app/agent"
	"brimline/app/config"
	"brimline/app/guard"
	"brimline/app/host"
	"brimline/app/usage"
	"brimline/cache/guardstore"
	"brimline/cache/settingsstore"
)

// Hook is one run of `brimline hook`.
type Hook struct {
	Host     host.Host
	Guard    guardstore.Store
	Settings settingsstore.Store
	In       io.Reader
	Out      io.Writer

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
	if h.call, ok = readCall(h.In); !ok {
		return
	}
	h.client, h.session = clients[0], guard.SessionKey(h.call.Session)
	now := h.Host.Now()
	h.Guard.NoteHookRan(h.client.Provider, now)
	h.load(now)
	if ref := h.accountRef(); h.arming.NeedsRenewal(h.session, ref, now) {
		_ = h.Guard.ChangeArming(func(a *guard.Arming) { a.Renew(h.session, ref, now) }) // the next call tries again
	}
	switch entry := h.effectiveEntry(now); {
	case entry.State == guard.StatePause:
		h.pause(entry, now)
	case entry.Phase == guard.PhaseWarning:
		h.warn(entry, now)
	case entry.State == guard.StateUnknown:
		h.reportNoReadings(entry, now)
	}
}

// load counts a file that cannot be read as empty, which pauses nothing.
func (h *Hook) load(now time.Time) {
	if h.arming, _ = h.Guard.Arming(); h.arming.Covers(h.session, now) {
		h.control, _ = h.Guard.GuardControl()
	}
}

func (h *Hook) accountRef() usage.AccountRef {
	return h.client.AccountRef(h.Host, h.control.Folders(h.client.Provider))
}

func (h *Hook) effectiveEntry(now time.Time) guard.Entry {
	return h.control.EffectiveFor(h.control.EntryAt(h.accountRef()), h.arming, h.session, now)
}

func (h *Hook) pause(entry guard.Entry, now time.Time) {
	switch {
	case h.call.own(h.Host.Executable):
	case h.call.typed():
		// People must be able to talk to their agent, if only to have it disarm.
		h.print(answer{Message: pauseText(entry, now) + " `brimline guard disarm` lifts the pause."})
	case h.endsTurn():
		h.stop(entry, now)
	default:
		h.hold(entry, now)
	}
}

// endsTurn is false with unreadable settings, since holding is the default.
func (h *Hook) endsTurn() bool {
	settings, err := h.Settings.Load()
	return err == nil && settings.Guard.Mode == config.ModeStop
}
