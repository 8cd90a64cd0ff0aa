package spend

import (
	"slices"
	"strings"

	"brimline/app/usage"
)

// Resolve gives a label its present account. A request that an agent sent to some other provider's
// plan becomes that plan's. Logs do not name the key, so that goes by the agent's settings of today.
func Resolve(accounts []usage.Account, label Label) Label {
	server, found := serverOf(accounts, label)
	if !found {
		label.Account = Owner(accounts, label)
		if label.Route == RouteOther {
			label.Plan = ""
		}
		return label
	}
	label.Account = server.ID
	label.Plan = server.Provider
	label.Route = RoutePlan
	if server.APIKey {
		label.Route = RouteKey
	}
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

func serverOf(accounts []usage.Account, label Label) (server usage.Identity, found bool) {
	if label.Route != RouteOther && label.Route != RouteKey {
		return server, false
	}
	serves := func(f usage.Folder) bool {
		// Where the log names no service, another maker's model shows that the folder pointed elsewhere then.
		return f.Via != nil && f.Via.Provider == label.Source && f.Via.Serves(label.Service) &&
			FolderID(label.Source, f) == label.Folder &&
			(label.Service != "" || strings.HasPrefix(strings.ToLower(label.Model), f.Via.Models))
	}
	for _, account := range accounts {
		// The logging tool's own models, on a key, can only have come from a reseller.
		if (label.Route == RouteOther || account.APIKey) && slices.ContainsFunc(account.Folders, serves) {
			return account.Identity, true
		}
		if account.Provider == label.Plan && !account.APIKey && account.EverSignedIn() {
			server = account.Identity
			if found {
				server.ID = UnknownAccount
			}
			found = true
		}
	}
	return server, found
}
