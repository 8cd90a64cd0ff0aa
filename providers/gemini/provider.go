// Package gemini reads Google's plans through Antigravity. It never reads a
// Google token: Google's terms forbid borrowing its clients' sign-ins.
package gemini

import (
	"cmp"
	"context"
	_ "embed" // for the prices
	"path/filepath"
	"slices"

	"brimline/app/config"
	"brimline/app/host"
	"brimline/app/provider"
	"brimline/app/usage"
	"brimline/providers/internal/field"
	"brimline/providers/internal/signin"
)

const (
	id         = "gemini"
	folderName = ".gemini"
	runAgy     = "run_agy"
)

//go:embed prices.json
var modelPrices []byte

// Provider covers Antigravity, which has limits, and Gemini CLI, which has only logs.
type Provider struct{ host host.Host }

// New returns the provider for a machine.
func New(h host.Host) *Provider { return &Provider{host: h} }

// Info implements provider.Provider.
func (*Provider) Info() usage.ProviderInfo {
	return usage.ProviderInfo{
		ID:          id,
		Handle:      id,
		Name:        "Gemini",
		Tool:        "Antigravity or Gemini CLI",
		Command:     "agy",
		ModelPrices: modelPrices,
		PriceList:   usage.PriceList{Maker: "google"},
		Colour:      "#9a7bf0",
		Aliases: []string{
			"antigravity",
			"antigravity-client",
			"agy",
			"gemini-cli",
			"gemini-cli-mcp-client",
			"google",
		},
		Windows: []usage.Window{usage.WindowSession, usage.WindowDay, usage.WindowWeek},
		Pools:   map[string][]string{thirdPartyPool: {"opus", "sonnet", "haiku", "fable"}},
		Offer: "Gemini's limits come from Antigravity, by one of two routes. " +
			"`brimline connect antigravity --statusline` gets them while agy is open. " +
			`"run_agy": true in the settings lets Brimline run agy's own usage command, at most every 15 minutes.`,
		RoutesNote: "Brimline reads no Google token, so limits need one of these two routes.",
		Switches: []usage.Switch{{
			Key: runAgy, Label: "Run Antigravity's usage command",
			Help: "Limits arrive even when Antigravity is closed. Brimline starts `agy` for each reading.",
		}},
		// Ultra has two prices under one name, so its user must give theirs.
		PlanPrices: map[string]float64{"Free": 0, "Pro": 19.99},
	}
}

// Installed implements provider.Provider.
func (p *Provider) Installed() bool {
	return p.hasAntigravity() || signin.Installed(p.host, "gemini", p.folder().Dir)
}

func (p *Provider) folder() signin.Folder {
	return signin.NewFolder(p.host, filepath.Join(p.host.Home, folderName), true)
}

// antigravityFolders are those of its command, its app and its editor.
var antigravityFolders = []string{"antigravity-cli", "antigravity", "antigravity-ide"}

func (p *Provider) hasAntigravity() bool {
	exists := func(name string) bool { return host.Exists(p.folder().File(name)) }
	return signin.Installed(p.host, agyProgram) || slices.ContainsFunc(antigravityFolders, exists)
}

// SignIns implements provider.Provider with one account. Only its address tells people
// apart, and Antigravity gives that only with a reading.
func (p *Provider) SignIns(_ context.Context, settings config.Settings) []provider.SignIn {
	folder := p.folder()
	cliFolder := folder
	home := p.host.Getenv("GEMINI_CLI_HOME")
	if filepath.IsAbs(home) {
		cliFolder = signin.NewFolder(p.host, filepath.Join(home, folderName), false)
	}
	s := provider.SignIn{Identity: folder.Anonymous(id), Folder: folder.Folder, ByAddress: true}
	s.APIKey = usesAPIKey(cliFolder)
	if s.APIKey {
		s.Since = signin.Modified(cliFolder.File("settings.json"))
	}
	agy, runnable := p.host.FindProgram(agyProgram)
	switch {
	case runnable && settings.Switches[runAgy]:
		s.MinInterval = agyInterval
		s.Ask = func(ctx context.Context) (usage.Reading, error) { return p.askAgy(ctx, agy) }
	case runnable:
		s.Problem = signin.Problem(
			usage.StatusNotReadable,
			"Antigravity has reported no limits yet. Run `brimline connect antigravity --statusline` and use agy, "+
				"or set run_agy to let Brimline ask agy itself.",
		)
	case p.hasAntigravity():
		s.Problem = signin.Problem(
			usage.StatusNotReadable,
			"Antigravity reports limits only through its agy command, which was not found. "+
				"Install it, then run `brimline connect antigravity --statusline`.",
		)
	default:
		accounts, _ := signin.ReadObject(cliFolder.File("google_accounts.json"))
		s.Email = field.Name(accounts.Get("active"))
		s.Since = cmp.Or(
			s.Since,
			signin.Modified(cliFolder.File("google_accounts.json")),
		)
		s.Problem = signin.Problem(
			usage.StatusNotReadable,
			"Google forbids other programs to use Gemini CLI's sign-in, so only its tokens are counted. "+
				"For limits, install Antigravity and run `brimline connect antigravity --statusline`.",
		)
	}
	if signin.Resolve(cliFolder.Dir) == signin.Resolve(folder.Dir) {
		return []provider.SignIn{s}
	}
	return []provider.SignIn{
		s,
		{Identity: s.Identity, Folder: cliFolder.Folder, Problem: s.Problem, Since: s.Since, ByAddress: true},
	}
}

// usesAPIKey reports whether Gemini CLI's logged use is charged by the token.
func usesAPIKey(folder signin.Folder) bool {
	settings, _ := signin.ReadJSONC(folder.File("settings.json")) // without it, no key is selected
	kind := settings.Get("security.auth.selectedType").Str
	return kind == "gemini-api-key" || kind == "vertex-ai"
}
