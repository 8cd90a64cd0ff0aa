// Package usage holds accounts and limits, and every rule about them: merging,
// pace, verdict and ranking. It is pure; each rule is given the time.
package usage

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"slices"
	"strings"
	"time"

	"brimline/app/text"
)

// Status says how the last attempt to read an account went.
type Status string

// The states of an account. Each but StatusOK comes with a message that says what to do.
const (
	StatusOK            Status = "ok"
	StatusPending       Status = "pending"        // never read
	StatusExpired       Status = "expired"        // idle: the token lapsed and is not sent
	StatusReconnect     Status = "reconnect"      // the provider refused the sign-in
	StatusSignedOut     Status = "signed_out"     // no sign-in was found
	StatusUnavailable   Status = "unavailable"    // 429, 5xx or the network
	StatusFormatChanged Status = "format_changed" // the reply made no sense
	StatusNotReadable   Status = "not_readable"   // no route to this account's limits exists
)

// CanWork is false when an agent could not use the account without signing in.
func (s Status) CanWork() bool { return s != StatusReconnect && s != StatusSignedOut }

// Folder is a place where an agent keeps an account's sign-in and logs.
type Folder struct {
	Path    string `json:"path"` // clean, with "~" for the home folder
	Default bool   `json:"default,omitempty"`
	// Spelling is the text that selects the folder, when that differs from Path:
	// Claude Code names its Keychain item after the exact spelling.
	Spelling string `json:"spelling,omitempty"`
	// Links are other paths, in the form of Path, that lead to the folder.
	Links []string `json:"links,omitempty"`
	// Mark stands for the sign-in that was read there, and can be found again without opening a token.
	Mark string `json:"mark,omitempty"`
	// Service is what the folder's settings send its agent to in place of the sign-in's plan, as in AccountRef.
	Service string `json:"service,omitempty"`
	// Via is set on the folder of another provider's agent, which holds this account's key. It is never the Default.
	Via *Via `json:"via,omitempty"`
	// LogsOnly marks the folder of an agent with no plan of its own. Its account is not shown.
	LogsOnly bool `json:"logs_only,omitempty"`
}

// Via says how an agent reaches a plan that is not its maker's.
type Via struct {
	Provider string `json:"provider"`          // the agent's own
	Default  bool   `json:"default,omitempty"` // the folder is the agent's default one
	// Services are the agent's names for the plan. Selected means that it uses one of them unless told otherwise.
	Services []string `json:"services"`
	Selected bool     `json:"selected,omitempty"`
	// Models is how the names of the plan's models begin, in lower case, if it has only its maker's.
	Models string `json:"models,omitempty"`
	// Key is the ShortHash of the key, where Brimline can see it and it does not change by itself.
	Key string `json:"key,omitempty"`
	// Until is set once the key has left the agent's settings, and WasSelected then takes the place of Selected.
	// Sessions that were running may still have the key.
	Until       time.Time `json:"until,omitzero"`
	WasSelected bool      `json:"was_selected,omitempty"`
}

// Ended is the Via of a key that left the agent's settings at that time.
func (v Via) Ended(at time.Time) Via {
	v.Until = at
	v.WasSelected = v.Selected
	v.Selected = false
	return v
}

// Former reports a folder whose agent no longer has the account's key in its settings.
func (f Folder) Former() bool { return f.Via != nil && !f.Via.Until.IsZero() }

// Former reports an account whose key has left every agent's settings. It is not shown, and is kept only for the
// sessions that may still have that key.
func (a Account) Former() bool {
	return len(a.Folders) > 0 && !slices.ContainsFunc(a.Folders, func(f Folder) bool { return !f.Former() })
}

// Serves reports whether the agent's requests to a service go to this plan. With no name, the selected one is meant.
func (v Via) Serves(service string) bool {
	return slices.Contains(v.Services, service) || (service == "" && v.Selected)
}

// HasFolder reports whether the path, in the form of Folder.Path, leads to one of the folders.
func HasFolder(folders []Folder, path string) bool {
	return slices.ContainsFunc(folders, func(f Folder) bool { return f.Path == path || slices.Contains(f.Links, path) })
}

// Identity says whose sign-in an account is.
type Identity struct {
	ID           string `json:"id"`
	Provider     string `json:"provider"`
	Email        string `json:"email,omitempty"`
	Organization string `json:"organization,omitempty"`
	Plan         string `json:"plan,omitempty"`
	// APIKey marks use that the provider charges by the token.
	APIKey bool `json:"api_key,omitempty"`
}

// AccountID names an account by the provider's own user and organization ids
// or, where there are none, by its folder.
func AccountID(provider string, parts ...string) string {
	return provider + ":" + ShortHash(strings.Join(parts, "\x00"))
}

// IsAccountID reports whether s has the form of the id of some provider's account.
func (c Catalog) IsAccountID(s string) bool {
	provider, hash, _ := strings.Cut(s, ":")
	decoded, err := hex.DecodeString(hash)
	return err == nil && len(decoded) == shortHashBytes && slices.Contains(c.IDs(), provider)
}

const shortHashBytes = 6

// ShortHash stands in for text that must be recognised again but never stored.
func ShortHash(s string) string {
	sum := sha256.Sum256([]byte(s))
	return hex.EncodeToString(sum[:shortHashBytes])
}

