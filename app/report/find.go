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
	candidates := slices.DeleteFunc(slices.Clone(v.Visible), func(a usage.NamedAccount) bool {
		return v.notInstalled[a.Provider] && !a.Imported()
	})
	if chosen, ok := usage.First(candidates, func(a usage.NamedAccount) bool { return a.GoesBy(v.Settings.Main) }); ok {
		return chosen, true
	}
	for _, wanted := range []func(usage.NamedAccount) bool{
		func(a usage.NamedAccount) bool {
			return a.Info.HasLimits() && a.Status != usage.StatusNotReadable && a.EverSignedIn() && !a.OnlyElsewhere()
		},
		usage.NamedAccount.OnlyElsewhere,
		func(usage.NamedAccount) bool { return true },
	} {
		account, ok := usage.First(candidates, wanted)
		if !ok {
			continue
		}
		return v.usedFrom(account), true
	}
	return usage.NamedAccount{}, false
}

// usedFrom is the plan that an agent in the account's folder would use, unless the view leaves that plan out.
func (v View) usedFrom(account usage.NamedAccount) usage.NamedAccount {
	instead := v.Route(account).Instead
	switch {
	case instead == nil:
		return account
	case instead.ID == "":
		return *instead
	}
	if plan, found := usage.WithID(v.All, instead.ID); found {
		return plan
	}
	return account
}

// callersAccount reports false if the caller has none, or the view was narrowed to another provider.
func (v View) callersAccount() (usage.NamedAccount, bool) {
	own := v.Caller.Account
	switch {
	case own == nil:
		return usage.NamedAccount{}, false
	case own.ID == "":
		return *own, len(v.All) > 0 && slices.Contains(v.Catalog.IDs(), own.Provider)
	}
	return usage.WithID(v.All, own.ID)
}

// Find takes an account's handle, name, id or address, or any name of a provider.
func (v View) Find(name string) (usage.NamedAccount, error) {
	name = strings.TrimSpace(name)
	providerName, suffix, _ := strings.Cut(name, ":")
	info, unknown := v.Catalog.Find(providerName)
	handle := strings.TrimSuffix(info.Handle+":"+suffix, ":")
	named := func(a usage.NamedAccount) bool { return a.GoesBy(name) || a.GoesBy(handle) }
	if account, ok := usage.First(v.Visible, named); ok {
		return account, nil
	}
	if unknown != nil {
		return usage.NamedAccount{}, unknown
	}
	if !v.Settings.Providers[info.ID] {
		return usage.NamedAccount{}, usage.InputError(info.OffAdvice())
	}
	labelled := func(a usage.NamedAccount) bool {
		return a.Provider == info.ID && (suffix == "" || strings.EqualFold(a.Label, suffix))
	}
	if account, ok := usage.First(v.Visible, labelled); ok {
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
	const unknownPlan = "no visible plan is called %q; the plans are: %s"
	message := fmt.Sprintf(unknownPlan, text.Name(name), strings.Join(handles, ", "))
	return usage.NamedAccount{}, usage.InputError(message)
}
