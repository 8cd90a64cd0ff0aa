package report

import (
	"fmt"
	"strings"

	"brimline/app/agent"
	"brimline/app/usage"
)

// withTools notes which providers' tools are installed.
func (v View) withTools(installed map[string]bool) View {
	v.NotCounted = nil
	v.notInstalled = map[string]bool{}
	for _, info := range v.Catalog {
		if v.Settings.Undecided(info.ID) && installed[info.ID] {
			v.NotCounted = append(v.NotCounted, info)
		}
	}
	for _, account := range v.All {
		if found, known := installed[account.Provider]; known && !found && account.Status == usage.StatusSignedOut {
			v.notInstalled[account.Provider] = true
		}
	}
	// A provider that is only on by default gets no row from someone who uses other tools.
	used := v.without(func(a usage.NamedAccount) bool {
		onlyServesOthers := a.Folder().LogsOnly
		if !onlyServesOthers && !a.EverSignedIn() {
			_, onlyServesOthers = agent.SelectedIn(a, v.All)
		}
		return (v.notInstalled[a.Provider] && !a.WasRead() && !v.Settings.Decided[a.Provider]) || onlyServesOthers
	})
	if len(used.All)+len(v.NotCounted) > 0 {
		return used
	}
	return v
}

// NotCountedNote says which installed tools are left out, and how to add them. It is "" if none is.
func (v View) NotCountedNote() string {
	var names, ids []string
	for _, info := range v.NotCounted {
		names = append(names, info.Name)
		ids = append(ids, info.ID)
	}
	if len(names) == 0 {
		return ""
	}
	const note = "Found but not counted: %s. Run `brimline providers on %s` (or `off`)."
	return fmt.Sprintf(note, strings.Join(names, ", "), strings.Join(ids, " "))
}
