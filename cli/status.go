package cli

import (
	"cmp"
	"context"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"brimline/app/report"
	"brimline/app/report/limits"
	"brimline/app/usage"
)

func statusCommand(a *App) *cobra.Command {
	cmd := &cobra.Command{
		Use: "status", GroupID: groupAsk, Args: cobra.NoArgs,
		Short: "The verdict, the plan with room, and a line for each plan",
	}
	asJSON := jsonFlag(cmd)
	only := a.providerFlag(cmd, "show one provider")
	live := cmd.Flags().Bool("live", false, "ask the providers now, and leave the cache alone")
	watch := cmd.Flags().Bool("watch", false, "keep every window, the guard and the busiest sessions on screen")
	format := new(statusFormat)
	cmd.Flags().Var(format, "format", "for a status bar or a monitor: "+strings.Join(statusFormats, ", "))
	completions := cobra.FixedCompletions(statusFormats, cobra.ShellCompDirectiveNoFileComp)
	_ = cmd.RegisterFlagCompletionFunc("format", completions)
	oneOf(cmd, "live", "watch")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		if *format != "" {
			if *asJSON || *live {
				return usage.InputError("--format reads the cache, and cannot be used with --json or --live")
			}
			return a.showFormatted(cmd.Context(), *format, *only, *watch)
		}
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
	a.showWarnings(v.SourceTroubles())
	if len(v.All) == 0 && !asJSON {
		return v.Ready()
	}
	return cmp.Or(a.show(asJSON, limits.Of(v).Status(), func(s *screen) { s.status(v) }), v.Ready())
}

// watchStatus draws the overview on a terminal. Elsewhere it prints the answer again at each new reading.
func (a *App) watchStatus(ctx context.Context, only string, asJSON bool) error {
	if isTerminal(a.Out) && !asJSON {
		return a.watchOverview(ctx, only)
	}
	var shown *time.Time
	return a.follow(ctx, func(v report.View) (done bool, err error) {
		if v, err = v.Only(only); err != nil || (shown != nil && shown.Equal(v.UpdatedAt)) {
			return false, err
		}
		shown = &v.UpdatedAt
		return false, a.show(asJSON, limits.Of(v).Status(), func(s *screen) {
			s.status(v)
			s.linef("")
		})
	})
}
