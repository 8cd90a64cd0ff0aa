package cli

import (
	"github.com/spf13/cobra"

	"brimline/app/connect"
)

func disconnectCommand(a *App) *cobra.Command {
	return a.changeAgentsCommand(&connect.Request{Disconnect: true}, &cobra.Command{
		Use:   "disconnect [AGENT...]",
		Short: "Take out of your agents' files what connect put in",
	})
}
