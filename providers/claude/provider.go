// Package claude reads Claude plans through the sign-ins of Claude Code.
package claude

import (
	"cmp"
	"context"
	_ "embed" // for the prices

	"brimline/app/agent"
	"brimline/app/config"
	"brimline/app/host"
	"brimline/app/provider"
	"brimline/app/usage"
	"brimline/providers/internal/agentenv"
	"brimline/providers/internal/keychain"
	"brimline/providers/internal/signin"
	"brimline/providers/keyplan"
)

const (
	id          = "claude"
	tool        = "Claude Code"
	profileFile = ".claude.json"
)

var layout = signin.Layout{Layout: agent.LayoutOf(id)}

//go:embed prices.json
var modelPrices []byte

// Provider covers every Claude Code folder on the machine.
type Provider struct {
	host     host.Host
	keychain keychain.Reader
	profiles signin.Memo[profile]
}

// New returns the provider for a machine.
func New(h host.Host) *Provider { return &Provider{host: h} }

// Info implements provider.Provider.
func (*Provider) Info() usage.ProviderInfo {
	return usage.ProviderInfo{
		ID: id, Handle: id, Name: "Claude", Tool: tool, Command: "claude",
		PlanSizes:      map[string]float64{"Pro": 1, "Max 5x": 5, "Max 20x": 20},
		ModelPrices:    modelPrices,
		PriceList:      usage.PriceList{Maker: "anthropic", HourWriteFactor: 2},
		Colour:         "#3b7bec",
		Aliases:        []string{"claude-code", "claude-ai", "anthropic"},
		OnByDefault:    true,
		Windows:        []usage.Window{usage.WindowSession, usage.WindowWeek},
		FolderVariable: layout.Variable,
		StatusPage: usage.StatusPage{
			URL: "https://status.claude.com/api/v2/components.json",
			Components: map[string]string{
				"yyzkbfz2thpt": "Claude Code",
				"k8w3r06qmzrp": "Claude API (api.anthropic.com)",
			},
		},
		PlanPrices: map[string]float64{"Pro": 20, "Max 5x": 100, "Max 20x": 200, "Team": 25, "Team Premium": 125},
	}
}

// Installed implements provider.Provider.
func (p *Provider) Installed() bool { return layout.Installed(p.host, "claude") }

// SignIns implements provider.Provider with one sign-in for each folder.
func (p *Provider) SignIns(ctx context.Context, settings config.Settings) []provider.SignIn {
	return layout.SignIns(p.host, settings.Folders[id], func(folder signin.Folder) provider.SignIn {
		return keyplan.ExplainKey(p.host, settings, p.signIn(ctx, folder, settings.ReadTokens))
	})
}

// CallerSignIn implements provider.CallerReader with the profile. A token from the environment has none.
func (p *Provider) CallerSignIn(read usage.Folder) []string {
	if p.host.Getenv("CLAUDE_CODE_OAUTH_TOKEN") != "" {
		return nil
	}
	folder := signin.NewFolder(p.host, p.host.Expand(read.Path), read.Default)
	if p.profileIsUnder(4<<20, folder) {
		if who, _, err := p.findProfile(folder); err == nil {
			return []string{who.accountID}
		}
	}
	return []string{read.Mark}
}

func (p *Provider) signIn(ctx context.Context, folder signin.Folder, readTokens bool) provider.SignIn {
	who, named, err := p.findProfile(folder)
	// A default folder is one that Claude Code uses with the variable unset.
	folder.Default = !named
	advice := adviceFor(folder)
	s := provider.SignIn{Identity: folder.Anonymous(id), Folder: folder.Folder}
	if err != nil {
		s.Problem = advice.Unreadable(err)
		return s
	}
	s.ID = cmp.Or(who.accountID, s.ID)
	s.Email = who.email
	s.Organization = who.organization
	s.Folder.Mark = who.accountID
	s.Plan = who.plan.name()
	s.Saved = who.saved
	s.OrganizationID = who.organizationID
	s.Since = who.since

	var token credential
	if readTokens {
		token, err = p.findCredential(ctx, folder, named)
	}
	switch {
	case err != nil:
		s.Problem = advice.Unreadable(err)
	case token.access != "":
		if token.spelling != folder.Dir {
			folder.Spelling = token.spelling
			s.Folder.Spelling = token.spelling
		}
		p.useCredential(&s, token, who, adviceFor(folder))
		s.Route = agentenv.ClaudeRoute(p.host, folder)
	case who.apiKey:
		s.APIKey = true
		s.Plan = ""
		s.Problem = advice.APIKey()
	case readTokens || who.accountID == "":
		s.Problem = advice.SignedOut()
	}
	return s
}

func adviceFor(folder signin.Folder) signin.Advice {
	return layout.Advice(tool, folder, "claude auth login")
}

func (p *Provider) useCredential(s *provider.SignIn, token credential, who profile, advice signin.Advice) {
	if !token.written.IsZero() && token.written.Before(s.Since) {
		s.Since = token.written
	}
	// Claude Code fetches the profile again, whereas the token keeps the plan that it was issued for.
	current := plan{
		kind: cmp.Or(who.plan.kind, token.plan.kind),
		tier: cmp.Or(who.plan.tier, token.plan.tier),
		seat: who.plan.seat,
	}
	s.Plan = current.name()
	s.TokenHash = usage.ShortHash(token.access)
	switch {
	case signin.Lapsed(token.expires, p.host.Now()):
		s.Problem = advice.Expired()
	case token.lacksScope:
		s.Problem = signin.Problem(usage.StatusNotReadable,
			"The token in %s may run models but not read usage. %s to sign in fully.", advice.Folder, advice.SignIn)
	default:
		s.Ask = func(ctx context.Context) (usage.Reading, error) { return p.fetch(ctx, token.access, advice) }
	}
}
