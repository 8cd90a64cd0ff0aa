package usage

import (
	"cmp"
	"slices"
	"time"
)

// Believed merges the figures between two times in their order, as if each had been seen when it was logged, and
// returns what was then believed. limit gives their window and scope.
func (f LoggedFigures) Believed(limit Limit, from, to time.Time) (believed []Limit) {
	byTime := func(a, b LoggedFigure) int { return cmp.Compare(a.At, b.At) }
	var account Account
	var before []Limit
	for _, figure := range slices.SortedStableFunc(slices.Values(f), byTime) {
		at := time.UnixMilli(figure.At)
		if at.Before(from) || at.After(to) {
			continue
		}
		seen := []Limit{{
			Seconds:  limit.Seconds,
			Scope:    limit.Scope,
			Percent:  &figure.Percent,
			ResetsAt: time.Unix(figure.ResetsAt, 0),
			ReadAt:   at,
		}}
		account = account.Merge(Reading{Source: SourceLog, At: at, Limits: seen, Before: before}, at)
		before = seen
		for _, l := range account.Limits {
			if len(believed) == 0 || !l.ReadAt.Equal(believed[len(believed)-1].ReadAt) ||
				believed[len(believed)-1].isBelow(l) {
				believed = append(believed, l)
			}
		}
	}
	return believed
}
