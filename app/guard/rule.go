package guard

import (
	"time"

	"brimline/app/config"
	"brimline/app/usage"
)

const (
	// closestReadings is the tightest polling, and sustainedReadings the tightest
	// that the request budget allows for long.
	closestReadings   = 30 * time.Second
	sustainedReadings = 150 * time.Second
	// approachSteps is how many readings to fit in before the threshold, at any moment.
	approachSteps = 3
	// noHurry leaves polling to the user's own interval.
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

// judge moves a limit's gauge on.
func (r rule) judge(g Gauge, limit usage.Limit, o estimate, now time.Time) Gauge {
	watched := o.known && r.applies(o.endsAt, o.timed, now)
	if g.Trip != nil {
		g.Trip = r.uphold(*g.Trip, limit, now)
	}
	trip := Trip{StartsAt: o.endsAt.Add(-o.length - windowSlack).UTC(), EndsAt: o.endsAt.UTC(), Threshold: r.pause, SeenAt: limit.ReadAt.UTC()}
	switch {
	case watched && o.read >= r.pause:
		trip.ClearBelow = r.pause
		g.Trip = &trip
	case watched && g.Trip == nil && (o.percent() >= r.pause || o.worstCase(now) >= 100):
		// Letting go is worthwhile only if the same burn would not be stopped again at once.
		trip.ClearBelow, trip.Unconfirmed = min(r.warn, r.pause, 100-o.braking), true
		g.Trip = &trip
	}
	g.Warning = watched && o.percent() >= r.warn
	// A guessed end moves with each reading, and is no new window until it has passed.
	if g.Warning && !usage.SameWindow(o.endsAt, g.WarnedFor) && (o.timed || !now.Before(g.WarnedFor)) {
		g.WarnedFor = o.endsAt.UTC()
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
	case idle(limit) || (timed && !usage.SameWindow(limit.ResetsAt, trip.EndsAt)):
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
func (r rule) readWithin(g Gauge, o estimate, now time.Time) time.Duration {
	switch {
	case g.Trip != nil && (g.Trip.Unconfirmed || g.Trip.Low):
		return closestReadings
	case g.Trip != nil || !r.applies(o.endsAt, o.timed, now):
		return noHurry
	case o.unrated:
		return closestReadings
	}
	within := noHurry
	if g.Warning {
		within = sustainedReadings
	}
	if o.burn > 0 {
		approach := (r.pause - o.read) / o.burn / approachSteps
		within = time.Duration(min(approach, within.Seconds()) * float64(time.Second))
	}
	return max(within, closestReadings)
}
