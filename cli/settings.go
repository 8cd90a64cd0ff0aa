package cli

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"brimline/cli/connect"
	"brimline/tray/desktop"
	"brimline/tray/page"
)

// pageLinger outlasts a reload, or a browser that restarts.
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
		// A guard that was armed meanwhile relied on this process's readings.
		if arming, err := a.Folder.Arming(); err != nil || !arming.Any(a.Host.Now()) {
			return err
		}
		return a.ensureReader(cmd.Context())
	}
	return cmd
}

// page returns the dashboard's server, which listens only once a tab is asked for.
func (a *App) page() *page.Server {
	notice := ""
	if a.samples {
		notice = sampleNotice
	}
	return page.New(page.Backend{
		Host: a.Host, Folder: a.Folder, Providers: a.Providers, Linger: pageLinger, Notice: notice,
		Browse:  func(ctx context.Context, address string) error { return desktop.Open(ctx, a.Desktop, address) },
		Refresh: a.refresh, Connections: a.connections, HookProblems: a.hookProblems,
	})
}

func (a *App) connections() ([]page.Connection, error) {
	machine := a.agents()
	targets, err := machine.Targets()
	var all []page.Connection
	for _, target := range targets {
		server := machine.Server(target)
		c := page.Connection{Agent: target.Agent.Name, Folder: a.Host.Abbreviate(target.Folder), Connected: server.OK()}
		for _, part := range []struct {
			extra string
			connect.Check
		}{{"", server}, {"guard hooks", machine.Guard(target)}, {"status line", machine.StatusLine(target)}} {
			switch {
			case part.OK() && part.extra != "":
				c.Extras = append(c.Extras, part.extra)
			case !part.OK() && part.State != connect.Missing && part.State != connect.Unsupported:
				c.Problem = cmp.Or(c.Problem, part.Sentence())
			}
		}
		all = append(all, c)
	}
	return all, err
}

func (a *App) hookProblems() []string {
	machine := a.agents()
	targets, _ := machine.Targets() // the Agents tab shows the fault
	var problems []string
	for _, target := range targets {
		if check := machine.Guard(target); !check.OK() && check.State != connect.Unsupported {
			problems = append(problems, check.Sentence())
		}
	}
	return problems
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
		a.keepReadingThroughFaults(ctx, func(err error) {
			if err.Error() != told {
				told = err.Error()
				a.warn(err)
			}
		})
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
