// Package pi counts the tokens of the pi coding agent, which has no plan of its own.
package pi

import (
	"cmp"
	"context"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"

	"brimline/app/config"
	"brimline/app/host"
	"brimline/app/provider"
	"brimline/app/spend"
	"brimline/app/usage"
	"brimline/providers/internal/logs"
	"brimline/providers/internal/signin"
)

const id = "pi"

// Provider reads pi's sessions, and of its sign-ins only their kind.
type Provider struct {
	host   host.Host
	folder signin.Folder

	readTokens atomic.Bool
	openAIPlan signin.Memo[string]
}

// New returns the provider for a machine.
func New(h host.Host) *Provider {
	dir := h.Expand(cmp.Or(h.Getenv("PI_CODING_AGENT_DIR"), "~/.pi/agent"))
	return &Provider{host: h, folder: signin.NewFolder(h, dir, true)}
}

// Info implements provider.Provider.
func (*Provider) Info() usage.ProviderInfo {
	return usage.ProviderInfo{ID: id, Handle: id, Name: "pi", Tool: "pi"}
}

// Installed implements provider.Provider. Other programs are called pi too, so only the folder counts.
func (p *Provider) Installed() bool { return host.Exists(p.folder.Dir) }

// tokensAllowed is the folder's Mark while read_tokens is on. It tells a process that only reads logs.
const tokensAllowed = "read_tokens"

// SignIns implements provider.Provider with one account that stands for the agent.
func (p *Provider) SignIns(_ context.Context, settings config.Settings) []provider.SignIn {
	s := p.folder.ForLogs(id)
	if settings.ReadTokens {
		s.Folder.Mark = tokensAllowed
	}
	p.readTokens.Store(settings.ReadTokens)
	return []provider.SignIn{s}
}

// Logs implements spend.Source with the usual folder of sessions, and any that the user has moved them to.
func (p *Provider) Logs(folder usage.Folder) spend.Logs {
	p.readTokens.Store(folder.Mark == tokensAllowed)
	settings, _ := signin.ReadObject(p.folder.File("settings.json")) // without it, the usual folder stands
	dirs := []string{p.folder.File("sessions")}
	for _, moved := range []string{settings.Get("sessionDir").Str, p.host.Getenv("PI_CODING_AGENT_SESSION_DIR")} {
		dir := filepath.Clean(p.host.Expand(moved))
		if filepath.IsAbs(dir) && !slices.Contains(dirs, dir) {
			dirs = append(dirs, dir)
		}
	}
	var roots []logs.Root
	for _, dir := range dirs {
		roots = append(roots, logs.Root{
			Dir:      dir,
			TopDepth: 1,
			Match:    func(path string) bool { return strings.HasSuffix(path, ".jsonl") },
			Parser:   func(string) logs.Parser { return &session{planOf: p.planOf} },
		})
	}
	return logs.Follow(p.host, roots...)
}

// plans are Brimline's providers, by those of pi's names that can only mean a subscription.
var plans = map[string]string{
	"openai-codex":   "chatgpt",
	"github-copilot": "copilot",
	"kimi-coding":    "kimi",
	"opencode-go":    "opencode",
	"zai":            "zai",
	"zai-coding-cn":  "zai",
}

// planOf is the provider whose plan serves one of pi's services, or "". Sessions say "openai" for a ChatGPT sign-in
// and for an API key alike, so that goes by which of them pi has now.
func (p *Provider) planOf(service string) string {
	if service != "openai" || !p.readTokens.Load() {
		return plans[service]
	}
	plan, _ := p.openAIPlan.Load(p.folder.File("auth.json"), func(path string) (string, error) {
		stored, err := signin.ReadObject(path)
		if stored.Get("openai.type").Str == "oauth" {
			return "chatgpt", err
		}
		return "", err
	}) // without the file there is no sign-in
	return plan
}
