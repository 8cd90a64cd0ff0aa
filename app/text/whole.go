package text

import "math"

// WholePercent is the whole number that Percent shows. A figure under 90 never shows as 90, where the guard pauses.
func WholePercent(p float64) float64 {
	if p < 90 {
		p = min(p, 89)
	}
	return math.Round(p)
}

// MarkedValue is Value, with a "+" if some of the use has no price.
func MarkedValue(usd *float64, partlyUnpriced bool) string {
	if usd != nil && partlyUnpriced {
		return Dollars(*usd) + "+"
	}
	return Value(usd)
}
