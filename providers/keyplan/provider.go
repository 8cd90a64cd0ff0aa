// Package keyplan reads the plans that are used with a key in some other maker's agent.
// Each plan is its addresses and a mapping of its reply, in a file of its own.
package keyplan

import (
	"context"
	"maps"
	"net/url"
	"slices"
	"strings"
	"time"

	"brimline/app/config"
	"brimline/app/host"
	"brimline/app/provider"
	"brimline/app/usage"
	"brimline/providers/internal/endpoint"
	"brimline/providers/internal/field"
	"brimline/providers/internal/keys"
	"brimline/providers/internal/signin"
)

// Provider covers every key of one plan.
type Provider struct {
	host   host.Host
	finder keys.Finder

	info usage.ProviderInfo
	// hosts has OpenCode's names for each host. A base URL must also start with one of the basePaths, if there are any.
	hosts     map[string][]string
	basePaths []string
	// otherKeys is the prefix of keys that are charged by the token, on the same host.
	otherKeys string
	payByUse  bool
	read      func(context.Context, call) (usage.Reading, error)

	// ownSignIns and traces are for a plan that also has a tool of its own.
	ownSignIns func() []provider.SignIn
	traces     []string
}

// Info implements provider.Provider.
func (p *Provider) Info() usage.ProviderInfo {
	info := p.info
	info.Models = p.finder.Models
	info.Hosts = slices.Sorted(maps.Keys(p.hosts))
	return info
}

// Installed implements provider.Provider.
func (p *Provider) Installed() bool {
	return slices.ContainsFunc(p.traces, host.Exists)
}

// HasKey implements provider.KeyFinder.
func (p *Provider) HasKey(settings config.Settings) bool {
	var finder keys.Finder
	found, _ := finder.SignIns(context.Background(), p.host, keys.Stores(p.host, settings, p.info.ID), p.accept)
	return len(found) > 0
}

// SignIns implements provider.Provider with one account for each key.
func (p *Provider) SignIns(ctx context.Context, settings config.Settings) []provider.SignIn {
	nobody := provider.SignIn{Folder: usage.Folder{Path: "~"}, Problem: signin.Advice{Tool: p.info.Name}.NeedsToken()}
	if settings.ReadTokens {
		found, unreadable := p.finder.SignIns(ctx, p.host, keys.Stores(p.host, settings, p.info.ID), p.accept)
		// A key goes first, because a tool's own token lapses within minutes.
		hasKey := func(s provider.SignIn) bool { return s.TokenHash != "" }
		if !slices.ContainsFunc(found, hasKey) && p.ownSignIns != nil {
			found = append(p.ownSignIns(), found...)
		}
		if len(found) > 0 {
			return found
		}
		nobody.Problem = signin.Problem(usage.StatusSignedOut,
			"No %s key was found. Put one in the settings of Claude Code, Codex or OpenCode to sign in.", p.info.Name)
		if len(unreadable) > 0 {
			nobody = unreadable[0]
		}
	}
	nobody.Identity = signin.Folder{Folder: nobody.Folder}.Anonymous(p.info.ID)
	return []provider.SignIn{nobody}
}

func (p *Provider) accept(e keys.Entry, advice signin.Advice) (provider.SignIn, bool) {
	if !p.owns(e) {
		return provider.SignIn{}, false
	}
	key := strings.TrimSpace(e.Secret)
	if key == "" {
		return p.withoutKey(e, advice), true
	}
	refused := signin.Problem(
		usage.StatusReconnect,
		"%s refused the key that %s has in %s. %s.",
		p.info.Name,
		advice.Tool,
		advice.Folder,
		advice.SignIn,
	)
	identity := usage.Identity{ID: usage.AccountID(p.info.ID, key), Provider: p.info.ID, APIKey: p.payByUse}
	return provider.SignIn{Identity: identity, Ask: p.asker(p.hostOf(e), key, refused)}, true
}

// owns reports whether an entry is a key of the plan.
func (p *Provider) owns(e keys.Entry) bool {
	payByToken := p.otherKeys != "" && strings.HasPrefix(strings.TrimSpace(e.Secret), p.otherKeys)
	return p.hostOf(e) != "" && !e.OAuth && !payByToken
}

// withoutKey is the sign-in of a key that is held in a variable which this process lacks. It has its folder's id, so
// the account that was read there from a shell keeps its figures.
func (p *Provider) withoutKey(e keys.Entry, advice signin.Advice) provider.SignIn {
	return provider.SignIn{
		Identity: usage.Identity{ID: usage.AccountID(p.info.ID, advice.Folder), Provider: p.info.ID},
		Problem: signin.Problem(usage.StatusNotReadable,
			"%s takes its %s key from the variable %s, which Brimline was started without. %s.",
			advice.Tool, p.info.Name, e.Variable, e.Remedy),
	}
}

// hostOf is the plan's host that an entry is configured for, or "". Its key may go to no other.
func (p *Provider) hostOf(e keys.Entry) string {
	base, err := url.Parse(e.BaseURL)
	if err != nil {
		return ""
	}
	below := func(path string) bool { return strings.HasPrefix(base.Path+"/", path+"/") }
	onPath := len(p.basePaths) == 0 || slices.ContainsFunc(p.basePaths, below)
	for site, names := range p.hosts {
		if (e.BaseURL == "" && slices.Contains(names, e.Service)) ||
			(base.Scheme == "https" && strings.EqualFold(base.Host, site) && onPath) {
			return site
		}
	}
	return ""
}

func (p *Provider) asker(site, key string, refused *provider.Problem) func(context.Context) (usage.Reading, error) {
	return func(ctx context.Context) (usage.Reading, error) {
		reading, err := p.read(ctx, call{host: p.host, service: p.info.Name, site: site, key: key, refused: refused})
		reading.Source = usage.SourceEndpoint
		return reading, err
	}
}

// call is one key and the host that it is for.
type call struct {
	host               host.Host
	service, site, key string
	refused            *provider.Problem
}

func (c call) request(path string, explain func(endpoint.Reply) *provider.Problem) endpoint.Request {
	return endpoint.Request{
		Service: c.service,
		URL:     "https://" + c.site + path,
		Header:  map[string]string{"Authorization": "Bearer " + c.key},
		Refused: c.refused,
		Explain: explain,
	}
}

func (c call) noPlan() *provider.Problem {
	return signin.Problem(
		usage.StatusNotReadable,
		"This key has no %s plan, so it has no limits to show. Its tokens are still counted.",
		c.service,
	)
}

// fault is for an error that arrives in the body of a 200.
func (c call) fault(code int64) *provider.Problem {
	return signin.Problem(
		usage.StatusUnavailable,
		"%s has a fault (code %d). Wait; Brimline will ask again.",
		c.service,
		code,
	)
}

// month is a limit whose start is not given.
func month(end time.Time, percent *float64) usage.Limit {
	if end.IsZero() {
		return usage.Limit{Seconds: 30 * usage.OneDay, Percent: percent}
	}
	return field.Period(end.AddDate(0, -1, 0), end, percent)
}

// rest is the percentage that is used when so much of a limit remains.
func rest(remaining *float64) *float64 {
	if remaining == nil {
		return nil
	}
	return field.Capped(new(100 - *remaining))
}
