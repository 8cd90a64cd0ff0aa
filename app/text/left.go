package text

import "strconv"

// PercentLeft is what is left once Percent has shown what is used, so that the two add up to 100.
func PercentLeft(used float64) string {
	if used > 0 && used < 0.95 {
		return strconv.FormatFloat(100-max(used, 0.1), 'f', 1, 64) + "%"
	}
	return strconv.FormatFloat(max(100-WholePercent(used), 0), 'f', 0, 64) + "%"
}
