package cli

import (
	"github.com/spf13/cobra"

	"brimline/app/host"
	"brimline/packaging/login"
)

type autostartState struct {
	Item    login.Item `json:"item"`
	Enabled bool       `json:"enabled"`
	File    string     `json:"file"`
}

func autostartCommand(a *App) *cobra.Command {
	cmd := &cobra.Command{
		Use: "autostart [on|off]", GroupID: groupRun, ValidArgs: []string{"on", "off"},
		Args:    cobra.MatchAll(cobra.MaximumNArgs(1), cobra.OnlyValidArgs),
		Short:   "Open Brimline at login, or say whether it does",
		Example: "  brimline autostart on\n  brimline autostart on --daemon",
	}
	daemon := cmd.Flags().Bool("daemon", false, "the daemon instead of the menu-bar app, as on a server")
	asJSON := jsonFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		item := login.App
		if *daemon {
			item = login.Daemon
		}
		if len(args) > 0 {
			if err := item.Set(cmd.Context(), a.Host, args[0] == "on"); err != nil {
				return err
			}
		}
		state := autostartState{Item: item, Enabled: item.Enabled(a.Host), File: a.Host.Abbreviate(item.File(a.Host))}
		return a.show(*asJSON, state, func(s *screen) {
			if !state.Enabled {
				s.linef("The %s does not start at login.", item)
				return
			}
			s.linef("The %s starts at login: %s", item, state.File)
			if item == login.Daemon && a.Host.OS != host.MacOS {
				s.linef("To keep it running while you are logged out, run `loginctl enable-linger`.")
			}
		})
	}
	return cmd
}
