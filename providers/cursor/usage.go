package cursor

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"net/http"

	"github.com/tidwall/gjson"

	"brimline/app/provider"
	"brimline/app/usage"
	"brimline/providers/internal/endpoint"
	"brimline/providers/internal/field"
	"brimline/providers/internal/signin"
)

const (
	summaryURL  = "https://cursor.com/api/usage-summary"
	requestsURL = "https://cursor.com/api/usage?user="
)

func (p *Provider) fetch(ctx context.Context, s session, advice signin.Advice) (_ usage.Reading, failure error) {
	request := endpoint.Request{
		Service: tool, URL: summaryURL, Refused: advice.Refused(),
		Header:  map[string]string{"Cookie": "WorkosCursorSessionToken=" + s.user() + "%3A%3A" + s.token},
		Explain: func(reply endpoint.Reply) *provider.Problem { return explain(reply, advice) },
	}
	defer func() {
		p.accepted.Delete(advice.Folder)
		if failure == nil {
			p.accepted.Store(advice.Folder, accepted{request, usage.AccountID(id, s.user())})
		}
	}()
	var summary gjson.Result
	reading, err := endpoint.Read(ctx, p.host, request, func(reply gjson.Result) (usage.Reading, bool) {
		summary = reply
		return parseSummary(reply)
	})
	if err != nil {
		return usage.Reading{}, err
	}
	tokenHash := usage.ShortHash(s.token)
	if _, known := p.billedByUsage.Load(tokenHash); known || summary.Get("isUnlimited").Bool() {
		return reading, nil
	}

	// Older plans are limited by a number of requests, which only a second call reveals.
	request.URL = requestsURL + s.user()
	requests, err := endpoint.Get(ctx, p.host, request)
	if limit, ok := requestLimit(requests, summary); ok {
		reading.Limits = []usage.Limit{limit}
		reading.Note = ""
	} else if err == nil {
		p.billedByUsage.Store(tokenHash, true)
	}
	problem, failed := errors.AsType[*provider.Problem](err)
	if failed && (problem.Throttled || (problem.Status == usage.StatusUnavailable && !showsUse(reading))) {
		return usage.Reading{}, problem
	}
	return reading, nil
}

func showsUse(reading usage.Reading) bool {
	return len(reading.Limits) > 0 && reading.Limits[0].Percent != nil && *reading.Limits[0].Percent > 0
}

func explain(reply endpoint.Reply, advice signin.Advice) *provider.Problem {
	switch {
	case reply.Status == http.StatusTooManyRequests:
		return nil
	case bytes.Contains(reply.Body, []byte("Vercel Security Checkpoint")):
		return signin.Problem(
			usage.StatusUnavailable,
			"Cursor's site asked for a browser check. You are still signed in; Brimline will ask again.",
		)
	// The site sends a browser that is signed out to its sign-in page.
	case reply.IsRedirect() || gjson.GetBytes(reply.Body, "error").Str == "not_authenticated":
		return advice.Refused()
	}
	return nil
}

// The pools of Cursor's own models, and of other makers'.
const ownPool, thirdPartyPool = "Auto", "API"

func parseSummary(summary gjson.Result) (reading usage.Reading, ok bool) {
	reading = usage.Reading{
		Source: usage.SourceEndpoint,
		Plan:   planNames.Of(summary.Get("membershipType").Str),
		Wallet: parseWallet(summary),
	}
	if summary.Get("isUnlimited").Bool() {
		reading.Note = "This Cursor plan has no limit."
		return reading, true
	}
	plan := summary.Get("individualUsage.plan")
	total := plan.Get("totalPercentUsed")
	if field.Garbled(total) || (!summary.Get("individualUsage").IsObject() && !summary.Get("teamUsage").IsObject()) {
		return usage.Reading{}, false
	}
	share := func(part gjson.Result) *float64 { return field.Share(part.Get("used"), part.Get("limit")) }
	// The given percentage comes first: bonus use follows the included amount, so the cents reach their limit early.
	given, _ := field.Figure(total)
	own := cmp.Or(
		given,
		share(plan),
		share(summary.Get("individualUsage.overall")),
	)
	pooled := share(summary.Get("teamUsage.pooled"))
	reading.Limits = []usage.Limit{cycle(summary, cmp.Or(own, pooled))}
	switch {
	case own == nil && pooled != nil:
		reading.Note = "This is the team's pool, which all its members share."
	case own == nil:
		reading.Note = "Cursor gives no percentage for this account, so its use is unknown."
	}
	addPool := func(key, scope string) {
		if percent, ok := field.Number(plan.Get(key)); ok {
			pool := cycle(summary, &percent)
			pool.Scope = scope
			reading.Limits = append(reading.Limits, pool)
		}
	}
	addPool("autoPercentUsed", ownPool)
	addPool("apiPercentUsed", thirdPartyPool)
	return reading, true
}

func cycle(summary gjson.Result, percent *float64) usage.Limit {
	return field.Period(
		field.Time(summary.Get("billingCycleStart")),
		field.Time(summary.Get("billingCycleEnd")),
		percent,
	)
}

func parseWallet(summary gjson.Result) *usage.Wallet {
	extra := summary.Get("individualUsage.onDemand")
	team := summary.Get("teamUsage.onDemand")
	if !extra.Get("enabled").Bool() && team.Get("enabled").Bool() {
		extra = team
	}
	if !extra.IsObject() {
		return nil
	}
	return field.Dollars(extra.Get("enabled").Bool(), extra.Get("used"), extra.Get("limit"))
}

func requestLimit(requests, summary gjson.Result) (limit usage.Limit, ok bool) {
	counts := requests.Get("gpt-4")
	percent := field.Share(counts.Get("numRequests"), counts.Get("maxRequestUsage"))
	limit = cycle(summary, percent)
	start := field.Time(requests.Get("startOfMonth"))
	if limit.Seconds == 0 && !start.IsZero() {
		limit = field.Period(start, start.AddDate(0, 1, 0), percent)
	}
	return limit, counts.Get("maxRequestUsage").Float() > 0
}
