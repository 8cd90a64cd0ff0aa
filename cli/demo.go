package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"slices"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"brimline/app/agent"
	"brimline/app/config"
	"brimline/app/host"
	"brimline/app/setup/demo"
	"brimline/app/usage"
)

const sampleNotice = "Sample data"

func demoCommand(a *App) *cobra.Command {
	cmd := &cobra.Command{
		Use: "demo [COMMAND...]", GroupID: groupRun,
		Short:   "Try Brimline on sample accounts and logs, with no sign-in or network",
		Example: "  brimline demo\n  brimline demo --page\n  brimline demo lane codex\n  brimline demo spend --by day",
	}
	cmd.Flags().SetInterspersed(false) // what follows a command is that command's
	asJSON := jsonFlag(cmd)
	showMenu := cmd.Flags().Bool("menu", false, "show the menu-bar app")
	showPage := cmd.Flags().Bool("page", false, "open the dashboard")
	noOpen := cmd.Flags().Bool("no-open", false, "with --page, only print the address")
	oneOf(cmd, "json", "menu", "page")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if err := checkDemoCommand(cmd, args); err != nil {
			return err
		}
		home, err := os.MkdirTemp(a.Host.Getenv("TMPDIR"), "brimline-demo-")
		if err != nil {
			return fmt.Errorf("making the demo's folder: %w", err)
		}
		defer func() { _ = os.RemoveAll(home) }()
		// An uncaught SIGPIPE, as in `demo | head`, would end the process before it removes the folder.
		signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
		ctx, stop := interruptible(cmd.Context())
		defer stop()
		sample, err := a.sampleApp(ctx, home)
		if err != nil {
			return err
		}
		const label = sampleNotice + ": made-up accounts and logs, read by the real engine."
		switch {
		case *showMenu:
			return sample.runMenuBar(ctx)
		case *showPage:
			return sample.servePage(ctx, !*noOpen)
		case *asJSON:
			args = []string{"status", "--json"}
		case len(args) == 0:
			fmt.Fprintln(a.Out, label)
			return sample.tour()
		}
		fmt.Fprintln(a.Err, label)
		// Returning on a signal, even while the command waits for input, lets the folder be removed.
		status := make(chan exitStatus, 1)
		go func() { status <- exitStatus(sample.Execute(args)) }()
		select {
		case <-ctx.Done():
			return nil
		case code := <-status:
			return code
		}
	}
	return cmd
}

// checkDemoCommand allows only the commands that change nothing, since the samples are gone when the demo ends.
func checkDemoCommand(cmd *cobra.Command, args []string) error {
	allowed := []string{"mcp"}
	for _, sibling := range cmd.Root().Commands() {
		if sibling.GroupID == groupAsk {
			allowed = append(allowed, sibling.Name())
		}
	}
	switch {
	case len(args) > 0 && !slices.Contains(allowed, args[0]):
		return usage.InputError("the demo runs one of: " + strings.Join(allowed, ", "))
	case len(args) > 0 && cmd.Flags().NFlag() > 0:
		return usage.InputError("put flags after the command: brimline demo " + args[0] + " --json")
	}
	return nil
}

// sampleApp builds an App on a made-up machine that runs no program and has no network, and takes its first reading.
func (a *App) sampleApp(ctx context.Context, home string) (*App, error) {
	now := a.Host.Now()
	sample := New(host.Host{
		OS: "linux", Home: home, Executable: a.Host.Executable, Now: a.Host.Now, Transport: demo.Endpoints{Start: now},
		Environ: []string{"NO_COLOR=" + a.Host.Getenv("NO_COLOR"), "TERM=" + a.Host.Getenv("TERM")},
		Run:     func(context.Context, host.Command) (host.Output, error) { return host.Output{}, exec.ErrNotFound },
	}, a.ProvidersFor, a.Streams)
	sample.Desktop = a.Host
	sample.sampleNotice = sampleNotice

	var allOn []config.Change
	for _, p := range sample.Catalog {
		allOn = append(allOn, config.TurnProvider(p.ID, p.HasLimits()))
	}
	reading, err := demo.WriteAccounts(home, now)
	err = errors.Join(
		err,
		demo.WriteLogs(home, now),
		sample.ChangeSettings(allOn...),
		sample.LeaveReading("demo", reading),
	)
	if err != nil {
		return nil, err
	}
	if err := sample.Refresh(ctx); err != nil {
		return nil, err
	}
	if err := sample.turnOffUnsampled(); err != nil {
		return sample, err
	}
	// What a job costs is learned from the history, so every answer depends on it.
	v, err := sample.View(agent.Caller{})
	return sample, errors.Join(err, demo.WriteHistory(sample.Service, v.All, now))
}

// turnOffUnsampled keeps a provider that has no sample account from showing as signed out.
func (a *App) turnOffUnsampled() error {
	v, err := a.View(agent.Caller{})
	var off []config.Change
	for _, account := range v.All {
		if !account.EverSignedIn() {
			off = append(off, config.TurnProvider(account.Provider, false))
		}
	}
	return errors.Join(err, a.ChangeSettings(off...))
}

func (a *App) tour() error {
	for _, command := range []string{"status", "best", "breakdown", "spend", "activity"} {
		_ = a.show(false, nil, func(s *screen) { s.linef("\n%s", s.paint(toneQuiet, "$ brimline "+command)) })
		code := a.Execute([]string{command})
		if code != 0 {
			return exitStatus(code)
		}
	}
	return a.show(false, nil, func(s *screen) {
		s.linef("\nNext: `brimline demo --page` or `--menu` for the app, `brimline setup` for your own plans.")
	})
}
