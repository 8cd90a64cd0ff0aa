package guard

import (
	"slices"
	"time"

	"brimline/app/usage"
)

// Gauge is the guard's memory of how one limit stands against one ceiling: the usual threshold, or a reserve. Each
// ceiling has a gauge of its own, because they end at different times and hold different sessions.
type Gauge struct {
	// Seconds, Scope and SpendingCap say which limit it is, as in usage.Limit. Families are the scope's pool of models.
	Seconds     int64    `json:"window_seconds,omitempty"`
	Scope       string   `json:"scope,omitempty"`
	SpendingCap bool     `json:"spending_cap,omitempty"`
	Families    []string `json:"families,omitempty"`
	// Reserve says which reserve sets the ceiling, and is "" for the usual threshold.
	Reserve ReserveKind `json:"reserve,omitempty"`

	Trip *Trip `json:"trip,omitempty"`
	// Warning is set while the limit is close under the ceiling, or over it.
	Warning bool `json:"warning,omitempty"`
	// Brink is set while the limit has tripped, and the sessions that were allowed to go on could overrun it.
	Brink bool `json:"brink,omitempty"`
	// WarnedFor is the end of the last window that had a warning.
	WarnedFor time.Time `json:"warned_for,omitzero"`
}

// Trip records that a limit has reached a ceiling, and requires a pause.
type Trip struct {
	// At is when the limit tripped.
	At time.Time `json:"at,omitzero"`
	// StartsAt and EndsAt bound the window. A clock that is outside them is wrong, or past the reset.
	StartsAt time.Time `json:"starts_at"`
	EndsAt   time.Time `json:"ends_at"`
	// ResumeAt is EndsAt plus the margin, or the time at which a timed reserve lapses.
	ResumeAt time.Time `json:"resume_at,omitzero"`
	// Threshold is the ceiling when it tripped. A believed figure under ClearBelow ends the trip.
	Threshold  float64 `json:"threshold"`
	ClearBelow float64 `json:"clear_below"`
	// SeenAt is the time of the last reading that was considered, and Low means that it was under ClearBelow.
	SeenAt time.Time `json:"seen_at"`
	Low    bool      `json:"low,omitempty"`
	// Estimated marks a trip that an estimate caused and no reading did. Its ClearBelow is worked out again each
	// time, to leave room for the next request of every agent that waits.
	Estimated bool `json:"estimated,omitempty"`
	// Unconfirmed is set until the first reading after the trip.
	Unconfirmed bool `json:"unconfirmed,omitempty"`
}

// holds reports whether the trip pauses work now. A nil trip does not.
func (t *Trip) holds(now time.Time) bool {
	return t != nil && !now.Before(t.StartsAt) && now.Before(t.ResumeAt)
}

// until is the end of the pause as people are told it: the limit's reset, without the safety margin.
func (t *Trip) until() time.Time {
	if t.ResumeAt.Before(t.EndsAt) {
		return t.ResumeAt
	}
	return t.EndsAt
}

// gauge returns the gauge of a limit and a ceiling, or a new one.
func (e Entry) gauge(limit usage.Limit, reserve ReserveKind) Gauge {
	key := limit.Key()
	for _, g := range e.Gauges {
		if g.Reserve == reserve && g.limit().Key() == key {
			return g
		}
	}
	return Gauge{Seconds: limit.Seconds, Scope: limit.Scope, SpendingCap: limit.SpendingCap, Reserve: reserve}
}

// gaugesWhere returns the entry's gauges for which wanted is true.
func (e Entry) gaugesWhere(wanted func(Gauge) bool) []Gauge {
	return slices.DeleteFunc(slices.Clone(e.Gauges), func(g Gauge) bool { return !wanted(g) })
}

// tripped lists the gauges that pause work on that model now.
func (e Entry) tripped(model string, now time.Time) []Gauge {
	return e.gaugesWhere(func(g Gauge) bool { return g.covers(model) && g.Trip.holds(now) })
}

// modelPauses returns, by scope, the entry as it would stand if only that model's tripped limits paused it.
func (e Entry) modelPauses() map[string]Entry {
	byScope := map[string]Entry{}
	for _, first := range e.Gauges {
		_, known := byScope[first.Scope]
		if first.Scope == "" || first.Trip == nil || known {
			continue
		}
		paused := e
		paused.pause(e.gaugesWhere(func(g Gauge) bool { return g.Scope == first.Scope && g.Trip != nil }))
		paused.PausedAt = first.Trip.At
		byScope[first.Scope] = paused
	}
	return byScope
}

// limit is the gauge's limit, without a figure.
func (g Gauge) limit() usage.Limit {
	return usage.Limit{Seconds: g.Seconds, Scope: g.Scope, SpendingCap: g.SpendingCap}
}

func (g Gauge) reason() Reason {
	if g.limit().Short() {
		return ReasonFiveHour
	}
	return ReasonWeekly
}

// covers reports whether work with that model counts against the limit.
func (g Gauge) covers(model string) bool {
	account := usage.NamedAccount{
		Model: model,
		Info:  usage.ProviderInfo{Pools: map[string][]string{g.Scope: g.Families}},
	}
	return account.Binds(g.limit())
}
