package cli

import (
	"cmp"
	"fmt"

	"github.com/spf13/cobra"

	"brimline/app/agent"
	"brimline/app/report"
	"brimline/app/report/limits"
	"brimline/app/text"
	"brimline/app/usage"
)

func bestCommand(a *App) *cobra.Command {
	cmd := &cobra.Command{
		Use: "best [PROVIDER]", GroupID: groupAsk, Args: cobra.MaximumNArgs(1), ValidArgs: a.Catalog.IDs(),
		Short:   "The account of one provider with the most room; exits 1 if there is none",
		Example: "  brimline best claude --window week --model opus\n  eval \"$(brimline best --env)\" && claude",
	}
	asJSON := jsonFlag(cmd)
	only := a.providerFlag(cmd, "rank this provider's accounts (default: the first that you have signed in to)")
	window := cmd.Flags().String("window", "any", "rank by any, session, day, week, month or period")
	model := cmd.Flags().String("model", "", "also count this model's own limit")
	asEnv := cmd.Flags().Bool("env", false, "print the shell line that selects the account for the next job")
	oneOf(cmd, "json", "env")
	cmd.RunE = func(_ *cobra.Command, args []string) error {
		if len(args) > 0 && *only != "" {
			return usage.InputError("name the provider once, either by itself or with --provider")
		}
		v, err := a.view()
		if err != nil {
			return err
		}
		query := limits.BestQuery{Provider: cmp.Or(*only, cmd.Flags().Arg(0)), Window: *window, Model: *model}
		best, err := limits.Of(v).Best(query)
		if err != nil {
			return err
		}
		if *asEnv && best.Best != nil {
			return a.printSelection(v, best)
		}
		if *asJSON || best.Best != nil {
			err = a.show(*asJSON, best, func(s *screen) { s.best(v, best) })
		}
		if err = cmp.Or(err, v.Ready()); err != nil || best.Best != nil {
			return err
		}
		fmt.Fprintln(a.Err, "brimline:", best.Summary())
		return exitStatus(exitNo)
	}
	return cmd
}

func (s *screen) best(v report.View, best limits.Best) {
	s.linef("%s", best.Summary())
	if len(best.Ranked) < 2 {
		return
	}
	s.linef("")
	var rows [][]string
	for _, r := range best.Ranked {
		details := text.Join(" · ", limits.BindingWords(r, v.Now), report.StatusWords(r.Status))
		rows = append(rows, []string{r.Name, details})
	}
	s.table(rows)
}

// printSelection keeps standard output to the one line, since a shell evaluates it.
func (a *App) printSelection(v report.View, best limits.Best) error {
	remark := text.Join(" ", best.NoRoom, best.ModelNote)
	if remark != "" {
		fmt.Fprintln(a.Err, "brimline:", remark)
	}
	if best.ToSelect == nil {
		return exitStatus(exitNo)
	}
	selection, err := agent.Select(*best.ToSelect, a.Host)
	if err == nil {
		fmt.Fprintln(a.Out, selection.ShellLine(v.Route(*best.ToSelect).Unset...))
	}
	return err
}
