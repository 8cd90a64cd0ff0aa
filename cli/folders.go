package cli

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

// rememberSelectedFolders puts into the settings each account folder that only
// this shell's variables reveal. The app starts without them, and would miss it.
func (a *App) rememberSelectedFolders(ctx context.Context) error {
	settings, err := a.Folder.Settings()
	if err != nil {
		return err
	}
	settings.ReadTokens = false // only folders are wanted
	atLogin := a.Host
	atLogin.Environ = nil
	for _, p := range a.providersFor(atLogin) {
		info := p.Info()
		selected := a.Host.Expand(a.Host.Getenv(info.FolderVariable))
		if !settings.Providers[info.ID] || !filepath.IsAbs(selected) || !host.Exists(selected) {
			continue
		}
		path := a.Host.Abbreviate(filepath.Clean(selected))
		if slices.ContainsFunc(p.SignIns(ctx, settings), func(s provider.SignIn) bool { return usage.HasFolder([]usage.Folder{s.Folder}, path) }) {
			continue
		}
		folders := slices.Concat(settings.Folders[info.ID], []string{a.Host.Abbreviate(selected)})
		if err := a.Folder.ChangeSettings(config.Change{Key: []string{"folders", info.ID}, Value: folders}); err != nil {
			return err
		}
		fmt.Fprintf(a.Err, "brimline: added %s to folders.%s in the settings, so that the app reads it too\n", path, info.ID)
	}
	return nil
}
