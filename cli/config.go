package cli

import (
	"encoding/json"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"brimline/app/text"
)

func configCommand(a *App) *cobra.Command {
	cmd := &cobra.Command{
		Use: "config", GroupID: groupRun,
		Short: "Read or change a setting",
		Example: "  brimline config get\n  brimline config set guard.threshold_pause 80\n" +
			"  brimline config set pinned claude,codex\n  brimline config unset pinned",
	}
	get := &cobra.Command{
		Use:   "get [KEY]",
		Args:  cobra.MaximumNArgs(1),
		Short: "Print the value in force, or all of them",
	}
	asJSON := jsonFlag(get)
	get.RunE = func(_ *cobra.Command, args []string) error { return a.showSetting(strings.Join(args, ""), *asJSON) }
	set := &cobra.Command{
		Use: "set KEY VALUE", Args: cobra.ExactArgs(2), Short: "Check a value and save it",
		RunE: func(_ *cobra.Command, args []string) error { return a.SetSetting(args[0], args[1]) },
	}
	set.Flags().SetInterspersed(false) // a value may start with a dash
	cmd.AddCommand(get, set, &cobra.Command{
		Use: "unset KEY", Args: cobra.ExactArgs(1), Short: "Return a setting to its default",
		RunE: func(_ *cobra.Command, args []string) error { return a.UnsetSetting(args[0]) },
	})
	return cmd
}

// showSetting prints a setting as JSON. Unless JSON was asked for, a string loses its quotes, which suits scripts.
func (a *App) showSetting(key string, asJSON bool) error {
	value, err := a.Setting(key)
	if err != nil {
		return err
	}
	plain := ""
	if !asJSON && value[0] == '"' && json.Unmarshal(value, &plain) == nil {
		_, err = fmt.Fprintln(a.Out, text.Printable(plain, len(plain)))
		return err
	}
	return a.printJSON(value)
}
