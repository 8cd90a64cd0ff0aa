package job

import "slices"

// Size is what earlier jobs suggest of the next one: it may need Most, and claims a little over the Usual.
type Size struct{ Usual, Claim, Most float64 }

// SizeFrom takes the sizes of earlier jobs, oldest first. With none it returns the zero Size.
func SizeFrom(sizes []float64) Size {
	const remembered, claimMargin, mostMargin, firstMargin = 20, 1.25, 1.4, 0.9
	sizes = slices.DeleteFunc(slices.Clone(sizes), func(size float64) bool { return size <= 0 })
	sizes = sizes[max(len(sizes)-remembered, 0):]
	if len(sizes) == 0 {
		return Size{}
	}
	slices.Sort(sizes)
	n := len(sizes)
	// One job in ten may be an outlier, and the fewer there were, the more a larger one is to be expected.
	return Size{
		Usual: sizes[n/2],
		Claim: claimMargin * sizes[n/2],
		Most:  sizes[n-1-n/10] * (mostMargin + firstMargin/float64(n)),
	}
}