// Account is one sign-in and the last that is known of its limits.
type Account struct {
	Identity
	// PlanWasRead is set when a reading named the plan.
	PlanWasRead bool     `json:"plan_was_read,omitempty"`
	Folders     []Folder `json:"folders"`
	// Sources name the plug-ins and other machines that have the account.
	Sources []string `json:"sources,omitempty"`
	// ReadFrom is the path of the folder whose token last worked, when that is not the first.
	ReadFrom string `json:"read_from,omitempty"`
	Status   Status `json:"status"`
	Message  string `json:"message,omitempty"`
	// RetryAt is when the provider may be asked again, while it may not.
	RetryAt time.Time `json:"retry_at,omitzero"`

	Limits []Limit `json:"limits"`
	Wallet *Wallet `json:"extra_usage,omitempty"`
	// BankedResets is how many resets of its limits the user may redeem with the provider. Brimline never does.
	BankedResets int `json:"banked_resets,omitempty"`
	// BankedLapses has the time at which each of them lapses, where that is known.
	BankedLapses []time.Time `json:"banked_lapses,omitempty"`
	// Blocked means the provider refuses work. When a full limit is the cause,
	// BlockedUntil is its reset; otherwise only a new reading lifts the block.
	Blocked      bool      `json:"blocked,omitempty"`
	BlockedUntil time.Time `json:"blocked_until,omitzero"`
	// SignedInAt is when the account was first seen in another one's folder. What
	// the folder's logs say of earlier times is about that other account.
	SignedInAt time.Time `json:"signed_in_at,omitzero"`
	// PreviousOwnersLimit is that other account's longest limit, by which its late replies are known.
	PreviousOwnersLimit *Limit `json:"predecessor,omitempty"`
	// FirstUser is a hash of the address that has the folder's own id, once a second person has signed in there.
	FirstUser string `json:"first_user,omitempty"`
	// VerifiedAt is the time of the last official reading.
	VerifiedAt time.Time `json:"verified_at,omitzero"`
	// Service is set only with the status_pages setting.
	Service ServiceState `json:"service,omitzero"`
}

// IsBlocked reports whether the provider still refuses work.
func (a Account) IsBlocked(now time.Time) bool {
	return a.Blocked && (a.BlockedUntil.IsZero() || now.Before(a.BlockedUntil))
}

// BlockedOutright reports a block that no full limit explains, and so no reset lifts.
func (a Account) BlockedOutright() bool { return a.Blocked && a.BlockedUntil.IsZero() }

// EverSignedIn is false for the place of a tool that this person does not use.
func (a Account) EverSignedIn() bool { return a.WasRead() || a.Status != StatusSignedOut }

// Folder is the account's first folder, which is the default one if it has that.
func (a Account) Folder() Folder {
	if len(a.Folders) == 0 {
		return Folder{}
	}
	return a.Folders[0]
}

// WorkingFolder is the one to start an agent in: the first can be signed out while another is not.
func (a Account) WorkingFolder() Folder {
	i := slices.IndexFunc(a.Folders, func(f Folder) bool { return f.Path == a.ReadFrom && f.Via == nil })
	if i >= 0 {
		return a.Folders[i]
	}
	return a.Folder()
}

// Wallet is paid use beyond the plan, in major units such as 7.63.
type Wallet struct {
	Enabled  bool     `json:"enabled"`
	Used     *float64 `json:"used"`
	Limit    *float64 `json:"limit"` // nil when uncapped
	Currency *string  `json:"currency"`
}

// Snapshot is the content of usage.json.
type Snapshot struct {
	UpdatedAt time.Time `json:"updated_at"`
	Accounts  []Account `json:"accounts"`
	// TurnedOff keeps the accounts of providers that are off, for when they are turned on again.
	TurnedOff []Account `json:"turned_off,omitempty"`
	// Installed says, by provider id, whether its tool was found. A provider that was turned off is not looked for.
	Installed map[string]bool `json:"installed,omitempty"`
}

// Advice is the account's message, with any outage and the time of the next try.
func (a Account) Advice(now time.Time) string {
	advice := a.Message
	if advice != "" && a.RetryAt.After(now) {
		advice += fmt.Sprintf(" Next try in %s.", text.Span(a.RetryAt.Sub(now)))
	}
	outage := a.Outage(now)
	if outage != "" {
		return text.Join(
			" ",
			"The provider's status page says \""+outage+"\", so a failing request may not be a limit.",
			advice,
		)
	}
	return advice
}

// WithSpendingCap makes the wallet's cap the limit of an account that has no account-wide window.
func (a Account) WithSpendingCap() Account {
	w := a.Wallet
	if len(a.WideLimits()) > 0 || w == nil || w.Used == nil || w.Limit == nil || *w.Limit <= 0 ||
		(!w.Enabled && *w.Used < *w.Limit) {
		return a
	}
	limit := Limit{
		SpendingCap: true,
		Percent:     new(roundPercent(100 * *w.Used / *w.Limit)),
		ReadAt:      a.VerifiedAt,
		Source:      SourceEndpoint,
	}
	a.Limits = append([]Limit{limit}, a.Limits...)
	return a
}

// PaysByUse reports an account with a wallet and no windows.
func (a Account) PaysByUse() bool {
	return a.Wallet != nil && a.Wallet.Enabled &&
		!slices.ContainsFunc(a.Limits, func(l Limit) bool { return !l.SpendingCap })
}
