package usage

import (
	"cmp"
	"slices"
	"time"
)

const (
	// takeoverPercent makes any window the headline, since it decides whether the plan works now.
	takeoverPercent = 95
	staleAfter      = 30 * time.Minute
)

// Headline is the limit that stands for the account: the longest live
// account-wide one, unless some are nearly full, then of those the last to reset.
func (a Account) Headline(now time.Time) (Limit, bool) {
	live := a.LiveWide(now)
	if len(live) == 0 {
		return Limit{}, false
	}
	full := slices.DeleteFunc(slices.Clone(live), func(l Limit) bool { return *l.Percent < takeoverPercent })
	if len(full) > 0 {
		return slices.MaxFunc(full, func(a, b Limit) int { return compareResets(a.ResetsAt, b.ResetsAt) }), true
	}
	return slices.MaxFunc(live, func(a, b Limit) int { return cmp.Compare(a.rankLength(), b.rankLength()) }), true
}

// compareResets counts an unknown reset as the latest.
func compareResets(a, b time.Time) int {
	if a.IsZero() != b.IsZero() {
		return b.Compare(a)
	}
	return a.Compare(b)
}

// WideLimits are those that apply whatever the model.
func (a Account) WideLimits() []Limit {
	return slices.DeleteFunc(slices.Clone(a.Limits), func(l Limit) bool { return !l.AccountWide() })
}

// LiveWide are those of them whose figure holds now.
func (a Account) LiveWide(now time.Time) []Limit {
	return slices.DeleteFunc(a.WideLimits(), func(l Limit) bool { return !l.Live(now) })
}

// HeadlinePace is the pace of the account as a whole.
func (a Account) HeadlinePace(now time.Time) Pace {
	headline, _ := a.Headline(now)
	return a.Pace(headline, now)
}

// LastRead says when, and from where, the account's main figure was read. The
// time is zero if it never was.
func (a Account) LastRead(now time.Time) (time.Time, Source) {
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

// Stale reports a reading that is missing or too old to rely on.
func (a Account) Stale(now time.Time) bool { return a.olderThan(staleAfter, now) }

func (a Account) olderThan(limit time.Duration, now time.Time) bool {
	at, _ := a.LastRead(now)
	return at.IsZero() || Age(at, now) > limit
}
