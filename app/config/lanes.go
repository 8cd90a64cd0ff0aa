package config

import (
	"slices"

	"brimline/app/usage"
)

// Lanes names the accounts of the providers that are on, in the catalog's
// order. Hidden ones are included, so that hiding one renames no other.
func (s Settings) Lanes(catalog usage.Catalog, accounts []usage.Account) []usage.Lane {
	var lanes []usage.Lane
	for _, info := range catalog {
		for _, account := range accounts {
			if account.Provider == info.ID && s.Providers[info.ID] {
				chosen := s.Accounts[account.ID]
				lanes = append(lanes, usage.Lane{Account: account, Info: info, Label: chosen.Label, Hidden: chosen.Hidden})
			}
		}
	}
	usage.NameLanes(lanes)
	return lanes
}

// Visible leaves out the hidden lanes.
func Visible(lanes []usage.Lane) []usage.Lane {
	return slices.DeleteFunc(slices.Clone(lanes), func(l usage.Lane) bool { return l.Hidden })
}
