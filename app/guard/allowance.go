package guard

import (
	"maps"
	"slices"
	"time"
)

const (
	// DefaultAllowance is how many points `guard allow` gives unless it is told otherwise.
	DefaultAllowance = 5
	// TypedFor is how long after a typed prompt a session counts as the person's own, which no reserve holds.
	TypedFor = 15 * time.Minute
)

// Excuse says why a session goes on while its account is paused.
type Excuse string

// The excuses.
const (
	ExcuseAllowed Excuse = "allowed"
	ExcuseTyped   Excuse = "typed"
)

// Allowance lets one session go on during a pause, until the limits behind the pause reach new ceilings.
type Allowance struct {
	Who
	Account  string    `json:"account"`
	Ceilings []Ceiling `json:"ceilings"`
	// Paid lets the session go on past the limit, where use may be charged.
	Paid bool `json:"paid,omitempty"`
}

// Ceiling is how far an allowed session may take one limit. It lapses when that limit's pause ends.
type Ceiling struct {
	Limit   string    `json:"limit"` // as usage.Limit.Title
	Percent float64   `json:"percent"`
	Until   time.Time `json:"until"`
}

// Allowance gives so many more points of each limit that pauses a session on that model. Unless paid is set, it stops
// short of the figure from which a request may be charged.
func (e Entry) Allowance(model string, points float64, paid bool, now time.Time) Allowance {
	allowance := Allowance{Account: e.Account, Paid: paid}
	for _, g := range e.tripped(model, now) {
		percent := e.percentOf(g) + points
		if !paid {
			percent = min(percent, spentPercent)
		}
		ceiling := Ceiling{Limit: g.limit().Title(), Percent: percent, Until: g.Trip.ResumeAt}
		allowance.Ceilings = append(allowance.Ceilings, ceiling)
	}
	return allowance
}

// live reports whether any of the pauses that the allowance was given for is still to end.
func (a Allowance) live(now time.Time) bool {
	return slices.ContainsFunc(a.Ceilings, func(c Ceiling) bool { return now.Before(c.Until) })
}

// excuses reports whether the allowance lets its session past one tripped limit.
func (a Allowance) excuses(e Entry, g Gauge, now time.Time) bool {
	// Without recent readings nobody would see the session cross into paid use.
	if a.Account != e.Account || (!a.Paid && e.charges() && !e.fresh(now)) {
		return false
	}
	return slices.ContainsFunc(a.Ceilings, func(c Ceiling) bool {
		return c.Limit == g.limit().Title() && now.Before(c.Until) && e.percentOf(g) < c.Percent
	})
}

// Frees reports whether an allowance covers every limit that pauses a session on that model.
func (e Entry) Frees(a Allowance, model string, now time.Time) bool {
	return !slices.ContainsFunc(e.tripped(model, now), func(g Gauge) bool { return !a.excuses(e, g, now) })
}

// Lets reports whether an allowance is in use: a limit that it was given for still pauses, and it is not used up.
func (e Entry) Lets(a Allowance, now time.Time) bool {
	inUse := slices.ContainsFunc(e.All(), func(g Gauge) bool { return g.Trip.holds(now) && a.excuses(e, g, now) })
	return inUse && e.Frees(a, "", now)
}

// Allow stores a session's allowance, and forgets those that have lapsed.
func (a *Arming) Allow(session string, allowance Allowance, now time.Time) {
	if a.Allowed == nil {
		a.Allowed = map[string]Allowance{}
	}
	maps.DeleteFunc(a.Allowed, func(_ string, old Allowance) bool { return !old.live(now) })
	a.Allowed[session] = allowance
}

// excusing is the entry without the pauses that do not hold this caller: a reserve's, if a person is typing in the
// session, and those that its allowance covers.
func (e Entry) excusing(caller Caller, allowance Allowance, now time.Time) Entry {
	typed := !now.Before(caller.TypedAt) && now.Sub(caller.TypedAt) < TypedFor
	var excuse Excuse
	var holding []Gauge
	for _, g := range e.tripped(caller.Model, now) {
		switch {
		case allowance.excuses(e, g, now):
			excuse = ExcuseAllowed
		case typed && g.Trip.ForReserve:
			if excuse == "" {
				excuse = ExcuseTyped
			}
		default:
			holding = append(holding, g)
		}
	}
	switch {
	case excuse == "":
	case len(holding) > 0:
		e.pause(holding)
	default:
		e.State = StateRun
		e.Phase = PhaseNormal
		e.Excuse = &excuse
		e.clearPause()
	}
	return e
}
