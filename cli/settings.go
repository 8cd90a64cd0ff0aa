package cli

import (
	"context"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"brimline/tray/desktop"
	"brimline/tray/page"
)

// pageLinger outlasts a reload, or a browser that restarts.
const pageLinger = time.Minute

func init() { register(settingsCommand) }

func settingsCommand(a *App) *cobra.Command {
	cmd := &cobra.Command{
		Use: "settings", Aliases: []string{"dashboard"}, GroupID: groupRun, Args: cobra.NoArgs,
		Short: "Open the dashboard and settings in your browser",
	}
	noOpen := cmd.Flags().Bool("no-open", false, "only print the address")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		ctx, stop := interruptible(cmd.Context())
		defer stop()
		return a.servePage(ctx, a.page(""), !*noOpen)
	}
	return cmd
}

// page returns the dashboard's server, which listens only once a tab is asked
// for. A notice, such as "Sample data", stands above every tab.
func (a *App) page(notice string) *page.Server {
	return page.New(page.Backend{
		Host: a.Host, Folder: a.Folder, Providers: a.Providers, Linger: pageLinger, Notice: notice,
		Browse:  func(ctx context.Context, address string) error { return desktop.Open(ctx, a.Host, address) },
		Refresh: a.refresh,
	})
}

// servePage prints the page's address and returns when the page is closed.
// Meanwhile it takes readings, unless another process does.
func (a *App) servePage(ctx context.Context, server *page.Server, open bool) error {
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
		a.readForPage(ctx)
	}()
	if open {
		if err := server.Open(ctx, page.Overview); err != nil {
			a.warn(fmt.Errorf("no browser was opened (%w); open the address above in one", err))
		}
	}
	server.Wait(ctx)
	cancel()
	<-reading
	return nil
}

// readForPage outlasts a fault, such as a broken config.json, which the page shows and the user may mend.
func (a *App) readForPage(ctx context.Context) {
	for told := ""; ; {
		if err := a.keepReading(ctx, func() {}); err != nil && err.Error() != told {
			told = err.Error()
			a.warn(err)
		}
		if !sleep(ctx, lockInterval) {
			return
		}
	}
}
