package usage_test

import (
	"testing"

	"brimline/app/usage"
)

func TestPointsAreANumberOrAPercentage(t *testing.T) {
	cases := map[string]float64{"20": 20, "2.5 %": 2.5, "100%": 100, "0": 0, "101": 0, "-3": 0, "NaN": 0, "a": 0, "": 0}
	for given, want := range cases {
		if got, err := usage.ParsePoints("--need", given); got != want || (err == nil) != (want > 0) {
			t.Errorf("%q gives %v, %v", given, got, err)
		}
	}
}
