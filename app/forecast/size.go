package forecast

import (
	"cmp"
	"math"
	"time"
)

const (
	// dayPoints is the least use that one sample of the size rests on. A day with less joins the next.
	dayPoints = 8
	// sizeSamples is how many of the latest samples give the size.
	sizeSamples = 14
	// priorScatter is the standard deviation of the samples' logarithms, for an account with no history.
	priorScatter = 0.3
	// widestOutlier is the furthest from the median that one sample counts towards the size.
	widestOutlier = 0.25
	// leastAllowance is the floor of Size.Allowance.
	leastAllowance = 1.5
	// A size that rests on settledPeriods of work, each workPeriod or more after the last, is shown and relied on.
	workPeriod, settledPeriods = 5 * time.Hour, 2
)

// Size is how many API dollars of the account's recent kind of work one window holds. The zero Size is unknown.
type Size struct {
	USD float64 `json:"usd"`
	// StdErr is the standard error of USD, as a share of it.
	StdErr float64 `json:"doubt"`
	// Scatter is the standard deviation of the size from day to day.
	Scatter float64 `json:"scatter,omitempty"`
	// ForecastError is the standard deviation of a few points of use around their forecast.
	ForecastError float64 `json:"forecast_error,omitempty"`
	// WorkPeriods counts the 5-hour stretches of work that the size rests on.
	WorkPeriods int `json:"sittings"`
	Change
}

// Settled reports whether the size is sure enough to show, and to judge a window by.
func (s Size) Settled() bool { return s.USD > 0 && s.WorkPeriods >= settledPeriods }

// PerUSD is the points that one weighted dollar cost as of a time, or 0 if that is unknown. Before a change of size it
// was another figure.
func (s Size) PerUSD(at time.Time) float64 {
	usd := s.USD
	if at.Before(s.ChangedAt) {
		usd = cmp.Or(s.BeforeWeight, s.BeforeUSD)
	}
	if usd <= 0 {
		return 0
	}
	return 100 / usd
}

func (s Size) scatter() float64 { return cmp.Or(s.Scatter, priorScatter) }

func (s Size) forecastError() float64 { return cmp.Or(s.ForecastError, priorForecastError) }

// Allowance is the guard's safety factor: true use since a reading may be this multiple of its estimate. It is the 99th
// percentile of a log-normal error. So high a percentile is taken because real errors have longer tails than that.
func (s Size) Allowance() float64 {
	const most, deviations = 3, 2.33
	return min(max(math.Exp(deviations*s.forecastError()), leastAllowance), most)
}

// Sample is the value that a window held, by the evidence of about one day.
type Sample struct {
	From time.Time `json:"from"`
	USD  float64   `json:"usd"`
}

// day is the use of one UTC day, or of several quiet ones.
type day struct {
	from   time.Time
	points float64
	uses   Uses
}

func daysOf(all []observation) (days []day) {
	date := func(o observation) time.Time { return o.To.Truncate(24 * time.Hour) }
	var next day
	for i, o := range all {
		if next.from.IsZero() {
			next.from = o.From
		}
		next.points += o.Points
		for _, use := range o.Uses {
			next.uses = next.uses.With(use)
		}
		dayEnds := i == len(all)-1 || !date(all[i+1]).Equal(date(o))
		if dayEnds && next.points >= dayPoints {
			days = append(days, next)
			next = day{}
		}
	}
	return days
}

// logSizes gives the logarithm of the size by each day.
func logSizes(days []day, weights Weights) []float64 {
	logs := make([]float64, len(days))
	for i, d := range days {
		logs[i] = math.Log(100 * weights.Of(d.uses...) / d.points)
	}
	return logs
}

func latestSamples(logs []float64) []float64 { return logs[max(len(logs)-sizeSamples, 0):] }

// levelOf is the size by the latest of some samples.
func levelOf(logs []float64) float64 {
	return round(math.Exp(winsorizedMean(latestSamples(logs), widestOutlier)), 2)
}

// sizeOf needs at least one day. It leaves WorkPeriods and ForecastError for its caller to set.
func sizeOf(days []day, weights Weights) Size {
	logs := logSizes(days, weights)
	_, start := lastChange(logs)
	latest := latestSamples(logs[start:])
	scatter := shrunk(squaredDeviations(latest), len(latest)-1, priorScatter)
	return Size{
		USD:     levelOf(latest),
		StdErr:  round(scatter/math.Sqrt(float64(len(latest))), 3),
		Scatter: round(scatter, 3),
		Change:  changeOf(days, weights),
	}
}

func workPeriods(all []observation) (count int) {
	var began time.Time
	for _, o := range all {
		if o.Points >= 1 && o.To.Sub(began) >= workPeriod {
			began = o.To
			count++
		}
	}
	return count
}
