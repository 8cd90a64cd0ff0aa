package usage

import "time"

// Banked is how many resets the user may still redeem, and when the first of them lapses, if that is known.
func (a Account) Banked(now time.Time) (count int, firstLapse time.Time) {
	count = a.BankedResets
	for _, lapse := range a.BankedLapses {
		switch {
		case !lapse.After(now):
			count--
		case firstLapse.IsZero() || lapse.Before(firstLapse):
			firstLapse = lapse
		}
	}
	if count <= 0 {
		return 0, time.Time{}
	}
	return count, firstLapse
}
