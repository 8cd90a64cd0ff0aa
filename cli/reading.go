package cli

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"
)

func refreshCommand(a *App) *cobra.Command {
	cmd := &cobra.Command{
		Use: "refresh", GroupID: groupRun, Args: cobra.NoArgs,
		Short: "Take one reading of limits and logs now, and show the status",
	}
	asJSON := jsonFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error { return a.refreshAndShow(cmd.Context(), *asJSON) }
	return cmd
}

func (a *App) refreshAndShow(ctx context.Context, asJSON bool) error {
	if err := a.RefreshWithSources(ctx); err != nil {
		return err
	}
	v, err := a.view()
	if err != nil {
		return err
	}
	return a.showStatus(v, asJSON)
}

func daemonCommand(a *App) *cobra.Command {
	return &cobra.Command{
		Use: "daemon", GroupID: groupRun, Args: cobra.NoArgs,
		Short: "Keep taking readings with no menu, as on a server",
		RunE: func(cmd *cobra.Command, _ []string) error {
			settings, err := a.LoadSettings()
			if err != nil {
				return err
			}
			a.showWarnings(settings.Warnings)
			ctx, stop := interruptible(cmd.Context())
			defer stop()
			fmt.Fprintf(a.Err, "brimline: keeping readings in %s\n", a.Host.Abbreviate(a.FolderPath()))
			const waiting = "brimline: another Brimline process is taking readings; this one takes over when it ends"
			return a.KeepReading(ctx, func() { fmt.Fprintln(a.Err, waiting) })
		},
	}
}
