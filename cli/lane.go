package cli

import (
	"cmp"
	"errors"

	"github.com/spf13/cobra"

	"brimline/app/report"
	"brimline/app/report/limits"
	"brimline/app/text"
	"brimline/app/usage"
)

func laneCommand(a *App) *cobra.Command {
	cmd := &cobra.Command{
		Use: "lane PLAN", GroupID: groupAsk, Args: cobra.ExactArgs(1), ValidArgs: a.Catalog.IDs(),
		Short:   "Every window of one plan",
		Example: "  brimline lane codex\n  brimline lane claude:work",
	}
	asJSON := jsonFlag(cmd)
	cmd.RunE = func(_ *cobra.Command, args []string) error {
		v, err := a.view()
		if err != nil {
			return err
		}
		account, err := v.Find(args[0])
		// Before the first reading, --json still prints a document, so that a program has something to parse.
		// The error is then returned after it, and sets the exit code.
		_, noReadings := errors.AsType[report.NoReadings](err)
		printAnyway := noReadings && *asJSON
		if err != nil && !printAnyway {
			return err
		}
		draw := func(s *screen) { s.lane(v, account) }
		return cmp.Or(a.show(*asJSON, limits.Of(v).Detail(account), draw), err, v.Ready())
	}
	return cmd
}

// lane draws one account with every window.
func (s *screen) lane(v report.View, account usage.NamedAccount) {
	name := s.paint(toneStrong, account.Name)
	s.linef("%s", text.Join(" · ", name, account.Email, account.Organization, account.Plan, account.Folder().Path))
	described := limits.Of(v).Describe(account)
	var rows [][]string
	for _, l := range account.Limits {
		colour := toneQuiet
		details := report.ResetWords(l, v.Now)
		bar := ""
		percent := "-"
		if !l.Stale(v.Now) {
			colour = paceTone(account.Pace(l, v.Now))
			details = text.Join(" · ", details, report.EmptyWords(account, l, v.Now))
		}
		if l.Known(v.Now) {
			bar = s.bar(l.Figure(v.Now).Shown()/100, barCells, colour)
			percent = l.Figure(v.Now).String()
		}
		pace := s.paint(colour, report.PaceWords(account, l, v.Now))
		rows = append(rows, []string{"  " + l.Title(), bar, percent, pace, details})
	}
	s.table(alignRight(rows, 2, 3))
	if account.Wallet != nil && account.Wallet.Enabled && !account.PaysByUse() {
		s.hanging("  ", "Extra usage: "+report.WalletWords(*account.Wallet))
	}
	banked := report.BankedLine(account, v.Now)
	if banked != "" {
		s.hanging("  ", banked)
	}
	read := report.ReadWords(account, v.Now)
	if read != "" {
		s.hanging("  ", s.paint(toneQuiet, text.Sentence(read)))
	}
	if described.Note != nil {
		s.hanging("  ", *described.Note)
	}
}
