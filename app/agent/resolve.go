package agent

import (
	"fmt"
	"slices"

	"brimline/app/config"
	"brimline/app/host"
	"brimline/app/text"
	"brimline/app/usage"
)

// Directory is what a caller's account is looked up in.
type Directory struct {
	Host     host.Host
	Catalog  usage.Catalog
	Settings config.Settings
	Accounts []usage.NamedAccount
	// SignedIn is provider.CallerReader for the provider with that id.
	SignedIn func(provider string, folder usage.Folder) []string
}

// AccountOf finds the account that the caller's work goes to. If none was read for it, the result has no figures and
// says why, since another account's verdict would mislead. It reports false if the caller has no account of its own.
func (d Directory) AccountOf(c Caller) (usage.NamedAccount, bool) {
	if len(d.Accounts) == 0 {
		return usage.NamedAccount{}, false
	}
	var folders []usage.Folder
	for _, account := range d.Accounts {
		folders = append(folders, account.Folders...)
	}
	for _, ref := range c.Accounts {
		ref = throughLinks(ref, d.Host, folders)
		if ref.Service != "" {
			return d.servedBy(ref), true
		}
		// A session says what it uses. A shell's next agent will use what its folder is set up for.
		if plan, diverted := selectedAt(ref, d.Accounts); diverted && !c.IsAgent {
			return plan, true
		}
		account, found := usage.First(d.Accounts, func(a usage.NamedAccount) bool {
			return usage.HasFolder(a.Folders, ref.Folder) || (ref.Folder == "" && a.Provider == ref.Provider)
		})
		if found && !c.IsAgent {
			route := d.RouteOf(inFolder(account, ref), c)
			if route.Instead != nil {
				return *route.Instead, true
			}
		}
		if found {
			return d.signedInNow(account, ref), true
		}
		if unread, explained := d.whyUnread(ref, c.IsAgent); explained {
			return unread, true
		}
	}
	return usage.NamedAccount{}, false
}

// inFolder returns the account with the folder that the reference names as its working folder.
func inFolder(account usage.NamedAccount, ref usage.AccountRef) usage.NamedAccount {
	for _, folder := range account.Folders {
		if usage.HasFolder([]usage.Folder{folder}, ref.Folder) {
			account.ReadFrom = folder.Path
		}
	}
	return account
}

// servedBy is the plan of a session that does not use its folder's.
func (d Directory) servedBy(ref usage.AccountRef) usage.NamedAccount {
	if account, ok := ref.Find(d.Accounts); ok {
		return account
	}
	unread := d.unreadService(ref, text.Join(" ", "This session uses no plan that Brimline reads.", d.keyAdvice(ref)))
	if ref.Service != ServiceUnknown {
		return unread
	}
	possible := slices.DeleteFunc(slices.Clone(d.Accounts), func(a usage.NamedAccount) bool {
		return !HoldsKey(ref.Provider, a.Folders)
	})
	if len(possible) == 1 {
		return possible[0]
	}
	unread.Message = "Brimline cannot tell which plan this session uses; go by that plan's own row."
	return unread
}

// HoldsKey reports whether that provider's agent has the key of the plan with these folders.
func HoldsKey(provider string, folders []usage.Folder) bool {
	return slices.ContainsFunc(folders, func(f usage.Folder) bool { return f.Via != nil && f.Via.Provider == provider })
}

// signedInNow checks that the folder still holds the sign-in that was read. In a container, or just after a change
// of account, it does not.
func (d Directory) signedInNow(account usage.NamedAccount, ref usage.AccountRef) usage.NamedAccount {
	i := slices.IndexFunc(account.Folders, func(f usage.Folder) bool {
		return usage.HasFolder([]usage.Folder{f}, ref.Folder)
	})
	folder := account.Folder()
	if i >= 0 {
		folder = account.Folders[i]
	}
	if folder.Mark == "" {
		return account
	}
	names := d.SignedIn(account.Provider, folder)
	if slices.Contains(names, folder.Mark) {
		return account
	}
	named := func(a usage.NamedAccount) bool { return slices.Contains(names, a.ID) }
	if other, known := usage.First(d.Accounts, named); known {
		return other
	}
	const advice = "%s here uses a sign-in that Brimline has not read. Run `brimline refresh` where it runs."
	unread := unreadAccount(account.Info, fmt.Sprintf(advice, account.Info.Tool))
	unread.Folders = []usage.Folder{{Path: folder.Path}}
	return unread
}

// whyUnread returns a placeholder account that says why the caller's account has no reading. It reports false if the
// reference came only from a shell's variable, and says nothing about which account the user works with.
func (d Directory) whyUnread(ref usage.AccountRef, isAgent bool) (usage.NamedAccount, bool) {
	info, err := d.Catalog.Find(ref.Provider)
	unread := unreadAccount(info, "")
	unread.Folders = []usage.Folder{{Path: ref.Folder}}
	switch {
	case err != nil:
		return unread, false
	case !d.Settings.Providers[info.ID]:
		unread.Message = info.OffAdvice()
	case ref.Folder != "":
		unread.Name += " in " + text.Printable(ref.Folder, 500)
		unread.Message = info.FolderAdvice(ref.Folder)
		return unread, true
	}
	return unread, isAgent
}

func unreadAccount(info usage.ProviderInfo, message string) usage.NamedAccount {
	account := usage.Account{Identity: usage.Identity{Provider: info.ID}, Status: usage.StatusPending, Message: message}
	return usage.NamedAccount{Account: account, Info: info, Name: info.Name}
}
