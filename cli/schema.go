package cli

import (
	"github.com/spf13/cobra"

	"brimline/assets/schemas"
)

func schemaCommand(a *App) *cobra.Command {
	return &cobra.Command{
		Use: "schema", Args: cobra.NoArgs,
		Short: "The JSON Schema of `status --json`",
		RunE: func(*cobra.Command, []string) error {
			_, err := a.Out.Write(schemas.Status)
			return err
		},
	}
}
