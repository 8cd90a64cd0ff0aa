package job

import (
	"time"

	"brimline/app/forecast"
	"brimline/app/usage"
)

const (
	// A job is warned when its remaining budget falls to warnShare of the whole or to warnPoints, whichever is more.
	warnShare  = 0.15
	warnPoints = 2
	// freshCount is the age up to which a budget can rely on a count. The logs are read about every 5 seconds.
	freshCount = 7 * time.Second
	// budgetReadings is how many readings are wanted over the rest of a budget.
	budgetReadings = 3
)

// Spending is how a job stands against its budget. The zero Spending restricts nothing.
type Spending struct {
	Job          string
	Started      time.Time
	Budget, Used float64
	// Left is the remaining budget, less the expected cost of the requests that are under way.
	Left        float64
	Near, Spent bool
}

// Spending compares a job's count with its budget. The job must have a budget.
func (j Job) Spending(id string, count Count) Spending {
	left := j.Budget - count.Points - count.Ahead
	if j.Refused > 0 {
		left = min(left, 0) // Work that has stopped has nothing under way, but it must not start again.
	}
	return Spending{
		Job:     id,
		Started: j.Started,
		Budget:  j.Budget,
		Used:    count.Points,
		Left:    left,
		Near:    left <= max(warnShare*j.Budget, min(warnPoints, j.Budget/2))+count.Ahead,
		Spent:   left <= 0,
	}
}

// Fresh reports whether a budget can rely on the count.
func (c Count) Fresh(now time.Time) bool { return usage.Age(c.At, now) <= freshCount }

// ReadWithin is how soon the job's budget needs a reading, since the count is exact only up to the last one.
func (j Job) ReadWithin(count Count) (within time.Duration, needed bool) {
	if count.Unsure {
		return forecast.ClosestReadings, true
	}
	if j.Budget == 0 || j.Refused > 0 || count.Burn <= 0 || !j.Working() {
		return 0, false
	}
	seconds := min((j.Budget-count.Points)/count.Burn/budgetReadings, forecast.SustainedReadings.Seconds())
	return max(time.Duration(seconds*float64(time.Second)), forecast.ClosestReadings), true
}
