package cli

import (
	"cmp"

	"github.com/spf13/cobra"

	"brimline/app/report/limits"
)

func accountsCommand(a *App) *cobra.Command {
	cmd := &cobra.Command{
		Use: "accounts", GroupID: groupAsk, Args: cobra.NoArgs,
		Short: "Every account with its id and limits",
	}
	asJSON := jsonFlag(cmd)
	only := a.providerFlag(cmd, "show one provider")
	account := cmd.Flags().String("account", "", "show one account, by address or id")
	hidden := cmd.Flags().Bool("hidden", false, "include hidden accounts")
	cmd.RunE = func(*cobra.Command, []string) error {
		v, err := a.view()
		if err != nil {
			return err
		}
		if v, err = v.Only(*only); err != nil {
			return err
		}
		accounts, err := limits.Of(v).Select(*account, *hidden)
		if err != nil {
			return err
		}
		draw := func(s *screen) {
			for i, named := range accounts {
				if i > 0 {
					s.linef("")
				}
				s.lane(v, named)
				s.hanging("  ", s.paint(toneQuiet, "id "+named.ID))
			}
		}
		return cmp.Or(a.show(*asJSON, limits.Of(v).Usage(accounts), draw), v.Ready())
	}
	return cmd
}
