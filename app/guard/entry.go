package guard

import (
	"slices"
	"time"

	"brimline/app/forecast"
	"brimline/app/usage"
)

// Entry is the guard's decision for one account, and what it remembers in order to make the next.
type Entry struct {
	Status
	Provider string         `json:"provider"`
	Folders  []usage.Folder `json:"folders"`
	// Since is when the account was armed, or the mock set.
	Since    time.Time `json:"since,omitzero"`
	PausedAt time.Time `json:"paused_at,omitzero"`
	// Gauges lists only the gauges that have tripped or warned. It is never nil in an armed entry.
	Gauges []Gauge `json:"gauges"`
	// ToldLost is set once the user has been notified that the readings stopped.
	ToldLost bool `json:"told_lost,omitempty"`
	// Unheld is set during a warning or a pause for which no hook would hold an agent. HeldFrom is when one came to.
	Unheld   bool      `json:"unheld,omitempty"`
	HeldFrom time.Time `json:"held_from,omitzero"`
}

// Paused reports whether a pause is in force. It needs only the clock, so a
// pause outlasts the process that made it and still ends on time.
func (e Entry) Paused(now time.Time) bool {
	return e.State == StatePause && e.PauseReason != nil && e.ResumeAt != nil && now.Before(*e.ResumeAt) &&
		slices.ContainsFunc(e.Gauges, func(g Gauge) bool { return g.Trip != nil && !now.Before(g.Trip.StartsAt) })
}

// ForModel applies the limits of one model, which the stored state leaves out. An empty model changes nothing.
func (e Entry) ForModel(model string, now time.Time) Entry {
	if !slices.ContainsFunc(e.Gauges, func(g Gauge) bool { return g.Scope != "" && g.covers(model) }) {
		return e
	}
	if e.State == StateRun {
		e.run(e.gaugesWhere(func(g Gauge) bool { return g.covers(model) }))
	}
	tripped := e.tripped(model, now)
	if len(tripped) > 0 {
		e.pause(tripped)
	}
	return e
}

// run sets the state in which work goes on, with a warning if any of these gauges has one.
func (e *Entry) run(gauges []Gauge) {
	e.clearPause()
	e.State = StateRun
	e.Phase = PhaseNormal
	e.NearReserve = false
	if slices.ContainsFunc(gauges, func(g Gauge) bool { return g.Warning }) {
		e.Phase = PhaseWarning
		e.NearReserve = !slices.ContainsFunc(gauges, func(g Gauge) bool { return g.Warning && g.Reserve == "" })
	}
}

// percentOf is the figure of a tripped gauge's limit. One that has no figure counts as standing at its threshold.
func (e Entry) percentOf(g Gauge) float64 {
	i := slices.IndexFunc(e.Limits, func(l LimitStatus) bool { return l.Name == g.limit().Title() })
	if i < 0 {
		return g.Trip.Threshold
	}
	return e.Limits[i].Percent
}

// ModelMatters reports whether a limit of one model has tripped or has a warning.
func (e Entry) ModelMatters() bool {
	return slices.ContainsFunc(e.Gauges, func(g Gauge) bool { return g.Scope != "" && (g.Warning || g.Trip != nil) })
}

// pause sets the state that follows from some tripped gauges.
func (e *Entry) pause(tripped []Gauge) {
	var reason Reason
	last := tripped[0].Trip
	e.PauseLimits = nil
	e.ForReserve = true
	e.Early = true
	for _, g := range tripped {
		e.ForReserve = e.ForReserve && g.Reserve != ""
		e.Early = e.Early && g.Trip.Estimated && e.percentOf(g) < g.Trip.Threshold
		own := g.reason()
		if reason == "" || reason == own {
			reason = own
		} else {
			reason = ReasonBoth
		}
		if g.Trip.ResumeAt.After(last.ResumeAt) {
			last = g.Trip
		}
		if !slices.Contains(e.PauseLimits, g.limit().Title()) {
			e.PauseLimits = append(e.PauseLimits, g.limit().Title())
		}
	}
	e.State = StatePause
	e.Phase = PhaseCooldown
	e.PauseReason = &reason
	e.ResumeAt = new(last.ResumeAt)
	e.ResetsAt = new(last.until())
	e.NearReserve = false
}

// clearPause removes the details of a pause.
func (e *Entry) clearPause() {
	e.PauseReason = nil
	e.PauseLimits = nil
	e.ResumeAt = nil
	e.ResetsAt = nil
	e.ForReserve = false
	e.Early = false
}

// fresh reports whether the last reading can still be relied on. If ValidUntil is more than usage.FreshFor ahead,
// the clock was set back, and the reading is not trusted either.
func (e Entry) fresh(now time.Time) bool {
	return e.ValidUntil != nil && now.Before(*e.ValidUntil) &&
		e.ValidUntil.Sub(now) <= usage.FreshFor+forecast.ClockSlack
}

// At returns the entry as it stands now, however long ago it was written.
func (e Entry) At(armed bool, now time.Time) Entry {
	switch {
	case !armed:
		e.State = StateIdle
		e.Phase = PhaseIdle
		e.Excuse = nil
	case e.Paused(now):
		return e
	case !e.Armed || (e.Phase == PhaseWaiting && usage.Age(e.Since, now) < FirstReadingWait):
		e.State = StateUnknown
		e.Phase = PhaseWaiting
	case !e.fresh(now):
		e.State = StateUnknown
		e.Phase = PhaseLost
	case e.State == StatePause || e.Phase == PhaseCooldown:
		e.State = StateRun
		e.Phase = PhaseNormal
	}
	// The figure of a window that has reset since it tripped is no longer known.
	for _, g := range e.Gauges {
		if g.Trip != nil && !now.Before(g.Trip.EndsAt) {
			isReset := func(l LimitStatus) bool { return l.Name == g.limit().Title() }
			e.Limits = slices.DeleteFunc(slices.Clone(e.Limits), isReset)
			e.setWidePercent(g.limit(), nil)
		}
	}
	e.Armed = armed
	e.clearPause()
	return e
}
