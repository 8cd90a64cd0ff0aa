// Package config reads, checks and edits the text of config.json.
package config

import (
	"sync"
	"time"

	"brimline/app/usage"
)

// Settings are the user's choices, with defaults filled in. The tags are the keys of config.json, for Value.
type Settings struct {
	Providers      map[string]bool     `json:"providers"` // by provider id
	Decided        map[string]bool     `json:"-"`         // the providers that config.json turns on or off
	Folders        map[string][]string `json:"folders"`   // by provider id; absolute, or starting with "~"
	Accounts       map[string]Account  `json:"accounts"`  // by account id
	Main           string              `json:"main"`      // an account id, or ""
	Pinned         []string            `json:"pinned"`    // the accounts in the menu bar's title, named as Main is
	RefreshMinutes float64             `json:"refresh_minutes"`
	ReadTokens     bool                `json:"read_tokens"`
	StatusPages    bool                `json:"status_pages"`
	Switches       map[string]bool     `json:"-"` // by the key of a usage.Switch
	Show           Show                `json:"show"`
	WorkDays       usage.WorkDays      `json:"work_days"`
	NotifyAt       []float64           `json:"notify_at"`
	Guard          Guard               `json:"guard"`
	Sources        map[string]Source   `json:"sources"` // by name
	// OnEvent is run for each notification, and for the end of each job. It is nil if none is set.
	OnEvent   *Source `json:"on_event"`
	KeepAwake bool    `json:"keep_awake"`
	// PlugIns are the providers that only the sources know. The settings' store finds them.
	PlugIns []string `json:"-"`

	// Unwritten is true when there is no config.json.
	Unwritten bool `json:"-"`
	// Warnings name keys that were not understood.
	Warnings []string `json:"-"`
}

// MaxPinned is as many plans as a menu bar has room for.
const MaxPinned = 3

// Account is what the user says about one account.
type Account struct {
	Label   string   `json:"label"`
	Hidden  bool     `json:"hidden"`
	PlanUSD *float64 `json:"plan_usd"`
	// Keep and KeepWeek are the standing reserve, in percent of each 5-hour window and of the week.
	Keep     float64 `json:"keep"`
	KeepWeek float64 `json:"keep_week"`
}

// Guard holds the guard's thresholds, in percent used.
type Guard struct {
	ThresholdPause         float64   `json:"threshold_pause"`
	ThresholdWarn          float64   `json:"threshold_warn"`
	WeeklyEnabled          bool      `json:"weekly_enabled"`
	WeeklyThresholdPause   float64   `json:"weekly_threshold_pause"`
	WeeklyThresholdWarn    float64   `json:"weekly_threshold_warn"`
	WeeklyPauseWithinHours *float64  `json:"weekly_pause_within_hours"`
	CooldownMarginSeconds  float64   `json:"cooldown_margin_seconds"`
	Mode                   GuardMode `json:"mode"`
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
		Decided:        map[string]bool{},
		Folders:        map[string][]string{},
		Accounts:       map[string]Account{},
		Switches:       map[string]bool{},
		Sources:        map[string]Source{},
		RefreshMinutes: 5,
		KeepAwake:      true,
		ReadTokens:     true,
		Show:           ShowUsed,
		NotifyAt:       []float64{80, 95},
		Guard: Guard{
			ThresholdPause: 90, ThresholdWarn: 85,
			WeeklyEnabled: true, WeeklyThresholdPause: 98, WeeklyThresholdWarn: 95,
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

// saveGrace allows for an editor that moves config.json away while it saves. The
// defaults would drop accounts, and read tokens that the user has ruled out.
const saveGrace = 10 * time.Second

// LastGood keeps a running process on the last settings that could be used.
type LastGood struct {
	mu       sync.Mutex
	settings Settings
	known    bool
	seenAt   time.Time // when config.json was last found to exist
}

// Update takes the outcome of reading config.json, and returns the settings in
// force. ok is false until there have been good ones.
func (l *LastGood) Update(found Settings, err error, now time.Time) (settings Settings, ok bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if !found.Unwritten {
		l.seenAt = now
	}
	if err == nil && (!found.Unwritten || !l.known || usage.Age(l.seenAt, now) >= saveGrace) {
		l.settings = found
		l.known = true
	}
	return l.settings, l.known
}
