package usage

import (
	"cmp"
	"slices"
)

// organizationPlans are words in the names of plans that an organization pays for.
var organizationPlans = []string{"team", "business", "enterprise", "edu", "education"}

// Pool is equal for accounts between which work may be placed: "" for all personal
// plans, and another for each organization. One that has no name is its account's alone.
func (i Identity) Pool() string {
	if slices.ContainsFunc(words(i.Plan), func(word string) bool { return slices.Contains(organizationPlans, word) }) {
		return cmp.Or(i.Organization, i.ID)
	}
	return ""
}
