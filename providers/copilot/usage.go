package copilot

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"time"

	"github.com/tidwall/gjson"

	"brimline/app/provider"
	"brimline/app/usage"
	"brimline/providers/internal/endpoint"
	"brimline/providers/internal/field"
	"brimline/providers/internal/signin"
)

const service = "GitHub"

// fetch sends a token to the site that issued it.
func (p *Provider) fetch(ctx context.Context, site, token string, advice signin.Advice) (usage.Reading, error) {
	return endpoint.Read(ctx, p.host, endpoint.Request{
		Service: service, URL: "https://api." + site + "/copilot_internal/user", Refused: advice.Refused(),
		Header:  map[string]string{"Authorization": "token " + token},
		Explain: func(reply endpoint.Reply) *provider.Problem { return explain(reply, advice.Folder) },
	}, parseUser)
}

func explain(reply endpoint.Reply, folder string) *provider.Problem {
	wantsPause := reply.Header.Get("Retry-After") != "" || reply.Header.Get("X-Ratelimit-Remaining") == "0"
	switch {
	case reply.Status == http.StatusForbidden && wantsPause:
		return endpoint.Throttled(service, reply)
	case reply.Status == http.StatusNotFound || gjson.GetBytes(reply.Body, "access_type_sku").Str == "no_access":
		problem := signin.Problem(
			usage.StatusNotReadable,
			"The GitHub account in %s has no Copilot plan. Sign in with one that has, "+
				"or run `brimline providers off copilot`.",
			folder,
		)
		problem.NoPlan = true
		return problem
	}
	return nil
}

func planName(user gjson.Result) string {
	bySKU := map[string]string{"free_limited_copilot": "Free", "free_educational_quota": "Student"}
	byPlan := field.Names{"individual": "Pro", "individual_pro": "Pro+", "individual_max": "Max"}
	return cmp.Or(bySKU[user.Get("access_type_sku").Str], byPlan.Of(user.Get("copilot_plan").Str))
}

// parseUser makes the allowance that agents draw on account-wide: credits, or
// chat on a plan without them. The others are scoped.
func parseUser(user gjson.Result) (reading usage.Reading, ok bool) {
	reading = usage.Reading{Source: usage.SourceEndpoint, Email: field.Name(user.Get("login")), Plan: planName(user)}
	credits := user.Get("quota_snapshots.premium_interactions")
	inCredits := user.Get("token_based_billing").Bool()
	add := func(scope string, percent *float64) {
		if percent != nil {
			limit := month(user, percent)
			limit.Scope = scope
			reading.Limits = append(reading.Limits, limit)
		}
	}
	used := func(bucket string) *float64 {
		return cmp.Or(
			bucketUsed(user.Get("quota_snapshots."+bucket)),
			usedOf(user.Get("limited_user_quotas."+bucket), user.Get("monthly_quotas."+bucket)),
		)
	}
	percent := bucketUsed(credits)
	chat := used("chat")
	switch {
	case percent != nil:
		add("", percent)
		add("Chat", chat)
		reading.Wallet = overage(credits, inCredits)
	case credits.Type != gjson.Null && !hasNoLimit(credits):
		return usage.Reading{}, false // leaving the credits out would show room that may not exist
	case chat != nil && (credits.Exists() || !hasCredits(user)):
		add("", chat)
	case !lacksLimits(user):
		return usage.Reading{}, false
	}
	add("Completions", used("completions"))
	if len(reading.Limits) > 0 {
		return reading, true
	}
	reading.Note = "GitHub reports no limit for this seat."
	if count, known := field.Number(credits.Get("credits_used")); known {
		reading.Note += fmt.Sprintf(" It has used %.0f credits this month.", count)
	}
	return reading, inCredits
}

// hasCredits reports a plan that is known to come with an allowance of its own.
func hasCredits(user gjson.Result) bool {
	return slices.Contains([]string{"Pro", "Pro+", "Max"}, planName(user))
}

// lacksLimits reports that the plan really has no limit, as opposed to a reply whose format changed.
func lacksLimits(user gjson.Result) bool {
	buckets := user.Get("quota_snapshots")
	if planName(user) == "Free" || (hasCredits(user) && !buckets.Get("premium_interactions").IsObject()) {
		return false
	}
	limited := func(bucket gjson.Result) bool { return bucket.IsObject() && !hasNoLimit(bucket) }
	return !slices.ContainsFunc(slices.Collect(maps.Values(buckets.Map())), limited)
}

// hasNoLimit is false for a remainder of -1 beside a real allowance, which is one credit over.
func hasNoLimit(bucket gjson.Result) bool {
	entitlement, given := field.Number(bucket.Get("entitlement"))
	return bucket.Get("unlimited").Bool() || (given && entitlement <= 0) ||
		(!given && bucket.Get("remaining").Float() == -1)
}

func bucketUsed(bucket gjson.Result) *float64 {
	if hasNoLimit(bucket) {
		return nil
	}
	if remaining, given := field.Number(bucket.Get("percent_remaining")); given {
		return usedOfRemaining(remaining)
	}
	return usedOf(bucket.Get("remaining"), bucket.Get("entitlement"))
}

func usedOf(remaining, total gjson.Result) *float64 {
	share := field.Share(remaining, total)
	if share != nil {
		return usedOfRemaining(*share)
	}
	return nil
}

// usedOfRemaining stops at 100: in overage the remainder goes negative without bound.
func usedOfRemaining(percent float64) *float64 { return new(min(100-percent, 100)) }

// month is the calendar month that ends at the reset; the reply gives no start.
func month(user gjson.Result, percent *float64) usage.Limit {
	reset := cmp.Or(
		field.Time(user.Get("quota_reset_date_utc")),
		field.Time(user.Get("quota_reset_date")),
		field.Time(user.Get("limited_user_reset_date")),
	)
	if reset.IsZero() {
		return usage.Limit{Seconds: 30 * usage.OneDay, Percent: percent}
	}
	daysInMonthBefore := reset.AddDate(0, 0, -reset.Day()).Day()
	return field.Period(reset.Add(-time.Duration(daysInMonthBefore)*24*time.Hour), reset, percent)
}

// overage is the paid use past the allowance. A credit is worth one cent; a premium request has no price in the reply.
func overage(credits gjson.Result, inCredits bool) *usage.Wallet {
	permitted := credits.Get("overage_permitted")
	if !permitted.IsBool() {
		return nil
	}
	if !inCredits {
		return &usage.Wallet{Enabled: permitted.Bool()}
	}
	return field.Dollars(permitted.Bool(), credits.Get("overage_count"), gjson.Result{})
}
