package report

import (
	"brimline/app/config"
	"brimline/app/provider"
)

// ProviderList is the answer of `providers`.
type ProviderList struct {
	Providers []ProviderState `json:"providers"`
}

// ProviderState says whether a provider is on, and whether its tool is on this machine.
type ProviderState struct {
	ID        string `json:"id"`
	Name      string `json:"name"`
	Tool      string `json:"tool"`
	Enabled   bool   `json:"enabled"`
	Installed bool   `json:"installed"`
}

// ListProviders looks for each provider's tool.
func ListProviders(providers provider.List, settings config.Settings) ProviderList {
	var list ProviderList
	for _, p := range providers(settings) {
		info := p.Info()
		list.Providers = append(list.Providers, ProviderState{
			ID:        info.ID,
			Name:      info.Name,
			Tool:      info.Tool,
			Enabled:   settings.Providers[info.ID],
			Installed: provider.Found(p, settings),
		})
	}
	return list
}

// Unused lists the providers that set-up offers: installed, but off.
func (l ProviderList) Unused() []ProviderState {
	var unused []ProviderState
	for _, p := range l.Providers {
		if p.Installed && !p.Enabled {
			unused = append(unused, p)
		}
	}
	return unused
}
