package cli

import (
	"fmt"

	"github.com/spf13/cobra"

	"brimline/app/setup"
)

func promptCommand(a *App) *cobra.Command {
	cmd := &cobra.Command{
		Use: "prompt", GroupID: groupAgents, Args: cobra.NoArgs,
		Short: "Print a prompt that has one agent connect them all",
	}
	asJSON := cmd.Flags().Bool("json", false, "print the prompt and every other set-up text as JSON")
	cmd.RunE = func(*cobra.Command, []string) error {
		path, err := setup.CommandPath(a.Host)
		if err != nil {
			return err
		}
		if *asJSON {
			return a.printJSON(struct {
				Command  string          `json:"command"`
				Snippets []setup.Snippet `json:"snippets"`
			}{path, setup.Snippets(path)})
		}
		_, err = fmt.Fprintln(a.Out, setup.Prompt(path))
		return err
	}
	return cmd
}
