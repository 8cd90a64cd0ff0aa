package limits

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"brimline/app/report"
	"brimline/app/text"
	"brimline/app/usage"
)

// Account is one sign-in in the accounts view, without numbers.
type Account struct {
	ID           string       `json:"id"`
	Provider     string       `json:"provider"`
	Email        *string      `json:"email"`
	Organization *string      `json:"organization"`
	Label        *string      `json:"label"`
	Plan         *string      `json:"plan"`
	Source       string       `json:"source"`
	Hidden       bool         `json:"hidden"`
	Status       usage.Status `json:"status"`
	Message      *string      `json:"message"`
}

// AccountUsage is an account with its numbers.
type AccountUsage struct {
	Account
	FetchedAt    *time.Time    `json:"fetched_at"`
	AgeSeconds   *int64        `json:"age_seconds"`
	Stale        bool          `json:"stale"`
	Blocked      bool          `json:"blocked"`
	ExtraUsage   *usage.Wallet `json:"extra_usage"`
	BankedResets *BankedResets `json:"banked_resets"`
	Limits       []Limit       `json:"limits"`
}

// Limit is one allowance in the accounts view.
type Limit struct {
	Kind             string      `json:"kind"`
	Model            *string     `json:"model"`
	Percent          *float64    `json:"percent"`
	CurrentPercent   *float64    `json:"current_percent"`
	EstimatedPercent *float64    `json:"estimated_percent"`
	Basis            usage.Basis `json:"basis"`
	ResetsAt         *time.Time  `json:"resets_at"`
	ResetsInSeconds  *int64      `json:"resets_in_seconds"`
	WindowSeconds    *int64      `json:"window_seconds"`
	AgeSeconds       int64       `json:"age_seconds"`
	Confidence       Confidence  `json:"confidence"`
}

// AccountList is the answer of list_accounts.
type AccountList struct {
	Accounts []Account `json:"accounts"`

	summary string
}

// ListAccounts names the given accounts.
func (v View) ListAccounts(accounts []usage.NamedAccount) AccountList {
	list := AccountList{Accounts: []Account{}}
	var lines []string
	for _, account := range accounts {
		list.Accounts = append(list.Accounts, v.account(account))
		lines = append(lines, Who(account)+": "+cmp.Or(report.StatusWords(account.Status), "ok"))
	}
	list.summary = v.listSummary(lines)
	return list
}

// Summary gives the answer as plain text, in place of its JSON fields.
func (l AccountList) Summary() string { return l.summary }

// Usage is the answer of `accounts` and get_usage.
type Usage struct {
	// AgeSeconds is that of the oldest reading shown.
	AgeSeconds *int64         `json:"age_seconds"`
	Accounts   []AccountUsage `json:"accounts"`

	summary string
}

// Select picks the accounts with that address, id or lane id, or all of them when none is named.
func (v View) Select(account string, includeHidden bool) ([]usage.NamedAccount, error) {
	accounts := v.Visible
	if includeHidden {
		accounts = v.All
	}
	account = strings.TrimSpace(account)
	if account == "" || len(v.All) == 0 {
		return accounts, nil
	}
	accounts = slices.DeleteFunc(slices.Clone(accounts), func(a usage.NamedAccount) bool { return !a.GoesBy(account) })
	if len(accounts) == 0 {
		return nil, usage.InputError(fmt.Sprintf("no visible account has the address or id %q", text.Name(account)))
	}
	return accounts, nil
}

// Usage gives the numbers of the given accounts.
func (v View) Usage(accounts []usage.NamedAccount) Usage {
	u := Usage{Accounts: []AccountUsage{}}
	var lines []string
	for _, named := range accounts {
		account := v.accountUsage(named)
		u.Accounts = append(u.Accounts, account)
		u.AgeSeconds = older(u.AgeSeconds, account.AgeSeconds)
		state := text.Join(", ", report.Reason(named, v.Now), report.ReadWords(named, v.Now))
		lines = append(lines, Who(named)+": "+state)
	}
	u.summary = v.listSummary(lines)
	return u
}

// Summary gives the answer as plain text, in place of its JSON fields.
func (u Usage) Summary() string { return u.summary }

func (v View) listSummary(lines []string) string {
	if len(lines) == 0 {
		return v.NoAccounts()
	}
	return text.Count(len(lines), "account") + ". " + strings.Join(lines, ". ") + "."
}

// Who tells an account apart: "Claude (work), dev@example.com".
func Who(account usage.NamedAccount) string { return text.Join(", ", account.Name, account.Email) }

func older(a, b *int64) *int64 {
	if a == nil || (b != nil && *b > *a) {
		return b
	}
	return a
}

func (v View) account(named usage.NamedAccount) Account {
	return Account{
		ID:           named.ID,
		Provider:     named.Provider,
		Email:        report.OrNull(named.Email),
		Organization: report.OrNull(named.Organization),
		Label:        report.OrNull(named.Label),
		Plan:         report.OrNull(named.Plan),
		Source:       named.Folder().Path,
		Hidden:       named.Hidden,
		Status:       named.Status,
		Message:      report.OrNull(named.Advice(v.Now)),
	}
}

func (v View) accountUsage(account usage.NamedAccount) AccountUsage {
	readAt, source := account.LastRead(v.Now)
	out := AccountUsage{
		Account:      v.account(account),
		FetchedAt:    report.Stamp(readAt),
		AgeSeconds:   v.provenance(readAt, source).ReadingAgeSeconds,
		Stale:        account.Stale(v.Now),
		Blocked:      account.IsBlocked(v.Now),
		ExtraUsage:   account.Wallet,
		BankedResets: bankedResets(account, v.Now),
		Limits:       []Limit{},
	}
	for _, l := range account.Limits {
		out.Limits = append(out.Limits, v.limit(l))
	}
	return out
}

func (v View) limit(l usage.Limit) Limit {
	out := Limit{
		Kind:           windowKind(l.Window()),
		Model:          report.OrNull(l.Scope),
		Percent:        l.Percent,
		CurrentPercent: l.Current(v.Now),
		ResetsAt:       report.Stamp(l.ResetsAt),
		WindowSeconds:  report.OrNull(l.Seconds),
		AgeSeconds:     *report.WholeSeconds(usage.Age(l.ReadAt, v.Now)),
		Confidence:     v.provenance(l.ReadAt, l.Source).Confidence,
	}
	out.Basis = l.Figure(v.Now).Basis
	if out.Basis == usage.BasisEstimated {
		out.EstimatedPercent = new(l.Used(v.Now))
	}
	if !l.AccountWide() {
		out.Kind = "model"
	}
	if !l.ResetsAt.IsZero() {
		out.ResetsInSeconds = report.WholeSeconds(max(l.ResetsAt.Sub(v.Now), 0))
	}
	return out
}

func windowKind(window usage.Window) string {
	switch window {
	case usage.WindowDay:
		return "daily"
	case usage.WindowWeek:
		return "weekly"
	case usage.WindowMonth:
		return "monthly"
	}
	return string(window)
}
