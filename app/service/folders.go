package service

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"

	"brimline/app/config"
	"brimline/app/host"
	"brimline/app/provider"
	"brimline/app/usage"
)

// RememberSelectedFolders puts into the settings each account folder that only
// this shell's variables reveal. The app starts without them, and would miss it.
func (s *Service) RememberSelectedFolders(ctx context.Context) error {
	settings, err := s.Settings.Load()
	if err != nil {
		return err
	}
	settings.ReadTokens = false // only folders are wanted
	atLogin := s.Host
	atLogin.Environ = nil
	for _, p := range s.providersFor(atLogin)(settings) {
		info := p.Info()
		selected := s.Host.Expand(s.Host.Getenv(info.FolderVariable))
		if !settings.Providers[info.ID] || !filepath.IsAbs(selected) || !host.Exists(selected) {
			continue
		}
		path := s.Host.Abbreviate(filepath.Clean(selected))
		if slices.ContainsFunc(p.SignIns(ctx, settings), func(found provider.SignIn) bool { return usage.HasFolder([]usage.Folder{found.Folder}, path) }) {
			continue
		}
		folders := slices.Concat(settings.Folders[info.ID], []string{s.Host.Abbreviate(selected)})
		if err := s.Settings.Change(config.Change{Key: []string{"folders", info.ID}, Value: folders}); err != nil {
			return err
		}
		s.Warn(fmt.Errorf("added %s to folders.%s in the settings, so that the app reads it too", path, info.ID))
	}
	return nil
}
