package cli

import (
	"context"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"brimline/tray/desktop"
	"brimline/tray/page"
)

// pageLinger keeps the server up after the last tab closes, through a reload or a browser's restart.
const pageLinger = time.Minute

func settingsCommand(a *App) *cobra.Command {
	cmd := &cobra.Command{
		Use: "settings", Aliases: []string{"dashboard"}, GroupID: groupRun, Args: cobra.NoArgs,
		Short: "Open the dashboard and settings in your browser",
	}
	noOpen := cmd.Flags().Bool("no-open", false, "only print the address")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		ctx, stop := interruptible(cmd.Context())
		defer stop()
		if err := a.servePage(ctx, !*noOpen); err != nil {
			return err
		}
		// A guard that was armed while the page was open relied on this process's readings, so another must take over.
		if arming, err := a.Arming(); err != nil || !arming.Any(a.Host.Now()) {
			return err
		}
		return a.EnsureReader(cmd.Context())
	}
	return cmd
}

// page returns the dashboard's server, which listens only once a tab is asked for.
func (a *App) page() *page.Server {
	return page.New(page.Backend{
		Service: a.Service, Linger: pageLinger, Notice: a.sampleNotice,
		Browse: func(ctx context.Context, address string) error { return desktop.Open(ctx, a.Desktop, address) },
		Notify: func(ctx context.Context, title, body string) error {
			return desktop.Notify(ctx, a.Desktop, title, body)
		},
	})
}

// servePage prints the page's address and returns when the page is closed.
// Meanwhile it takes readings, unless another process does.
func (a *App) servePage(ctx context.Context, open bool) error {
	server := a.page()
	address, err := server.Address(page.Overview)
	if err != nil {
		return err
	}
	fmt.Fprintln(a.Out, address)
	fmt.Fprintln(a.Err, "brimline: serving the page until its last tab is closed, or until Ctrl-C")
	ctx, cancel := context.WithCancel(ctx)
	reading := make(chan struct{})
	go func() {
		defer close(reading)
		told := ""
		a.KeepReadingThroughFaults(ctx, func(err error) {
			if err.Error() != told {
				told = err.Error()
				a.Warn(err)
			}
		})
	}()
	if open {
		if err := server.Open(ctx, page.Overview); err != nil {
			a.Warn(fmt.Errorf("no browser was opened (%w); open the address above in one", err))
		}
	}
	server.Wait(ctx)
	cancel()
	<-reading
	return nil
}
