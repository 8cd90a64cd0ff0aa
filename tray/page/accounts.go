package page

import (
	"fmt"
	"unicode/utf8"

	"brimline/app/report"
	"brimline/app/text"
	"brimline/app/usage"
)

type accountsTab struct {
	Main      field
	Accounts  []accountSettings
	Providers []providerSettings
}

type accountSettings struct {
	ID, Name, Detail, Folder, Problem string
	Label, Price, Hidden              field
}

func (a accountsTab) fields() []field {
	fields := []field{a.Main}
	for _, account := range a.Accounts {
		fields = append(fields, account.Label, account.Price, account.Hidden)
	}
	for _, p := range a.Providers {
		fields = append(fields, p.fields()...)
	}
	return fields
}

func (st *state) accounts() accountsTab {
	a := accountsTab{Main: st.mainPlan(), Providers: st.providers()}
	for _, account := range st.All {
		a.Accounts = append(a.Accounts, st.accountSettings(account))
	}
	return a
}

func (st *state) mainPlan() field {
	f := field{
		Label:   "Main plan",
		Help:    "The menu bar and the verdict are about this one.",
		Options: []option{{"", "First account"}},
	}
	for _, account := range st.Visible {
		f.Options = append(f.Options, option{account.ID, account.Name})
		if f.Value == "" && account.GoesBy(st.Settings.Main) {
			f.Value = account.ID
		}
	}
	return st.choiceSetting("main", f)
}

func (st *state) accountSettings(account usage.NamedAccount) accountSettings {
	key := "accounts." + account.ID + "."
	address, organization := st.owner(account)
	price := field{Label: "Monthly price of " + account.Name, Unit: "USD", Placeholder: "–"}
	if listed, known := account.Info.PlanPrices[account.Plan]; known {
		price.Placeholder = formatNumber(listed)
	}
	return accountSettings{
		ID:      account.ID,
		Name:    account.Name,
		Detail:  text.Join(" · ", account.Plan, address, organization),
		Folder:  account.Folder().Path,
		Problem: report.StatusWords(account.Status),
		Label: st.setting(
			key+"label",
			field{Label: "Label of " + account.Name, Control: controlText, Value: account.Label, Placeholder: "None"},
			parseLabel,
		),
		Price:  st.numberSetting(key+"plan_usd", st.Settings.Accounts[account.ID].PlanUSD, price),
		Hidden: st.switchSetting(key+"hidden", account.Hidden, "Hide "+account.Name, ""),
	}
}

func parseLabel(typed string) (any, error) {
	if utf8.RuneCountInString(typed) > text.MaxName {
		return nil, fmt.Errorf("a label has at most %d characters", text.MaxName)
	}
	return textOrDefault(text.Name(typed)), nil
}
