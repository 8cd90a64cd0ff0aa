package cli

import (
	"context"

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
	if err := a.Refresh(ctx); err != nil {
		return err
	}
	v, err := a.view()
	if err != nil {
		return err
	}
	return a.showStatus(v, asJSON)
}
