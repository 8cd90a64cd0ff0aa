package cli

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"time"

	"charm.land/lipgloss/v2"
	"github.com/spf13/cobra"

	"brimline/app/report"
	"brimline/app/text"
	"brimline/app/usage"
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
				a.showWarnings(v.Settings.Warnings)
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
	return cmp.Or(a.show(asJSON, status, func(s *screen) { s.status(status, v.Now) }), v.Ready())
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
			s.status(status, v.Now)
			s.linef("")
		})
	})
}

func (s *screen) status(status report.Status, now time.Time) {
	s.hanging(s.paint(verdictTone(status.Verdict.Mode), string(status.Verdict.Mode))+"  ", status.Verdict.Sentence)
	if len(status.Lanes) == 0 {
		return
	}
	s.linef("%s\n", status.RoomLine)
	var rows [][]string
	for _, account := range status.Lanes {
		rows = append(rows, append([]string{account.Name, orDash(account.Window)}, s.figureCells(account.Figure)...))
	}
	for i, lead := range alignLeads(rows) {
		account := status.Lanes[i]
		s.figureLine(lead, account.Figure, now, account.Provenance, account.Note)
	}
}

func verdictTone(mode usage.Verdict) tone {
	switch mode {
	case usage.VerdictStop:
		return toneTrouble
	case usage.VerdictGo:
		return toneStrong
	}
	return toneWarning
}

// figureCells are the columns of a window, and an empty one for what follows them.
func (s *screen) figureCells(f report.Figure) []string {
	const barCells = 6
	bar, percent := "", "-"
	if f.UsedPercent != nil {
		bar, percent = s.bar(*f.UsedPercent/100, barCells, paceTone(f.Pace)), text.Percent(*f.UsedPercent)
	}
	return []string{bar, fmt.Sprintf("%4s", percent), s.paint(paceTone(f.Pace), f.Pace.Words()), ""}
}

// figureLine ends a row. On a narrow terminal the source is left out, and a
// forecast or advice goes on a line below.
func (s *screen) figureLine(lead string, f report.Figure, now time.Time, from report.Provenance, note *string) {
	var reset, forecast, advice string
	if f.ResetsIn != nil {
		reset = "resets in " + *f.ResetsIn
	} else if f.ResetsAt != nil {
		reset = "reset passed"
	}
	if f.ForecastEmptyAt != nil {
		forecast = "empty ~" + text.Clock(*f.ForecastEmptyAt, now)
	}
	if note != nil {
		advice = *note
	}
	whole := lead + text.Join(" · ", reset, forecast, from.Words(), advice)
	if !s.terminal || s.fits(whole) {
		s.WriteString(strings.TrimRight(whole, " ") + "\n")
		return
	}
	age := ""
	if from.ReadingAge != nil {
		age = s.paint(toneQuiet, *from.ReadingAge+" old")
	}
	if short := lead + text.Join(" · ", reset, age); s.fits(short) {
		s.hanging(short, "")
		age = ""
	} else {
		s.hanging(lead+reset, "")
	}
	if below := text.Join(" · ", forecast, age); below != "" {
		s.hanging(strings.Repeat(" ", lipgloss.Width(lead)), below)
	}
	if advice != "" {
		s.hanging("  ", advice)
	}
}

func orDash(value *string) string {
	if value == nil {
		return "-"
	}
	return *value
}
