package guard

import (
	"maps"
	"slices"
	"time"
)

const (
	// DefaultAllowance is how many points `guard allow` gives by default.
	DefaultAllowance = 5
	// TypedFor is how long after a person types a prompt no reserve pauses that session.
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

// Allowance raises the ceiling of each limit that pauses a session on the model by the given points. Unless paid is
// set, no ceiling goes above the figure from which a request may be charged.
func (e Entry) Allowance(model string, points float64, paid bool, now time.Time) Allowance {
	allowance := Allowance{Account: e.Account, Paid: paid}
	for _, g := range e.tripped(model, now) {
		percent := e.percentOf(g) + points
		if !paid {
			percent = min(percent, spentPercent)
		}
		ceiling := Ceiling{Limit: g.limit().Title(), Percent: percent, Until: g.Trip.ResumeAt}
		// A limit can have tripped for a reserve as well, and then the later end counts.
		i := slices.IndexFunc(allowance.Ceilings, func(c Ceiling) bool { return c.Limit == ceiling.Limit })
		if i < 0 {
			allowance.Ceilings = append(allowance.Ceilings, ceiling)
		} else if ceiling.Until.After(allowance.Ceilings[i].Until) {
			allowance.Ceilings[i] = ceiling
		}
	}
	return allowance
}

// live reports whether any pause that the allowance was given for has not yet ended.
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

// Lets reports whether an allowance is in effect: a limit that it was given for still pauses the account, and the
// session has not reached its ceiling.
func (e Entry) Lets(a Allowance, now time.Time) bool {
	inUse := slices.ContainsFunc(e.Gauges, func(g Gauge) bool { return g.Trip.holds(now) && a.excuses(e, g, now) })
	return inUse && e.Frees(a, "", now)
}

// Restrains reports whether an allowance must wait, because the work under way could overrun one of its limits.
func (e Entry) Restrains(a Allowance, model string, now time.Time) bool {
	return slices.ContainsFunc(e.tripped(model, now), a.waitsFor)
}

// waitsFor reports whether a limit is too near its end for the allowance. The figure alone cannot tell: it lags behind
// the replies, and stands still between readings until their cost is learned.
func (a Allowance) waitsFor(g Gauge) bool { return g.Brink && !a.Paid }

// Allow stores a session's allowance, and forgets those that have lapsed.
func (a *Arming) Allow(session string, allowance Allowance, now time.Time) {
	if a.Allowed == nil {
		a.Allowed = map[string]Allowance{}
	}
	maps.DeleteFunc(a.Allowed, func(_ string, old Allowance) bool { return !old.live(now) })
	a.Allowed[session] = allowance
}

// allowsOn reports whether some session may go on through the entry's pause.
func (a Arming) allowsOn(e Entry, now time.Time) bool {
	return slices.ContainsFunc(slices.Collect(maps.Values(a.Allowed)), func(l Allowance) bool { return e.Lets(l, now) })
}

// typed reports whether a person has recently typed a prompt in the caller's session.
func (c Caller) typed(now time.Time) bool {
	return !now.Before(c.TypedAt) && now.Sub(c.TypedAt) < TypedFor
}

// excusing returns the entry without the pauses and warnings that do not apply to this caller. A reserve does not
// apply while a person is typing in the session, and neither does a limit that the session's allowance covers.
func (e Entry) excusing(caller Caller, allowance Allowance, now time.Time) Entry {
	typed := caller.typed(now)
	applies := func(g Gauge) bool { return g.covers(caller.Model) && (!typed || g.Reserve == "") }
	tripped := e.tripped(caller.Model, now)
	holding := slices.DeleteFunc(slices.Clone(tripped), func(g Gauge) bool {
		return !applies(g) || (allowance.excuses(e, g, now) && !allowance.waitsFor(g))
	})
	switch {
	case len(holding) > 0 && len(holding) < len(tripped):
		e.pause(holding)
	case len(holding) > 0:
	case slices.ContainsFunc(tripped, applies):
		e.run(nil)
		e.Excuse = new(ExcuseAllowed)
	case len(tripped) > 0:
		e.run(e.gaugesWhere(applies))
		e.Excuse = new(ExcuseTyped)
	case e.NearReserve:
		e.run(e.gaugesWhere(applies))
	}
	return e
}
