// Package cursor reads Cursor's plans through the sign-in of its app or its CLI.
package cursor

import (
	"context"
	"slices"
	"strings"
	"sync"

	"brimline/app/config"
	"brimline/app/host"
	"brimline/app/provider"
	"brimline/app/usage"
	"brimline/providers/internal/field"
	"brimline/providers/internal/keychain"
	"brimline/providers/internal/signin"
)

const (
	id   = "cursor"
	tool = "Cursor"
)

// Provider covers the app and the CLI, which can be signed in to different accounts.
type Provider struct {
	host     host.Host
	keychain keychain.Reader
	// billedByUsage holds the hashes of tokens whose plan does not count requests.
	billedByUsage sync.Map
	// accepted has, by folder, the request behind a good reading, until the next look at the history.
	accepted sync.Map
}

// New returns the provider for a machine.
func New(h host.Host) *Provider { return &Provider{host: h} }

// Info implements provider.Provider.
func (*Provider) Info() usage.ProviderInfo {
	return usage.ProviderInfo{
		ID: id, Handle: id, Name: "Cursor", Tool: tool, Command: "cursor-agent",
		Colour:               "#86c4f7",
		Aliases:              []string{"cursor-agent", "cursor-vscode"},
		Windows:              []usage.Window{usage.WindowMonth, usage.WindowPeriod},
		PeriodIsBillingCycle: true,
		Pools: map[string][]string{
			ownPool: {
				"composer",
			},
			thirdPartyPool: {"claude", "opus", "sonnet", "haiku", "fable", "gpt", "codex", "gemini"},
		},
		StatusPage: usage.StatusPage{
			URL:        "https://status.x.ai/api/compat/summary.json",
			Components: map[string]string{"rflc60xp5jp2": "IDE", "vsny1qv7v86c": "CLI"},
		},
		PlanPrices: map[string]float64{"Hobby": 0, "Pro": 20, "Pro+": 60, "Ultra": 200, "Teams": 40},
	}
}

// planNames are the plans that are sold under another name than their id.
var planNames = field.Names{"free": "Hobby", "express": "Start", "pro_plus": "Pro+", "team": "Teams"}

// Installed implements provider.Provider.
func (p *Provider) Installed() bool {
	return signin.Installed(p.host, "cursor-agent", p.appFolder().Dir, p.cliFolder().Dir)
}

// SignIns implements provider.Provider with the app's sign-in, then the CLI's.
func (p *Provider) SignIns(ctx context.Context, settings config.Settings) []provider.SignIn {
	app := signin.Advice{Tool: tool, Folder: p.appFolder().Path, SignIn: "Open Cursor"}
	cli := signin.Advice{Tool: tool, Folder: p.cliFolder().Path, SignIn: "Run `cursor-agent login`"}
	nobody := provider.SignIn{
		Identity: p.appFolder().Anonymous(id),
		Folder:   p.appFolder().Folder,
		Problem:  app.SignedOut(),
	}
	if !settings.ReadTokens {
		nobody.Problem = app.NeedsToken()
		return []provider.SignIn{nobody}
	}
	inApp := p.readApp(ctx)
	inCLI := p.readCLI(ctx)
	// The CLI's sign-in makes up for the same person's protected one.
	if inApp.encrypted() && inCLI.token != "" && strings.EqualFold(inApp.email, inCLI.email) {
		inApp = session{}
	}
	found := slices.Concat(p.signIn(p.appFolder(), inApp, app), p.signIn(p.cliFolder(), inCLI, cli))
	if len(found) == 0 {
		return []provider.SignIn{nobody}
	}
	found[0].Folder.Default = true
	return found
}

// signIn gives nothing for a place where nobody is signed in.
func (p *Provider) signIn(folder signin.Folder, stored session, advice signin.Advice) []provider.SignIn {
	s := provider.SignIn{Identity: folder.Anonymous(id), Folder: folder.Folder}
	user := stored.user()
	switch {
	case stored.err != nil && !signin.Absent(stored.err):
		s.Problem = advice.Unreadable(stored.err)
	case stored.token == "":
		return nil
	case stored.encrypted():
		s.ID = usage.AccountID(id, folder.Path, stored.email)
		s.Email = stored.email
		s.Plan = planNames.Of(stored.membership)
		s.Problem = signin.Problem(
			usage.StatusNotReadable,
			"Cursor keeps its sign-in encrypted, and Brimline leaves it so. "+
				"Run `cursor-agent login` to add one that Brimline can read.",
		)
	case user == "":
		s.Problem = advice.Unreadable(signin.ErrDamaged)
	default:
		s.ID = usage.AccountID(id, user)
		s.Email = stored.email
		s.Plan = planNames.Of(stored.membership)
		s.TokenHash = usage.ShortHash(stored.token)
		if signin.Lapsed(signin.Expiry(stored.token), p.host.Now()) {
			s.Problem = advice.Expired()
		} else {
			s.LogsFollow = true
			s.Ask = func(ctx context.Context) (usage.Reading, error) { return p.fetch(ctx, stored, advice) }
		}
	}
	return []provider.SignIn{s}
}
