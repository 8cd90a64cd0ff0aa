package cli

import (
	"cmp"
	"slices"

	"github.com/spf13/cobra"

	"brimline/app/report/spending"
	"brimline/app/spend"
	"brimline/app/text"
)

func spendCommand(a *App) *cobra.Command {
	cmd := &cobra.Command{
		Use: "spend", GroupID: groupAsk, Args: cobra.NoArgs,
		Short:   "What each plan's tokens would cost at API prices",
		Example: "  brimline spend --by day\n  brimline spend --by project,model --days 90 --csv",
	}
	asJSON := jsonFlag(cmd)
	live := liveLogsFlag(cmd)
	by := cmd.Flags().StringSlice("by", nil, "add rows by any of day, model, project, account, machine")
	days := cmd.Flags().Int("days", spend.MonthDays, "how many days the rows cover")
	asCSV := cmd.Flags().Bool("csv", false, "print the rows as CSV")
	oneOf(cmd, "json", "csv")
	rowKeys := []string{"day", "model", "project", "account", "machine"}
	_ = cmd.RegisterFlagCompletionFunc("by", cobra.FixedCompletions(rowKeys, cobra.ShellCompDirectiveNoFileComp))
	cmd.RunE = func(cmd *cobra.Command, _ []string) (err error) {
		var query spending.RowQuery
		if len(*by) == 0 && (*asCSV || cmd.Flags().Changed("days")) {
			*by = []string{string(spending.ByDay)}
		}
		if len(*by) > 0 {
			if query, err = spending.NewRowQuery(*by, *days); err != nil {
				return err
			}
		}
		v, result, err := a.readLedger(cmd.Context(), *live, query.Need())
		if err != nil {
			return err
		}
		answer := spending.Of(v).SpendFrom(result, query)
		if *asCSV && result.Found {
			a.showWarnings(answer.Caveats(answer.ReadingAgeSeconds))
			return writeSpendCSV(a.Out, answer.Rows, query.By)
		}
		return a.showLedger(result, *asJSON, answer, func(s *screen) { s.spend(answer, query) })
	}
	return cmd
}

func (s *screen) spend(answer spending.Spend, query spending.RowQuery) {
	if query.Days > 0 {
		s.spendRows(answer.Rows, query)
		s.linef("")
	}
	s.linef("%s\n", s.paint(toneStrong, answer.Headline()))
	rows := [][]string{s.heading("", "Today", "7 days", "30 days", "Value", "Plan")}
	for _, p := range answer.Providers {
		cells := p.Cells()
		multiple := ""
		if p.ValueMultiple != nil {
			multiple = text.Multiple(*p.ValueMultiple, p.Unpriced.Multiple)
		}
		plan := cmp.Or(p.Plan.Words(), s.paint(toneQuiet, "-"))
		rows = append(rows, []string{p.Name, cells[0], cells[1], cells[2], multiple, plan})
		charged := p.ChargedCells()
		if charged != nil {
			row := slices.Concat([]string{"  " + spending.ChargedName}, charged, []string{"", "API key or cloud"})
			rows = append(rows, row)
		}
	}
	s.table(alignRight(rows, 1, 5))
	s.linef("\n%s", s.paint(toneQuiet, answer.Note))
	s.caveats(answer.Caveats(answer.ReadingAgeSeconds))
}

func (s *screen) heading(titles ...string) []string {
	for i, title := range titles {
		titles[i] = s.paint(toneQuiet, title)
	}
	return titles
}

func (s *screen) caveats(sentences []string) {
	for _, sentence := range sentences {
		s.linef("%s", s.paint(toneWarning, sentence))
	}
}
