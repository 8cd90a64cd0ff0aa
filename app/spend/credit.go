package spend

import (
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
}

func (c Credit) providerWhere(wanted func(usage.ProviderInfo) bool) usage.ProviderInfo {
	if i := slices.IndexFunc(c.Catalog, wanted); i >= 0 {
		return c.Catalog[i]
	}
	return usage.ProviderInfo{}
}

// LoggedBy is the provider whose tool wrote the log.
func (c Credit) LoggedBy(label Label) usage.ProviderInfo {
	return c.providerWhere(func(p usage.ProviderInfo) bool { return p.ID == label.Source })
}

// Provider is the one that served the request.
func (c Credit) Provider(label Label) usage.ProviderInfo {
	switch {
	case label.Route == RouteOther:
		return OtherEndpoints
	case label.Route.OnThisMachine():
		return c.providerWhere(func(p usage.ProviderInfo) bool { return p.OnThisMachine })
	case label.Plan != "":
		return c.providerWhere(func(p usage.ProviderInfo) bool { return p.ID == label.Plan })
	}
	return c.LoggedBy(label)
}

// Assign gives a label its present account, and reports whether it may be shown:
// its provider is on, and its account is not hidden.
func (c Credit) Assign(label *Label) (visible bool) {
	logged := label.Account
	if *label = Resolve(c.Accounts, *label); label.Plan == "" && c.Settings.Accounts[logged].Hidden { // also once someone else has its folder
		return false
	}
	credited := c.Provider(*label).ID
	if !c.Settings.Providers[label.Source] || c.LoggedBy(*label).ID == "" || (label.Route != RouteOther && !c.Settings.Providers[credited]) {
		return false
	}
	if i := slices.IndexFunc(c.Accounts, func(a usage.Account) bool { return a.Provider == credited }); i >= 0 && label.Route.OnThisMachine() {
		label.Account = c.Accounts[i].ID
	}
	return !c.Settings.Accounts[label.Account].Hidden
}

// VisibleRows assigns the rows of the last so many days, and keeps those that may be shown.
func (c Credit) VisibleRows(rows []Row, days int, now time.Time) []Row {
	from, today := FirstDay(now, days), DayOf(now)
	visible := make([]Row, 0, len(rows))
	for _, row := range rows {
		if row.Day >= from && row.Day <= today && c.Assign(&row.Label) {
			visible = append(visible, row)
		}
	}
	return WithoutOverlap(visible)
}

// PlanPrice is what an account costs a month, and whether the user said so.
func (c Credit) PlanPrice(account usage.NamedAccount) (usd *float64, byUser bool) {
	if chosen := c.Settings.Accounts[account.ID].PlanUSD; chosen != nil {
		return chosen, true
	}
	if price, known := account.Info.PlanPrices[account.Plan]; known && !account.APIKey {
		return &price, false
	}
	return nil, false
}

// Worth counts every priced account of a provider that has logs, since an idle
// one is paid for too, and one that shares another's logs has none of its own.
func (c Credit) Worth(accounts []usage.NamedAccount, rows []Row, today Day) (worth Worth) {
	for _, account := range accounts {
		if usd, _ := c.PlanPrice(account); usd != nil && *usd > 0 {
			own := slices.DeleteFunc(slices.Clone(rows), func(r Row) bool { return r.Account != account.ID || r.Route != RoutePlan })
			worth.Add(Worth{MonthlyUSD: *usd, Used: PeriodTotalsOf(own, today)})
		}
	}
	if worth.Used.Month.USD == 0 {
		return Worth{}
	}
	return worth
}
