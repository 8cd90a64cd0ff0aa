package cli

import (
	"bufio"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"brimline/app/config"
	"brimline/app/report"
	"brimline/app/usage"
	"brimline/tray/desktop"
)

func setupCommand(a *App) *cobra.Command {
	cmd := &cobra.Command{
		Use: "setup", GroupID: groupRun, Args: cobra.NoArgs,
		Short: "Find your coding tools, turn them on, and take the first reading",
	}
	yes := cmd.Flags().BoolP("yes", "y", false, "turn on every tool that is found, without asking")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		turnedOn, err := a.chooseProviders(*yes)
		if err == nil {
			err = a.RememberSelectedFolders(cmd.Context())
		}
		if err != nil {
			return err
		}
		fmt.Fprint(a.Out, "\nTaking the first reading…\n\n")
		if err := a.refreshAndShow(cmd.Context(), false); err != nil {
			return err
		}
		return a.show(false, nil, func(s *screen) {
			s.offers(turnedOn)
			reader := "`brimline` starts the menu-bar app"
			if desktop.Check(cmd.Context(), a.Desktop) != nil {
				reader = "`brimline daemon` keeps taking readings"
			}
			s.linef(
				"\nNext: %s, and `brimline connect --statusline` lets your agents ask it and report their limits.",
				reader,
			)
		})
	}
	return cmd
}

func (a *App) chooseProviders(yes bool) (turnedOn []usage.ProviderInfo, err error) {
	settings, err := a.LoadSettings()
	if err != nil {
		return nil, err
	}
	answers := bufio.NewReader(a.In)
	var changes []config.Change
	all := report.ListProviders(a.Providers, settings).Providers[:len(a.Catalog)] // without plug-ins
	anyFound := slices.ContainsFunc(all, func(p report.ProviderState) bool { return p.Installed })
	for i, p := range all {
		switch {
		case !p.Installed && p.Enabled && anyFound && a.Catalog[i].OnByDefault && len(settings.Folders[p.ID]) == 0:
			if yes || a.confirm(answers, fmt.Sprintf("%s was not found. Turn %s off?", p.Tool, p.Name)) {
				fmt.Fprintf(a.Out, "%s was not found: turned off.\n", p.Tool)
				changes = append(changes, config.TurnProvider(p.ID, false))
			}
		case !p.Installed:
		case p.Enabled:
			fmt.Fprintf(a.Out, "Found %s: on.\n", p.Tool)
		case yes || a.confirm(answers, fmt.Sprintf("Found %s. Turn %s on?", p.Tool, p.Name)):
			fmt.Fprintf(a.Out, "Found %s: turned on.\n", p.Tool)
			changes = append(changes, config.TurnProvider(p.ID, true))
			turnedOn = append(turnedOn, a.Catalog[i])
		default:
			changes = append(changes, config.TurnProvider(p.ID, false))
			fmt.Fprintf(a.Out, "Left off. `brimline providers on %s` turns it on.\n", p.ID)
		}
	}
	return turnedOn, a.ChangeSettings(changes...)
}

// confirm takes Enter for yes, and the end of input for no.
func (a *App) confirm(answers *bufio.Reader, question string) bool {
	fmt.Fprintf(a.Out, "%s [Y/n] ", question)
	line, err := answers.ReadString('\n')
	if !isTerminal(a.In) || err != nil {
		fmt.Fprintln(a.Out)
	}
	answer := strings.ToLower(strings.TrimSpace(line))
	return answer == "y" || answer == "yes" || (answer == "" && err == nil)
}
