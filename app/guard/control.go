package guard

import (
	"slices"
	"time"

	"brimline/app/guard/job"
	"brimline/app/usage"
)

// MockAccount stands in for an account's id in the mock's entry.
const MockAccount = "mock"

// Control is the content of control.json: all that a hook needs to know.
type Control struct {
	Accounts []Entry `json:"accounts"`
	// Jobs are by the ids of Arming.Jobs.
	Jobs map[string]job.Count `json:"jobs,omitempty"`
}

// Armed reports whether any account is being judged.
func (c Control) Armed() bool { return c.first(func(e Entry) bool { return e.Armed }).Armed }

// Find returns an account's entry, or an empty one.
func (c Control) Find(account string) Entry {
	return c.first(func(e Entry) bool { return e.Account == account })
}

// EntryAt returns the entry of the account that ref names, or an empty one.
func (c Control) EntryAt(ref usage.AccountRef) Entry {
	return c.first(func(e Entry) bool { return ref.In(e.Provider, e.Folders) })
}

// Folders lists the folders of a provider's accounts.
func (c Control) Folders(provider string) (folders []usage.Folder) {
	for _, e := range c.Accounts {
		if e.Provider == provider {
			folders = append(folders, e.Folders...)
		}
	}
	return folders
}

func (c Control) first(wanted func(Entry) bool) Entry {
	i := slices.IndexFunc(c.Accounts, wanted)
	if i >= 0 {
		return c.Accounts[i]
	}
	return Entry{}
}

// Caller is whoever asks what to do.
type Caller struct {
	usage.AccountRef
	// Session is a SessionKey, or "" for a script. Model is "" if it is unknown.
	Session, Model string
	// TypedAt is when a person last typed a prompt in the session, or zero.
	TypedAt time.Time
}

// EffectiveFor picks the entry that a caller must follow. That is the mock's entry if a mock applies to the caller,
// except that the account's own entry wins during a real pause, and after the mock has reset.
func (c Control) EffectiveFor(own Entry, arming Arming, caller Caller, now time.Time) Entry {
	session := caller.Session
	// A script has no session, and follows its account whenever that is guarded.
	armed := arming.Covers(session, now) || (session == "" && arming.Watches(own.Provider, own.Folders, now))
	onAPlan := caller.Service == "" || own.Account != ""
	own = own.ForModel(caller.Model, now).excusing(caller, arming.Allowed[session], now).At(armed && onAPlan, now)
	mock := c.Find(MockAccount)
	mocked := arming.Mock
	if mocked == nil || !armed || !mock.Since.Equal(mocked.At) || (mocked.Session != "" && mocked.Session != session) {
		return own
	}
	if own.State == StatePause || (own.ValidUntil != nil && !now.Before(mocked.ResetsAt)) {
		return own
	}
	return mock.excusing(caller, arming.Allowed[session], now).At(armed, now)
}

// Watches reports whether some guarded session may use the account in these folders.
func (a Arming) Watches(provider string, folders []usage.Folder, now time.Time) bool {
	return a.All || slices.ContainsFunc(a.ArmedSessions(now), func(s Session) bool { return s.In(provider, folders) })
}
