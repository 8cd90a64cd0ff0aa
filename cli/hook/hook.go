// Package hook is what an agent's client runs around each tool call. It lets
// the call go on by exiting silently, and holds it by not exiting.
package hook

import (
	"io"
	"slices"
	"time"

	"brimline/app/config"
	"brimline/app/guard"
	"brimline/app/host"
	"brimline/app/usage"
	"brimline/cache"
)

// Hook is one run of `brimline hook`.
type Hook struct {
	Host    host.Host
	Catalog usage.Catalog
	Folder  cache.Folder
	In      io.Reader
	Out     io.Writer

	client  guard.Client
	call    call
	session string
	arming  guard.Arming
	control guard.Control
}

// Run answers one call of the named client. It has no way to fail: whatever it
// cannot make sense of goes on.
func (h *Hook) Run(clientName string) {
	clients := guard.Clients()
	i := slices.IndexFunc(clients, func(c guard.Client) bool { return c.Name == clientName })
	if i < 0 {
		return
	}
	var ok bool
	if h.call, ok = readCall(h.In); !ok {
		return
	}
	h.client, h.session = clients[i], guard.SessionKey(h.call.Session)
	now := h.Host.Now()
	h.Folder.NoteHookRan(h.client.Provider, now)
	h.load(now)
	if ref := h.accountRef(); h.arming.NeedsRenewal(h.session, ref, now) {
		_ = h.Folder.ChangeArming(func(a *guard.Arming) { a.Renew(h.session, ref, now) }) // the next call tries again
	}
	switch entry := h.effectiveEntry(now); {
	case entry.State == guard.StatePause:
		h.pause(entry, now)
	case entry.Phase == guard.PhaseWarning:
		h.warn(entry, now)
	case entry.State == guard.StateUnknown:
		h.reportBlind(entry, now)
	}
}

// load counts a file that cannot be read as empty, which pauses nothing.
func (h *Hook) load(now time.Time) {
	if h.arming, _ = h.Folder.Arming(); h.arming.Covers(h.session, now) {
		h.control, _ = h.Folder.GuardControl()
	}
}

func (h *Hook) accountRef() guard.AccountRef { return SeatOf(h.client, h.control, h.Catalog, h.Host) }

func (h *Hook) effectiveEntry(now time.Time) guard.Entry {
	return h.control.EffectiveFor(h.control.EntryAt(h.accountRef()), h.arming, h.session, now)
}

func (h *Hook) pause(entry guard.Entry, now time.Time) {
	switch {
	case h.call.own(h.Host.Executable):
	case h.call.typed():
		// People must be able to talk to their agent, if only to have it disarm.
		h.print(answer{Message: pauseText(entry, now) + " `brimline guard disarm` lifts the pause."})
	case h.mode() == config.ModeStop:
		h.stop(entry, now)
	default:
		h.hold(entry, now)
	}
}

func (h *Hook) mode() config.GuardMode {
	settings, err := h.Folder.Settings()
	if err != nil {
		return config.ModeHold
	}
	return settings.Guard.Mode
}
