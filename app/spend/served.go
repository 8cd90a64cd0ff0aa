package spend

import (
	"math"
	"slices"
	"strings"

	"brimline/app/usage"
)

// Settled reports that a request went to another provider's plan, and that the account which served it is recorded.
// No later change to an agent's settings moves it.
func (l *Label) Settled() bool { return l.Plan != "" && (l.Route == RoutePlan || l.Route == RouteKey) }

// Settle records which account served a request that an agent sent to another provider's plan at some time, in Unix
// milliseconds. Logs do not name the key, so this goes by the keys that the agent's settings have or lately had.
// A label whose server is not known stays as it is.
func Settle(accounts []usage.Account, label Label, at int64) Label {
	server, found := serverOf(accounts, label, at)
	if !found || server.ID == UnknownAccount {
		return label
	}
	label.Guessed = false // the guess was about the folder's sign-in, which no longer decides the account
	return servedBy(server, label)
}

// Resolve gives a label its present account.
func Resolve(accounts []usage.Account, label Label) Label {
	server, found := serverOf(accounts, label, 0)
	switch {
	case found:
		return servedBy(server, label)
	case label.Settled():
		label.Account = settledOwner(accounts, label)
		return label
	case label.Route == RouteOther:
		label.Plan = ""
	}
	label.Account = Owner(accounts, label)
	return label
}

// PlanAccount is the id of the account whose plan a request used, or "" if it used none or that is unknown.
func PlanAccount(accounts []usage.Account, label Label) string {
	label = Resolve(accounts, label)
	if label.Route != RoutePlan || label.Account == UnknownAccount {
		return ""
	}
	return label.Account
}

func servedBy(server usage.Identity, label Label) Label {
	label.Account = server.ID
	label.Plan = server.Provider
	label.Route = RoutePlan
	if server.APIKey {
		label.Route = RouteKey
	}
	return label
}

// settledOwner is the recorded account. Where only a folder was recorded, because Brimline could not see the key, it is
// the account that has since been found there.
func settledOwner(accounts []usage.Account, label Label) string {
	for i := range accounts { // by index, since an account is large to copy for each of a year's rows
		account := &accounts[i]
		if account.Provider != label.Plan {
			continue
		}
		standsFor := func(f usage.Folder) bool { return FolderID(label.Plan, f) == label.Account }
		if account.HasID(label.Account) || (label.Machine == "" && slices.ContainsFunc(account.Folders, standsFor)) {
			return account.ID
		}
	}
	return label.Account
}

// serverOf finds the account behind a request that is not yet settled.
func serverOf(accounts []usage.Account, label Label, at int64) (server usage.Identity, found bool) {
	if (label.Route != RouteOther && label.Route != RouteKey) || label.Settled() {
		return server, false
	}
	server, found = keyHolder(accounts, label, at)
	if found {
		return server, true
	}
	// The log may name the plan. That is enough while the plan has only one account.
	for _, account := range accounts {
		if account.Provider == label.Plan && !account.APIKey && account.EverSignedIn() && !account.Former() {
			server = account.Identity
			if found {
				server.ID = UnknownAccount
			}
			found = true
		}
	}
	return server, found
}

// keyHolder finds the account whose key the agent had at that time. If the agent had no key then, the request came
// from a session that was still running with the last one.
func keyHolder(accounts []usage.Account, label Label, at int64) (holder usage.Identity, found bool) {
	var holderEnd int64
	for i := range accounts {
		account := &accounts[i]
		// The logging tool's own models, on a key, can only have come from a reseller.
		if label.Route == RouteKey && !account.APIKey {
			continue
		}
		for _, folder := range account.Folders {
			if !keyServes(folder, label) {
				continue
			}
			end := int64(math.MaxInt64)
			if folder.Former() {
				end = folder.Via.Until.UnixMilli()
			}
			// Prefer the first key that ended after the request. Failing that, take the last that ended before it.
			endsSooner := end > at && end < holderEnd
			endsLater := holderEnd <= at && end > holderEnd
			if !found || endsSooner || endsLater {
				holder = account.Identity
				holderEnd = end
				found = true
			}
		}
	}
	return holder, found
}

func keyServes(folder usage.Folder, label Label) bool {
	via := folder.Via
	if via == nil || via.Provider != label.Source || FolderID(label.Source, folder) != label.Folder {
		return false
	}
	if label.Service != "" {
		return via.Serves(label.Service)
	}
	// Where the log names no service, another maker's model shows that the folder pointed elsewhere then.
	return (via.Selected || via.WasSelected) && strings.HasPrefix(strings.ToLower(label.Model), via.Models)
}
