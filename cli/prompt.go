package cli

import (
	"fmt"

	"brimline/app/connect"

	"github.com/spf13/cobra"
)

func promptCommand(a *App) *cobra.Command {
	cmd := &cobra.Command{
		Use: "prompt", GroupID: groupAgents, Args: cobra.NoArgs,
		Short: "Print a prompt that has one agent connect them all",
	}
	asJSON := cmd.Flags().Bool("json", false, "print the prompt and every other set-up text as JSON")
	cmd.RunE = func(*cobra.Command, []string) error {
		path, err := connect.CommandPath(a.Host)
		if err != nil {
			return err
		}
		if *asJSON {
			return a.printJSON(struct {
				Command  string            `json:"command"`
				Snippets []connect.Snippet `json:"snippets"`
			}{path, connect.Snippets(path)})
		}
		_, err = fmt.Fprintln(a.Out, connect.Prompt(path))
		return err
	}
	return cmd
}
