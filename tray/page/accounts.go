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

func (sc *scene) accounts() accountsTab {
	a := accountsTab{Main: sc.mainPlan(), Providers: sc.providers()}
	for _, lane := range sc.All {
		a.Accounts = append(a.Accounts, sc.accountSettings(lane))
	}
	return a
}

func (sc *scene) mainPlan() field {
	f := field{Label: "Main plan", Help: "The menu bar and the verdict are about this one.", Options: []option{{"", "First account"}}}
	for _, lane := range sc.Lanes {
		f.Options = append(f.Options, option{lane.ID, lane.Name})
		if lane.ID == sc.Settings.Main || lane.Handle == sc.Settings.Main {
			f.Value = lane.ID
		}
	}
	return sc.choiceSetting("main", f)
}

func (sc *scene) accountSettings(lane usage.Lane) accountSettings {
	key := "accounts." + lane.ID + "."
	address, organization := sc.whose(lane)
	price := field{Label: "Monthly price of " + lane.Name, Unit: "USD", Placeholder: "–"}
	if listed, known := lane.Info.PlanPrices[lane.Plan]; known {
		price.Placeholder = formatNumber(listed)
	}
	return accountSettings{
		ID: lane.ID, Name: lane.Name, Detail: report.Join(" · ", lane.Plan, address, organization),
		Folder: lane.Folder().Path, Problem: report.StatusWords(lane.Status),
		Label:  sc.setting(key+"label", field{Label: "Label of " + lane.Name, Control: controlText, Value: lane.Label, Placeholder: "None"}, parseLabel),
		Price:  sc.numberSetting(key+"plan_usd", sc.Settings.Accounts[lane.ID].PlanUSD, price),
		Hidden: sc.switchSetting(key+"hidden", lane.Hidden, "Hide "+lane.Name, ""),
	}
}

func parseLabel(typed string) (any, error) {
	if utf8.RuneCountInString(typed) > text.MaxName {
		return nil, fmt.Errorf("a label has at most %d characters", text.MaxName)
	}
	return textOrDefault(text.Name(typed)), nil
}
