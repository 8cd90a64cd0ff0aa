package spending

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"brimline/app/agent"
	"brimline/app/report"
	"brimline/app/spend"
	"brimline/app/spend/ledger"
	"brimline/app/usage"
)

// Spend is the answer of `spend` and spend_summary.
type Spend struct {
	SchemaVersion     int       `json:"schemaVersion"`
	GeneratedAt       time.Time `json:"generatedAt"`
	ReadingAgeSeconds *int64    `json:"readingAgeSeconds" jsonschema:"Since the logs were last read."`

	Billed bool `json:"billed" jsonschema:"Always false: API value is the cost at API prices. See charged."`

	Note      string          `json:"note"`
	Providers []ProviderSpend `json:"providers"`
	Total     TotalSpend      `json:"total"`
	Rows      []SpendRow      `json:"rows,omitzero"`
	LogHealth

	compared spend.Worth // what the multiples divide
}

// Periods are today, and the last 7 and 30 local days. Each is null when unknown.
type Periods[T int64 | float64] struct {
	Today *T `json:"today"`
	Week  *T `json:"week"`
	Month *T `json:"month"`
}

func periods[T int64 | float64](t spend.PeriodTotals, figure func(spend.Total) *T) Periods[T] {
	return Periods[T]{Today: figure(t.Today), Week: figure(t.Week), Month: figure(t.Month)}
}

// ProviderSpend is the use of one provider, over all its accounts.
type ProviderSpend struct {
	Provider string           `json:"provider"`
	Name     string           `json:"name"`
	APIValue Periods[float64] `json:"apiValue" jsonschema:"USD. Leaves out unpricedModels."`

	Charged *Periods[float64] `json:"charged" jsonschema:"The part that an API key or a cloud bills, or null."`

	Tokens Periods[int64] `json:"tokens" jsonschema:"Cached tokens included."`
	Plan   SpendPlan      `json:"plan"`

	ValueMultiple *float64 `json:"valueMultiple" jsonschema:"API value over the plan's price, for the last 30 days."`

	UnpricedModels []string `json:"unpricedModels"`

	UncountedRequests int64 `json:"uncountedRequests" jsonschema:"Those of 30 days that were logged without tokens."`

	Unpriced        Unpriced `json:"-"`
	ChargedUnpriced Unpriced `json:"-"`
}

// Unpriced counts the tokens that each period's value leaves out, and the month's multiple.
type Unpriced struct{ Today, Week, Month, Multiple int64 }

func unpriced(used spend.PeriodTotals, worth spend.Worth) Unpriced {
	return Unpriced{
		used.Today.UnpricedTokens,
		used.Week.UnpricedTokens,
		used.Month.UnpricedTokens,
		worth.Used.Month.UnpricedTokens,
	}
}

// SpendPlan is what the user pays.
type SpendPlan struct {
	Name       *string  `json:"name"`
	MonthlyUSD *float64 `json:"monthlyUSD"`
	Source     string   `json:"source" jsonschema:"detected, user or unset."`
}

// TotalSpend adds up the providers.
type TotalSpend struct {
	APIValue       Periods[float64]  `json:"apiValue"`
	Charged        *Periods[float64] `json:"charged"`
	Tokens         Periods[int64]    `json:"tokens"`
	PlanMonthlyUSD *float64          `json:"planMonthlyUSD"`
	PaidWeekUSD    *float64          `json:"paidWeekUSD"`

	ValueMultipleWeek *float64 `json:"valueMultipleWeek" jsonschema:"Counts only plans with logs and a price."`

	ValueMultipleMonth *float64 `json:"valueMultipleMonth"`

	Unpriced        Unpriced `json:"-"`
	ChargedUnpriced Unpriced `json:"-"`
}

// Spend answers from the cache. With NoReadings the answer is still a valid, empty one.
func (v View) Spend(store ledger.Reader, query RowQuery) (Spend, error) {
	result, err := ledger.Read(store, query.Need(), v.Now)
	if err != nil {
		return Spend{}, err
	}
	return v.SpendFrom(result, query), LogsReady(result)
}

