// Package opencode counts the tokens of OpenCode, whichever plan served them, and reads its own Go plan.
package opencode

import (
	"context"
	"path/filepath"
	"slices"

	"brimline/app/config"
	"brimline/app/host"
	"brimline/app/provider"
	"brimline/app/spend"
	"brimline/app/usage"
	"brimline/providers/internal/keys"
	"brimline/providers/internal/logs"
	"brimline/providers/internal/signin"
	"brimline/providers/keyplan"
)

// Provider covers both versions, which share their folders.
type Provider struct {
	*keyplan.Provider
	host host.Host
}

// New returns the provider for a machine.
func New(h host.Host) *Provider { return &Provider{keyplan.OpenCodeGo(h), h} }

// Info implements provider.Provider. It is named after the agent, since most who use OpenCode have no Go plan.
func (p *Provider) Info() usage.ProviderInfo {
	info := p.Provider.Info()
	info.Aliases = []string{info.Name}
	info.Name = info.Tool
	info.Subscription = "Go"
	return info
}

// Installed implements provider.Provider. A folder with only other plans' keys holds nothing to count.
func (p *Provider) Installed() bool {
	return signin.Installed(p.host, "opencode", keys.OpenCodeData(p.host).File("opencode.db"))
}

// SignIns implements provider.Provider. Some account always has OpenCode's folder, so that its tokens are counted.
func (p *Provider) SignIns(ctx context.Context, settings config.Settings) []provider.SignIn {
	found := p.Provider.SignIns(ctx, settings)
	data := keys.OpenCodeData(p.host)
	// The database of version 2 also holds keys, so it counts as a token store.
	if !settings.ReadTokens || !host.Exists(data.Dir) ||
		slices.ContainsFunc(found, func(s provider.SignIn) bool { return s.Folder.Path == data.Path }) {
		return found
	}
	problem := found[0].Problem
	if problem != nil && problem.Status == usage.StatusSignedOut {
		return []provider.SignIn{data.ForLogs(found[0].Provider)}
	}
	return append(found, provider.SignIn{Identity: found[0].Identity, Folder: data.Folder})
}

// Logs implements spend.Source with the databases.
func (p *Provider) Logs(folder usage.Folder) spend.Logs {
	data := keys.OpenCodeData(p.host)
	if folder.Path != data.Path {
		return logs.Follow(p.host)
	}
	return logs.Follow(p.host, logs.Root{
		Dir: data.Dir, Enter: func(int, string) bool { return false },
		Match: func(path string) bool {
			matches, _ := filepath.Match("opencode*.db", filepath.Base(path))
			return matches
		},
		Database: func() logs.Database { return &database{} },
	})
}
