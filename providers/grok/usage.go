package grok

import (
	"bytes"
	"cmp"
	"context"
	"net/http"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"brimline/app/provider"
	"brimline/app/usage"
	"brimline/providers/internal/endpoint"
	"brimline/providers/internal/field"
	"brimline/providers/internal/signin"
)

const (
	billingURL  = "https://cli-chat-proxy.grok.com/v1/billing?format=credits"
	settingsURL = "https://cli-chat-proxy.grok.com/v1/settings"
	planTimeout = 5 * time.Second
)

func (p *Provider) fetch(ctx context.Context, a auth, advice signin.Advice) (usage.Reading, error) {
	request := endpoint.Request{
		Service: "Grok", URL: billingURL, Refused: advice.Refused(), Explain: explainTeam,
		Header: map[string]string{"Authorization": "Bearer " + a.token, "X-XAI-Token-Auth": "xai-grok-cli"},
	}
	var config gjson.Result
	reading, err := endpoint.Read(ctx, p.host, request, func(reply gjson.Result) (usage.Reading, bool) {
		config = reply.Get("config")
		return parseBilling(config)
	})
	if err != nil {
		return usage.Reading{}, err
	}
	reading.Plan = p.planName(ctx, request, usage.ShortHash(a.token))
	if strings.EqualFold(reading.Plan, "free") && !hasFigure(reading) {
		reading.Limits = nil
		reading.Note = "This is a free Grok account, for which xAI reports no limit."
	}
	return withFreshWeek(reading, config, p.host.Now()), nil
}

// withFreshWeek reads a paid plan's running week as 0% when it has no percentage, since the reply leaves a zero out.
func withFreshWeek(reading usage.Reading, config gjson.Result, now time.Time) usage.Reading {
	paid := reading.Plan != "" && !strings.EqualFold(reading.Plan, "free")
	weekly := config.Get("currentPeriod.type").Str == "USAGE_PERIOD_TYPE_WEEKLY" && !config.Get("monthlyLimit").Exists()
	if paid && weekly && len(reading.Limits) > 0 && !hasFigure(reading) && !reading.Limits[0].HasReset(now) {
		reading.Limits[0].Percent = new(0.0)
		reading.Note = ""
	}
	return reading
}

// planName asks for the name of the plan, once for each token. A failure gives "", so that the usage is still shown.
func (p *Provider) planName(ctx context.Context, request endpoint.Request, tokenHash string) string {
	if name, known := p.planNames.Load(tokenHash); known {
		return name.(string)
	}
	ctx, cancel := context.WithTimeout(ctx, planTimeout)
	defer cancel()
	request.URL = settingsURL
	settings, err := endpoint.Get(ctx, p.host, request)
	name := field.Name(settings.Get("subscription_tier_display"))
	if err == nil {
		p.planNames.Store(tokenHash, name)
	}
	return name
}

func explainTeam(reply endpoint.Reply) *provider.Problem {
	if reply.Status != http.StatusPreconditionFailed || !bytes.Contains(reply.Body, []byte("No personal team")) {
		return nil
	}
	return signin.Problem(
		usage.StatusNotReadable,
		"xAI offers no usage figures for a team account. Look in your team's console instead.",
	)
}

// parseBilling leaves a missing percentage unknown, since only the plan tells whether it means zero.
func parseBilling(config gjson.Result) (reading usage.Reading, ok bool) {
	given := config.Get("creditUsagePercent")
	allowance := cents(config.Get("monthlyLimit"))
	used := cents(config.Get("used"))
	if (!config.IsObject() && config.Raw != "null") || field.Garbled(given) || field.Garbled(allowance) ||
		field.Garbled(used) {
		return usage.Reading{}, false
	}
	percent, _ := field.Figure(given)
	limit := billingPeriod(config, field.Capped(cmp.Or(percent, field.Share(used, allowance))))
	noAllowance := allowance.Exists() && allowance.Float() <= 0

	reading.Source = usage.SourceEndpoint
	switch {
	case limit.Percent != nil:
		reading.Limits = []usage.Limit{limit}
	case noAllowance || limit.ResetsAt.IsZero():
		reading.Note = "xAI reports no limit for this account, as it does for a free one."
	default:
		reading.Limits = []usage.Limit{
			limit,
		}
		reading.Note = "xAI gives no percentage for this account, so its use is unknown."
	}
	spendCap := cents(config.Get("onDemandCap"))
	if spendCap.Float() > 0 {
		reading.Wallet = field.Dollars(true, cents(config.Get("onDemandUsed")), spendCap)
	}
	return reading, true
}

func billingPeriod(config gjson.Result, percent *float64) usage.Limit {
	date := func(key, standIn string) time.Time {
		return cmp.Or(field.Time(config.Get(key)), field.Time(config.Get(standIn))).Truncate(time.Second)
	}
	limit := field.Period(
		date("currentPeriod.start", "billingPeriodStart"),
		date("currentPeriod.end", "billingPeriodEnd"),
		percent,
	)
	if limit.Seconds == 0 && config.Get("currentPeriod.type").Str == "USAGE_PERIOD_TYPE_WEEKLY" {
		limit.Seconds = usage.OneWeek
	}
	return limit
}

// cents unwraps {"val": n}, in which a zero is left out.
func cents(amount gjson.Result) gjson.Result {
	switch {
	case !amount.IsObject():
		return amount
	case len(amount.Map()) == 0:
		return gjson.Parse("0")
	}
	return amount.Get("val")
}

func hasFigure(reading usage.Reading) bool {
	return len(reading.Limits) > 0 && reading.Limits[0].Percent != nil
}