// SpendFrom is Spend for a summary that is already at hand.
func (v View) SpendFrom(result ledger.Result, query RowQuery) Spend {
	s := Spend{
		SchemaVersion: report.SchemaVersion, GeneratedAt: v.GeneratedAt(), ReadingAgeSeconds: v.logAge(result),
		Providers: []ProviderSpend{}, Rows: v.spendRows(result.Detail, query), LogHealth: v.logHealth(result),
	}
	rows := slices.Collect(v.Credit.VisibleRows(slices.Values(result.Overview.Rows), spend.MonthDays, v.Now))
	today := spend.DayOf(v.Now)
	var all spend.PeriodTotals
	var worth spend.Worth
	var charging, partlyCounted []string
	byProvider := map[string][]spend.Row{}
	for _, row := range rows {
		id := v.Credit.Provider(row.Label).ID
		byProvider[id] = append(byProvider[id], row)
	}
	for _, info := range append(slices.Clone(v.Catalog), spend.OtherEndpoints) {
		own := byProvider[info.ID]
		ofOtherProvider := func(a usage.NamedAccount) bool { return a.Provider != info.ID }
		accounts := slices.DeleteFunc(slices.Clone(v.Visible), ofOtherProvider)
		if len(own) == 0 && len(accounts) == 0 {
			continue
		}
		p := ProviderSpend{
			Provider:       info.Handle,
			Name:           info.Name,
			Plan:           v.plan(accounts),
			UnpricedModels: unpricedModels(own),
		}
		used := spend.PeriodTotalsOf(own, today)
		ownWorth := v.Credit.Worth(accounts, own, v.Now)
		if len(own) > 0 || hasLogs(info.ID, accounts, result.Overview.Health) {
			p.APIValue = periods(used, spend.Total.Value)
			p.Tokens = periods(used, spend.Total.Count)
			p.UncountedRequests = used.Month.Uncounted
		}
		p.Charged, p.ChargedUnpriced = charged(own, today)
		p.ValueMultiple = ownWorth.MonthMultiple()
		p.Unpriced = unpriced(used, ownWorth)
		all.Add(used)
		worth.Add(ownWorth)
		s.Providers = append(s.Providers, p)
		s.Total.PlanMonthlyUSD = plus(s.Total.PlanMonthlyUSD, p.Plan.MonthlyUSD)
		if p.Charged != nil {
			charging = append(charging, info.Name)
		} else if p.ValueMultiple != nil && ownWorth.Used.Month.Sum() < used.Month.Sum() {
			partlyCounted = append(partlyCounted, info.Name)
		}
	}
	if result.Found {
		s.Total.APIValue = periods(all, spend.Total.Value)
		s.Total.Tokens = periods(all, spend.Total.Count)
		s.Total.Charged, s.Total.ChargedUnpriced = charged(rows, today)
	}
	monthly := s.Total.PlanMonthlyUSD
	if monthly != nil {
		s.Total.PaidWeekUSD = new(spend.Round(spend.PriceFor(spend.WeekDays, *monthly), 2))
	}
	s.Total.ValueMultipleWeek = worth.WeekMultiple()
	s.Total.ValueMultipleMonth = worth.MonthMultiple()
	s.compared = worth
	s.Total.Unpriced = unpriced(all, worth)
	s.Note = spendNote(s.Providers, charging, partlyCounted, worth.PlanChanged)
	return s
}

func charged(rows []spend.Row, today spend.Day) (*Periods[float64], Unpriced) {
	rows = slices.DeleteFunc(slices.Clone(rows), func(r spend.Row) bool { return r.Route != spend.RouteKey })
	if len(rows) == 0 {
		return nil, Unpriced{}
	}
	used := spend.PeriodTotalsOf(rows, today)
	return new(periods(used, spend.Total.Value)), unpriced(used, spend.Worth{})
}

// hasLogs reports whether the logs of a provider's own tool are read, or those of an agent that has its key.
func hasLogs(provider string, accounts []usage.NamedAccount, followed map[string]spend.Health) bool {
	for tool, health := range followed {
		if len(health.Unreadable) > 0 {
			continue // what could not be read is not zero
		}
		if tool == provider ||
			slices.ContainsFunc(accounts, func(a usage.NamedAccount) bool { return agent.HoldsKey(tool, a.Folders) }) {
			return true
		}
	}
	return false
}

func (v View) plan(accounts []usage.NamedAccount) SpendPlan {
	plan := SpendPlan{Source: "unset"}
	var names []string
	counts := map[string]int{}
	for _, account := range accounts {
		counts[account.Plan]++
		if account.Plan != "" && counts[account.Plan] == 1 {
			names = append(names, account.Plan)
		}
		usd, byUser := v.Credit.PlanPrice(account)
		plan.MonthlyUSD = plus(plan.MonthlyUSD, usd)
		if byUser {
			plan.Source = "user"
		} else if usd != nil && plan.Source == "unset" {
			plan.Source = "detected"
		}
	}
	for i, name := range names {
		if counts[name] > 1 {
			names[i] = fmt.Sprintf("%d × %s", counts[name], name)
		}
	}
	plan.Name = report.OrNull(strings.Join(names, " + "))
	return plan
}

func unpricedModels(rows []spend.Row) []string {
	models := []string{}
	for _, row := range rows {
		if row.UnpricedTokens == 0 || row.Route.OnThisMachine() {
			continue
		}
		model := cmp.Or(row.Model, report.UnknownName)
		if row.Tier != "" {
			model += " (" + row.Tier + ")"
		}
		models = append(models, model)
	}
	slices.Sort(models)
	return slices.Compact(models)
}

// plus adds two amounts, and is unknown only if both are.
func plus(a, b *float64) *float64 {
	if a == nil || b == nil {
		return cmp.Or(a, b)
	}
	return new(spend.Round(*a+*b, 2))
}
