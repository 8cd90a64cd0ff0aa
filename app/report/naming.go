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
func (v View) Main() (usage.Lane, bool) {
	if lane, ok := v.callersLane(); ok {
		return lane, true
	}
	for _, wanted := range []func(usage.Lane) bool{
		func(l usage.Lane) bool { return goesBy(l, v.Settings.Main) },
		// A provider that is on by default, but that this person does not use, is not their main plan.
		func(l usage.Lane) bool {
			return l.Info.HasLimits() && l.EverSignedIn()
		},
		func(usage.Lane) bool { return true },
	} {
		if lane, ok := first(v.Lanes, wanted); ok {
			return lane, true
		}
	}
	return usage.Lane{}, false
}

func (v View) callersLane() (usage.Lane, bool) {
	if lane, ok := v.inFolder(v.caller.Folder); ok {
		return lane, true
	}
	// A client inherits other agents' variables too, so only its own counts.
	if client, err := v.Catalog.Find(v.caller.Client); err == nil {
		if folder := cmp.Or(v.caller.Folder, v.host.Getenv(client.FolderVariable)); folder != "" {
			return v.selected(client, folder)
		}
		return first(v.All, func(l usage.Lane) bool { return l.Provider == client.ID })
	}
	for _, info := range v.Catalog {
		if folder := v.host.Getenv(info.FolderVariable); folder != "" {
			if lane, ok := v.selected(info, folder); ok {
				return lane, true
			}
		}
	}
	return usage.Lane{}, false
}

// selected is the account in a folder that the caller uses. If none was read
// there it is a lane without figures: another account's verdict would mislead.
func (v View) selected(info usage.Provider, folder string) (usage.Lane, bool) {
	if lane, ok := v.inFolder(folder); ok || !v.Settings.Providers[info.ID] || len(v.All) == 0 {
		return lane, ok
	}
	path := v.folderPath(folder)
	unread := usage.Account{
		Identity: usage.Identity{Provider: info.ID}, Folders: []usage.Folder{{Path: path}},
		Status: usage.StatusPending, Message: unknownFolderAdvice(info, path),
	}
	return usage.Lane{Account: unread, Info: info, Name: info.Name + " in " + text.Printable(path, 500)}, true
}

func unknownFolderAdvice(info usage.Provider, path string) string {
	return fmt.Sprintf("Brimline knows no account in %s; add the folder to folders.%s in the settings.", text.Printable(path, 500), info.ID)
}

// inFolder finds the account, hidden or not, that is signed in to a folder.
func (v View) inFolder(folder string) (usage.Lane, bool) {
	path := v.folderPath(folder)
	return first(v.All, func(l usage.Lane) bool { return usage.HasFolder(l.Folders, path) })
}

func (v View) folderPath(spelling string) string {
	return v.host.Abbreviate(filepath.Clean(v.host.Expand(spelling)))
}

// Find takes a lane's id or name, an account's id or address, or any name of a provider.
func (v View) Find(name string) (usage.Lane, error) {
	name = strings.TrimSpace(name)
	providerName, suffix, _ := strings.Cut(name, ":")
	info, unknown := v.Catalog.Find(providerName)
	handle := strings.TrimSuffix(info.Lane+":"+suffix, ":")
	if lane, ok := first(v.Lanes, func(l usage.Lane) bool { return goesBy(l, name) || goesBy(l, handle) }); ok {
		return lane, nil
	}
	if unknown != nil {
		return usage.Lane{}, unknown
	}
	if !v.Settings.Providers[info.ID] {
		return usage.Lane{}, usage.InputError(offAdvice(info))
	}
	if lane, ok := first(v.Lanes, func(l usage.Lane) bool {
		return l.Provider == info.ID && (suffix == "" || strings.EqualFold(l.Label, suffix))
	}); ok {
		return lane, nil
	}
	if own, _ := v.Only(info.ID); len(own.All) == 0 {
		return usage.Lane{Account: usage.Account{Status: usage.StatusPending}, Info: info, Handle: info.Lane, Name: info.Name}, own.Ready()
	}
	var handles []string
	for _, lane := range v.Lanes {
		handles = append(handles, lane.Handle)
	}
	return usage.Lane{}, usage.InputError(fmt.Sprintf("no visible lane is called %q; the lanes are: %s", text.Name(name), strings.Join(handles, ", ")))
}

func goesBy(l usage.Lane, name string) bool {
	return name != "" && slices.ContainsFunc([]string{l.Handle, l.Name, l.ID, l.Email}, func(n string) bool { return strings.EqualFold(n, name) })
}

func first(lanes []usage.Lane, wanted func(usage.Lane) bool) (usage.Lane, bool) {
	if i := slices.IndexFunc(lanes, wanted); i >= 0 {
		return lanes[i], true
	}
	return usage.Lane{}, false
}

// strayAccounts warns of settings that name no account. An id may be that of
// an account which is signed out for now, so only other text is a mistake.
func strayAccounts(settings config.Settings, catalog usage.Catalog, lanes []usage.Lane) (warnings []string) {
	for _, key := range slices.Sorted(maps.Keys(settings.Accounts)) {
		meant, found := first(lanes, func(l usage.Lane) bool { return goesBy(l, key) })
		switch {
		case found && meant.ID != key:
			warnings = append(warnings, fmt.Sprintf("config.json: accounts.%s is ignored; use the account's id, %s", text.Name(key), meant.ID))
		case !found && !catalog.IsAccountID(key):
			warnings = append(warnings, fmt.Sprintf("config.json: accounts.%s is ignored; `brimline accounts` shows the ids", text.Name(key)))
		}
	}
	_, found := first(lanes, func(l usage.Lane) bool { return goesBy(l, settings.Main) })
	if !found && settings.Main != "" && len(lanes) > 0 && !catalog.IsAccountID(settings.Main) {
		warnings = append(warnings, fmt.Sprintf("config.json: main is ignored; no account is called %q", text.Name(settings.Main)))
	}
	return warnings[:min(len(warnings), config.MaxWarnings)]
}
