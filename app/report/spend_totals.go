package report

import (
	"slices"

	"brimline/app/ledger"
	"brimline/app/spend"
	"brimline/app/usage"
)

const unknownName = "(unknown)"

// LogHealth says what could not be counted.
type LogHealth struct {
	SkippedLines int      `json:"skippedLines" jsonschema:"Log lines that were damaged, half written or too long."`
	Warnings     []string `json:"warnings"`
}

func (v View) logHealth(result ledger.Result) LogHealth {
	health := LogHealth{Warnings: append([]string{}, result.Warnings...)}
	for _, info := range v.Catalog {
		if own := result.Overview.Health[info.ID]; v.Settings.Providers[info.ID] {
			health.SkippedLines += own.SkippedLines
			health.Warnings = append(health.Warnings, own.Problems...)
		}
	}
	return health
}

func (v View) logAge(result ledger.Result) *int64 {
	if result.Overview.ScannedAt.IsZero() {
		return nil
	}
	return wholeSeconds(usage.Age(result.Overview.ScannedAt, v.Now))
}

// LogsReady fails with NoReadings until the logs have been read once.
func LogsReady(result ledger.Result) error {
	if result.Found {
		return nil
	}
	return NoReadings{"Open Brimline or run `brimline refresh`; or add --live to read the logs just this once."}
}

// otherEndpoints is credited with what an agent sent to a service that is neither its own nor local.
func otherEndpoints() usage.ProviderInfo {
	return usage.ProviderInfo{ID: "other", Handle: "other", Name: "Other endpoints"}
}

func (v View) providerWhere(wanted func(usage.ProviderInfo) bool) usage.ProviderInfo {
	if i := slices.IndexFunc(v.Catalog, wanted); i >= 0 {
		return v.Catalog[i]
	}
	return usage.ProviderInfo{}
}

func (v View) loggedBy(label spend.Label) usage.ProviderInfo {
	return v.providerWhere(func(p usage.ProviderInfo) bool { return p.ID == label.Source })
}

func (v View) creditedTo(label spend.Label) usage.ProviderInfo {
	switch {
	case label.Route == spend.RouteOther:
		return otherEndpoints()
	case label.Route.OnThisMachine():
		return v.providerWhere(func(p usage.ProviderInfo) bool { return !p.HasLimits() })
	}
	return v.loggedBy(label)
}

// visibilityFilter returns a function that gives a label its present account, and reports whether it may be shown.
func (v View) visibilityFilter() func(*spend.Label) bool {
	accounts := usage.Accounts(v.All)
	return func(label *spend.Label) bool {
		if v.Settings.Accounts[label.Account].Hidden { // whoever has its folder now
			return false
		}
		label.Account = spend.Owner(accounts, *label)
		credited := v.creditedTo(*label).ID
		if !v.Settings.Providers[v.loggedBy(*label).ID] || (label.Route != spend.RouteOther && !v.Settings.Providers[credited]) {
			return false
		}
		if account, found := first(v.All, func(l usage.NamedAccount) bool { return l.Provider == credited }); found && label.Route.OnThisMachine() {
			label.Account = account.ID
		}
		return !v.Settings.Accounts[label.Account].Hidden
	}
}

// visibleRows keeps the last so many days, of the providers that are on and the accounts that are not hidden.
func (v View) visibleRows(rows []spend.Row, days int) []spend.Row {
	from, today, show := spend.FirstDay(v.Now, days), spend.DayOf(v.Now), v.visibilityFilter()
	visible := make([]spend.Row, 0, len(rows))
	for _, row := range rows {
		if row.Day >= from && row.Day <= today && show(&row.Label) {
			visible = append(visible, row)
		}
	}
	return spend.WithoutOverlap(visible)
}

// periodTotals adds up rows for each period.
type periodTotals struct{ today, week, month spend.Total }

func periodTotalsOf(rows []spend.Row, today spend.Day) (t periodTotals) {
	for _, row := range rows {
		t.month.Add(row.Total)
		if row.Day > today-weekDays {
			t.week.Add(row.Total)
		}
		if row.Day == today {
			t.today.Add(row.Total)
		}
	}
	return t
}

func (t *periodTotals) add(other periodTotals) {
	t.today.Add(other.today)
	t.week.Add(other.week)
	t.month.Add(other.month)
}

func (t *periodTotals) values() Periods[float64] {
	return Periods[float64]{Today: apiValue(t.today), Week: apiValue(t.week), Month: apiValue(t.month)}
}

func (t *periodTotals) tokens() Periods[int64] {
	return Periods[int64]{Today: tokenCount(t.today), Week: tokenCount(t.week), Month: tokenCount(t.month)}
}

// apiValue is null, never 0, for use of which nothing has a price.
func apiValue(t spend.Total) *float64 {
	if t.UnpricedTokens == t.Sum() && t.Requests+t.Uncounted > 0 {
		return nil
	}
	return new(rounded(t.USD, 6))
}

// tokenCount is null, never 0, for requests that were all logged without their tokens.
func tokenCount(t spend.Total) *int64 {
	if t.Requests == 0 && t.Uncounted > 0 {
		return nil
	}
	return new(t.Sum())
}
