package usage

import (
	"cmp"
	"math"
	"slices"
	"strings"
	"time"

	"brimline/app/text"
)

const (
	absurdPercent = 1000
	maxLimits     = 64
	// No plan's window is longer, so a length or reset beyond it is a misread unit.
	maxWindow = 400 * 24 * time.Hour
	// A status line rounds, so a figure this far below the known one still confirms it.
	roundingPoints = 1
)

// Reading is what one source said about one account at one time.
type Reading struct {
	Source  Source    `json:"source"`
	At      time.Time `json:"at"`
	Limits  []Limit   `json:"limits"`
	Wallet  *Wallet   `json:"extra_usage,omitempty"`
	Blocked bool      `json:"blocked,omitempty"`
	// Before are the figures of the same session's previous reply, each with its ReadAt.
	Before       []Limit `json:"before,omitempty"`
	BankedResets int     `json:"banked_resets,omitempty"`
	// Email and Plan, when given, are newer than the sign-in's.
	Email string `json:"email,omitempty"`
	Plan  string `json:"plan,omitempty"`
	// Note explains a good reading that has little to show, such as a plan without limits.
	Note string `json:"note,omitempty"`
}

// PassiveReading is a reading that needed no token: from a status line, a log, or a client's saved copy.
type PassiveReading struct {
	Provider string `json:"provider"`
	Folder   string `json:"folder"` // as Folder.Path
	// AccountID is set when the source names who was signed in. If someone else
	// is signed in to the folder by now, the sighting is not theirs.
	AccountID string `json:"account,omitempty"`
	// Past has every figure that the logs gave for the reading's one limit, the reading's own included.
	Past LoggedFigures `json:"-"`
	Reading
}

// Plausible is the reading without the figures that Merge would drop.
func (r Reading) Plausible() Reading {
	r.Limits = r.plausibleLimits()
	return r
}

// Merge returns the account with the reading folded in, limit by limit.
func (a Account) Merge(r Reading, now time.Time) Account {
	horizon := now.Add(resetTolerance)
	if r.Source == SourceEndpoint {
		horizon = now // nothing is newer than an answer that has just arrived
	}
	a = a.withoutTimesAfter(horizon, now)
	// The last official answer already includes whatever was seen before it.
	if r.At.Before(a.VerifiedAt) || r.At.After(now.Add(resetTolerance)) {
		return a
	}
	// Some accounts are known only by their folder, and a reading is the first sign of a new person in it.
	if r.Email != "" && a.Email != "" && !strings.EqualFold(text.Name(r.Email), a.Email) {
		a.Limits, a.Wallet, a.BankedResets, a.Plan, a.PlanWasRead = nil, nil, 0, "", false
	}
	a.Email = cmp.Or(text.Name(r.Email), a.Email)
	plan := text.Name(r.Plan)
	if plan != "" {
		a.Plan = plan
		a.PlanWasRead = true
	}
	limits := r.plausibleLimits()
	if r.Source.Official() {
		// Only what was seen after the provider answered can improve on its answer.
		later := slices.DeleteFunc(slices.Clone(a.Limits), func(l Limit) bool { return !l.ReadAt.After(r.At) })
		a.Limits = limits
		limits = later
		a.Wallet = r.Wallet
		a.BankedResets = max(r.BankedResets, 0)
		a.VerifiedAt = r.At
		a.Blocked = r.Blocked
		a.BlockedUntil = time.Time{}
		for _, l := range a.LiveWide(r.At) {
			if r.Blocked && *l.Percent >= SpentPercent {
				a.BlockedUntil = latest(a.BlockedUntil, l.ResetsAt)
			}
		}
	}
	a.Limits = slices.Clone(a.Limits)
	for _, seen := range limits {
		a.Limits = slices.DeleteFunc(a.Limits, func(known Limit) bool { return r.showsFall(known, seen) })
		a.Limits = raise(a.Limits, seen)
	}
	slices.SortStableFunc(a.Limits, displayOrder)
	return a
}

