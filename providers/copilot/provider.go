// Package copilot reads GitHub Copilot plans through the sign-ins of its editor plug-ins and of gh.
package copilot

import (
	"cmp"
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

// Provider covers one account for each site of GitHub, reached by the first token that the site accepts.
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

// SignIns implements provider.Provider with one sign-in for each token, and one for the CLI's logs.
func (p *Provider) SignIns(ctx context.Context, settings config.Settings) []provider.SignIn {
	found := p.ownSignIns(ctx, settings)
	others := p.inOpenCode(ctx, settings, found)
	if len(others) > 0 {
		missing := func(s provider.SignIn) bool { return s.Ask == nil && s.Problem.Status != usage.StatusUnavailable }
		found = append(slices.DeleteFunc(found, missing), others...)
	}
	cli := p.cliFolder()
	if host.Exists(cli.File("session-state")) {
		owner := found[0].Identity
		if settings.ReadTokens {
			owner = cmp.Or(identityAt(found, p.cliSite()), owner)
		}
		found = append(found, provider.SignIn{Identity: owner, Folder: cli.Folder})
	}
	return found
}

// identityAt is the account at a site, or the zero value. A company's site is its accounts' organization.
func identityAt(signIns []provider.SignIn, site string) usage.Identity {
	for _, s := range signIns {
		if cmp.Or(s.Organization, gitHub) == site {
			return s.Identity
		}
	}
	return usage.Identity{}
}

// inOpenCode finds OpenCode's sign-in, which joins the account that is already known at its site.
func (p *Provider) inOpenCode(ctx context.Context, settings config.Settings, own []provider.SignIn) []provider.SignIn {
	accept := func(e keys.Entry, advice signin.Advice) (provider.SignIn, bool) {
		site := siteOf(cmp.Or(e.BaseURL, gitHub))
		s := provider.SignIn{Identity: cmp.Or(identityAt(own, site), identityOf(site, []string{advice.Folder}))}
		if signin.Lapsed(e.Expires, p.host.Now()) {
			s.Problem = advice.Expired()
		} else {
			s.Ask = func(ctx context.Context) (usage.Reading, error) { return p.fetch(ctx, site, e.Secret, advice) }
		}
		return s, strings.HasPrefix(e.Service, "github-copilot") && e.OAuth && site != ""
	}
	found, _ := p.others.SignIns(ctx, p.host, keys.OpenCodeIfOn(p.host, settings), accept)
	return found
}

func (p *Provider) ownSignIns(ctx context.Context, settings config.Settings) []provider.SignIn {
	folder := p.editorFolder()
	if !settings.ReadTokens {
		return without(folder, p.adviceFor(folder, gitHub).NeedsToken())
	}
	found := p.search(ctx)
	switch {
	case len(found.tokens) > 0:
		return p.signIns(found.tokens)
	case found.err != nil:
		return without(found.errFolder, p.adviceFor(found.errFolder, gitHub).Unreadable(found.err))
	}
	return without(folder, p.whyNoToken(folder, found.locked))
}

// whyNoToken tells a sign-in that Brimline does not open, at the site that is locked or the CLI's, from none at all.
func (p *Provider) whyNoToken(folder signin.Folder, locked string) *provider.Problem {
	cliSite := p.cliSite()
	advice := p.adviceFor(folder, cmp.Or(cliSite, locked, gitHub))
	var where string
	switch {
	case cliSite != "" && p.host.OS == host.MacOS:
		where = "Copilot CLI keeps its sign-in in the Keychain item `copilot-cli`"
	case locked != "" && p.host.OS == host.MacOS:
		where = "Copilot keeps its sign-in encrypted"
	case cliSite != "" || locked != "":
		where = "The GitHub sign-in is encrypted or in the system's keyring"
	default:
		return advice.SignedOut()
	}
	return signin.Problem(usage.StatusNotReadable,
		"%s, which Brimline does not open. %s to add one that it can read.", where, advice.SignIn)
}

// without is the account when there is no token to send.
func without(folder signin.Folder, why *provider.Problem) []provider.SignIn {
	return []provider.SignIn{{Identity: folder.Anonymous(id), Folder: folder.Folder, Problem: why}}
}

func (p *Provider) adviceFor(folder signin.Folder, site string) signin.Advice {
	command := "gh auth login"
	if site != gitHub {
		command += " --hostname " + site
	}
	advice := signin.Advice{Tool: tool, Folder: folder.Path, SignIn: "Run `" + command + "`"}
	if p.host.OS != host.MacOS { // where gh would otherwise use a keyring that Brimline does not open
		advice.SignIn = "Run `" + command + " --insecure-storage`, which keeps the token in a plain file,"
	}
	return advice
}

// signIns makes one account of each site's tokens. They can be different people's, so its name comes from GitHub's
// reply. Its id is made of all their logins, so that a change of any login starts a new account.
func (p *Provider) signIns(tokens []token) (signIns []provider.SignIn) {
	logins := map[string][]string{}
	for _, t := range tokens {
		if t.login != "" {
			logins[t.site] = append(logins[t.site], strings.ToLower(t.login))
		}
	}
	for _, t := range tokens {
		names := slices.Compact(slices.Sorted(slices.Values(logins[t.site])))
		if len(names) == 0 {
			names = []string{t.folder.Path}
		}
		signIns = append(signIns, provider.SignIn{
			Identity:  cmp.Or(identityAt(signIns, t.site), identityOf(t.site, names)),
			Folder:    t.folder.Folder,
			TokenHash: usage.ShortHash(t.secret),
			Ask: func(ctx context.Context) (usage.Reading, error) {
				return p.fetch(ctx, t.site, t.secret, p.adviceFor(t.folder, t.site))
			},
		})
	}
	return signIns
}

// identityOf names the account at a site by its logins or, where none is known, by its folder.
func identityOf(site string, names []string) usage.Identity {
	if site == gitHub {
		return usage.Identity{ID: usage.AccountID(id, names...), Provider: id}
	}
	return usage.Identity{ID: usage.AccountID(id, append(names, site)...), Provider: id, Organization: site}
}
