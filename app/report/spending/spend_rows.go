package spending

import (
	"cmp"
	"fmt"
	"iter"
	"slices"
	"strings"

	"brimline/app/report"
	"brimline/app/spend"
	"brimline/app/spend/ledger"
	"brimline/app/text"
	"brimline/app/usage"
)

const maxDays = 3660

// RowKey is something that spend can be split by.
type RowKey string

// The keys of `spend --by`.
const (
	ByDay     RowKey = "day"
	ByModel   RowKey = "model"
	ByProject RowKey = "project"
	ByAccount RowKey = "account"
	ByMachine RowKey = "machine"
)

// RowQuery asks for rows. The zero RowQuery asks for none.
type RowQuery struct {
	By   []RowKey
	Days int
}

// NewRowQuery checks the keys and the number of days that a user typed.
func NewRowQuery(by []string, days int) (RowQuery, error) {
	query := RowQuery{Days: days}
	if days < 1 || days > maxDays {
		return query, usage.InputError(fmt.Sprintf("--days must be from 1 to %d", maxDays))
	}
	for _, name := range by {
		key := RowKey(strings.ToLower(strings.TrimSpace(name)))
		if !slices.Contains([]RowKey{ByDay, ByModel, ByProject, ByAccount, ByMachine}, key) {
			const message = "cannot split by %q; choose from day, model, project, account, machine"
			return query, usage.InputError(fmt.Sprintf(message, text.Name(name)))
		}
		if !slices.Contains(query.By, key) {
			query.By = append(query.By, key)
		}
	}
	return query, nil
}

// Need is what the ledger must give for the query.
func (q RowQuery) Need() ledger.Need { return ledger.Need{DetailDays: q.Days} }

// RowKeys are those of one row. Only the chosen ones are set.
type RowKeys struct {
	Provider    string `json:"provider"`
	Day         string `json:"day,omitempty"`
	Model       string `json:"model,omitempty"`
	Project     string `json:"project,omitempty"`
	Account     string `json:"account,omitempty"`
	AccountName string `json:"accountName,omitempty"`
	Machine     string `json:"machine,omitempty"`
}

// Get gives the value of one key.
func (k RowKeys) Get(key RowKey) string {
	return map[RowKey]string{
		ByDay: k.Day, ByModel: k.Model, ByProject: k.Project, ByAccount: k.Account, ByMachine: k.Machine,
	}[key]
}

// SpendRow is the use that shares some keys.
type SpendRow struct {
	RowKeys
	Requests int64 `json:"requests"`
	spend.Tokens
	APIValueUSD    *float64 `json:"apiValueUSD" jsonschema:"Null when nothing in the row has a price."`
	ChargedUSD     float64  `json:"chargedUSD" jsonschema:"The part of apiValueUSD that an API key or a cloud bills."`
	UnpricedTokens int64    `json:"unpricedTokens" jsonschema:"Tokens that apiValueUSD leaves out."`
}

// spendRows come oldest day first, then dearest first.
func (v View) spendRows(detail iter.Seq[spend.Row], query RowQuery) []SpendRow {
	if query.Days == 0 || detail == nil {
		return nil
	}
	type sum struct {
		spend.Total
		charged float64
		first   spend.Row
	}
	var s *sum
	var last rowGroup
	sums := map[rowGroup]*sum{}
	for row := range v.Credit.VisibleRows(detail, query.Days, v.Now) {
		if row.Requests == 0 {
			continue
		}
		group := groupOf(&row, v.Credit.Provider(row.Label).Handle, query.By)
		if group != last {
			s = sums[group]
			last = group
		}
		if s == nil {
			s = &sum{first: row}
			sums[group] = s
		}
		s.Add(row.Total)
		if row.Route == spend.RouteKey {
			s.charged += row.USD
		}
	}
	rows := make([]SpendRow, 0, len(sums))
	for group, s := range sums {
		if group.day != 0 {
			group.Day = group.day.String()
		}
		if slices.Contains(query.By, ByAccount) {
			group.AccountName = v.accountName(s.first.Label)
		}
		rows = append(rows, SpendRow{RowKeys: group.RowKeys, Requests: s.Requests, Tokens: s.Tokens,
			APIValueUSD: s.Value(), ChargedUSD: spend.Round(s.charged, 6), UnpricedTokens: s.UnpricedTokens})
	}
	slices.SortFunc(rows, func(a, b SpendRow) int {
		return cmp.Or(
			cmp.Compare(a.Day, b.Day),
			cmp.Compare(b.USD(), a.USD()),
			cmp.Compare(b.Sum(), a.Sum()),
			slices.Compare(
				[]string{a.Provider, a.Model, a.Project, a.Account, a.Machine},
				[]string{b.Provider, b.Model, b.Project, b.Account, b.Machine},
			),
		)
	})
	return rows
}

// USD is the part of the row that has a price.
func (r SpendRow) USD() float64 {
	if r.APIValueUSD == nil {
		return 0
	}
	return *r.APIValueUSD
}

// rowGroup is RowKeys with the day and the account's name not yet formatted. Formatting them for each row of a year
// would be too slow, so it is done once for each group.
type rowGroup struct {
	RowKeys
	day spend.Day
}

func groupOf(row *spend.Row, provider string, by []RowKey) (keys rowGroup) {
	keys.Provider = provider
	for _, key := range by {
		switch key {
		case ByDay:
			keys.day = row.Day
		case ByModel:
			keys.Model = cmp.Or(row.Model, report.UnknownName)
		case ByProject:
			keys.Project = cmp.Or(row.Project, report.UnknownName)
		case ByAccount:
			keys.Account = row.Account
		case ByMachine:
			keys.Machine = cmp.Or(row.Machine, report.ThisMachine)
		}
	}
	return keys
}

func (v View) accountName(label spend.Label) string {
	if account, found := usage.First(v.All, func(a usage.NamedAccount) bool { return a.ID == label.Account }); found {
		return account.Name
	}
	if label.Settled() && label.Account != spend.UnknownAccount {
		return v.Credit.Provider(label).Name + " (earlier key)"
	}
	if label.Account == spend.UnknownAccount {
		return v.Credit.LoggedBy(label).Name + " (unknown account)"
	}
	return v.Credit.LoggedBy(label).Name + " (earlier sign-in)"
}
