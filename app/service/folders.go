package service

import (
	"context"
	"path/filepath"
	"slices"

	"brimline/app/agent"
	"brimline/app/config"
	"brimline/app/host"
	"brimline/app/provider"
	"brimline/app/usage"
)

// IsToolFolder reports whether a provider's tool has used a folder: it holds the tool's files, or a sign-in.
func (s *Service) IsToolFolder(ctx context.Context, settings config.Settings, providerID, path string) bool {
	if path == s.Host.Home {
		return false // Claude Code keeps a file of its default account there
	}
	if slices.ContainsFunc(agent.LayoutOf(providerID).Marks, func(mark string) bool { return host.Exists(filepath.Join(path, mark)) }) {
		return true
	}
	settings.Folders = map[string][]string{providerID: {path}}
	signedIn := func(found provider.SignIn) bool {
		return usage.HasFolder([]usage.Folder{found.Folder}, s.Host.Abbreviate(path)) && (found.Ask != nil || found.Email != "")
	}
	return slices.ContainsFunc(s.Providers(settings), func(p provider.Provider) bool {
		return p.Info().ID == providerID && slices.ContainsFunc(p.SignIns(ctx, settings), signedIn)
	})
}
