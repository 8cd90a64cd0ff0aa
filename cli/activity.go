package cli

import (
	"github.com/spf13/cobra"

	"brimline/app/ledger"
	"brimline/app/report"
	"brimline/app/text"
)

func activityCommand(a *App) *cobra.Command {
	cmd := &cobra.Command{
		Use: "activity", GroupID: groupAsk, Args: cobra.NoArgs,
		Short: "Today's agent sessions, and which is using the most now",
	}
	asJSON, live := jsonFlag(cmd), liveLogsFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		v, result, err := a.readLedger(cmd.Context(), *live, ledger.Need{Sessions: true})
		if err != nil {
			return err
		}
		answer := v.ActivityFrom(result)
		return a.showLedger(result, *asJSON, answer, func(s *screen) { s.activity(answer) })
	}
	return cmd
}

func (s *screen) activity(answer report.Activity) {
	s.linef("%s", s.paint(toneStrong, answer.Headline()))
	if len(answer.Sessions) > 0 {
		rows := [][]string{s.heading("", "Project", "Model", "Active", "Tokens", "Value", "Burn")}
		for _, session := range answer.Sessions {
			rows = append(rows, []string{session.ToolName, session.Place(), session.ModelName(), session.Idle(answer.GeneratedAt),
				text.Compact(session.Tokens), text.Value(session.APIValueUSD), session.Burn()})
		}
		s.linef("")
		s.table(alignRight(rows, 3, 7))
		s.linef("\n%s", s.paint(toneQuiet, answer.Footer()))
	}
	s.caveats(answer.Caveats(answer.ReadingAgeSeconds))
}
