package spend

import (
	"cmp"
	"slices"
	"time"

	"brimline/app/usage"
)

// PlanSpell is a stretch of time for which an account had one plan. It lasts until the next begins.
type PlanSpell struct {
	Plan  string    `json:"plan"`
	Since time.Time `json:"since"` // when Brimline first saw it
	// MonthlyUSD is the price that the user last set while the account had that plan, if any.
	MonthlyUSD *float64 `json:"monthly_usd,omitempty"`
}

// PlanHistory has each account's plans, oldest first, by account id. The first also stands for all earlier time.
type PlanHistory map[string][]PlanSpell

// Note records an account's plan and the user's price for it, and reports whether that changed anything.
func (h PlanHistory) Note(account usage.Account, monthlyUSD *float64, now time.Time) (changed bool) {
	// Until the first reading, the plan is only the one that a token names, which may be out of date.
	if account.Plan == "" || account.Status == usage.StatusPending {
		return false
	}
	spells := h[account.ID]
	if len(spells) == 0 || spells[len(spells)-1].Plan != account.Plan {
		h[account.ID] = append(spells, PlanSpell{Plan: account.Plan, Since: now.UTC(), MonthlyUSD: monthlyUSD})
		return true
	}
	last := &spells[len(spells)-1]
	none := new(-1.0)
	changed = *cmp.Or(last.MonthlyUSD, none) != *cmp.Or(monthlyUSD, none)
	last.MonthlyUSD = monthlyUSD
	return changed
}

// earlierPlan is the plan that an account had at the end of a local day, unless that is its present one.
func (h PlanHistory) earlierPlan(account usage.Account, day Day, now time.Time) (spell PlanSpell, earlier bool) {
	spells := h[account.ID]
	if day >= DayOf(now) || len(spells) == 0 {
		return spell, false
	}
	begunLater := func(s PlanSpell) bool { return DayOf(s.Since.In(now.Location())) > day }
	i := len(spells) - 1
	next := slices.IndexFunc(spells, begunLater)
	if next >= 0 {
		i = max(next-1, 0)
	}
	return spells[i], i < len(spells)-1 || spells[i].Plan != account.Plan
}

// PlanPrice is what an account costs a month now, and whether the user said so.
func (c *Credit) PlanPrice(account usage.NamedAccount) (usd *float64, byUser bool) {
	chosen := c.Settings.Accounts[account.ID].PlanUSD
	if chosen != nil {
		return chosen, true
	}
	return listPrice(account, account.Plan), false
}

func listPrice(account usage.NamedAccount, plan string) *float64 {
	price, known := account.Info.PlanPrices[plan]
	if !known || account.APIKey {
		return nil
	}
	return &price
}

// Worth compares the last 30 days' use with what the plans cost, each day at the plan that the account had then.
// It counts every priced account of a provider that has logs, since an idle one is paid for too, and one that shares
// another's logs has none of its own. A day whose plan is free or has no known price is left out on both sides.
func (c *Credit) Worth(accounts []usage.NamedAccount, rows []Row, now time.Time) (worth Worth) {
	type accountDay struct {
		account string
		day     Day
	}
	var plans PlanHistory
	if c.Plans != nil {
		plans = c.Plans()
	}
	today := DayOf(now)
	paidFor := map[accountDay]bool{}
	for _, account := range accounts {
		for day := FirstDay(now, MonthDays); day <= today; day++ {
			monthly, _ := c.PlanPrice(account)
			spell, earlier := plans.earlierPlan(account.Account, day, now)
			if earlier {
				monthly = cmp.Or(spell.MonthlyUSD, listPrice(account, spell.Plan))
				worth.PlanChanged = true
			}
			if monthly == nil || *monthly <= 0 {
				continue
			}
			paidFor[accountDay{account.ID, day}] = true
			worth.MonthUSD += PriceFor(1, *monthly)
			if day > today-WeekDays {
				worth.WeekUSD += PriceFor(1, *monthly)
			}
		}
	}
	unpaid := func(row Row) bool { return row.Route != RoutePlan || !paidFor[accountDay{row.Account, row.Day}] }
	worth.Used = PeriodTotalsOf(slices.DeleteFunc(slices.Clone(rows), unpaid), today)
	if worth.Used.Month.USD == 0 {
		return Worth{}
	}
	return worth
}
