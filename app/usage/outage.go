package usage

import (
	"slices"
	"strings"
	"time"
)

// outageTrustedFor is three missed readings of a status page.
const outageTrustedFor = 15 * time.Minute

// StatusPage is a provider's public page of faults.
type StatusPage struct {
	URL string
	// Components are those that agents depend on, as names by id. Either may change, so either matches.
	Components map[string]string
}

// Component is one service on a status page.
type Component struct{ ID, Name, Status string }

// componentStates run from the best to the worst.
var componentStates = []string{
	"operational",
	"under_maintenance",
	"degraded_performance",
	"partial_outage",
	majorOutage,
}

const majorOutage = "major_outage"

// ServiceState is what a status page last said.
type ServiceState struct {
	State  string    `json:"state"` // as the page spells it, or "unknown"
	ReadAt time.Time `json:"read_at"`
}

// Worst is the state of the worst component that matters, or "unknown" if the page lists none of them.
func (p StatusPage) Worst(listed []Component) string {
	worst := -1
	for id, name := range p.Components {
		i := slices.IndexFunc(listed, func(c Component) bool { return c.ID == id })
		if i < 0 {
			i = slices.IndexFunc(listed, func(c Component) bool { return strings.EqualFold(c.Name, name) })
		}
		if i >= 0 {
			worst = max(worst, slices.Index(componentStates, listed[i].Status))
		}
	}
	if worst < 0 {
		return "unknown"
	}
	return componentStates[worst]
}

// Outage is the fault that the provider's status page reports now, in words, or "".
func (a Account) Outage(now time.Time) string {
	if slices.Index(componentStates, a.Service.State) <= 0 || Age(a.Service.ReadAt, now) > outageTrustedFor {
		return ""
	}
	return strings.ReplaceAll(strings.TrimPrefix(a.Service.State, "under_"), "_", " ")
}

// Down reports a major outage. No work is sent to such a plan, and none is paused for it.
func (a Account) Down(now time.Time) bool {
	return a.Service.State == majorOutage && a.Outage(now) != ""
}
