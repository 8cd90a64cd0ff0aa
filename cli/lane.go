package cli

import (
	"cmp"
	"errors"

	"github.com/spf13/cobra"

	"brimline/app/report"
	"brimline/app/text"
	"brimline/app/usage"
)

func laneCommand(a *App) *cobra.Command {
	cmd := &cobra.Command{
		Use: "lane PROVIDER", GroupID: groupAsk, Args: cobra.ExactArgs(1), ValidArgs: a.Catalog.IDs(),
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
		if _, unread := errors.AsType[report.NoReadings](err); err != nil && (!unread || !*asJSON) {
			return err
		}
		return cmp.Or(a.show(*asJSON, v.Detail(account), func(s *screen) { s.lane(v, account) }), err, v.Ready())
	}
	return cmd
}

// lane draws one account with every window.
func (s *screen) lane(v report.View, account usage.NamedAccount) {
	s.linef("%s", text.Join(" · ", s.paint(toneStrong, account.Name), account.Email, account.Organization, account.Plan, account.Folder().Path))
	described := v.Describe(account)
	var rows [][]string
	for i, window := range described.Windows {
		rows = append(rows, append([]string{"  " + account.Limits[i].Title()}, s.figureCells(window.Figure)...))
	}
	for i, lead := range alignLeads(rows) {
		s.figureLine(lead, described.Windows[i].Figure, v.Now, described.Windows[i].Provenance, nil)
	}
	if account.Wallet != nil && account.Wallet.Enabled && len(account.Limits) > 0 {
		s.hanging("  ", "Extra usage: "+report.WalletWords(*account.Wallet))
	}
	if described.Note != nil {
		s.hanging("  ", *described.Note)
	}
}
