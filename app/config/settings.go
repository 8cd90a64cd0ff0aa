// Package config reads, checks and edits the text of config.json.
package config

import "brimline/app/usage"

// Settings are the user's choices, with defaults filled in.
type Settings struct {
	Providers      map[string]bool     // by provider id
	Folders        map[string][]string // by provider id; absolute, or starting with "~"
	Accounts       map[string]Account  // by account id
	Main           string              // an account id, or ""
	RefreshMinutes float64
	ReadTokens     bool
	Switches       map[string]bool // by the key of a usage.Switch
	NotifyAt       []float64
	Guard          Guard

	// Unwritten is true when there is no config.json.
	Unwritten bool
	// Warnings name keys that were not understood.
	Warnings []string
}

// Account is what the user says about one account.
type Account struct {
	Label   string
	Hidden  bool
	PlanUSD *float64
}

// Guard holds the guard's thresholds, in percent used.
type Guard struct {
	ThresholdPause         float64
	ThresholdWarn          float64
	WeeklyEnabled          bool
	WeeklyThresholdPause   float64
	WeeklyThresholdWarn    float64
	WeeklyPauseWithinHours *float64
	CooldownMarginSeconds  float64
	Mode                   GuardMode
}

// GuardMode is what a paused guard does with a tool call.
type GuardMode string

// The guard's modes.
const (
	ModeHold GuardMode = "hold" // keep the call waiting
	ModeStop GuardMode = "stop" // refuse it and end the turn
)

// Defaults are the settings of someone with no config.json.
func Defaults(catalog usage.Catalog) Settings {
	s := Settings{
		Providers:      map[string]bool{},
		Folders:        map[string][]string{},
		Accounts:       map[string]Account{},
		Switches:       map[string]bool{},
		RefreshMinutes: 5,
		ReadTokens:     true,
		NotifyAt:       []float64{80, 95},
		Guard: Guard{
			ThresholdPause: 90, ThresholdWarn: 85,
			WeeklyThresholdPause: 98, WeeklyThresholdWarn: 95,
			CooldownMarginSeconds: 60, Mode: ModeHold,
		},
	}
	for _, p := range catalog {
		s.Providers[p.ID] = p.OnByDefault
		for _, declared := range p.Switches {
			s.Switches[declared.Key] = false
		}
	}
	return s
}
