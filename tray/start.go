package tray

import (
	"context"
	"path/filepath"
	"slices"

	"brimline/app/host"
	"brimline/app/provider"
	"brimline/tray/desktop"
	"brimline/tray/page"
)

// OpenBundle has macOS start Brimline.app, if this process was started through a link into it. Run from
// here, the app would have no bundle id, go by the terminal's menu-bar permission, and end with the terminal.
func (a *App) OpenBundle(ctx context.Context) (opened bool, err error) {
	target, _ := filepath.EvalSymlinks(a.Desktop.Executable) // "" is in no bundle
	bundle := host.BundleOf(target)
	if a.Desktop.OS != host.MacOS || a.Samples || bundle == "" || host.BundleOf(a.Desktop.Executable) != "" ||
		a.Dir.Taken(roleMenu) {
		return false, nil
	}
	return true, desktop.Open(ctx, a.Desktop, bundle)
}

// welcome opens the page at the first start, where it asks which of the tools that were found to count.
func (a *App) welcome(ctx context.Context) {
	settings, err := a.Settings.Load()
	found := func(p provider.Provider) bool { return settings.Undecided(p.Info().ID) && provider.Found(p, settings) }
	// macOS can hide a new item, and then the page is the only sign that the app runs.
	worthOpening := a.Desktop.OS == host.MacOS || settings.Unwritten ||
		(err == nil && slices.ContainsFunc(a.Providers(settings), found))
	if err != nil || a.Samples || !worthOpening {
		return
	}
	first := false
	if page.ChoicesFile(a.Dir).Update(func(c *page.Choices) {
		first = !c.Welcomed
		c.Welcomed = true
	}) == nil && first {
		a.workers.Go(func() { _ = a.Page.Open(ctx, page.Overview) }) // with no browser, the menu makes the same offer
	}
}

// wantPage asks the running app for the page. Whoever starts the app twice probably cannot see its item.
func (a *App) wantPage() error {
	return page.ChoicesFile(a.Dir).Update(func(c *page.Choices) { c.Wanted = true })
}

func (a *App) openWantedPage(ctx context.Context) {
	file := page.ChoicesFile(a.Dir)
	choices, _ := file.Load()
	if choices.Wanted && file.Update(func(c *page.Choices) { c.Wanted = false }) == nil {
		a.openPage(ctx, page.Overview)
	}
}
