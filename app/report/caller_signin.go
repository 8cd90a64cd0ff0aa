package report

import (
	"fmt"
	"slices"

	"brimline/app/usage"
)

// WithCallersSignIn checks that the caller's folder still holds the sign-in that was read.
// signedIn is provider.CallerReader for the provider with that id.
func (v View) WithCallersSignIn(signedIn func(provider string, folder usage.Folder) []string) View {
	account, found := v.callersAccount()
	folder := account.Folder()
	for _, f := range account.Folders {
		if slices.ContainsFunc(
			v.caller.Accounts,
			func(ref usage.AccountRef) bool { return usage.HasFolder([]usage.Folder{f}, ref.Folder) },
		) {
			folder = f
		}
	}
	elsewhere := slices.ContainsFunc(v.caller.Accounts, func(ref usage.AccountRef) bool { return ref.Service != "" })
	if !found || folder.Mark == "" || elsewhere {
		return v
	}
	names := signedIn(account.Provider, folder)
	if slices.Contains(names, folder.Mark) {
		return v
	}
	v.actualCaller = &usage.NamedAccount{Info: account.Info, Name: account.Info.Name, Account: usage.Account{
		Identity: usage.Identity{
			Provider: account.Provider,
		},
		Folders: []usage.Folder{{Path: folder.Path}},
		Status:  usage.StatusPending,
		Message: fmt.Sprintf(
			"%s here uses a sign-in that Brimline has not read. Run `brimline refresh` where it runs.",
			account.Info.Tool,
		),
	}}
	i := slices.IndexFunc(v.All, func(a usage.NamedAccount) bool { return slices.Contains(names, a.ID) })
	if i >= 0 {
		v.actualCaller = &v.All[i]
	}
	return v
}
