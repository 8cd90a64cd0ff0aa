package cli

import (
	"context"
	"errors"
	"fmt"

	"brimline/app/service"
	"brimline/tray"
)

// runMenuBar shows the menu until the user quits. It must be called on the main goroutine.
func (a *App) runMenuBar(ctx context.Context) error {
	if err := tray.Available(ctx, a.Desktop); err != nil {
		return fmt.Errorf("cannot show the menu: %w\n"+
			"hint: `brimline daemon` keeps taking readings with no menu, "+
			"and `brimline status --live` takes one now", err)
	}
	ctx, stop := interruptible(ctx)
	defer stop()
	app := tray.App{Service: a.Service, Desktop: a.Desktop, Page: a.page(), Samples: a.sampleNotice != ""}
	if opened, err := app.OpenBundle(ctx); opened || err != nil {
		return err
	}
	err := app.Run(ctx)
	if errors.Is(err, service.ErrAppRunning) {
		fmt.Fprintln(a.Err, "brimline: already running, as two bars in the menu bar; opening its dashboard")
		return nil
	}
	return err
}
