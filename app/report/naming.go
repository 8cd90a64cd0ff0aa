package report

import (
	"cmp"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"brimline/app/config"
	"brimline/app/text"
	"brimline/app/usage"
)

// Main is the plan that the verdict is about: the caller's, else the user's choice, else the first.
func (v View) Main() (usage.NamedAccount, bool) {
	if account, ok := v.callersLane(); ok {
		return account, true
	}
	for _, wanted := range []func(usage.NamedAccount) bool{
		func(l usage.NamedAccount) bool { return goesBy(l, v.Settings.Main) },
		// A provider that is on by default, but that this person does not use, is not their main plan.
		func(l usage.NamedAccount) bool {
			return l.Info.HasLimits() && l.EverSignedIn()
		},
		func(usage.NamedAccount) bool { return true },
	} {
		if account, ok := first(v.Visible, wanted); ok {
			return account, true
		}
	}
	return usage.NamedAccount{}, false
}

func (v View) callersLane() (usage.NamedAccount, bool) {
	if account, ok := v.inFolder(v.caller.Folder); ok {
		return account, true
	}
	// A client inherits other agents' variables too, so only its own counts.
	if client, err := v.Catalog.Find(v.caller.Client); err == nil {
		if folder := cmp.Or(v.caller.Folder, v.host.Getenv(client.FolderVariable)); folder != "" {
			return v.selected(client, folder)
		}
		return first(v.All, func(l usage.NamedAccount) bool { return l.Provider == client.ID })
	}
	for _, info := range v.Catalog {
		if folder := v.host.Getenv(info.FolderVariable); folder != "" {
			if account, ok := v.selected(info, folder); ok {
				return account, true
			}
		}
	}
	return usage.NamedAccount{}, false
}

// selected is the account in a folder that the caller uses. If none was read
// there it is a lane without figures: another account's verdict would mislead.
func (v View) selected(info usage.ProviderInfo, folder string) (usage.NamedAccount, bool) {
	if account, ok := v.inFolder(folder); ok || !v.Settings.Providers[info.ID] || len(v.All) == 0 {
		return account, ok
	}
	path := v.folderPath(folder)
	unread := usage.Account{
		Identity: usage.Identity{Provider: info.ID}, Folders: []usage.Folder{{Path: path}},
		Status: usage.StatusPending, Message: unknownFolderAdvice(info, path),
	}
	return usage.NamedAccount{Account: unread, Info: info, Name: info.Name + " in " + text.Printable(path, 500)}, true
}

func unknownFolderAdvice(info usage.ProviderInfo, path string) string {
	return fmt.Sprintf("Brimline knows no account in %s; add the folder to folders.%s in the settings.", text.Printable(path, 500), info.ID)
}

// inFolder finds the account, hidden or not, that is signed in to a folder.
func (v View) inFolder(folder string) (usage.NamedAccount, bool) {
	path := v.folderPath(folder)
	return first(v.All, func(l usage.NamedAccount) bool { return usage.HasFolder(l.Folders, path) })
}

func (v View) folderPath(spelling string) string {
	return v.host.Abbreviate(filepath.Clean(v.host.Expand(spelling)))
}

// Find takes a lane's id or name, an account's id or address, or any name of a provider.
func (v View) Find(name string) (usage.NamedAccount, error) {
	name = strings.TrimSpace(name)
	providerName, suffix, _ := strings.Cut(name, ":")
	info, unknown := v.Catalog.Find(providerName)
	handle := strings.TrimSuffix(info.Handle+":"+suffix, ":")
	if account, ok := first(v.Visible, func(l usage.NamedAccount) bool { return goesBy(l, name) || goesBy(l, handle) }); ok {
		return account, nil
	}
	if unknown != nil {
		return usage.NamedAccount{}, unknown
	}
	if !v.Settings.Providers[info.ID] {
		return usage.NamedAccount{}, usage.InputError(offAdvice(info))
	}
	if account, ok := first(v.Visible, func(l usage.NamedAccount) bool {
		return l.Provider == info.ID && (suffix == "" || strings.EqualFold(l.Label, suffix))
	}); ok {
		return account, nil
	}
	if own, _ := v.Only(info.ID); len(own.All) == 0 {
		return usage.NamedAccount{Account: usage.Account{Status: usage.StatusPending}, Info: info, Handle: info.Handle, Name: info.Name}, own.Ready()
	}
	var handles []string
	for _, account := range v.Visible {
		handles = append(handles, account.Handle)
	}
	return usage.NamedAccount{}, usage.InputError(fmt.Sprintf("no visible lane is called %q; the lanes are: %s", text.Name(name), strings.Join(handles, ", ")))
}

func goesBy(l usage.NamedAccount, name string) bool {
	return name != "" && slices.ContainsFunc([]string{l.Handle, l.Name, l.ID, l.Email}, func(n string) bool { return strings.EqualFold(n, name) })
}

func first(accounts []usage.NamedAccount, wanted func(usage.NamedAccount) bool) (usage.NamedAccount, bool) {
	if i := slices.IndexFunc(accounts, wanted); i >= 0 {
		return accounts[i], true
	}
	return usage.NamedAccount{}, false
}

// strayAccounts warns of settings that name no account. An id may be that of
// an account which is signed out for now, so only other text is a mistake.
func strayAccounts(settings config.Settings, catalog usage.Catalog, accounts []usage.NamedAccount) (warnings []string) {
	for _, key := range slices.Sorted(maps.Keys(settings.Accounts)) {
		meant, found := first(accounts, func(l usage.NamedAccount) bool { return goesBy(l, key) })
		switch {
		case found && meant.ID != key:
			warnings = append(warnings, fmt.Sprintf("config.json: accounts.%s is ignored; use the account's id, %s", text.Name(key), meant.ID))
		case !found && !catalog.IsAccountID(key):
			warnings = append(warnings, fmt.Sprintf("config.json: accounts.%s is ignored; `brimline accounts` shows the ids", text.Name(key)))
		}
	}
	_, found := first(accounts, func(l usage.NamedAccount) bool { return goesBy(l, settings.Main) })
	if !found && settings.Main != "" && len(accounts) > 0 && !catalog.IsAccountID(settings.Main) {
		warnings = append(warnings, fmt.Sprintf("config.json: main is ignored; no account is called %q", text.Name(settings.Main)))
	}
	return warnings[:min(len(warnings), config.MaxWarnings)]
}
