// Package local counts the tokens of models that run on this machine.
package local

import (
	"context"

	"brimline/app/config"
	"brimline/app/host"
	"brimline/app/provider"
	"brimline/app/usage"
	"brimline/providers/internal/signin"
)

const id = "local"

// Provider covers Ollama and LM Studio, which have no sign-in and no limit.
type Provider struct{ host host.Host }

// New returns the provider for a machine.
func New(h host.Host) *Provider { return &Provider{host: h} }

// Info implements provider.Provider.
func (*Provider) Info() usage.ProviderInfo {
	return usage.ProviderInfo{
		ID: id, Handle: id, Name: "Local Models", Tool: "Ollama or LM Studio",
		Colour:        "#8cc06a",
		OnThisMachine: true,
		Aliases:       []string{"ollama", "lmstudio"},
	}
}

// Installed implements provider.Provider.
func (p *Provider) Installed() bool {
	return signin.Installed(p.host, "ollama", "~/.ollama", "~/.lmstudio", "~/.cache/lm-studio")
}

// SignIns implements provider.Provider with the one account that stands for this machine.
func (*Provider) SignIns(context.Context, config.Settings) []provider.SignIn {
	return []provider.SignIn{{
		Identity: usage.Identity{ID: usage.AccountID(id), Provider: id},
		Folder:   usage.Folder{Path: "~", Default: true},
		Problem:  &provider.Problem{Status: usage.StatusOK, Message: "No plan limit applies; only tokens are counted."},
	}}
}
