package cli

import (
	"github.com/spf13/cobra"

	"brimline/app/report"
	"brimline/app/report/jobs"
	"brimline/app/service"
	"brimline/app/text"
)

func jobsCommand(a *App) *cobra.Command {
	cmd := &cobra.Command{
		Use: "jobs", GroupID: groupAsk, Args: cobra.NoArgs,
		Short:   "How each job of `run` went, and how to go on with one that was cut short",
		Example: "  brimline jobs --since 22:00",
	}
	asJSON := jsonFlag(cmd)
	given := cmd.Flags().String("since", "", "a time such as 22:00, 12h, yesterday or 30d (default 24h)")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		v, err := a.GuardView()
		if err != nil {
			a.Warn(err) // The jobs are known without the settings and the readings.
		}
		since := v.Now.Add(-service.RecentJobs)
		if cmd.Flags().Changed("since") {
			if since, err = report.ParsePast("--since", *given, v.Now); err != nil {
				return err
			}
		}
		jobs, err := a.Jobs(v, since)
		if err != nil {
			return err
		}
		return a.show(*asJSON, jobs, func(s *screen) { s.jobs(jobs) })
	}
	return cmd
}

func (s *screen) jobs(all jobs.Jobs) {
	s.linef("%s", s.paint(toneStrong, all.Headline()))
	if len(all.Jobs) == 0 {
		return
	}
	s.WriteString("\n")
	var rows [][]string
	for _, j := range all.Jobs {
		outcome := j.OutcomeWords()
		if j.NeedsYou() {
			outcome = s.paint(toneWarning, outcome)
		}
		times := text.Join("  ", j.Times(), s.paint(toneQuiet, j.Remarks()))
		rows = append(rows, []string{j.Name, outcome, j.AccountWords(), j.Share(), times})
	}
	for i, lead := range alignLeads(alignRight(rows, 3, 4)) {
		j := all.Jobs[i]
		s.WriteString(lead + rows[i][len(rows[i])-1] + "\n")
		if j.Reason != nil && j.NeedsYou() {
			s.hanging("  why: ", *j.Reason)
		}
		if j.GoOn != nil {
			s.WriteString("  go on: " + *j.GoOn + "\n") // It is not wrapped, so that it can be copied.
		}
	}
}

func eventCommand(a *App) *cobra.Command {
	cmd := &cobra.Command{
		Use: "event", GroupID: groupRun, Args: cobra.NoArgs,
		Short: "Send a test event to the program that on_event names in config.json",
	}
	deliver := cmd.Flags().Bool(service.DeliverFlag, false, "send the event on standard input instead")
	cmd.Flag(service.DeliverFlag).Hidden = true
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		if *deliver {
			return a.DeliverEvent(cmd.Context(), a.In)
		}
		if err := a.SendTestEvent(cmd.Context()); err != nil {
			return err
		}
		cmd.Println("The program took the test event.")
		return nil
	}
	return cmd
}
