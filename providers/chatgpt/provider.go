// Package chatgpt reads ChatGPT plans through the sign-ins of Codex.
package chatgpt

import (
	"context"
	_ "embed" // for the prices
	"errors"

	"brimline/app/agent"
	"brimline/app/config"
	"brimline/app/host"
	"brimline/app/provider"
	"brimline/app/usage"
	"brimline/providers/internal/agentenv"
	"brimline/providers/internal/field"
	"brimline/providers/internal/keychain"
	"brimline/providers/internal/keys"
	"brimline/providers/internal/signin"
	"brimline/providers/keyplan"
)

const (
	id   = "chatgpt"
	tool = "Codex"
)

var layout = signin.Layout{Layout: agent.LayoutOf(id)}

//go:embed prices.json
var modelPrices []byte

// Provider covers every Codex home on the machine.
type Provider struct {
	host     host.Host
	keychain keychain.Reader
	others   keys.Finder
	banked   bankedLists
}

// New returns the provider for a machine.
func New(h host.Host) *Provider { return &Provider{host: h} }

// Info implements provider.Provider.
func (*Provider) Info() usage.ProviderInfo {
	return usage.ProviderInfo{
		ID: id, Handle: "codex", Name: "Codex", Subscription: "ChatGPT", Tool: tool, Command: "codex",
		PlanSizes:      map[string]float64{"Plus": 1, "Pro 5x": 5, "Pro 20x": 20},
		ModelPrices:    modelPrices,
		PriceList:      usage.PriceList{Maker: "openai"},
		Colour:         "#3cbfb4",
		Aliases:        []string{"codex-mcp-client", "codex-cli", "openai"},
		Windows:        []usage.Window{usage.WindowSession, usage.WindowWeek, usage.WindowMonth, usage.WindowPeriod},
		FolderVariable: layout.Variable,
		StatusPage: usage.StatusPage{
			URL: "https://status.openai.com/api/v2/components.json",
			Components: map[string]string{
				"01KMP3KP5MGE23B80K1EK4S8PV": "Codex API",
				"01KMKFAMWKNQ84Z1766MV08ZDE": "CLI",
			},
		},
		PlanPrices: map[string]float64{
			"Free":             0,
			"Go":               8,
			"Plus":             20,
			"Pro 5x":           100,
			"Pro 20x":          200,
			"Pro Max":          500,
			"Business":         25,
			"Business Premium": 125,
		},
	}
}

// planNames are the plans that are sold under another name than their id.
var planNames = field.Names{
	"prolite":                     "Pro 5x",
	"pro":                         "Pro 20x",
	"promax":                      "Pro Max",
	"team":                        "Business",
	"self_serve_business_prolite": "Business Premium",
	"unknown":                     "",
}

// accountID names an account by the ids that both its sign-in and its rollouts give.
func accountID(user, workspace string) string { return usage.AccountID(id, user, workspace) }

// Installed implements provider.Provider.
func (p *Provider) Installed() bool { return layout.Installed(p.host, "codex") }

// SignIns implements provider.Provider with one sign-in for each home.
func (p *Provider) SignIns(ctx context.Context, settings config.Settings) []provider.SignIn {
	found := layout.SignIns(p.host, settings.Folders[id], func(folder signin.Folder) provider.SignIn {
		return keyplan.ExplainKey(p.host, settings, p.signIn(ctx, folder, settings.ReadTokens))
	})
	others := p.inOpenCode(ctx, settings)
	if len(others) > 0 && len(found) == 1 && !host.Exists(p.host.Expand(found[0].Folder.Path)) {
		return others // Codex itself is not used
	}
	return append(found, others...)
}

func (p *Provider) signIn(ctx context.Context, folder signin.Folder, readTokens bool) provider.SignIn {
	advice := layout.Advice(tool, folder, "codex login")
	s := provider.SignIn{Identity: folder.Anonymous(id), Folder: folder.Folder}
	if !host.Exists(folder.Dir) {
		s.Problem = advice.SignedOut()
		return s
	}
	if !readTokens {
		s.ID = lastUser(folder)
		return s
	}
	a, err := p.findAuth(ctx, folder)
	s.Since = a.written
	s.Folder.Mark = authMark(a.written)
	switch {
	case errors.Is(err, errOtherStore):
		s.ID = lastUser(folder)
		s.Problem = signin.Problem(
			usage.StatusNotReadable,
			"Codex keeps the sign-in for %s where Brimline cannot read it, so limits come from its logs. "+
				`For live ones, set cli_auth_credentials_store = "file" in its config.toml and sign in again.`,
			folder.Path,
		)
	case err != nil && !signin.Absent(err):
		s.Problem = advice.Unreadable(err)
	case a.apiKey:
		s.APIKey = true
		s.Problem = advice.APIKey()
	case a.access == "":
		s.Problem = advice.SignedOut()
	default:
		p.useAuth(&s, a, advice)
		s.Route = agentenv.CodexRoute(p.host, folder)
	}
	return s
}

func (p *Provider) useAuth(s *provider.SignIn, a auth, advice signin.Advice) {
	if a.user != "" || a.workspace != "" {
		s.ID = accountID(a.user, a.workspace)
	}
	s.Email = a.email
	s.Plan = planNames.Of(a.plan)
	s.TokenHash = usage.ShortHash(a.access)
	switch {
	case a.government:
		s.Problem = signin.Problem(
			usage.StatusNotReadable,
			"%s is signed in to a government workspace, which Brimline does not ask. "+
				"Use Codex, and limits come from its logs.",
			advice.Folder,
		)
	case signin.Lapsed(signin.Expiry(a.access), p.host.Now()):
		s.Problem = advice.Expired()
	default:
		s.Ask = func(ctx context.Context) (usage.Reading, error) { return p.fetch(ctx, a, advice) }
	}
}
