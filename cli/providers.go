package cli

import (
	"strings"

	"github.com/spf13/cobra"

	"brimline/app/config"
	"brimline/app/report"
	"brimline/app/usage"
)

func providersCommand(a *App) *cobra.Command {
	cmd := &cobra.Command{
		Use: "providers [on|off PROVIDER...]", GroupID: groupRun,
		Short:     "List the providers, or turn some on or off",
		Example:   "  brimline providers on chatgpt cursor",
		ValidArgs: append([]string{"on", "off"}, a.Catalog.IDs()...),
	}
	asJSON := jsonFlag(cmd)
	cmd.RunE = func(_ *cobra.Command, args []string) error {
		turnedOn, err := a.switchProviders(args)
		if err != nil {
			return err
		}
		settings, err := a.LoadSettings()
		if err != nil {
			return err
		}
		a.showWarnings(settings.Warnings)
		list := report.ListProviders(a.Providers, settings)
		return a.show(*asJSON, list, func(s *screen) {
			s.providers(list)
			s.offers(turnedOn)
		})
	}
	return cmd
}

func (a *App) switchProviders(args []string) (turnedOn []usage.ProviderInfo, err error) {
	if len(args) == 0 {
		return nil, nil
	}
	state := strings.ToLower(args[0])
	if (state != "on" && state != "off") || len(args) < 2 {
		return nil, usage.InputError("say `providers on NAME...` or `providers off NAME...`")
	}
	settings, err := a.LoadSettings()
	if err != nil {
		return nil, err
	}
	var changes []config.Change
	for _, name := range args[1:] {
		info, err := a.Providers.Catalog(settings).Find(name)
		if err != nil {
			return nil, err
		}
		changes = append(changes, config.TurnProvider(info.ID, state == "on"))
		if state == "on" {
			turnedOn = append(turnedOn, info)
		}
	}
	return turnedOn, a.ChangeSettings(changes...)
}

func (s *screen) providers(list report.ProviderList) {
	var rows [][]string
	for _, p := range list.Providers {
		state := s.paint(toneQuiet, "off")
		tool := s.paint(toneQuiet, p.Tool+" not found")
		if p.Enabled {
			state = s.paint(toneStrong, "on")
		}
		if p.Installed {
			tool = p.Tool + " installed"
		}
		rows = append(rows, []string{p.ID, state, tool})
	}
	s.table(rows)
}

// offers says what else a provider needs before its limits show.
func (s *screen) offers(turnedOn []usage.ProviderInfo) {
	for _, p := range turnedOn {
		if p.Offer != "" {
			s.linef("\n%s", p.Offer)
		}
	}
}
