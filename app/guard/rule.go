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
	// An estimate never pauses a short window under farShort percent, or a long one under farLong. The second is
	// higher because the last tenth of a week still holds at least half a 5-hour window.
	farShort, farLong = 60, 90
	// releaseMargin is extra room that a release needs, as a share of the points that the agents' next requests would
	// use. Without it, released agents would be paused again at once.
	releaseMargin = 0.25
)

// rule is one ceiling of one limit: the user's thresholds, or a reserve.
type rule struct {
	enabled bool
	// pause and warn are the thresholds, in percent. Under far, only a reading can cause a pause or a warning.
	pause, warn, far float64
	// withinHours, if set, applies the rule only that close to the reset.
	withinHours *float64
	margin      time.Duration
	// kept is the reserve that the rule is for, and zero in the usual rule.
	kept share
}

// ruleFor gives a limit of up to a day the 5-hour settings, and any other the weekly ones.
func ruleFor(limit usage.Limit, s config.Guard) rule {
	margin := time.Duration(s.CooldownMarginSeconds * float64(time.Second))
	if limit.Short() {
		return rule{
			enabled: true,
			pause:   s.ThresholdPause,
			far:     min(farShort, s.ThresholdWarn),
			warn:    s.ThresholdWarn,
			margin:  margin,
		}
	}
	return rule{
		enabled:     s.WeeklyEnabled,
		pause:       s.WeeklyThresholdPause,
		far:         min(farLong, s.WeeklyThresholdWarn),
		warn:        s.WeeklyThresholdWarn,
		withinHours: s.WeeklyPauseWithinHours,
		margin:      margin,
	}
}

// applies reports whether the rule is in force for a window that ends at endsAt. If timed is false, the reset time is
// unknown, and is treated as close.
func (r rule) applies(endsAt time.Time, timed bool, now time.Time) bool {
	return r.enabled && (r.withinHours == nil || !timed || endsAt.Sub(now).Hours() <= *r.withinHours)
}

// judge updates a limit's gauge: its trip, and its warning.
func (r rule) judge(g Gauge, v limitView, now time.Time) Gauge {
	watched := v.Known && r.applies(v.EndsAt, v.Timed, now)
	// Agents are released only at a figure from which their next requests would not trip it again.
	clearBelow := min(r.warn, r.pause, max(100-r.kept.points-(1+releaseMargin)*v.Braking, r.far))
	if g.Trip != nil {
		last := *g.Trip
		if last.Estimated && !v.Unsized {
			last.ClearBelow = clearBelow
		}
		g.Trip = r.uphold(last, v.limit, now)
	}
	trip := Trip{
		At: now.UTC(), StartsAt: v.EndsAt.Add(-v.Length - forecast.WindowSlack).UTC(), EndsAt: v.EndsAt.UTC(),
		Threshold: r.pause, ClearBelow: r.pause, SeenAt: v.limit.ReadAt.UTC(), Unconfirmed: true,
	}
	switch {
	case !watched:
	case g.Trip != nil:
		// The pause follows the believed reset. A window with none ends 5 hours after its last reading.
		if v.Timed || (v.Read >= r.pause && trip.EndsAt.After(g.Trip.EndsAt)) {
			g.Trip.StartsAt = trip.StartsAt
			g.Trip.EndsAt = trip.EndsAt
		}
	case v.Read >= r.pause:
		g.Trip = &trip
	case r.believesEstimate(v, now) && (v.Percent() >= r.pause || v.WorstCase(now) >= 100-r.kept.points):
		trip.ClearBelow = clearBelow
		trip.Estimated = true
		g.Trip = &trip
	}
	if g.Trip != nil {
		g.Trip.ResumeAt = g.Trip.EndsAt.Add(r.margin).Round(time.Second)
		if !r.kept.until.IsZero() {
			g.Trip.ResumeAt = r.kept.until
		}
	}
	// An early pause, made for the worst case, gets its warning as many points ahead as a pause at the threshold does.
	nearWorstCase := v.WorstCase(now) >= 100-r.kept.points-(r.pause-r.warn)
	g.Warning = watched &&
		(v.Read >= r.warn || ((v.Percent() >= r.warn || nearWorstCase) && r.believesEstimate(v, now)))
	// A guessed end shifts with each reading, so it counts as a new window only once the old one has passed.
	if g.Warning && !usage.SameWindow(v.EndsAt, g.WarnedFor) && (v.Timed || !now.Before(g.WarnedFor)) {
		g.WarnedFor = v.EndsAt.UTC()
	}
	return g
}

// believesEstimate reports whether the estimate may cause a pause or a warning. It may not while a current reading
// puts the limit under r.far. A reading is current if it is under a minute old and has missed little use, or if it is
// fresh and the account can still be read.
func (r rule) believesEstimate(v limitView, now time.Time) bool {
	age := usage.Age(v.ReadAt, now)
	readingStands := (age < time.Minute && v.Lagging < 1) || (age < usage.FreshFor && !v.unreadable)
	return v.Read >= r.far || (!readingStands && v.BestCase() >= r.far)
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
	}
	// A lower figure was already confirmed when it was merged, so one low reading ends the trip. A trip that an
	// estimate caused needs two, because the first may have been taken before the requests under way were counted.
	low := limit.Idle() || (limit.Percent != nil && *limit.Percent < trip.ClearBelow)
	if low && (!trip.Estimated || trip.Low || !limit.ReadAt.Before(trip.EndsAt)) {
		return nil
	}
	trip.SeenAt = limit.ReadAt.UTC()
	trip.Low = low
	trip.Unconfirmed = false
	return &trip
}

// readWithin is how soon after the last reading the next is needed.
func (r rule) readWithin(g Gauge, v limitView, now time.Time) time.Duration {
	switch {
	case v.limit.Disputed():
		return forecast.ClosestReadings
	case g.Trip != nil && (g.Trip.Unconfirmed || g.Trip.Low || (v.Known && v.Read < g.Trip.ClearBelow)):
		return forecast.ClosestReadings
	case g.Trip != nil || !r.applies(v.EndsAt, v.Timed, now):
		return noHurry
	case v.Unrated && (v.Length <= 24*time.Hour || v.Read >= r.far):
		return forecast.ClosestReadings
	}
	within := noHurry
	if g.Warning {
		within = forecast.SustainedReadings
	}
	if v.Burn > 0 {
		approach := (r.pause - v.Read) / v.Burn / approachSteps
		within = time.Duration(min(approach, within.Seconds()) * float64(time.Second))
	}
	return max(within, forecast.ClosestReadings)
}
