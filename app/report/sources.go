package report

import (
	"slices"
	"time"

	"brimline/app/spend/sources"
	"brimline/app/usage"
)

// ThisMachine stands beside the sources' names, which have no space.
const ThisMachine = "this machine"

// SourceList is the answer of `sources list`.
type SourceList struct {
	Sources []SourceState `json:"sources"`
}

// SourceState is one source, and how its last run went.
type SourceState struct {
	Name     string     `json:"name"`
	Command  []string   `json:"command"`
	ReadAt   *time.Time `json:"readAt"`
	Plans    []string   `json:"plans"`
	Problem  *string    `json:"problem"`
	Warnings []string   `json:"warnings"`
}

// ListSources describes each source in the settings.
func (v View) ListSources() SourceList {
	list := SourceList{Sources: []SourceState{}}
	for _, state := range v.Sources {
		entry := SourceState{
			Name:     state.Name,
			Command:  v.Settings.Sources[state.Name].Command,
			Plans:    []string{},
			Problem:  OrNull(state.Problem),
			Warnings: v.uncounted(state),
		}
		if !state.ReadAt.IsZero() {
			entry.ReadAt = &state.ReadAt
		}
		for _, account := range v.Visible {
			if slices.Contains(account.Sources, state.Name) {
				entry.Plans = append(entry.Plans, account.Handle)
			}
		}
		list.Sources = append(list.Sources, entry)
	}
	return list
}

// uncounted names the providers that a source has, and that nobody has turned on here.
func (v View) uncounted(state sources.State) []string {
	warnings := []string{}
	for _, info := range v.Catalog {
		if v.Settings.Undecided(info.ID) &&
			slices.ContainsFunc(state.Accounts, func(a sources.Account) bool { return a.Provider == info.ID }) {
			fix := "`brimline providers on " + info.ID + "` counts it."
			warnings = append(warnings, "The source "+state.Name+" also has "+info.Name+". "+fix)
		}
	}
	return warnings
}

// MachineWarnings say which other machines' requests are missing.
func (v View) MachineWarnings() (warnings []string) {
	for _, state := range v.Sources {
		if state.Problem != "" && (state.Cursor != "" || state.ReadAt.IsZero()) {
			warnings = append(warnings, state.Trouble(v.Now))
		}
		warnings = append(warnings, v.uncounted(state)...)
	}
	return warnings
}

// SourceTroubles are the failures of sources that no plan's own message tells of.
func (v View) SourceTroubles() (troubles []string) {
	for _, state := range v.Sources {
		told := func(a usage.NamedAccount) bool { return a.Imported() && slices.Contains(a.Sources, state.Name) }
		if state.Problem != "" && !slices.ContainsFunc(v.All, told) {
			troubles = append(troubles, state.Trouble(v.Now))
		}
	}
	return troubles
}
