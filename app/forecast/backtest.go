package forecast

import "math"

const (
	// blockPoints is the rise that one forecast of the backtest covers. Rounding is then a small part of its error.
	blockPoints = 5
	// priorForecastError is that of an account with no history.
	priorForecastError = 0.3
	// A cache discount is kept only if it leaves at most this share of the squared error of leastBlocks forecasts.
	errorToBeat, leastBlocks = 0.8, 3
)

// cacheDiscounts are the candidates. None is 1, so that every request has some weight.
var cacheDiscounts = []float64{0.5, 0.75, 0.9, 0.97}

// backtest forecasts each block of use from the blocks before it, as a Meter would have. It returns the logarithm of
// each rise over its forecast, and the rate at the end.
func backtest(all []observation, weights Weights) (errors []float64, rate Rate) {
	var block Rate
	for _, o := range all {
		block.Points += o.Points
		block.Weight += weights.Of(o.Uses...)
		if block.Points < blockPoints {
			continue
		}
		if rate.perWeight() > 0 {
			errors = append(errors, math.Log(block.perWeight()/rate.perWeight()))
		}
		rate = rate.with(block.Points, block.Weight)
		block = Rate{}
	}
	return errors, rate
}

// chooseCacheDiscount is 0 unless a discount forecasts the account's own use clearly better than list prices do.
func chooseCacheDiscount(all []observation, weights Weights) (chosen float64) {
	weights.CacheDiscount = 0
	errors, _ := backtest(all, weights)
	if len(errors) < leastBlocks {
		return 0
	}
	least := errorToBeat * sumOfSquares(errors)
	for _, discount := range cacheDiscounts {
		weights.CacheDiscount = discount
		errors, _ = backtest(all, weights)
		if sumOfSquares(errors) < least {
			least = sumOfSquares(errors)
			chosen = discount
		}
	}
	return chosen
}
