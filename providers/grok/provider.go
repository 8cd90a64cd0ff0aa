// Package grok reads xAI's plans through the sign-in of the Grok CLI.
package grok

import (
	"context"
	_ "embed" // for the prices
	"sync"

	"brimline/app/agent"
	"brimline/app/config"
	"brimline/app/host"
	"brimline/app/provider"
	"brimline/app/usage"
	"brimline/providers/internal/signin"
)

const (
	id   = "grok"
	tool = "Grok CLI"
)

var layout = signin.Layout{Layout: agent.Layout{Default: ".grok", Variable: "GROK_HOME"}}

//go:embed prices.json
var modelPrices []byte

// Provider covers the Grok CLI's folders.
type Provider struct {
	host      host.Host
	billings  signin.Memo[usage.Reading]
	planNames sync.Map // by the hash of a token
}

// New returns the provider for a machine.
func New(h host.Host) *Provider { return &Provider{host: h} }

// Info implements provider.Provider.
func (*Provider) Info() usage.ProviderInfo {
	return usage.ProviderInfo{
		ID:                   id,
		Handle:               id,
		Name:                 "Grok",
		Tool:                 tool,
		Command:              "grok",
		ModelPrices:          modelPrices,
		PriceList:            usage.PriceList{Maker: "xai"},
		Colour:               "#64748f",
		Aliases:              []string{"grok-build", "xai", "supergrok"},
		Windows:              []usage.Window{usage.WindowWeek, usage.WindowMonth, usage.WindowPeriod},
		PeriodIsBillingCycle: true,
		FolderVariable:       layout.Variable,
		PlanPrices: map[string]float64{
			"Free":            0,
			"SuperGrok":       30,
			"SuperGrok Plus":  100,
			"SuperGrok Heavy": 300,
		},
	}
}

// Installed implements provider.Provider.
func (p *Provider) Installed() bool { return layout.Installed(p.host, "grok") }

// SignIns implements provider.Provider with one sign-in for each folder.
func (p *Provider) SignIns(_ context.Context, settings config.Settings) []provider.SignIn {
	return layout.SignIns(p.host, settings.Folders[id], func(folder signin.Folder) provider.SignIn {
		return p.signIn(folder, settings.ReadTokens)
	})
}

func (p *Provider) signIn(folder signin.Folder, readTokens bool) provider.SignIn {
	advice := layout.Advice(tool, folder, "grok")
	s := provider.SignIn{Identity: folder.Anonymous(id), Folder: folder.Folder}
	if !readTokens && host.Exists(folder.Dir) {
		s.Saved = p.loggedBilling(folder)
		return s
	}
	stored, err := signin.ReadObject(folder.File("auth.json"))
	s.Since = signin.Modified(folder.File("auth.json"))
	a := parseAuth(stored)
	switch {
	case err != nil && !signin.Absent(err):
		s.Problem = advice.Unreadable(err)
	case a.token != "":
		if a.user != "" {
			s.ID = usage.AccountID(id, a.user, a.team)
		}
		s.Email = a.email
		s.TokenHash = usage.ShortHash(a.token)
		s.Saved = p.loggedBilling(folder)
		if signin.Lapsed(a.expires, p.host.Now()) {
			s.Problem = advice.Expired()
		} else {
			s.Ask = func(ctx context.Context) (usage.Reading, error) { return p.fetch(ctx, a, advice) }
		}
	case a.companyLogin:
		s.Problem = signin.Problem(
			usage.StatusNotReadable,
			"%s holds a company's sign-in, which Brimline never sends to xAI. Ask your administrator for its limits.",
			folder.Path,
		)
	case a.apiKey:
		s.APIKey = true
		s.Problem = advice.APIKey()
	default:
		s.Problem = advice.SignedOut()
	}
	return s
}