// withoutTimesAfter keeps a clock that was set back from shutting out every new reading.
func (a Account) withoutTimesAfter(horizon, now time.Time) Account {
	mirror := func(t time.Time) time.Time {
		if t.After(horizon) {
			return now.Add(-Age(t, now))
		}
		return t
	}
	a.VerifiedAt = mirror(a.VerifiedAt)
	a.Limits = slices.Clone(a.Limits)
	for i := range a.Limits {
		a.Limits[i].ReadAt = mirror(a.Limits[i].ReadAt)
	}
	return a
}

// showsFall reports that use fell within a window, as when the provider resets it early or the plan grows. One low
// figure
// can be an idle session's, and a slightly lower one a slow reply's, so it takes two replies in a row at under half.
func (r Reading) showsFall(known, seen Limit) bool {
	fell := func(l Limit) bool {
		return l.Key() == known.Key() && SameWindow(l.ResetsAt, known.ResetsAt) && l.ReadAt.After(known.ReadAt) &&
			l.Percent != nil && known.Percent != nil && *l.Percent+roundingPoints < *known.Percent/2
	}
	return fell(seen) && slices.ContainsFunc(r.Before, fell)
}

// raise applies a figure that may only start a newer window or add to the known one.
func raise(limits []Limit, seen Limit) []Limit {
	i := slices.IndexFunc(limits, func(l Limit) bool { return l.Key() == seen.Key() })
	if i < 0 {
		if len(limits) == maxLimits {
			return limits
		}
		return append(limits, seen)
	}
	known := limits[i]
	if seen.ResetsAt.IsZero() && !known.HasReset(seen.ReadAt) {
		seen.ResetsAt = known.ResetsAt
	}
	switch {
	case seen.Percent == nil:
	case !SameWindow(seen.ResetsAt, known.ResetsAt):
		newer := seen.ResetsAt.After(known.ResetsAt) && !seen.HasReset(known.ReadAt)
		if newer || (seen.ResetsAt.IsZero() && seen.ReadAt.After(known.ReadAt)) {
			limits[i] = seen
		}
	case known.Percent == nil || *seen.Percent > *known.Percent:
		limits[i].Percent, limits[i].Source = seen.Percent, seen.Source
		limits[i].ReadAt = latest(seen.ReadAt, known.ReadAt)
	case *seen.Percent > *known.Percent-roundingPoints && seen.ReadAt.After(known.ReadAt):
		limits[i].ReadAt, limits[i].Source = seen.ReadAt, seen.Source
	}
	return limits
}

// plausibleLimits drops figures that cannot be true, and stamps the rest.
func (r Reading) plausibleLimits() []Limit {
	kept := []Limit{}
	for _, l := range r.Limits {
		if l.Percent != nil && !PlausiblePercent(*l.Percent) {
			continue
		}
		if l.Seconds < 0 || l.Seconds > int64(maxWindow/time.Second) {
			l.Seconds = 0
		}
		if l.ResetsAt.Sub(r.At).Abs() > maxWindow {
			l.ResetsAt = time.Time{}
		}
		if l.Percent != nil {
			l.Percent = new(roundPercent(*l.Percent))
		}
		l.Scope = text.Name(l.Scope)
		l.ResetsAt = l.ResetsAt.UTC()
		l.ReadAt = r.At.UTC()
		l.Source = r.Source
		kept = raise(kept, l)
	}
	return kept
}

// PlausiblePercent is false for a figure that is negative, not finite or absurd.
func PlausiblePercent(p float64) bool { return p >= 0 && p <= absurdPercent }

// roundPercent removes the noise of floating-point division.
func roundPercent(p float64) float64 { return math.Round(p*100) / 100 }

// displayOrder puts account-wide limits first, and shorter windows before longer.
func displayOrder(a, b Limit) int {
	return cmp.Or(cmp.Compare(a.Scope, b.Scope), cmp.Compare(a.rankLength(), b.rankLength()))
}

// rankLength counts a window of unknown length, which is a billing period, as the longest.
func (l Limit) rankLength() int64 { return cmp.Or(l.Seconds, math.MaxInt64) }

func latest(a, b time.Time) time.Time {
	if a.After(b) {
		return a
	}
	return b
}
