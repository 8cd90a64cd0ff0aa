package chatgpt

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"brimline/app/usage"
	"brimline/providers/internal/endpoint"
	"brimline/providers/internal/field"
	"brimline/providers/internal/signin"
)

const usageURL = "https://chatgpt.com/backend-api/wham/usage"

func (p *Provider) fetch(ctx context.Context, a auth, advice signin.Advice) (usage.Reading, error) {
	header := map[string]string{"Authorization": "Bearer " + a.access}
	if a.workspace != "" {
		header["ChatGPT-Account-Id"] = a.workspace
	}
	request := endpoint.Request{Service: "ChatGPT", URL: usageURL, Header: header, Refused: advice.Refused()}
	parse := func(reply gjson.Result) (usage.Reading, bool) { return parseUsage(reply, p.host.Now()) }
	reading, err := endpoint.Read(ctx, p.host, request, parse)
	if err == nil {
		reading.BankedLapses = p.banked.lapses(ctx, p.host, request, a, reading.BankedResets)
	}
	return reading, err
}

// parseUsage is not ok when one of the plan's own windows cannot be read:
// leaving it out would show room that may not exist.
func parseUsage(reply gjson.Result, now time.Time) (reading usage.Reading, ok bool) {
	plan := reply.Get("rate_limit")
	reading = usage.Reading{
		Source:  usage.SourceEndpoint,
		Email:   field.Name(reply.Get("email")),
		Plan:    planNames.Of(reply.Get("plan_type").Str),
		Blocked: isBlocked(reply),

		BankedResets: int(reply.Get("rate_limit_reset_credits.available_count").Int()),
	}
	reading.Limits, ok = usageWindows(plan, "", now)
	if !ok {
		return usage.Reading{}, false
	}
	if reading.Blocked {
		reading.Note = blockCause(reply)
	}
	spendCap := reply.Get("spend_control.individual_limit")
	if percent, ok := field.Number(spendCap.Get("used_percent")); ok && spendCap.Get("limit").Str != "unlimited" {
		reading.Limits = append(reading.Limits, usage.Limit{Percent: &percent, ResetsAt: resetOf(spendCap, now)})
	}
	if len(reading.Limits) == 0 {
		if (!plan.Exists() && !reply.Get("credits").IsObject()) || hasStrayFigure(reply) {
			return usage.Reading{}, false
		}
		reading.Note = cmp.Or(reading.Note, "ChatGPT reports no limit for this plan.")
	}
	for _, model := range reply.Get("additional_rate_limits").Array() {
		name := field.Name(model.Get("limit_name"))
		if name != "" {
			limits, _ := usageWindows(model.Get("rate_limit"), name, now)
			reading.Limits = append(reading.Limits, limits...)
		}
	}
	// Credits have a balance but no price, so all that can be said is that paid use would follow.
	if reply.Get("credits.has_credits").Bool() {
		reading.Wallet = &usage.Wallet{Enabled: true}
	}
	return reading, true
}

// hasStrayFigure reports a percentage under an unknown key, which means that the format changed, not that there is no
// limit.
func hasStrayFigure(reply gjson.Result) bool {
	notThePlans := []string{"additional_rate_limits", "code_review_rate_limit", "model_usage"}
	for key, part := range reply.Map() {
		uncapped := part.Get("individual_limit.limit").Str == "unlimited"
		hasFigure := strings.Contains(part.Raw, `"used_percent"`) || strings.Contains(part.Raw, `"remaining_percent"`)
		if hasFigure && !uncapped && !slices.Contains(notThePlans, key) {
			return true
		}
	}
	return false
}

func isBlocked(reply gjson.Result) bool {
	if reply.Get("spend_control.reached").Bool() {
		return true
	}
	allowed := reply.Get("rate_limit.allowed")
	if allowed.IsBool() {
		return !allowed.Bool()
	}
	return reply.Get("rate_limit.limit_reached").Bool() || reply.Get("rate_limit_reached_type").IsObject()
}

// blockCause explains a block that the plan's windows do not, as far as the reply says.
func blockCause(reply gjson.Result) string {
	kind := reply.Get("rate_limit_reached_type.type").Str
	switch {
	case strings.HasSuffix(kind, "credits_depleted"):
		return "The workspace has no credits left."
	case strings.HasSuffix(kind, "usage_limit_reached"), reply.Get("spend_control.reached").Bool():
		return "A spending limit of the workspace has been reached."
	}
	return ""
}

// usageWindows reads both slots. Either can hold a window of any length, or null.
func usageWindows(rateLimit gjson.Result, scope string, now time.Time) (limits []usage.Limit, ok bool) {
	primary := rateLimit.Get("primary_window")
	secondary := rateLimit.Get("secondary_window")
	ok = rateLimit.Type == gjson.Null || primary.Exists() || secondary.Exists() ||
		rateLimit.Get("allowed").Type == gjson.False
	for _, window := range []gjson.Result{primary, secondary} {
		if window.Type == gjson.Null {
			continue
		}
		percent, understood := field.Figure(window.Get("used_percent"))
		if !understood {
			ok = false
			continue
		}
		limits = append(limits, usage.Limit{
			Seconds:  window.Get("limit_window_seconds").Int(),
			Scope:    scope,
			Percent:  percent,
			ResetsAt: resetOf(window, now),
		})
	}
	return limits, ok
}

func resetOf(window gjson.Result, now time.Time) time.Time {
	return cmp.Or(field.Unix(window.Get("reset_at"), time.Second), field.After(now, window.Get("reset_after_seconds")))
}
