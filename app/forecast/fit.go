package forecast

import (
	"math"
	"slices"
)

// observation is a span with logged use, and with the use elsewhere taken out of its Points.
type observation struct {
	Span
	// window is the index of the span's window.
	window int
}

// observations measures each window against itself. Against the usual size, a cut would look like use elsewhere.
func observations(windows []Window, weights Weights, mostPerUSD float64) (all []observation) {
	for i, window := range windows {
		for k, part := range window.attribute(weights, Size{}, mostPerUSD, Size{}.dearest()) {
			span := window.Spans[k]
			if len(span.Uses) > 0 && !span.Incomplete {
				span.Points = part.Logged
				all = append(all, observation{span, i})
			}
		}
	}
	return all
}

// FitWeights learns how use is weighed, from the windows of an account's shortest limit, oldest first.
func FitWeights(windows []Window, mostPerUSD float64) Weights {
	// The first round takes every plausible rise as logged use, or a dear model would be taken for use elsewhere.
	var plausible []observation
	for i, window := range windows {
		for _, span := range window.Spans {
			if len(span.Uses) > 0 && !span.Incomplete && span.Points-1 <= span.Uses.USD()*mostPerUSD {
				plausible = append(plausible, observation{span, i})
			}
		}
	}
	rough := regress(plausible, 0)
	all := observations(windows, rough, mostPerUSD)
	return regress(all, chooseCacheDiscount(all, rough))
}

// Fit is what the windows of one limit say.
type Fit struct {
	Size    Size
	Samples []Sample
	// Recent is the rate at the end of the last window. It is zero until more than one rise has been read, since a
	// first rise often holds use elsewhere.
	Recent Rate
}

// FitSize learns what a window of one limit holds, and whether that has changed. The windows are oldest first.
func FitSize(windows []Window, weights Weights, mostPerUSD float64) Fit {
	all := observations(windows, weights, mostPerUSD)
	days := daysOf(all)
	if len(days) == 0 {
		return Fit{}
	}
	errors, recent := backtest(all, weights)
	fit := Fit{Size: sizeOf(days, weights)}
	if len(errors) > 0 {
		fit.Recent = recent
	}
	fit.Size.WorkPeriods = workPeriods(all)
	fit.Size.ForecastError = round(shrunk(sumOfSquares(errors), len(errors), priorForecastError), 3)
	for _, day := range days {
		fit.Samples = append(fit.Samples, Sample{From: day.from.UTC(), USD: round(100*day.uses.USD()/day.points, 2)})
	}
	return fit
}

// priorSamples is how many samples a prior standard deviation is worth.
const priorSamples = 2

// shrunk is a standard deviation from a sum of squares, pulled towards a prior one while there are few samples.
func shrunk(squares float64, degreesOfFreedom int, prior float64) float64 {
	return math.Sqrt((squares + priorSamples*prior*prior) / float64(degreesOfFreedom+priorSamples))
}

func sumOfSquares(values []float64) (sum float64) {
	for _, value := range values {
		sum += value * value
	}
	return sum
}

func mean(values []float64) (average float64) {
	for _, value := range values {
		average += value / float64(len(values))
	}
	return average
}

// squaredDeviations is the sum of the squared distances from the mean.
func squaredDeviations(values []float64) float64 {
	average := mean(values)
	return max(sumOfSquares(values)-float64(len(values))*average*average, 0)
}

// winsorizedMean is the mean with each value pulled to within a distance of the median.
func winsorizedMean(values []float64, within float64) float64 {
	sorted := slices.Sorted(slices.Values(values))
	median := (sorted[len(sorted)/2] + sorted[(len(sorted)-1)/2]) / 2
	for i, value := range sorted {
		sorted[i] = min(max(value, median-within), median+within)
	}
	return mean(sorted)
}

func round(x float64, decimals int) float64 {
	return math.Round(x*math.Pow10(decimals)) / math.Pow10(decimals)
}
