package config

import (
	"slices"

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
				named = append(named, usage.NamedAccount{Account: account, Info: info, Label: chosen.Label, Hidden: chosen.Hidden})
			}
		}
	}
	usage.NameAccounts(named)
	return named
}

// Visible leaves out the hidden lanes.
func Visible(accounts []usage.NamedAccount) []usage.NamedAccount {
	return slices.DeleteFunc(slices.Clone(accounts), func(l usage.NamedAccount) bool { return l.Hidden })
}
