package usage

import (
	"cmp"
	"slices"
	"time"
)

// WideLimits are those that apply whatever the model.
func (a Account) WideLimits() []Limit {
	return slices.DeleteFunc(slices.Clone(a.Limits), func(l Limit) bool { return !l.AccountWide() })
}

// KnownWide are the account-wide limits whose running window has a figure.
func (a Account) KnownWide(now time.Time) []Limit {
	return slices.DeleteFunc(a.WideLimits(), func(l Limit) bool { return !l.Known(now) })
}

// Binds reports whether a limit can stop work on the account: it is account-wide, or covers the account's Model.
func (a NamedAccount) Binds(l Limit) bool { return l.AccountWide() || a.Covers(l, a.Model) }

// Binding lists the limits that bind and whose running window has a figure.
func (a NamedAccount) Binding(now time.Time) []Limit {
	return slices.DeleteFunc(slices.Clone(a.Limits), func(l Limit) bool { return !l.Known(now) || !a.Binds(l) })
}

// Headline is the limit that stands for the account: the longest that binds, an
// account-wide one first. From 90% any other takes over, a spent one first, and
// of several the last to reset.
func (a NamedAccount) Headline(now time.Time) (Limit, bool) {
	binding := a.Binding(now)
	for _, level := range []float64{SpentPercent, almostSpentPercent} {
		full := atLeast(level, binding, now)
		if len(full) > 0 {
			byReset := func(a, b Limit) int { return CompareResets(a.EndsAt(now), b.EndsAt(now)) }
			return slices.MaxFunc(full, byReset), true
		}
	}
	if len(binding) == 0 {
		return Limit{}, false
	}
	return slices.MaxFunc(binding, func(a, b Limit) int {
		return cmp.Or(CompareBools(a.AccountWide(), b.AccountWide()), cmp.Compare(a.rankLength(), b.rankLength()))
	}), true
}

// Fullest is the limit that binds and is nearest to 100%. Of equal ones it is the longest.
func (a NamedAccount) Fullest(now time.Time) (Limit, bool) { return fullest(a.Binding(now), now) }

// ShortAndLong are the fullest account-wide limits of up to a day, and of more. One that the account lacks is not
// Known.
func (a Account) ShortAndLong(now time.Time) (short, long Limit) {
	short, _ = fullest(slices.DeleteFunc(a.KnownWide(now), func(l Limit) bool { return !l.Short() }), now)
	long, _ = fullest(slices.DeleteFunc(a.KnownWide(now), Limit.Short), now)
	return short, long
}

func fullest(known []Limit, now time.Time) (Limit, bool) {
	if len(known) == 0 {
		return Limit{}, false
	}
	return slices.MaxFunc(known, func(a, b Limit) int {
		return cmp.Or(cmp.Compare(a.Used(now), b.Used(now)), cmp.Compare(a.rankLength(), b.rankLength()))
	}), true
}

func atLeast(percent float64, limits []Limit, now time.Time) []Limit {
	return where(limits, func(l Limit) bool { return l.Used(now) >= percent })
}

// where copies only the limits that are wanted, which are usually none.
func where(limits []Limit, wanted func(Limit) bool) (found []Limit) {
	for _, l := range limits {
		if wanted(l) {
			found = append(found, l)
		}
	}
	return found
}

// CompareResets counts an unknown reset as the latest.
func CompareResets(a, b time.Time) int {
	return cmp.Or(CompareBools(a.IsZero(), b.IsZero()), a.Compare(b))
}

// CompareBools puts false first.
func CompareBools(a, b bool) int {
	switch {
	case a == b:
		return 0
	case a:
		return 1
	}
	return -1
}

// LastRead says when, and from where, the account's headline was read. The
// time is zero if it never was.
func (a NamedAccount) LastRead(now time.Time) (time.Time, Source) {
	if headline, ok := a.Headline(now); ok {
		return headline.ReadAt, headline.Source
	}
	if len(a.Limits) > 0 {
		newest := slices.MaxFunc(a.Limits, func(a, b Limit) int { return a.ReadAt.Compare(b.ReadAt) })
		return newest.ReadAt, newest.Source
	}
	return a.VerifiedAt, SourceEndpoint
}

// WasRead reports whether any reading of the account ever arrived.
func (a Account) WasRead() bool { return len(a.Limits) > 0 || !a.VerifiedAt.IsZero() }

// Stale reports a reading that is missing, or no longer fresh.
func (a NamedAccount) Stale(now time.Time) bool {
	at, _ := a.LastRead(now)
	return at.IsZero() || Age(at, now) > FreshFor
}
