package cli

import (
	"github.com/spf13/cobra"

	"brimline/mcp"
)

func mcpCommand(a *App) *cobra.Command {
	cmd := &cobra.Command{
		Use: "mcp", GroupID: groupAgents, Args: cobra.NoArgs,
		Short: "Serve the MCP tools on standard input and output",
	}
	folder := cmd.Flags().String("folder", "", "the account folder of the agent that asks, whose plan gets the verdict")
	cmd.RunE = func(*cobra.Command, []string) error {
		a.ForPrograms = true
		server := mcp.Server{Service: a.Service, Folder: *folder}
		return server.Serve(a.In, a.Out)
	}
	return cmd
}
