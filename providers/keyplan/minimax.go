package keyplan

import (
	"cmp"
	"context"
	"net/http"
	"time"

	"github.com/tidwall/gjson"

	"brimline/app/host"
	"brimline/app/provider"
	"brimline/app/usage"
	"brimline/providers/internal/endpoint"
	"brimline/providers/internal/field"
	"brimline/providers/internal/keys"
)

// MiniMax is its Token Plan, in either region.
func MiniMax(h host.Host) *Provider {
	return &Provider{
		host: h, read: readMiniMax, otherKeys: "sk-api-",
		info: usage.ProviderInfo{
			ID: "minimax", Handle: "minimax", Name: "MiniMax", Tool: "MiniMax key", Colour: "#e8718d",
			PriceList: usage.PriceList{Maker: "minimax"},
			Windows:   []usage.Window{usage.WindowSession, usage.WindowWeek},
		},
		finder: keys.Finder{Models: "minimax"},
		hosts: map[string][]string{
			"api.minimax.io": {
				"minimax-coding-plan",
				"minimax",
			},
			"api.minimax.cn":   {"minimax-cn-coding-plan", "minimax-cn"},
			"api.minimaxi.com": nil,
		},
	}
}

// miniMaxNoLimit is the status of a window that is unlimited or, on both windows, of a model that is not in the plan.
const miniMaxNoLimit = 3

func readMiniMax(ctx context.Context, c call) (usage.Reading, error) {
	return endpoint.Read(ctx, c.host, c.request("/v1/token_plan/remains", func(reply endpoint.Reply) *provider.Problem {
		body, _ := field.Object(reply.Body)
		model := codingModel(body)
		code := body.Get("base_resp.status_code").Int()
		switch {
		case code == 1004 || code == 2049:
			return c.refused
		case code == 2062,
			model.Get("current_interval_status").Int() == miniMaxNoLimit &&
				model.Get("current_weekly_status").Int() == miniMaxNoLimit &&
				model.Get("current_interval_total_count").Int() == 0:
			return c.noPlan()
		case code != 0 && reply.Status == http.StatusOK:
			return c.fault(code)
		}
		return nil
	}), parseMiniMax)
}

func codingModel(reply gjson.Result) gjson.Result {
	general := reply.Get(`model_remains.#(model_name=="general")`)
	if general.Exists() {
		return general
	}
	return reply.Get(`model_remains.#(model_name%"MiniMax-M*")`)
}

func parseMiniMax(reply gjson.Result) (reading usage.Reading, ok bool) {
	model := codingModel(reply)
	window := func(figures, times string) usage.Limit {
		remaining, _ := field.Figure(model.Get(figures + "remaining_percent"))
		// Despite its name, usage_count is what remains.
		remaining = cmp.Or(remaining, field.Share(model.Get(figures+"usage_count"), model.Get(figures+"total_count")))
		return field.Period(
			field.Unix(model.Get(times+"start_time"), time.Millisecond),
			field.Unix(model.Get(times+"end_time"), time.Millisecond),
			rest(remaining),
		)
	}
	short := window("current_interval_", "")
	week := window("current_weekly_", "weekly_")
	reading.Limits = []usage.Limit{short}
	if week.Percent != nil && model.Get("current_weekly_status").Int() != miniMaxNoLimit {
		reading.Limits = append(reading.Limits, week)
	}
	return reading, short.Percent != nil && !field.Garbled(model.Get("current_weekly_remaining_percent"))
}
