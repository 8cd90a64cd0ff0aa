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
		Identity: usage.Identity{Provider: info.ID}, Status: usage.StatusNotReadable, Message: "This session uses no plan that Brimline reads.",
	}}
	if ref.Service != agent.ServiceUnknown {
		return unread
	}
	possible := slices.DeleteFunc(slices.Clone(v.All), func(a usage.NamedAccount) bool { return !reachedBy(ref.Provider, a.Folders) })
	if len(possible) == 1 {
		return possible[0]
	}
	unread.Message = "Brimline cannot tell which plan this session uses; go by that plan's own row."
	return unread
}

func reachedBy(provider string, folders []usage.Folder) bool {
	return slices.ContainsFunc(folders, func(f usage.Folder) bool { return f.Via != nil && f.Via.Provider == provider })
}

// onlyServesOthers reports an agent's account that nobody signed in to, in a folder that is set up for another plan.
func (v View) onlyServesOthers(a usage.NamedAccount) bool {
	unused := !a.EverSignedIn() || (!a.WasRead() && a.Status == usage.StatusNotReadable)
	return unused && slices.ContainsFunc(v.All, func(other usage.NamedAccount) bool {
		return other.ID != a.ID && slices.ContainsFunc(other.Folders, func(f usage.Folder) bool {
			return f.Via != nil && f.Via.Provider == a.Provider && f.Path == a.Folder().Path && (f.Via.Selected || a.Info.FolderVariable == "")
		})
	})
}
