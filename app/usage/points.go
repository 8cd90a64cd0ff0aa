package usage

import (
	"fmt"
	"strconv"
	"strings"

	"brimline/app/text"
)

// MaxReserve leaves guarded work a little to use.
const MaxReserve = 95

// ParsePoints reads "20" or "20%". what names the input in the error.
func ParsePoints(what, s string) (float64, error) {
	points, err := strconv.ParseFloat(strings.TrimSpace(strings.TrimSuffix(strings.TrimSpace(s), "%")), 64)
	if err != nil || !(points > 0 && points <= 100) {
		const advice = "%s takes a share of a window over 0 and up to 100, such as 20 or 20%%, not %q"
		return 0, InputError(fmt.Sprintf(advice, what, text.Name(s)))
	}
	return points, nil
}

// ParseReserve is ParsePoints for a share to leave unused, where 0 is none.
func ParseReserve(what, s string) (float64, error) {
	if strings.Trim(s, " %") == "0" {
		return 0, nil
	}
	points, err := ParsePoints(what, s)
	if err != nil || points > MaxReserve {
		const advice = "%s takes a share from 0 to %d, such as 50 or 50%%, not %q"
		return 0, InputError(fmt.Sprintf(advice, what, MaxReserve, text.Name(s)))
	}
	return points, nil
}
