package guardstore

import (
	"slices"

	"brimline/app/guard"
	"brimline/app/usage"
	"brimline/cache"
)

// Version 0.1.0 watched two limits only, and stored a pause's reason without their names.
var limitsOfReason = map[guard.Reason][]string{
	guard.ReasonFiveHour: {"5h"},
	guard.ReasonWeekly:   {"week"},
	guard.ReasonBoth:     {"5h", "week"},
}

func upgradePauses(pauses []guard.Pause) {
	for i, pause := range pauses {
		if len(pause.Limits) == 0 {
			pauses[i].Limits = limitsOfReason[pause.Reason]
		}
	}
}

// splitControl is control.json as versions up to 0.2.0 wrote it, with an entry's gauges in three places.
type splitControl struct {
	Accounts []struct {
		FiveHour guard.Gauge   `json:"five_hour"`
		Weekly   guard.Gauge   `json:"weekly"`
		Others   []guard.Gauge `json:"others"`
	} `json:"accounts"`
}

// upgradeControl fills in what an earlier version stored elsewhere, so that its pause outlasts the upgrade.
func (s Store) upgradeControl(control guard.Control) {
	if !slices.ContainsFunc(control.Accounts, func(e guard.Entry) bool { return e.Armed && e.Gauges == nil }) {
		return
	}
	current := s.control()
	split, _ := cache.Document[splitControl]{Dir: s.dir, Name: current.Name, Version: current.Version}.Load()
	for i, old := range split.Accounts[:min(len(split.Accounts), len(control.Accounts))] {
		e := &control.Accounts[i]
		old.FiveHour.Seconds = usage.FiveHours
		old.Weekly.Seconds = usage.OneWeek
		e.Gauges = append([]guard.Gauge{old.FiveHour, old.Weekly}, old.Others...)
		for j, g := range e.Gauges {
			if g.Trip != nil && g.Trip.ResumeAt.IsZero() && e.ResumeAt != nil {
				g.Trip.ResumeAt = *e.ResumeAt
			}
			if g.Trip != nil && e.ForReserve {
				e.Gauges[j].Reserve = guard.ReserveArmed
			}
		}
		if e.PauseReason != nil && len(e.PauseLimits) == 0 {
			e.PauseLimits = limitsOfReason[*e.PauseReason]
		}
	}
}
