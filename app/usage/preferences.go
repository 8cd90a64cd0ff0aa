package usage

import "slices"

// Preferences are the user's choices about how every limit is paced and shown.
type Preferences struct {
	WorkDays WorkDays
	// ShowLeft makes a Figure say what is left. It changes no number that a rule or a program reads.
	ShowLeft bool
}

// Applied returns a copy of the limits that follows the preferences.
func (p Preferences) Applied(limits []Limit) []Limit {
	limits = slices.Clone(limits)
	for i := range limits {
		limits[i].Preferences = p
	}
	return limits
}
