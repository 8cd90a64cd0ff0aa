package config

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"brimline/app/jsonc"
	"brimline/app/text"
	"brimline/app/usage"
)

// NameAccounts names the accounts of the providers that are on, in the catalog's
// order. Hidden ones are included, so that hiding one renames no other.
func (s Settings) NameAccounts(catalog usage.Catalog, accounts []usage.Account) []usage.NamedAccount {
	var named []usage.NamedAccount
	for _, info := range catalog {
		for _, account := range accounts {
			if account.Provider == info.ID && s.Providers[info.ID] {
				chosen := s.Accounts[account.ID]
				account = account.WithSpendingCap()
				account.Limits = s.Preferences().Applied(account.Limits)
				if account.Former() {
					chosen.Hidden = true
					chosen.Label = cmp.Or(chosen.Label, "earlier key")
				}
				named = append(named, usage.NamedAccount{
					Account:  account,
					Info:     info,
					Label:    chosen.Label,
					Hidden:   chosen.Hidden,
					Keep:     chosen.Keep,
					KeepWeek: chosen.KeepWeek,
				})
			}
		}
	}
	usage.NameAccounts(named)
	return named
}

// Undecided reports a provider that is off only because the user has not chosen yet.
func (s Settings) Undecided(provider string) bool {
	return !s.Providers[provider] && !s.Decided[provider]
}

// TurnedOff reports whether config.json turns the provider off.
func (s Settings) TurnedOff(provider string) bool {
	return !s.Providers[provider] && s.Decided[provider]
}

// Visible leaves out the hidden accounts.
func Visible(accounts []usage.NamedAccount) []usage.NamedAccount {
	return slices.DeleteFunc(slices.Clone(accounts), func(a usage.NamedAccount) bool { return a.Hidden })
}

// StrayAccounts warns of settings that name no account. An id may be that of
// an account which is signed out for now, so only other text is a mistake.
func (s Settings) StrayAccounts(catalog usage.Catalog, accounts []usage.NamedAccount) (warnings []string) {
	for _, key := range slices.Sorted(maps.Keys(s.Accounts)) {
		meant, found := usage.First(accounts, func(a usage.NamedAccount) bool { return a.GoesBy(key) })
		switch {
		case found && meant.ID != key:
			const warning = "config.json: accounts.%s is ignored; use the account's id, %s"
			warnings = append(warnings, fmt.Sprintf(warning, text.Name(key), meant.ID))
		case !found && !catalog.IsAccountID(key):
			const warning = "config.json: accounts.%s is ignored; `brimline accounts` shows the ids"
			warnings = append(warnings, fmt.Sprintf(warning, text.Name(key)))
		}
	}
	check := func(what, name string) {
		_, found := usage.First(accounts, func(a usage.NamedAccount) bool { return a.GoesBy(name) })
		if !found && name != "" && len(accounts) > 0 && !catalog.IsAccountID(name) {
			const warning = "config.json: %s is ignored; no account is called %q"
			warnings = append(warnings, fmt.Sprintf(warning, what, text.Name(name)))
		}
	}
	check("main", s.Main)
	for _, name := range s.Pinned {
		check("an entry of pinned", name)
	}
	return warnings[:min(len(warnings), jsonc.MaxWarnings)]
}
