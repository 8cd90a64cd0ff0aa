package spending

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"brimline/app/spend"
	"brimline/app/spend/ledger"
	"brimline/app/text"
)

// staleLogs is the age from which an answer says how old it is.
const staleLogs = 5 * time.Minute

func spendNote(providers []ProviderSpend, charging, partlyCounted []string, planChanged bool) string {
	note := "API value is what these tokens would cost at API prices."
	if len(charging) == 0 {
		note += " A plan does not bill it."
	} else {
		note += " Some use of " + strings.Join(charging, " and ") + " was on an API key or a cloud, " +
			"which does charge for it. That part is shown as charged, and multiples leave it out."
	}
	if len(partlyCounted) > 0 {
		note += " Some use of " + strings.Join(partlyCounted, " and ") +
			" was by an earlier account or one with no price; multiples leave it out."
	}
	if planChanged {
		note += " A plan changed in the last 30 days; multiples price each day at the plan that it had."
	}
	if len(providers) == 0 {
		note += " Every provider is off, or every account hidden."
	}
	var unpriced []string
	var uncounted int64
	for _, p := range providers {
		unpriced = append(unpriced, p.UnpricedModels...)
		uncounted += p.UncountedRequests
	}
	if slices.ContainsFunc(providers, func(p ProviderSpend) bool { return p.Provider == spend.OtherEndpoints.Handle }) {
		note += " Other endpoints are no part of a plan, and may charge for their use."
	}
	if len(unpriced) > 0 {
		note += " No price is known for " + strings.Join(unpriced, ", ") +
			", so the values marked + leave that out; try `brimline prices update`."
	}
	if uncounted > 0 {
		note += " The tokens of " + text.Count(int(uncounted), "request") + " were not logged."
	}
	return note
}

// Headline sums up the last seven days. Beside a multiple it gives the two amounts that were divided.
func (s Spend) Headline() string {
	t := s.Total
	line := "Last 7 days: " + text.PartValue(t.APIValue.Week, t.Unpriced.Week) + " API value"
	if t.APIValue.Week == nil {
		line = "Last 7 days: " + tokenWords(t.Tokens.Week) + ", unpriced"
	}
	if t.Charged != nil {
		line += chargedPart(t.Charged.Week, t.ChargedUnpriced.Week)
	}
	switch {
	case t.ValueMultipleWeek != nil:
		compared := s.compared.Used.Week
		part := text.PartValue(&compared.USD, compared.UnpricedTokens) + " of it "
		if text.Dollars(compared.USD) == text.Value(t.APIValue.Week) {
			part = ""
		}
		cost := text.Dollars(s.compared.WeekUSD)
		multiple := text.Multiple(*t.ValueMultipleWeek, s.compared.Used.Week.UnpricedTokens)
		line += fmt.Sprintf(", %son plans that cost %s a week (%s)", part, cost, multiple)
	case t.PaidWeekUSD != nil:
		line += " · your plans cost " + text.Dollars(*t.PaidWeekUSD) + " a week"
	}
	return line
}

func chargedPart(usd *float64, unpriced int64) string {
	if usd == nil || *usd == 0 {
		return ""
	}
	return " (" + text.PartValue(usd, unpriced) + " charged)"
}

// ChargedName heads the ChargedCells.
const ChargedName = "of which charged"

// ChargedCells are Cells for the use on an API key or a cloud, or nil if there was none.
func (p ProviderSpend) ChargedCells() []string {
	if p.Charged == nil {
		return nil
	}
	return []string{
		text.PartValue(p.Charged.Today, p.ChargedUnpriced.Today),
		text.PartValue(p.Charged.Week, p.ChargedUnpriced.Week),
		text.PartValue(p.Charged.Month, p.ChargedUnpriced.Month),
	}
}

func tokenWords(tokens *int64) string {
	if tokens == nil {
		return "unknown tokens"
	}
	return text.Compact(*tokens) + " tokens"
}

// Cells give today, the week and the month: in dollars where there is a price, else in tokens.
func (p ProviderSpend) Cells() [3]string {
	cell := func(usd *float64, tokens *int64, unpriced int64) string {
		switch {
		case tokens == nil && p.UncountedRequests == 0:
			return "no logs"
		case usd == nil:
			return tokenWords(tokens)
		}
		return text.PartValue(usd, unpriced)
	}
	return [3]string{
		cell(p.APIValue.Today, p.Tokens.Today, p.Unpriced.Today),
		cell(p.APIValue.Week, p.Tokens.Week, p.Unpriced.Week),
		cell(p.APIValue.Month, p.Tokens.Month, p.Unpriced.Month),
	}
}

// Words describe the plan: "Max 5x $100/mo (detected)". They are empty when nothing is known.
func (p SpendPlan) Words() (words string) {
	if p.Name != nil {
		words = *p.Name
	}
	if p.MonthlyUSD != nil {
		words += fmt.Sprintf(" $%g/mo (%s)", *p.MonthlyUSD, p.Source)
	}
	return strings.TrimSpace(words)
}

// Summary gives the answer as a few lines of plain text, in place of its JSON fields.
func (s Spend) Summary() string {
	lines := []string{s.Headline()}
	for _, p := range s.Providers {
		cells := p.Cells()
		line := periodsLine(p.Name, cells[:])
		if p.Tokens.Month == nil {
			line = p.Name + " · " + cells[2]
		}
		plan := p.Plan.Words()
		if plan != "" {
			line += " · plan " + plan
		}
		lines = append(lines, line)
		charged := p.ChargedCells()
		if charged != nil {
			lines = append(lines, periodsLine(p.Name+", "+ChargedName, charged))
		}
	}
	return strings.Join(append(append(lines, s.Note), s.Caveats(s.ReadingAgeSeconds)...), "\n")
}

func periodsLine(name string, cells []string) string {
	return fmt.Sprintf("%s · %s today · %s in 7 days · %s in 30 days", name, cells[0], cells[1], cells[2])
}

// Caveats are the sentences that qualify an answer of that age.
func (h LogHealth) Caveats(ageSeconds *int64) []string {
	caveats := append([]string{}, h.Warnings...)
	if h.SkippedLines > 0 {
		caveats = append(caveats, "Skipped "+text.Count(h.SkippedLines, "damaged or half-written log line")+".")
	}
	if ageSeconds != nil && *ageSeconds > int64(staleLogs.Seconds()) {
		age := text.Span(time.Duration(*ageSeconds) * time.Second)
		caveats = append(caveats, "The logs were last read "+age+" ago; open Brimline, or run `brimline refresh`.")
	}
	return caveats
}

// SpendLine is the menu's line: "Today $23 API value · storefront $3.64/h".
// It is empty while there is nothing to tell, or the ledger cannot be read.
func (v View) SpendLine(store ledger.Reader) string {
	result, err := ledger.Read(store, ledger.Need{Sessions: true}, v.Now)
	total := v.SpendFrom(result, RowQuery{}).Total
	if err != nil || total.Tokens.Month == nil || *total.Tokens.Month == 0 {
		return ""
	}
	line := "Today " + text.PartValue(total.APIValue.Today, total.Unpriced.Today) + " API value"
	if total.APIValue.Today == nil {
		line = "Today " + tokenWords(total.Tokens.Today)
	}
	if total.Charged != nil {
		line += chargedPart(total.Charged.Today, total.ChargedUnpriced.Today)
	}
	top := v.ActivityFrom(result).TopBurner
	if top != nil {
		line += " · " + top.Place() + " " + top.Burn()
	}
	return line
}
