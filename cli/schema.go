package cli

import (
	"github.com/spf13/cobra"

	"brimline/app/report"
)

func init() { register(schemaCommand) }

func schemaCommand(a *App) *cobra.Command {
	return &cobra.Command{
		Use: "schema", Args: cobra.NoArgs,
		Short: "The JSON Schema of `status --json`",
		RunE: func(*cobra.Command, []string) error {
			schema, err := report.Schema[report.Status]()
			if err != nil {
				return err
			}
			schema.Schema, schema.Title = "https://json-schema.org/draft/2020-12/schema", "Brimline status"
			return a.printJSON(schema)
		},
	}
}
