package cli

import (
	"fmt"

	"github.com/spf13/cobra"
)

func daemonCommand(a *App) *cobra.Command {
	return &cobra.Command{
		Use: "daemon", GroupID: groupRun, Args: cobra.NoArgs,
		Short: "Keep taking readings with no menu, as on a server",
		RunE: func(cmd *cobra.Command, _ []string) error {
			settings, err := a.Settings.Load()
			if err != nil {
				return err
			}
			a.showWarnings(settings.Warnings)
			ctx, stop := interruptible(cmd.Context())
			defer stop()
			fmt.Fprintf(a.Err, "brimline: keeping readings in %s\n", a.Host.Abbreviate(a.Dir.Path()))
			return a.KeepReading(ctx, func() {
				fmt.Fprintln(a.Err, "brimline: another Brimline process is taking readings; this one takes over when it ends")
			})
		},
	}
}
