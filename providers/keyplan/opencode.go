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
)

// OpenCodeGo is OpenCode's own plan. The opencode package adds the agent's tokens to it.
func OpenCodeGo(h host.Host) *Provider {
	return &Provider{
		host: h, read: readOpenCodeGo,
		info: usage.ProviderInfo{
			ID:      "opencode",
			Handle:  "opencode",
			Name:    "OpenCode Go",
			Tool:    "OpenCode",
			Command: "opencode",
			Colour:  "#b5a58a",
			Windows: []usage.Window{usage.WindowSession, usage.WindowWeek, usage.WindowMonth},
		},
		hosts: map[string][]string{"opencode.ai": {"opencode-go"}}, basePaths: []string{"/inference/go", "/zen/go"},
	}
}

func readOpenCodeGo(ctx context.Context, c call) (reading usage.Reading, err error) {
	// Only the older path serves a key that was never migrated.
	for _, path := range []string{"/inference/go/v1/usage", "/zen/go/v1/usage"} {
		status := 0
		reading, err = endpoint.Read(ctx, c.host, c.request(path, func(reply endpoint.Reply) *provider.Problem {
			body, _ := field.Object(reply.Body)
			status = reply.Status
			if body.Get("error.type").Str == "EntitlementError" {
				return c.noPlan()
			}
			return nil
		}), func(reply gjson.Result) (usage.Reading, bool) { return parseOpenCodeGo(reply, c.host.Now()) })
		if status != http.StatusUnauthorized {
			break
		}
	}
	return reading, err
}

func parseOpenCodeGo(reply gjson.Result, now time.Time) (reading usage.Reading, ok bool) {
	for key, seconds := range map[string]int64{"rolling": usage.FiveHours, "weekly": usage.OneWeek, "monthly": 0} {
		window := reply.Get("usage." + key)
		percent, ok := field.Figure(window.Get("percent"))
		if !ok {
			return reading, false
		}
		limit := month(field.Time(window.Get("resetsAt")), field.Capped(percent))
		limit.Seconds = cmp.Or(seconds, limit.Seconds)
		// Until its first use, the rolling window's reset is always five hours away.
		if key == "rolling" && percent != nil && *percent == 0 &&
			usage.SameWindow(limit.ResetsAt, now.Add(5*time.Hour)) {
			limit.ResetsAt = time.Time{}
		}
		reading.Limits = append(reading.Limits, limit)
	}
	return reading, true
}
