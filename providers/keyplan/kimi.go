package keyplan

import (
	"cmp"
	"context"
	"path"
	"slices"
	"time"

	"github.com/pelletier/go-toml/v2"
	"github.com/tidwall/gjson"

	"brimline/app/host"
	"brimline/app/provider"
	"brimline/app/usage"
	"brimline/providers/internal/endpoint"
	"brimline/providers/internal/field"
	"brimline/providers/internal/keys"
	"brimline/providers/internal/signin"
)

// Kimi is the Kimi Code plan, by a key or by the sign-in of its CLI.
func Kimi(h host.Host) *Provider {
	p := &Provider{
		host: h,
		read: func(ctx context.Context, c call) (usage.Reading, error) {
			return endpoint.Read(ctx, c.host, c.request("/coding/v1/usages", nil), parseKimi)
		},
		finder: keys.Finder{Models: "k"}, // some are named by their version alone, as k2
		info: usage.ProviderInfo{
			ID:        "kimi",
			Handle:    "kimi",
			Name:      "Kimi",
			Tool:      "Kimi Code",
			Aliases:   []string{"kimi-cli", "moonshot"},
			Command:   "kimi",
			Colour:    "#a58cf0",
			PriceList: usage.PriceList{Maker: "moonshotai"},
			Windows:   []usage.Window{usage.WindowSession, usage.WindowWeek, usage.WindowMonth},
		},
		hosts: map[string][]string{
			"api.kimi.ai":  {"kimi-code-plan-global"},
			"api.kimi.com": {"kimi-code-plan-cn", "kimi-for-coding"},
		},
		basePaths: []string{"/coding"},
		traces:    []string{h.Expand(cmp.Or(h.Getenv("KIMI_CODE_HOME"), "~/.kimi-code")), h.Expand("~/.kimi")},
	}
	p.ownSignIns = p.kimiCLI
	return p
}

func (p *Provider) kimiCLI() []provider.SignIn {
	for _, dir := range p.traces {
		folder := signin.NewFolder(p.host, dir, true)
		advice := signin.Advice{Tool: p.info.Tool, Folder: folder.Path, SignIn: "Run `kimi login`"}
		s := provider.SignIn{Identity: folder.Anonymous(p.info.ID), Folder: folder.Folder}
		token, err := readKimiToken(folder)
		site := p.hostOf(token)
		switch {
		case err != nil && !signin.Absent(err):
			s.Problem = advice.Unreadable(err)
		case site == "" || token.Secret == "":
			continue
		case signin.Lapsed(token.Expires, p.host.Now()):
			s.Problem = advice.Expired()
		default:
			s.Ask = p.asker(site, token.Secret, advice.Refused())
			s.TokenHash = usage.ShortHash(token.Secret)
		}
		return []provider.SignIn{s}
	}
	return nil
}

func readKimiToken(folder signin.Folder) (keys.Entry, error) {
	var settings struct {
		Providers map[string]struct {
			BaseURL string `toml:"base_url"`
			OAuth   struct{ Key string }
		}
	}
	data, err := signin.ReadText(folder.File("config.toml"))
	if err != nil || toml.Unmarshal(data, &settings) != nil {
		return keys.Entry{}, cmp.Or(err, signin.ErrDamaged)
	}
	own := settings.Providers["managed:kimi-code"]
	stored, err := signin.ReadObject(folder.File("credentials", path.Base(own.OAuth.Key)+".json"))
	return keys.Entry{
		BaseURL: own.BaseURL,
		Secret:  stored.Get("access_token").Str,
		Expires: field.Unix(stored.Get("expires_at"), time.Second),
	}, err
}

var kimiUnits = map[string]int64{
	"TIME_UNIT_SECOND": 1,
	"TIME_UNIT_MINUTE": 60,
	"TIME_UNIT_HOUR":   3600,
	"TIME_UNIT_DAY":    usage.OneDay,
	"TIME_UNIT_WEEK":   usage.OneWeek,
	"TIME_UNIT_MONTH":  30 * usage.OneDay,
}

// parseKimi takes each window's higher figure, because its ratio can read 0 while its count is spent.
func parseKimi(reply gjson.Result) (reading usage.Reading, ok bool) {
	ok = true
	add := func(given gjson.Result, limit usage.Limit) {
		i := slices.IndexFunc(reading.Limits, func(l usage.Limit) bool { return l.Key() == limit.Key() })
		switch {
		case given.Type == gjson.Null:
		case limit.Percent == nil:
			ok = false
		case i < 0:
			reading.Limits = append(reading.Limits, limit)
		case *limit.Percent > *reading.Limits[i].Percent:
			reading.Limits[i] = limit
		}
	}
	for _, window := range []struct {
		key     string
		seconds int64
	}{{"limit_5h", usage.FiveHours}, {"limit_7d", usage.OneWeek}, {"limit_month_total", 0}} {
		ratio := reply.Get("usages." + window.key)
		limit := month(
			field.Time(ratio.Get("reset_time")),
			field.Capped(field.Share(ratio.Get("used_ratio"), gjson.Parse("1"))),
		)
		limit.Seconds = cmp.Or(window.seconds, limit.Seconds)
		add(ratio, limit)
	}
	addCounts := func(counts gjson.Result, seconds int64) {
		// A count of zero is left out, so at most one of the two can be missing.
		percent := cmp.Or(
			field.Capped(field.Share(counts.Get("used"), counts.Get("limit"))),
			rest(field.Share(counts.Get("remaining"), counts.Get("limit"))),
		)
		add(counts, usage.Limit{Seconds: seconds, Percent: percent, ResetsAt: field.Time(counts.Get("resetTime"))})
	}
	addCounts(reply.Get("usage"), usage.OneWeek)
	for _, l := range reply.Get("limits").Array() {
		addCounts(l.Get("detail"), l.Get("window.duration").Int()*kimiUnits[l.Get("window.timeUnit").Str])
	}
	return reading, ok && len(reading.Limits) > 0
}
