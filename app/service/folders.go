package service

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"

	"brimline/app/agent"
	"brimline/app/config"
	"brimline/app/provider"
	"brimline/app/report"
	"brimline/app/usage"
)

// IsToolFolder reports whether a provider's tool has used a folder: it holds the agent's files or a sign-in.
func (s *Service) IsToolFolder(ctx context.Context, settings config.Settings, providerID, path string) bool {
	if path == s.Host.Home {
		return false // Claude Code keeps a file of its default account there
	}
	if agent.LayoutOf(providerID).Owns(path) {
		return true
	}
	settings.Folders = map[string][]string{providerID: {path}}
	signedIn := func(found provider.SignIn) bool {
		return usage.HasFolder([]usage.Folder{found.Folder}, s.Host.Abbreviate(path)) &&
			(found.Ask != nil || found.Email != "")
	}
	return slices.ContainsFunc(s.Providers(settings), func(p provider.Provider) bool {
		return p.Info().ID == providerID && slices.ContainsFunc(p.SignIns(ctx, settings), signedIn)
	})
}

// warnOfForeignFolders warns about each folder that was added to the settings since the view was taken, if its
// provider's tool has never used it.
func (s *Service) warnOfForeignFolders(ctx context.Context, before report.View) {
	settings, _ := s.Settings.Load() // a file that has broken since has no folders to warn of
	for _, info := range before.Catalog {
		for _, path := range settings.Folders[info.ID] {
			if !slices.Contains(before.Settings.Folders[info.ID], path) &&
				!s.IsToolFolder(ctx, settings, info.ID, filepath.Clean(s.Host.Expand(path))) {
				const warning = "%s has none of %s's files; take it out again if it is the wrong folder"
				s.Warn(fmt.Errorf(warning, path, info.Tool))
			}
		}
	}
}
