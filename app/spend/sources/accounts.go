package sources

import (
	"cmp"
	"context"
	"slices"
	"time"

	"brimline/app/config"
	"brimline/app/provider"
	"brimline/app/text"
	"brimline/app/usage"
)

// statusWords stand in for an account's own message, which an export leaves out because it can hold a path.
var statusWords = map[usage.Status]string{
	usage.StatusPending:       "has not been read yet",
	usage.StatusExpired:       "is idle",
	usage.StatusReconnect:     "must be signed in again",
	usage.StatusSignedOut:     "is signed out",
	usage.StatusUnavailable:   "could not be read",
	usage.StatusFormatChanged: "could not be read",
	usage.StatusNotReadable:   "has no limits that can be read",
}

// Join merges the sources' figures for one provider into the accounts that are signed in here, and returns the
// accounts that only the sources know. A source can raise a figure that was read here. It can start the next window
// only once this machine has no current figure.
func Join(local []*usage.Account, providerID string, states []State, now time.Time) (imported []*usage.Account) {
	for _, account := range local {
		account.Sources = nil
	}
	for _, state := range states {
		for _, theirs := range state.Accounts {
			if theirs.Provider != providerID {
				continue
			}
			all := slices.Concat(local, imported)
			i := slices.IndexFunc(all, func(a *usage.Account) bool { return a.HasID(theirs.ID) })
			if i < 0 {
				i = len(all)
				all = append(all, &usage.Account{Identity: theirs.Identity})
				imported = append(imported, all[i])
			}
			account := all[i]
			for _, l := range theirs.Limits {
				*account = account.Merge(usage.Reading{Source: l.Source, At: l.ReadAt, Limits: []usage.Limit{l}}, now)
			}
			account.Sources = append(account.Sources, state.Name)
			if account.Imported() && account.Status != usage.StatusOK {
				theirs.describe(account, state, now)
			}
			theirs.updateSpendingCap(account, now)
		}
	}
	return imported
}

// updateSpendingCap gives an account with no windows the source's newer wallet, from which its cap is worked out.
// As with a window, a current figure is only ever raised.
func (a Account) updateSpendingCap(account *usage.Account, now time.Time) {
	if a.Wallet == nil || a.Wallet.Used == nil || len(account.WideLimits()) > 0 {
		return
	}
	own := account.Wallet
	current := own != nil && own.Used != nil && !(usage.Limit{ReadAt: account.VerifiedAt}).Stale(now)
	if a.VerifiedAt.After(account.VerifiedAt) && (!current || *a.Wallet.Used > *own.Used) {
		account.Wallet = a.Wallet
		account.VerifiedAt = a.VerifiedAt
	}
}

// describe gives an account that is not signed in here the state that it has at the source.
func (a Account) describe(account *usage.Account, state State, now time.Time) {
	account.Folders = []usage.Folder{}
	account.Wallet = a.Wallet
	account.Blocked = a.Blocked
	account.BlockedUntil = a.BlockedUntil
	if len(account.Limits) == 0 && a.Wallet != nil {
		account.VerifiedAt = a.VerifiedAt
	}
	account.Status = a.Status
	account.Message = a.Message
	switch {
	case state.Problem != "":
		account.Status = usage.StatusUnavailable
		account.Message = state.Trouble(now)
	case a.Status != usage.StatusOK:
		account.Message = cmp.Or(a.Message, "On "+state.Name+", this account "+statusWords[a.Status]+".")
	case state.Cursor != "":
		account.Message = "Signed in only on " + state.Name + "."
	}
}

// PlugInInfo describes a provider that only a source knows.
func PlugInInfo(id string) usage.ProviderInfo {
	return usage.ProviderInfo{
		ID:          id,
		Handle:      id,
		Name:        text.Capital(id),
		Tool:        text.Capital(id),
		OnByDefault: true,
		PlugIn:      true,
		Windows: []usage.Window{
			usage.WindowSession,
			usage.WindowDay,
			usage.WindowWeek,
			usage.WindowMonth,
			usage.WindowPeriod,
		},
	}
}

// plugIn is a provider that only a source knows. It has no sign-in here.
type plugIn string

func (p plugIn) Info() usage.ProviderInfo                                 { return PlugInInfo(string(p)) }
func (plugIn) Installed() bool                                            { return true }
func (plugIn) SignIns(context.Context, config.Settings) []provider.SignIn { return nil }

// WithPlugIns lists the plug-ins' providers after the built-in ones.
func WithPlugIns(builtIn provider.List) provider.List {
	return func(settings config.Settings) []provider.Provider {
		all := slices.Clip(builtIn(settings))
		for _, id := range settings.PlugIns {
			all = append(all, plugIn(id))
		}
		return all
	}
}
