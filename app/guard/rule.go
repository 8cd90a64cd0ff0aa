package guard

import (
	"time"

	"brimline/app/config"
	"brimline/app/forecast"
	"brimline/app/usage"
)

const (
	// approachSteps divides the time left until the threshold, to give the time until the next reading.
	approachSteps = 3
	// noHurry is longer than any refresh interval, so it asks for no early reading.
	noHurry = time.Hour
)

// rule is the user's settings for one limit.
type rule struct {
	enabled     bool
	pause, warn float64
	// withinHours, if set, applies the rule only that close to the reset.
	withinHours *float64
	margin      time.Duration
}

func rules(s config.Guard) (fiveHour, weekly rule) {
	margin := time.Duration(s.CooldownMarginSeconds * float64(time.Second))
	return rule{enabled: true, pause: s.ThresholdPause, warn: s.ThresholdWarn, margin: margin},
		rule{enabled: s.WeeklyEnabled, pause: s.WeeklyThresholdPause, warn: s.WeeklyThresholdWarn, withinHours: s.WeeklyPauseWithinHours, margin: margin}
}

// applies is true when the reset time is unknown, since it may be close.
func (r rule) applies(endsAt time.Time, timed bool, now time.Time) bool {
	return r.enabled && (r.withinHours == nil || !timed || endsAt.Sub(now).Hours() <= *r.withinHours)
}

// judge updates a limit's gauge: its trip, and its warning.
func (r rule) judge(g Gauge, limit usage.Limit, estimate forecast.Estimate, now time.Time) Gauge {
	watched := estimate.Known && r.applies(estimate.EndsAt, estimate.Timed, now)
	if g.Trip != nil {
		g.Trip = r.uphold(*g.Trip, limit, now)
	}
	trip := Trip{StartsAt: estimate.EndsAt.Add(-estimate.Length - forecast.WindowSlack).UTC(), EndsAt: estimate.EndsAt.UTC(), Threshold: r.pause, SeenAt: limit.ReadAt.UTC()}
	switch {
	case watched && estimate.Read >= r.pause:
		trip.ClearBelow = r.pause
		g.Trip = &trip
	case watched && g.Trip == nil && (estimate.Percent() >= r.pause || estimate.WorstCase(now) >= 100):
		// Release only at a figure from which the same rate of use would not trip again at once.
		trip.ClearBelow, trip.Unconfirmed = min(r.warn, r.pause, 100-estimate.Braking), true
		g.Trip = &trip
	}
	g.Warning = watched && estimate.Percent() >= r.warn
	// A guessed end shifts with each reading, so it counts as a new window only once the old one has passed.
	if g.Warning && !usage.SameWindow(estimate.EndsAt, g.WarnedFor) && (estimate.Timed || !now.Before(g.WarnedFor)) {
		g.WarnedFor = estimate.EndsAt.UTC()
	}
	return g
}

// uphold returns the trip as it stands after the limit's latest reading, or nil if it is over.
func (r rule) uphold(trip Trip, limit usage.Limit, now time.Time) *Trip {
	timed := !limit.ResetsAt.IsZero()
	switch {
	case trip.Threshold != r.pause || !r.applies(trip.EndsAt, timed, now):
		return nil
	case now.Before(trip.StartsAt) || !now.Before(trip.EndsAt.Add(r.margin)):
		return nil
	case limit.ReadAt.IsZero() || limit.ReadAt.Equal(trip.SeenAt):
		return &trip
	case forecast.Idle(limit) || (timed && !usage.SameWindow(limit.ResetsAt, trip.EndsAt)):
		return nil
	}
	low := limit.Percent != nil && *limit.Percent < trip.ClearBelow
	if low && trip.Low {
		return nil
	}
	trip.SeenAt, trip.Low, trip.Unconfirmed = limit.ReadAt.UTC(), low, false
	return &trip
}

// readWithin is how soon after the last reading the next is needed.
func (r rule) readWithin(g Gauge, estimate forecast.Estimate, now time.Time) time.Duration {
	switch {
	case g.Trip != nil && (g.Trip.Unconfirmed || g.Trip.Low):
		return forecast.ClosestReadings
	case g.Trip != nil || !r.applies(estimate.EndsAt, estimate.Timed, now):
		return noHurry
	case estimate.Unrated:
		return forecast.ClosestReadings
	}
	within := noHurry
	if g.Warning {
		within = forecast.SustainedReadings
	}
	if estimate.Burn > 0 {
		approach := (r.pause - estimate.Read) / estimate.Burn / approachSteps
		within = time.Duration(min(approach, within.Seconds()) * float64(time.Second))
	}
	return max(within, forecast.ClosestReadings)
}
