package cli

import (
	"github.com/spf13/cobra"

	"brimline/app/build"
	"brimline/app/setup/doctor"
)

func doctorCommand(a *App) *cobra.Command {
	cmd := &cobra.Command{
		Use: "doctor", GroupID: groupRun, Args: cobra.NoArgs,
		Short: "Check sign-ins, agents and the app, with a fix for each failure",
		Long: "Check the settings, each sign-in and endpoint, each agent's connection and hooks, and the app.\n" +
			"The output is safe to paste into a bug report. The exit code is 1 if a check fails.",
	}
	asJSON := jsonFlag(cmd)
	flags := cmd.Flags()
	showFolders := flags.Bool("show-folders", false, "name extra account folders, which may give away who you are")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		report := doctor.Doctor{
			Service:     a.Service,
			Version:     build.Version,
			Repository:  build.Repository,
			ShowFolders: *showFolders,
		}.Examine(cmd.Context())
		if err := a.show(*asJSON, report, func(s *screen) { s.diagnosis(report) }); err != nil || report.OK {
			return err
		}
		return exitStatus(exitNo)
	}
	return cmd
}

func (s *screen) diagnosis(report doctor.Report) {
	tones := map[doctor.Level]tone{doctor.Info: toneQuiet, doctor.Warn: toneWarning, doctor.Fail: toneTrouble}
	s.linef("Brimline %s on %s", report.Version, report.System)
	for i, check := range report.Checks {
		if i == 0 || check.Subject != report.Checks[i-1].Subject {
			s.linef("\n%s", s.paint(toneStrong, check.Subject))
		}
		const width = len("fail  ")
		s.hanging("  "+s.paint(tones[check.Level], (string(check.Level) + "    ")[:width]), check.Detail)
		if check.Fix != nil {
			s.hanging("        fix: ", *check.Fix)
		}
	}
	s.linef("\n%s", report.Summary)
}
