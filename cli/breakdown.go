package cli

import (
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"brimline/app/report"
	"brimline/app/report/breakdown"
	"brimline/app/text"
	"brimline/app/usage"
)

// sharesListed is how many rows the text of a breakdown has. JSON has them all.
const sharesListed = 20

func breakdownCommand(a *App) *cobra.Command {
	cmd := &cobra.Command{
		Use:     "breakdown [PLAN]",
		GroupID: groupAsk,
		Args:    cobra.MaximumNArgs(1),
		Short:   "Where a limit went: each session's share of a window",
		Example: "  brimline breakdown\n" +
			"  brimline breakdown codex --window week --by project\n" +
			"  brimline breakdown --at 03:00 --by session,agent",
		ValidArgsFunction: cobra.FixedCompletions(a.Catalog.IDs(), cobra.ShellCompDirectiveNoFileComp),
	}
	var query breakdown.Query
	asJSON := jsonFlag(cmd)
	flags := cmd.Flags()
	flags.StringVar(&query.Window, "window", "", "5h, week, or another of the plan's windows (default: its shortest)")
	flags.StringVar(&query.By, "by", "session", "one or more of "+strings.Join(breakdown.ShareKeyNames(), ", "))
	flags.IntVar(&query.Back, "back", 0, "the window this many before the latest")
	at := flags.String("at", "", "the window that was running then, such as 03:00 or 2d")
	oneOf(cmd, "at", "back")
	completions := cobra.FixedCompletions(breakdown.ShareKeyNames(), cobra.ShellCompDirectiveNoFileComp)
	_ = cmd.RegisterFlagCompletionFunc("by", completions)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if query.Back < 0 {
			return usage.InputError("--back takes a count of windows, such as 1")
		}
		v, err := a.view()
		if err == nil && cmd.Flags().Changed("at") {
			query.At, err = report.ParsePast("--at", *at, v.Now)
		}
		if err != nil {
			return err
		}
		query.Provider = strings.Join(args, "")
		if !*asJSON {
			query.Most = sharesListed
		}
		b, err := a.Breakdown(v, query)
		if err != nil {
			return err
		}
		return a.show(*asJSON, b, func(s *screen) {
			s.breakdown(b, a.NameSessions(v, breakdown.ListShareRows(b.Rows)), v.Now)
		})
	}
	return cmd
}

func (s *screen) breakdown(b breakdown.Breakdown, names map[string]report.SessionName, now time.Time) {
	const barCells = 10
	s.linef("%s", s.paint(toneStrong, b.Headline()))
	heading := []string{"Share", "Value", ""}
	bySession := slices.Contains(b.By, "session")
	byProject := slices.Contains(b.By, "project")
	if bySession {
		heading = append(heading, "Started")
	}
	if bySession && !byProject {
		heading = append(heading, "Project")
	}
	for _, key := range b.By {
		heading = append(heading, text.Capital(key))
	}
	rows := [][]string{s.heading(heading...)}
	bar := func(percent *float64) string {
		// A session's id leaves an 80-column terminal no room for bars.
		if percent == nil || *b.UsedPercent == 0 || (bySession && s.width < 100) {
			return ""
		}
		return s.bar(*percent / *b.UsedPercent, barCells, tonePlain)
	}
	shares := b.RoundedShares()
	sessionLast := b.By[len(b.By)-1] == "session"
	for i, row := range b.Rows {
		cells := []string{shares[i].Words, row.Value(), bar(row.Percent)}
		if row.StartedAt != nil {
			cells = append(cells, text.Clock(*row.StartedAt, now))
		} else if bySession {
			cells = append(cells, "")
		}
		if bySession && !byProject {
			cells = append(cells, row.Project)
		}
		if sessionLast {
			row.Session = s.sessionCell(names[row.Session], row.Session)
		} else {
			row.Session = innerSessionCell(names[row.Session], row.Session)
		}
		rows = append(rows, append(cells, b.Keys.Values(row)...))
	}
	elsewhere := b.ElsewherePercent
	if elsewhere != nil && *elsewhere > 0 {
		cells := make([]string, len(heading))
		cells[0] = shares[len(b.Rows)].Words
		cells[2] = bar(elsewhere)
		cells[len(cells)-1] = "elsewhere: " + breakdown.ElsewhereWords
		rows = append(rows, cells)
	}
	if len(rows) > 1 {
		s.linef("")
		s.sessionTable("", alignRight(rows, 0, 2))
	}
	b.TitleCauses(names)
	findings := b.Findings()
	if len(findings) > 0 {
		s.linef("\n%s", strings.Join(findings, "\n"))
	}
	for _, note := range b.Notes {
		s.linef("%s", s.paint(toneQuiet, note))
	}
}
