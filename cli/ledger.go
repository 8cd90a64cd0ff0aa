package cli

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"brimline/app/report"
	"brimline/app/report/spending"
	"brimline/app/spend/ledger"
	"brimline/app/text"
)

func liveLogsFlag(cmd *cobra.Command) *bool {
	return cmd.Flags().Bool("live", false, "read the logs now, and write nothing")
}

// readLedger returns the token counts from the cache. If live is set, it adds what is new in the logs.
func (a *App) readLedger(ctx context.Context, live bool, need ledger.Need) (report.View, ledger.Result, error) {
	v, err := a.view()
	if err != nil {
		return v, ledger.Result{}, err
	}
	if !live {
		result, err := a.ReadLedger(v, need)
		return v, result, err
	}
	return a.LiveLedger(ctx, v, need)
}

// showLedger prints an answer. Before the first scan of the logs it returns an error, and prints only JSON answers.
func (a *App) showLedger(result ledger.Result, asJSON bool, document any, draw func(*screen)) error {
	missing := spending.LogsReady(result)
	if missing == nil || asJSON {
		if err := a.show(asJSON, document, draw); err != nil {
			return err
		}
	}
	return missing
}

// scanProgress draws a bar on a terminal once a scan proves long, and erases it at the end.
func (a *App) scanProgress() ledger.Progress {
	const (
		initialDelay  = 400 * time.Millisecond
		frameInterval = 80 * time.Millisecond
		cells         = 24
	)
	if !isTerminal(a.Err) || a.Host.Getenv("TERM") == "dumb" {
		return nil
	}
	var nextFrame time.Time
	drawn := false
	return func(done, total int64) {
		now := time.Now()
		switch {
		case done >= total:
			if drawn {
				fmt.Fprint(a.Err, "\r\x1b[K")
			}
			nextFrame = time.Time{}
			drawn = false
		case nextFrame.IsZero():
			nextFrame = now.Add(initialDelay)
		case now.After(nextFrame):
			bar := (&screen{terminal: true}).bar(float64(done)/float64(total), cells, tonePlain)
			doneMB := text.Grouped(done >> 20)
			totalMB := text.Grouped(total >> 20)
			fmt.Fprintf(a.Err, "\r\x1b[KReading logs %s %s of %s MB", bar, doneMB, totalMB)
			nextFrame = now.Add(frameInterval)
			drawn = true
		}
	}
}

func activityCommand(a *App) *cobra.Command {
	cmd := &cobra.Command{
		Use: "activity", GroupID: groupAsk, Args: cobra.NoArgs,
		Short: "Today's agent sessions, and which is using the most now",
	}
	asJSON := jsonFlag(cmd)
	live := liveLogsFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		v, result, err := a.readLedger(cmd.Context(), *live, ledger.Need{Sessions: true})
		if err != nil {
			return err
		}
		answer := a.ActivityFrom(v, result)
		return a.showLedger(result, *asJSON, answer, func(s *screen) {
			s.activity(answer, a.NameSessions(v, spending.ListActiveSessions(answer.Sessions)))
		})
	}
	return cmd
}

func (s *screen) activity(answer spending.Activity, names map[string]report.SessionName) {
	s.linef("%s", s.paint(toneStrong, answer.Headline()))
	if len(answer.Sessions) > 0 {
		rows := [][]string{s.heading("", "Project", "Model", "Idle", "Tokens", "Value", "Burn", "Limit")}
		for _, session := range answer.Sessions {
			rows = append(rows, []string{
				session.PlanName,
				session.Place(),
				session.ModelName(),
				text.Span(answer.GeneratedAt.Sub(session.LastActiveAt)),
				text.Compact(session.Tokens),
				session.Value(),
				session.Burn(),
				session.Share(),
			})
		}
		alignRight(rows, 3, 7)
		if s.terminal && !s.fits(alignLeads(rows)[0]+"100% of week") {
			for i := range rows {
				rows[i] = slices.Delete(rows[i], 4, 5) // Tokens is the column that is missed least.
			}
		}
		s.linef("")
		for i, lead := range alignLeads(rows) {
			s.hanging(lead, rows[i][len(rows[i])-1])
			if i > 0 && names[answer.Sessions[i-1].ID].String() != "" {
				s.hanging("  ", names[answer.Sessions[i-1].ID].String())
			}
		}
		s.linef("\n%s", s.paint(toneQuiet, answer.Footer()))
	}
	s.caveats(answer.Caveats(answer.ReadingAgeSeconds))
}
