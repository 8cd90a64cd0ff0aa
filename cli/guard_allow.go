package cli

import (
	"strings"

	"github.com/spf13/cobra"

	"brimline/app/service"
)

func allowCommand(a *App) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "allow [SESSION]",
		Args:  cobra.MaximumNArgs(1),
		Short: "Let one paused session go on for a few more points",
		Long: "Lets one paused session go on, while the others stay held. SESSION is a held\n" +
			"session's key, id, job, project or title. Without it, this is about the agent\n" +
			"that it is typed in, or else the only session that is held.",
		Example: "  brimline guard allow\n  brimline guard allow shop --points 3",
	}
	asJSON := jsonFlag(cmd)
	var request service.AllowRequest
	cmd.Flags().String("points", "5", "how much further the limit behind the pause may rise, in percentage points")
	cmd.Flags().BoolVar(&request.Paid, "paid", false, "let it go past the limit, where use may be charged")
	cmd.RunE = func(_ *cobra.Command, args []string) error {
		request.Session = strings.Join(args, "")
		if err := pointsFlag(cmd, "points", &request.Points); err != nil {
			return err
		}
		allowed, err := a.Allow(request)
		if err != nil {
			return err
		}
		return a.show(*asJSON, allowed, func(s *screen) { s.linef("%s.", allowed.Words(a.Host.Now())) })
	}
	return cmd
}
