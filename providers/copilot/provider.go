// Package copilot reads GitHub Copilot plans through the sign-ins of its editor plug-ins and of gh.
package copilot

import (
	"context"
	"slices"
	"strings"

	"brimline/app/config"
	"brimline/app/host"
	"brimline/app/provider"
	"brimline/app/usage"
	"brimline/providers/internal/keychain"
	"brimline/providers/internal/keys"
	"brimline/providers/internal/signin"
)

const (
	id   = "copilot"
	tool = "GitHub Copilot"
)

// Provider covers one account, reached by the first token that GitHub accepts.
type Provider struct {
	host     host.Host
	keychain keychain.Reader
	others   keys.Finder
}

// New returns the provider for a machine.
func New(h host.Host) *Provider { return &Provider{host: h} }

// Info implements provider.Provider.
func (*Provider) Info() usage.ProviderInfo {
	return usage.ProviderInfo{
		ID: id, Handle: id, Name: "Copilot", Tool: tool, Command: "copilot",
		Colour:  "#d98bd3",
		Aliases: []string{"copilot-cli", "github"},
		Windows: []usage.Window{usage.WindowMonth},
		StatusPage: usage.StatusPage{
			URL:        "https://www.githubstatus.com/api/v2/components.json",
			Components: map[string]string{"pjmpxvq2cmr2": "Copilot", "cnnb39dkkk82": "Copilot AI Model Providers"},
		},
		PlanPrices: map[string]float64{
			"Free": 0, "Student": 0, "Pro": 10, "Pro+": 39, "Max": 100, "Business": 19, "Enterprise": 39,
		},
	}
}

// Installed implements provider.Provider. It ignores gh, which says nothing of a Copilot plan.
func (p *Provider) Installed() bool {
	return signin.Installed(p.host, "copilot", p.editorFolder().Dir, p.cliFolder().Dir)
}

// SignIns implements provider.Provider with one sign-in for each token, and one for the CLI's logs, all of one account.
func (p *Provider) SignIns(ctx context.Context, settings config.Settings) []provider.SignIn {
	found := p.ownSignIns(ctx, settings)
	others := p.inOpenCode(ctx, settings, found[0].Identity)
	if len(others) > 0 {
		found = append(
			slices.DeleteFunc(
				found,
				func(s provider.SignIn) bool { return s.Ask == nil && s.Problem.Status != usage.StatusUnavailable },
			),
			others...)
	}
	cli := p.cliFolder()
	if host.Exists(cli.File("session-state")) {
		found = append(found, provider.SignIn{Identity: found[0].Identity, Folder: cli.Folder})
	}
	return found
}

// inOpenCode leaves out a sign-in to GitHub Enterprise, which has a base URL.
func (p *Provider) inOpenCode(
	ctx context.Context,
	settings config.Settings,
	identity usage.Identity,
) []provider.SignIn {
	found, _ := p.others.SignIns(
		ctx,
		p.host,
		keys.OpenCodeIfOn(p.host, settings),
		func(e keys.Entry, advice signin.Advice) (provider.SignIn, bool) {
			s := provider.SignIn{Identity: identity}
			if signin.Lapsed(e.Expires, p.host.Now()) {
				s.Problem = advice.Expired()
			} else {
				s.Ask = func(ctx context.Context) (usage.Reading, error) { return p.fetch(ctx, e.Secret, advice) }
			}
			return s, e.Service == "github-copilot" && e.OAuth && e.BaseURL == ""
		},
	)
	return found
}

func (p *Provider) ownSignIns(ctx context.Context, settings config.Settings) []provider.SignIn {
	if !settings.ReadTokens {
		return p.without(p.editorFolder(), signin.Advice.NeedsToken)
	}
	found := p.search(ctx)
	switch {
	case len(found.tokens) > 0:
		return p.signIns(found.tokens)
	case found.err != nil:
		return p.without(found.errFolder, func(a signin.Advice) *provider.Problem { return a.Unreadable(found.err) })
	case found.locked:
		return p.without(p.editorFolder(), func(signin.Advice) *provider.Problem {
			if p.host.OS == host.MacOS {
				return signin.Problem(
					usage.StatusNotReadable,
					"Copilot keeps its sign-in encrypted. Run `gh auth login` to add one that Brimline can read.",
				)
			}
			return signin.Problem(
				usage.StatusNotReadable,
				"The GitHub sign-in is encrypted or in the system's keyring, which Brimline does not open. "+
					"`gh auth login --insecure-storage` adds one that it can read, in a plain file.",
			)
		})
	}
	return p.without(p.editorFolder(), signin.Advice.SignedOut)
}

// without is the account when there is no token to send.
func (p *Provider) without(folder signin.Folder, why func(signin.Advice) *provider.Problem) []provider.SignIn {
	return []provider.SignIn{{Identity: folder.Anonymous(id), Folder: folder.Folder, Problem: why(p.adviceFor(folder))}}
}

func (p *Provider) adviceFor(folder signin.Folder) signin.Advice {
	advice := signin.Advice{Tool: tool, Folder: folder.Path, SignIn: "Run `gh auth login`"}
	if p.host.OS != host.MacOS { // where gh would otherwise use a keyring that Brimline does not open
		advice.SignIn = "Run `gh auth login --insecure-storage`, which keeps the token in a plain file,"
	}
	return advice
}

// signIns makes one account of all the tokens. They can be different people's, so its name comes from GitHub's
// reply. Its id is made of all their logins, so that a change of any login starts a new account.
func (p *Provider) signIns(tokens []token) []provider.SignIn {
	identity := tokens[0].folder.Anonymous(id)
	var logins []string
	for _, t := range tokens {
		if t.login != "" {
			logins = append(logins, strings.ToLower(t.login))
		}
	}
	slices.Sort(logins)
	if len(logins) > 0 {
		identity.ID = usage.AccountID(id, slices.Compact(logins)...)
	}
	signIns := make([]provider.SignIn, len(tokens))
	for i, t := range tokens {
		signIns[i] = provider.SignIn{
			Identity:  identity,
			Folder:    t.folder.Folder,
			TokenHash: usage.ShortHash(t.secret),
			Ask:       func(ctx context.Context) (usage.Reading, error) { return p.fetch(ctx, t.secret, p.adviceFor(t.folder)) },
		}
	}
	return signIns
}
