package cli

import (
	"cmp"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"brimline/app/report"
	"brimline/app/report/breakdown"
)

func reportCommand(a *App) *cobra.Command {
	cmd := &cobra.Command{
		Use: "report", GroupID: groupAsk, Args: cobra.NoArgs,
		Short:   "What ran, what it used, and what is left; over weeks, how each plan fits",
		Example: "  brimline report --since 22:00\n  brimline report --since 30d --provider claude",
	}
	asJSON := jsonFlag(cmd)
	only := a.providerFlag(cmd, "report only on this provider's accounts")
	given := cmd.Flags().String("since", "12h", "a time such as 22:00, 12h, yesterday or 30d")
	cmd.RunE = func(*cobra.Command, []string) error {
		v, err := a.view()
		if err == nil {
			v, err = v.Only(*only)
		}
		if err != nil {
			return err
		}
		since, err := report.ParsePast("--since", *given, v.Now)
		if err != nil {
			return err
		}
		recap, err := a.Recap(v, since)
		if err != nil {
			return err
		}
		var missing error
		if len(recap.Plans)+len(recap.UnplacedRuns) == 0 {
			missing = v.Ready()
		}
		if missing != nil && !*asJSON {
			return missing
		}
		draw := func(s *screen) {
			var listed []report.ListedSession
			for _, plan := range recap.Plans {
				listed = append(listed, breakdown.ListRecapSessions(plan.Listed())...)
			}
			s.recap(recap, a.NameSessions(v, listed), v.Now)
		}
		return cmp.Or(a.show(*asJSON, recap, draw), missing)
	}
	return cmd
}

func (s *screen) recap(r breakdown.Recap, names map[string]report.SessionName, now time.Time) {
	s.linef("%s", s.paint(toneStrong, r.Headline()))
	for _, plan := range r.Plans {
		s.linef("\n%s", s.paint(toneStrong, plan.LaneName))
		listed := plan.Listed()
		if len(listed) > 0 {
			rows := [][]string{s.heading("Of "+plan.Window, "Value", "Ran", "Project", "Session")}
			for _, session := range listed {
				name := s.sessionCell(names[session.Session], session.Session)
				row := []string{session.Share(), session.Value(), session.Times(now), session.Project, name}
				rows = append(rows, row)
			}
			s.sessionTable("  ", alignRight(rows, 0, 2))
			more := plan.Unlisted()
			if more != "" {
				s.linef("  %s", s.paint(toneQuiet, more))
			}
		}
		for _, line := range plan.Lines() {
			if line.Trouble {
				line.Text = s.paint(toneWarning, line.Text)
			}
			s.hanging("  "+s.paint(toneQuiet, fmt.Sprintf("%-9s", line.Title)), line.Text)
		}
	}
	unplaced := r.Unplaced()
	if unplaced != "" {
		s.linef("\n%s", unplaced)
	}
	s.linef("\n%s", r.Advice)
}
