package keyplan

import (
	"context"
	"fmt"
	"net/http"
	"sync"
	"time"

	"github.com/tidwall/gjson"

	"brimline/app/host"
	"brimline/app/provider"
	"brimline/app/text"
	"brimline/app/usage"
	"brimline/providers/internal/endpoint"
	"brimline/providers/internal/field"
)

// OpenRouter is charged by the token. Its limit is the cap on a key.
func OpenRouter(h host.Host) *Provider {
	return &Provider{
		host: h, read: new(openRouter).read, payByUse: true,
		info: usage.ProviderInfo{
			ID: "openrouter", Handle: "openrouter", Name: "OpenRouter", Tool: "OpenRouter key", Colour: "#8792b8",
			Windows: []usage.Window{usage.WindowDay, usage.WindowWeek, usage.WindowMonth, usage.WindowPeriod},
		},
		hosts: map[string][]string{"openrouter.ai": {"openrouter"}},
	}
}

// openRouter remembers the hashes of keys that may not read the balance.
type openRouter struct{ noBalance sync.Map }

func (o *openRouter) read(ctx context.Context, c call) (usage.Reading, error) {
	reading, err := endpoint.Read(
		ctx,
		c.host,
		c.request("/api/v1/key", nil),
		func(reply gjson.Result) (usage.Reading, bool) {
			return parseOpenRouter(reply.Get("data"), c.host.Now())
		},
	)
	if _, denied := o.noBalance.Load(usage.ShortHash(c.key)); err != nil || denied {
		return reading, err
	}
	// The balance is optional, so a failure here spoils nothing.
	credits, _ := endpoint.Get(ctx, c.host, c.request("/api/v1/credits", func(reply endpoint.Reply) *provider.Problem {
		if reply.Status == http.StatusForbidden {
			o.noBalance.Store(usage.ShortHash(c.key), true)
		}
		return nil
	}))
	bought, _ := field.Number(credits.Get("data.total_credits"))
	if used, known := field.Number(credits.Get("data.total_usage")); known && bought > 0 {
		reading.Blocked = used >= bought
		reading.Note = text.Join(" ", reading.Note, fmt.Sprintf("The balance is $%.2f.", max(bought-used, 0)))
	}
	return reading, nil
}

func parseOpenRouter(key gjson.Result, now time.Time) (reading usage.Reading, ok bool) {
	capUSD, ok := field.Figure(key.Get("limit"))
	if capUSD == nil {
		spent, known := field.Number(key.Get("usage_monthly"))
		reading.Wallet = &usage.Wallet{
			Enabled:  true,
			Used:     &spent,
			Currency: new("USD"),
		}
		reading.Note = "This key has no cap; the amount is this month's."
		return reading, ok && known
	}
	// The key's `usage` is that of its whole life, so it is no measure of the cap.
	percent := rest(field.Share(key.Get("limit_remaining"), key.Get("limit")))
	if *capUSD == 0 {
		percent = new(100.0)
	}
	var start, end time.Time
	today := now.UTC().Truncate(24 * time.Hour)
	switch key.Get("limit_reset").Str {
	case "daily":
		start = today
		end = today.AddDate(0, 0, 1)
	case "weekly":
		start = today.AddDate(0, 0, -(int(today.Weekday())+6)%7)
		end = start.AddDate(0, 0, 7)
	case "monthly":
		start = today.AddDate(0, 0, 1-today.Day())
		end = start.AddDate(0, 1, 0)
	}
	reading.Limits = []usage.Limit{field.Period(start, end, percent)}
	return reading, percent != nil
}
