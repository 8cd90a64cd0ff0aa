package text

import (
	"fmt"
	"strconv"
	"strings"
)

// Dollars gives cents only under $10: "$3.64", "$23", "$1,204".
func Dollars(usd float64) string {
	switch {
	case usd > 0 && usd < 0.005:
		return "<$0.01"
	case usd > 0 && usd < 9.995:
		return fmt.Sprintf("$%.2f", usd)
	}
	return "$" + Grouped(int64(usd+0.5))
}

// Value is Dollars for an amount that may have no price.
func Value(usd *float64) string {
	if usd == nil {
		return "unpriced"
	}
	return Dollars(*usd)
}

// PartValue is Value, with a "+" if it leaves some unpriced tokens out.
func PartValue(usd *float64, unpricedTokens int64) string {
	if usd != nil && unpricedTokens > 0 {
		return Dollars(*usd) + "+"
	}
	return Value(usd)
}

// Multiple gives API value over a plan's price: "2.4×". Neither a first day's use nor unpriced use reads as none.
func Multiple(times float64, unpricedTokens int64) string {
	switch {
	case times < 0.1 && unpricedTokens > 0:
		return "partly unpriced"
	case times < 0.1:
		return "<0.1×"
	case unpricedTokens > 0:
		return fmt.Sprintf("%.1f×+", times)
	}
	return fmt.Sprintf("%.1f×", times)
}

// Grouped writes a count with commas: "12,345".
func Grouped(n int64) string {
	digits := strconv.FormatInt(n, 10)
	for i := len(digits) - 3; i > 0; i -= 3 {
		digits = digits[:i] + "," + digits[i:]
	}
	return digits
}

// Compact shortens a count of tokens: "950", "12.3K", "40.9M".
func Compact(n int64) string {
	size := float64(n)
	unit := ""
	for _, larger := range []string{"K", "M", "B", "T"} {
		if size < 999.95 {
			break
		}
		size /= 1000
		unit = larger
	}
	return strings.TrimSuffix(strconv.FormatFloat(size, 'f', 1, 64), ".0") + unit
}
