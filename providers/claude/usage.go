package claude

import (
	"cmp"
	"context"
	"math"
	"slices"
	"time"

	"github.com/tidwall/gjson"

	"brimline/app/usage"
	"brimline/providers/internal/endpoint"
	"brimline/providers/internal/field"
	"brimline/providers/internal/signin"
)

const usageURL = "https://api.anthropic.com/api/oauth/usage"

// window is a limit that Claude Code knows by name.
type window struct {
	name string
	usage.Limit
}

// windows have the same names in the usage reply, the status line and a logged refusal.
var windows = []window{
	{"five_hour", usage.Limit{Seconds: usage.FiveHours}},
	{"seven_day", usage.Limit{Seconds: usage.OneWeek}},
	{"seven_day_opus", usage.Limit{Seconds: usage.OneWeek, Scope: "Opus"}},
	{"seven_day_sonnet", usage.Limit{Seconds: usage.OneWeek, Scope: "Sonnet"}},
	{"seven_day_overage_included", usage.Limit{Seconds: usage.OneWeek, Scope: "Fable"}},
}

func (p *Provider) fetch(ctx context.Context, token string, advice signin.Advice) (usage.Reading, error) {
	return endpoint.Read(ctx, p.host, endpoint.Request{
		Service: "Claude", URL: usageURL, Refused: advice.Refused(),
		Header: map[string]string{"Authorization": "Bearer " + token, "anthropic-beta": "oauth-2025-04-20"},
	}, parseUsage)
}

// reportedWindow is a limit as one part of the reply gives it.
type reportedWindow struct {
	usage.Limit
	understood bool
}

// parseUsage is not ok when an account-wide window is there but has no readable
// figure: leaving it out would show room that may not exist.
func parseUsage(reply gjson.Result) (reading usage.Reading, ok bool) {
	reading = usage.Reading{Source: usage.SourceEndpoint, Wallet: parseWallet(reply)}
	reported := listedWindows(reply)
	for _, w := range windows { // the older, named fields fill in for whatever the list lacks
		entry := reply.Get(w.name)
		if entry.Type != gjson.Null {
			reported = append(reported, readWindow(entry, "utilization", w.Seconds, w.Scope))
		}
	}
	seen := map[string]bool{}
	for _, w := range reported {
		if w.understood && !seen[w.Key()] {
			seen[w.Key()] = true
			reading.Limits = append(reading.Limits, w.Limit)
		}
	}
	if slices.ContainsFunc(reported, func(w reportedWindow) bool { return w.AccountWide() && !seen[w.Key()] }) {
		return usage.Reading{}, false
	}
	if len(reading.Limits) > 0 {
		return reading, true
	}
	reading.Note = "Claude reports no running limit for this account."
	// Nulls in the known places mean that no window is running. Without those, the windows may have moved.
	saysNone := reply.Get("five_hour").Exists() || reply.Get("seven_day").Exists() || reading.Wallet != nil
	return reading, saysNone && !reply.Get("limits.0").Exists()
}

func listedWindows(reply gjson.Result) (listed []reportedWindow) {
	for _, entry := range reply.Get("limits").Array() {
		model := field.Name(entry.Get("scope.model.display_name"))
		kind := entry.Get("kind").Str
		switch {
		case kind == "session":
			listed = append(listed, readWindow(entry, "percent", usage.FiveHours, ""))
		case kind == "weekly_all":
			listed = append(listed, readWindow(entry, "percent", usage.OneWeek, ""))
		case kind == "weekly_scoped" && model != "":
			listed = append(listed, readWindow(entry, "percent", usage.OneWeek, model))
		}
	}
	// One model can be listed once for each surface, and the fullest is the one that stops work.
	slices.SortStableFunc(listed, func(a, b reportedWindow) int {
		return cmp.Compare(*cmp.Or(b.Percent, new(0.0)), *cmp.Or(a.Percent, new(0.0)))
	})
	return listed
}

func readWindow(entry gjson.Result, percentKey string, seconds int64, scope string) reportedWindow {
	percent, understood := field.Figure(entry.Get(percentKey))
	// The same reset differs by a few seconds from one reply to the next.
	reset := field.Time(entry.Get("resets_at")).Round(time.Minute)
	return reportedWindow{usage.Limit{Seconds: seconds, Scope: scope, Percent: percent, ResetsAt: reset}, understood}
}

// parseWallet prefers "spend", the newer form of "extra_usage".
func parseWallet(reply gjson.Result) *usage.Wallet {
	var wallet usage.Wallet
	var currency string
	spend := reply.Get("spend")
	extra := reply.Get("extra_usage")
	switch {
	case spend.Get("enabled").IsBool():
		wallet.Enabled = spend.Get("enabled").Bool()
		wallet.Used = majorUnits(spend.Get("used.amount_minor"), spend.Get("used.exponent"))
		wallet.Limit = majorUnits(spend.Get("limit.amount_minor"), spend.Get("limit.exponent"))
		currency = cmp.Or(field.Name(spend.Get("used.currency")), field.Name(spend.Get("limit.currency")))
	case extra.IsObject():
		wallet.Enabled = extra.Get("is_enabled").Bool()
		wallet.Used = majorUnits(extra.Get("used_credits"), extra.Get("decimal_places"))
		wallet.Limit = majorUnits(extra.Get("monthly_limit"), extra.Get("decimal_places"))
		currency = field.Name(extra.Get("currency"))
	default:
		return nil
	}
	if currency != "" {
		wallet.Currency = &currency
	}
	return &wallet
}

func majorUnits(minor, exponent gjson.Result) *float64 {
	amount, known := field.Number(minor)
	places, given := field.Number(exponent)
	if !given {
		places = 2
	}
	if !known || amount < 0 || places < 0 {
		return nil
	}
	return new(amount / math.Pow(10, places))
}
