package report

import (
	"slices"

	"brimline/app/agent"
	"brimline/app/text"
	"brimline/app/usage"
)

// servedBy is the plan of a session that does not use its folder's. It has no figures if that is no plan that is read.
func (v View) servedBy(ref usage.AccountRef) usage.NamedAccount {
	if account, ok := ref.Find(v.All); ok {
		return account
	}
	info, _ := v.Catalog.Find(ref.Provider)
	unread := usage.NamedAccount{Info: info, Name: info.Tool + " on " + text.Name(ref.Service), Account: usage.Account{
		Identity: usage.Identity{
			Provider: info.ID,
		},
		Status:  usage.StatusNotReadable,
		Message: "This session uses no plan that Brimline reads.",
	}}
	if ref.Service != agent.ServiceUnknown {
		return unread
	}
	possible := slices.DeleteFunc(
		slices.Clone(v.All),
		func(a usage.NamedAccount) bool { return !reachedBy(ref.Provider, a.Folders) },
	)
	if len(possible) == 1 {
		return possible[0]
	}
	unread.Message = "Brimline cannot tell which plan this session uses; go by that plan's own row."
	return unread
}

func reachedBy(provider string, folders []usage.Folder) bool {
	return slices.ContainsFunc(folders, func(f usage.Folder) bool { return f.Via != nil && f.Via.Provider == provider })
}

// pointsElsewhere reports that the agent in the account's folder is set up to use another plan.
func (v View) pointsElsewhere(a usage.NamedAccount) bool {
	own := a.WorkingFolder()
	return own.Via == nil && slices.ContainsFunc(v.credit.Accounts, func(other usage.Account) bool {
		return slices.ContainsFunc(other.Folders, func(f usage.Folder) bool {
			return f.Via != nil && f.Via.Selected && f.Via.Provider == a.Provider && f.Path == own.Path
		})
	})
}

// onlyServesOthers reports an account that is there only for the logs of an agent that uses other plans.
func (v View) onlyServesOthers(a usage.NamedAccount) bool {
	return a.Folder().LogsOnly || (!a.EverSignedIn() && v.pointsElsewhere(a))
}
