package cli

import (
	"cmp"
	"context"
	"time"

	"github.com/spf13/cobra"

	"brimline/app/report"
)

func statusCommand(a *App) *cobra.Command {
	cmd := &cobra.Command{
		Use: "status", GroupID: groupAsk, Args: cobra.NoArgs,
		Short: "The verdict, the plan with room, and a line for each plan",
	}
	asJSON, only := jsonFlag(cmd), a.providerFlag(cmd, "show one provider")
	live := cmd.Flags().Bool("live", false, "ask the providers now, and leave the cache alone")
	watch := cmd.Flags().Bool("watch", false, "keep the answer up to date")
	oneOf(cmd, "live", "watch")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		if *watch {
			return a.watchStatus(cmd.Context(), *only, *asJSON)
		}
		load := a.view
		if *live {
			load = func() (report.View, error) {
				v, err := a.LiveView(cmd.Context(), a.ShellCaller(), *only)
				a.remarkOn(v)
				return v, err
			}
		}
		v, err := load()
		if err != nil {
			return err
		}
		if v, err = v.Only(*only); err != nil {
			return err
		}
		return a.showStatus(v, *asJSON)
	}
	return cmd
}

func (a *App) showStatus(v report.View, asJSON bool) error {
	if len(v.All) == 0 && !asJSON {
		return v.Ready()
	}
	status := v.Status()
	return cmp.Or(a.show(asJSON, status, func(s *screen) { s.status(v, status) }), v.Ready())
}

// watchStatus redraws on a terminal. Elsewhere it prints the answer again at each new reading.
func (a *App) watchStatus(ctx context.Context, only string, asJSON bool) error {
	const clearScreen = "\x1b[H\x1b[2J"
	redraw := isTerminal(a.Out) && !asJSON
	var shown *time.Time
	return a.follow(ctx, func(v report.View) (done bool, err error) {
		if v, err = v.Only(only); err != nil || (!redraw && shown != nil && shown.Equal(v.UpdatedAt)) {
			return false, err
		}
		shown = &v.UpdatedAt
		status := v.Status()
		return false, a.show(asJSON, status, func(s *screen) {
			if redraw {
				s.WriteString(clearScreen)
			}
			s.status(v, status)
			s.linef("")
		})
	})
}
