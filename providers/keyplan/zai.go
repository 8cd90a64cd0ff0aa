package keyplan

import (
	"context"
	"net/http"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"brimline/app/host"
	"brimline/app/provider"
	"brimline/app/usage"
	"brimline/providers/internal/endpoint"
	"brimline/providers/internal/field"
	"brimline/providers/internal/keys"
)

// Zai is the GLM Coding Plan, from Z.ai or from BigModel in China.
func Zai(h host.Host) *Provider {
	return &Provider{
		host: h, read: readZai,
		info: usage.ProviderInfo{
			ID:        "zai",
			Handle:    "zai",
			Name:      "Z.ai",
			Tool:      "Z.ai key",
			Aliases:   []string{"glm", "bigmodel", "zhipu"},
			Colour:    "#5fb3a1",
			PriceList: usage.PriceList{Maker: "zai"},
			Windows:   []usage.Window{usage.WindowSession, usage.WindowWeek},
		},
		finder: keys.Finder{Models: "glm"},
		// Each of its servers, with the names that OpenCode has for it.
		hosts: map[string][]string{"api.z.ai": {"zai-coding-plan"}, "open.bigmodel.cn": {"zhipuai-coding-plan"}},
	}
}

func readZai(ctx context.Context, c call) (usage.Reading, error) {
	problemIn := func(reply endpoint.Reply) *provider.Problem { return zaiProblem(c, reply) }
	return endpoint.Read(ctx, c.host, c.request("/api/monitor/usage/quota/limit", problemIn), parseZai)
}

// zaiProblem finds a failure in a reply's body, where Z.ai reports it even under status 200. With nil, the status
// decides.
func zaiProblem(c call, reply endpoint.Reply) *provider.Problem {
	const firstAuthCode, lastAuthCode = 1000, 1005
	body, _ := field.Object(reply.Body)
	failed := body.Get("success").Type == gjson.False
	code := body.Get("code").Int()
	switch {
	case !failed:
		return nil
	case code == http.StatusUnauthorized || (code >= firstAuthCode && code <= lastAuthCode):
		return c.refused
	case strings.Contains(strings.ToLower(body.Get("msg").Str), "coding plan"):
		return c.noPlan()
	case reply.Status == http.StatusOK:
		return c.fault(code)
	}
	return nil
}

// zaiUnits are seconds, by Z.ai's code for a unit. Any other code leaves the window's length unknown.
var zaiUnits = map[int64]int64{3: 3600, 6: usage.OneWeek}

// parseZai leaves out TIME_LIMIT, the month's web searches, since coding goes on without them.
func parseZai(reply gjson.Result) (reading usage.Reading, ok bool) {
	limits := reply.Get("data.limits")
	reading.Plan = field.Title(reply.Get("data.level").Str)
	for _, l := range limits.Array() {
		kind := l.Get("type").Str
		if kind == "CREDIT_LIMIT" || kind == "TOKENS_LIMIT" {
			percent, ok := field.Figure(l.Get("percentage"))
			if !ok {
				return reading, false
			}
			reading.Limits = append(reading.Limits, usage.Limit{
				Seconds: zaiUnits[l.Get("unit").Int()] * l.Get("number").Int(), Percent: field.Capped(percent),
				ResetsAt: field.Unix(l.Get("nextResetTime"), time.Millisecond),
			})
		}
	}
	if limits.IsArray() && len(limits.Array()) == 0 {
		reading.Note = "Z.ai gives no figures for this key. It gives none for the key of a BigModel team."
	}
	return reading, len(reading.Limits) > 0 || reading.Note != ""
}
