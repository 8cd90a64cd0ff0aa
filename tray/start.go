package tray

import (
	"context"
	"path/filepath"

	"brimline/app/host"
	"brimline/app/service"
	"brimline/tray/desktop"
	"brimline/tray/page"
)

// OpenBundle has macOS start Brimline.app, if this process was started through a link into it. If this process showed
// the menu itself, it would have no bundle id, depend on the terminal's menu-bar permission, and end with the terminal.
func (a *App) OpenBundle(ctx context.Context) (opened bool, err error) {
	target, _ := filepath.EvalSymlinks(a.Desktop.Executable) // "" is in no bundle
	bundle := host.BundleOf(target)
	if a.Desktop.OS != host.MacOS || a.Samples || bundle == "" || host.BundleOf(a.Desktop.Executable) != "" ||
		a.AppRunning() {
		return false, nil
	}
	return true, desktop.Open(ctx, a.Desktop, bundle)
}

// welcome opens the page at the first start, where it asks which of the tools that were found to count.
func (a *App) welcome(ctx context.Context) {
	hasQuestion, err := a.HasSetUpToAsk()
	// macOS can hide a new item, and then the page is the only sign that the app runs.
	worthOpening := hasQuestion || a.Desktop.OS == host.MacOS
	if err != nil || a.Samples || !worthOpening {
		return
	}
	first := false
	err = a.ChangePageChoices(func(c *service.PageChoices) {
		first = !c.Welcomed
		c.Welcomed = true
	})
	if err == nil && first {
		a.workers.Go(func() { _ = a.Page.Open(ctx, page.Overview) }) // with no browser, the menu makes the same offer
	}
}

// wantPage asks the running app for the page. Whoever starts the app twice probably cannot see its item.
func (a *App) wantPage() error {
	return a.ChangePageChoices(func(c *service.PageChoices) { c.Wanted = true })
}

func (a *App) openWantedPage(ctx context.Context) {
	choices, _ := a.PageChoices() // A damaged file counts as no request.
	if choices.Wanted && a.ChangePageChoices(func(c *service.PageChoices) { c.Wanted = false }) == nil {
		a.openPage(ctx, page.Overview)
	}
}
