// Package simulated has what the simulations share: noise like that of published logs, and Brimline's records in
// memory, so that each plays against the sizes that the real share.Keeper learns.
package simulated

import (
	"math"
	"math/rand/v2"
)

// Noise says how much the cost of the same work varies on one account. Both are standard deviations of logarithms.
type Noise struct {
	// Window is between windows, and Stretch between stretches of some minutes within one.
	Window, Stretch float64
}

// DrawNoise draws from the range of the logs that docs/contributing/simulations.md names: from an account whose
// windows agree within a few percent to one whose windows vary by 40%.
func DrawNoise(r *rand.Rand) Noise {
	return Noise{Window: 0.05 + 0.35*r.Float64(), Stretch: 0.1 + 0.3*r.Float64()}
}

// LogNormal draws a factor with a mean of 1.
func LogNormal(r *rand.Rand, deviation float64) float64 {
	return math.Exp(deviation*r.NormFloat64() - deviation*deviation/2)
}
