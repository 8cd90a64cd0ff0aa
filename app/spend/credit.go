package spend

import (
	"iter"
	"slices"
	"time"

	"brimline/app/config"
	"brimline/app/usage"
)

// OtherEndpoints is credited with what an agent sent to a service that is neither its own nor local.
var OtherEndpoints = usage.ProviderInfo{ID: "other", Handle: "other", Name: "Other endpoints"}

// Credit decides which provider and account a logged request is shown under, if any.
type Credit struct {
	Catalog  usage.Catalog
	Settings config.Settings
	Accounts []usage.Account // hidden ones too
	// Plans is optional. It is a function because few answers need it.
	Plans func() PlanHistory
}

// noProvider stands in for a provider that is not in the catalog.
var noProvider usage.ProviderInfo

// providerWhere finds the first provider that is wanted. It avoids copies, as it runs for each row of a year.
func (c *Credit) providerWhere(wanted func(*usage.ProviderInfo) bool) *usage.ProviderInfo {
	for i := range c.Catalog {
		if wanted(&c.Catalog[i]) {
			return &c.Catalog[i]
		}
	}
	return &noProvider
}

// LoggedBy is the provider whose tool wrote the log.
func (c *Credit) LoggedBy(label Label) *usage.ProviderInfo {
	return c.providerWhere(func(p *usage.ProviderInfo) bool { return p.ID == label.Source })
}

// Provider is the one that served the request.
func (c *Credit) Provider(label Label) *usage.ProviderInfo {
	switch {
	case label.Route == RouteOther:
		return &OtherEndpoints
	case label.Route.OnThisMachine():
		return c.providerWhere(func(p *usage.ProviderInfo) bool { return p.OnThisMachine })
	case label.Plan != "":
		return c.providerWhere(func(p *usage.ProviderInfo) bool { return p.ID == label.Plan })
	}
	return c.LoggedBy(label)
}

// On reports whether the provider whose tool logged a request is on, and also the one that served it.
func (c *Credit) On(label Label) bool {
	on := c.Settings.Providers
	return on[c.LoggedBy(label).ID] && (label.Route == RouteOther || on[c.Provider(label).ID])
}

// Assign gives a label its present account, and reports whether it may be shown:
// its provider is on, and its account is not hidden.
func (c *Credit) Assign(label *Label) (visible bool) {
	logged := label.Account
	*label = Resolve(c.Accounts, *label)
	// Check the account as logged, so that its use stays hidden after another account has taken over its folder.
	if label.Plan == "" && c.Settings.Accounts[logged].Hidden {
		return false
	}
	if !c.On(*label) {
		return false
	}
	if label.Route.OnThisMachine() {
		credited := c.Provider(*label).ID
		i := slices.IndexFunc(c.Accounts, func(a usage.Account) bool { return a.Provider == credited })
		if i >= 0 {
			label.Account = c.Accounts[i].ID
		}
	}
	return !c.Settings.Accounts[label.Account].Hidden
}

// VisibleRows assigns the rows of the last so many days, and ranges over those that may be shown.
func (c *Credit) VisibleRows(rows iter.Seq[Row], days int, now time.Time) iter.Seq[Row] {
	from := FirstDay(now, days)
	today := DayOf(now)
	return func(yield func(Row) bool) {
		var local []Row
		for row := range rows {
			if row.Day < from || row.Day > today || !c.Assign(&row.Label) {
				continue
			}
			if row.Runtime != "" {
				local = append(local, row)
			} else if !yield(row) {
				return
			}
		}
		slices.Values(withoutOverlap(local))(yield)
	}
}

// withoutOverlap drops local use that was logged twice. An agent's request is in
// its own log and in the server's, with no shared id, so for each server and day
// only the side with more tokens counts.
func withoutOverlap(rows []Row) []Row {
	type serverDay struct {
		machine, runtime string
		day              Day
	}
	serverLead := map[serverDay]int64{}
	for _, row := range rows {
		if row.Route == RouteServer {
			serverLead[serverDay{row.Machine, row.Runtime, row.Day}] += row.Sum()
		} else {
			serverLead[serverDay{row.Machine, row.Runtime, row.Day}] -= row.Sum()
		}
	}
	return slices.DeleteFunc(rows, func(row Row) bool {
		return (row.Route == RouteServer) != (serverLead[serverDay{row.Machine, row.Runtime, row.Day}] >= 0)
	})
}
