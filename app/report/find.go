package report

import (
	"fmt"
	"slices"
	"strings"

	"brimline/app/text"
	"brimline/app/usage"
)

// Main is the plan that the verdict is about: the caller's, else the user's choice,
// else the first that is in use. It is never one whose tool is not installed.
func (v View) Main() (usage.NamedAccount, bool) {
	if account, ok := v.callersAccount(); ok {
		return account, true
	}
	candidates := slices.DeleteFunc(
		slices.Clone(v.Visible),
		func(a usage.NamedAccount) bool { return v.notInstalled[a.Provider] && !a.Imported() },
	)
	for _, wanted := range []func(usage.NamedAccount) bool{
		func(a usage.NamedAccount) bool { return a.GoesBy(v.Settings.Main) },
		func(a usage.NamedAccount) bool {
			return a.Info.HasLimits() && a.Status != usage.StatusNotReadable && a.EverSignedIn() && !a.OnlyElsewhere()
		},
		usage.NamedAccount.OnlyElsewhere,
		func(usage.NamedAccount) bool { return true },
	} {
		if account, ok := usage.First(candidates, wanted); ok {
			return account, true
		}
	}
	return usage.NamedAccount{}, false
}

// callersAccount has no figures if none were read for the caller, since another account's verdict would mislead.
func (v View) callersAccount() (usage.NamedAccount, bool) {
	if v.actualCaller != nil {
		return *v.actualCaller, true
	}
	for _, ref := range v.caller.Accounts {
		if ref.Service != "" && len(v.All) > 0 {
			return v.servedBy(ref), true
		}
		if account, ok := usage.First(v.All, func(a usage.NamedAccount) bool {
			return usage.HasFolder(a.Folders, ref.Folder) || (ref.Folder == "" && a.Provider == ref.Provider)
		}); ok {
			return account, true
		}
		info, err := v.Catalog.Find(ref.Provider)
		unread := usage.NamedAccount{Info: info, Name: info.Name, Account: usage.Account{
			Identity: usage.Identity{
				Provider: info.ID,
			},
			Folders: []usage.Folder{{Path: ref.Folder}},
			Status:  usage.StatusPending,
		}}
		on := v.Settings.Providers[info.ID]
		switch {
		case err != nil || len(v.All) == 0:
		case !on && v.caller.IsAgent:
			unread.Message = offAdvice(info)
			return unread, true
		case on && ref.Folder != "":
			unread.Name, unread.Message = info.Name+" in "+text.Printable(ref.Folder, 500), unknownFolderAdvice(
				info,
				ref.Folder,
			)
			return unread, true
		case on && v.caller.IsAgent:
			return unread, true
		}
	}
	return usage.NamedAccount{}, false
}

func unknownFolderAdvice(info usage.ProviderInfo, path string) string {
	return fmt.Sprintf(
		"Brimline knows no account in %s; add the folder to folders.%s in the settings.",
		text.Printable(path, 500),
		info.ID,
	)
}

// Find takes an account's handle, name, id or address, or any name of a provider.
func (v View) Find(name string) (usage.NamedAccount, error) {
	name = strings.TrimSpace(name)
	providerName, suffix, _ := strings.Cut(name, ":")
	info, unknown := v.Catalog.Find(providerName)
	handle := strings.TrimSuffix(info.Handle+":"+suffix, ":")
	if account, ok := usage.First(
		v.Visible,
		func(a usage.NamedAccount) bool { return a.GoesBy(name) || a.GoesBy(handle) },
	); ok {
		return account, nil
	}
	if unknown != nil {
		return usage.NamedAccount{}, unknown
	}
	if !v.Settings.Providers[info.ID] {
		return usage.NamedAccount{}, usage.InputError(offAdvice(info))
	}
	if account, ok := usage.First(v.Visible, func(l usage.NamedAccount) bool {
		return l.Provider == info.ID && (suffix == "" || strings.EqualFold(l.Label, suffix))
	}); ok {
		return account, nil
	}
	own, _ := v.Only(info.ID)
	if len(own.All) == 0 {
		return usage.NamedAccount{
			Account: usage.Account{Status: usage.StatusPending},
			Info:    info,
			Handle:  info.Handle,
			Name:    info.Name,
		}, own.Ready()
	}
	var handles []string
	for _, account := range v.Visible {
		handles = append(handles, account.Handle)
	}
	return usage.NamedAccount{}, usage.InputError(
		fmt.Sprintf("no visible plan is called %q; the plans are: %s", text.Name(name), strings.Join(handles, ", ")),
	)
}
