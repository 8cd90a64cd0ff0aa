package spend

import (
	"slices"
	"strings"
	"time"

	"brimline/app/usage"
)

// MakersOf lists the providers whose price file has the model, which may be named by its family alone: "opus".
func MakersOf(model string, catalog usage.Catalog) (providers []string) {
	family, _, _ := strings.Cut(ModelID(model), "-")
	for _, provider := range catalog {
		table, _ := ParseTable(provider.ModelPrices) // BuiltInTable reports its fault
		for id := range table.Models {
			if slices.Contains(strings.Split(id, "-"), family) {
				providers = append(providers, provider.ID)
				break
			}
		}
	}
	return providers
}

// SessionModel is the model of an account's session with that id or, failing that,
// of the one that used the most in the last hour, or the newest. It is "" with no active session.
func (c *Credit) SessionModel(sessions []Session, account, id string, now time.Time) (model string) {
	most := -1.0
	from := now.Add(-BurnWindow).UnixMilli()
	for _, session := range sessions {
		if PlanAccount(c.Accounts, session.Label) != account {
			continue
		}
		if id != "" && session.Session == id {
			return session.Model
		}
		burn := 0.0
		for _, charge := range session.Recent {
			if charge.At > from {
				burn += charge.USD
			}
		}
		if burn > most {
			model = session.Model
			most = burn
		}
	}
	return model
}

// LastDaysModel is the model that an account used the most on the last day that it was used, or "".
func (c *Credit) LastDaysModel(detail []Row, account string) string {
	var lastDay Day
	var best string
	used := map[string]float64{}
	for _, row := range detail {
		if row.Day < lastDay || PlanAccount(c.Accounts, row.Label) != account {
			continue
		}
		if row.Day > lastDay {
			lastDay = row.Day
			used = map[string]float64{}
		}
		used[row.Model] += row.USD
		if used[row.Model] >= used[best] {
			best = row.Model
		}
	}
	return best
}
