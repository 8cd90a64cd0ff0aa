package guard

import (
	"slices"
	"time"

	"brimline/app/usage"
)

// Gauges are the guard's memory of an account's limits.
type Gauges struct {
	FiveHour Gauge   `json:"five_hour,omitzero"`
	Weekly   Gauge   `json:"weekly,omitzero"`
	Others   []Gauge `json:"others,omitempty"`
}

// Gauge is the guard's memory of one limit.
type Gauge struct {
	// Seconds, Scope and SpendingCap say which limit it is, as in usage.Limit. Families are the scope's pool of models.
	Seconds     int64    `json:"window_seconds,omitempty"`
	Scope       string   `json:"scope,omitempty"`
	SpendingCap bool     `json:"spending_cap,omitempty"`
	Families    []string `json:"families,omitempty"`

	Trip *Trip `json:"trip,omitempty"`
	// Warning is set while the limit is in its warning band.
	Warning bool `json:"warning,omitempty"`
	// WarnedFor is the end of the last window that reached the band.
	WarnedFor time.Time `json:"warned_for,omitzero"`
}

// Trip records that one limit requires a pause.
type Trip struct {
	// At is when the limit tripped.
	At time.Time `json:"at,omitzero"`
	// StartsAt and EndsAt bound the window. A clock that is outside them is wrong, or past the reset.
	StartsAt time.Time `json:"starts_at"`
	EndsAt   time.Time `json:"ends_at"`
	// ResumeAt is EndsAt plus the margin.
	ResumeAt time.Time `json:"resume_at,omitzero"`
	// Threshold is the pause setting when it tripped. Two readings in a row under ClearBelow end it.
	Threshold  float64 `json:"threshold"`
	ClearBelow float64 `json:"clear_below"`
	// SeenAt is the time of the last reading considered. Low means that it was under ClearBelow, or not of this window.
	SeenAt time.Time `json:"seen_at"`
	Low    bool      `json:"low,omitempty"`
	// Estimated marks a trip that no reading demanded. Its ClearBelow follows the work that waits.
	Estimated bool `json:"estimated,omitempty"`
	// ForReserve marks a trip that the usual threshold would not have caused.
	ForReserve bool `json:"for_reserve,omitempty"`
	// Unconfirmed is set until the first reading after the trip.
	Unconfirmed bool `json:"unconfirmed,omitempty"`
}

// holds is false for no trip.
func (t *Trip) holds(now time.Time) bool {
	return t != nil && !now.Before(t.StartsAt) && now.Before(t.ResumeAt)
}

// All lists the gauges, the 5-hour and weekly ones first.
func (g Gauges) All() []Gauge {
	g.FiveHour.Seconds = usage.FiveHours
	g.Weekly.Seconds = usage.OneWeek
	return append([]Gauge{g.FiveHour, g.Weekly}, g.Others...)
}

// find returns a limit's gauge, or a new one.
func (g Gauges) find(limit usage.Limit) Gauge {
	all := g.All()
	key := limit.Key()
	i := slices.IndexFunc(all, func(known Gauge) bool { return known.limit().Key() == key })
	if i >= 0 {
		return all[i]
	}
	return Gauge{Seconds: limit.Seconds, Scope: limit.Scope, SpendingCap: limit.SpendingCap}
}

// add stores a gauge that find returned, if it has anything to remember.
func (g *Gauges) add(gauge Gauge) {
	switch {
	case gauge.Trip == nil && gauge.WarnedFor.IsZero():
	case gauge.Scope == "" && gauge.Seconds == usage.FiveHours:
		g.FiveHour = gauge
	case gauge.Scope == "" && gauge.Seconds == usage.OneWeek:
		g.Weekly = gauge
	default:
		g.Others = append(g.Others, gauge)
	}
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
