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
)

// Reading is what one source said about one account at one time.
type Reading struct {
	Source  Source    `json:"source"`
	At      time.Time `json:"at"`
	Limits  []Limit   `json:"limits"`
	Wallet  *Wallet   `json:"extra_usage,omitempty"`
	Blocked bool      `json:"blocked,omitempty"`
	// Before are the figures of the same session's previous reply, each with its ReadAt.
	Before       []Limit     `json:"before,omitempty"`
	BankedResets int         `json:"banked_resets,omitempty"`
	BankedLapses []time.Time `json:"banked_lapses,omitempty"`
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
		a.Limits = nil
		a.Wallet = nil
		a.BankedResets = 0
		a.BankedLapses = nil
		a.Plan = ""
		a.PlanWasRead = false
	}
	a.Email = cmp.Or(text.Name(r.Email), a.Email)
	a = a.withPlanOf(r)
	seen := r.plausibleLimits()
	if r.Source.Official() {
		a = a.withAnswer(r, seen)
	}
	for _, before := range r.Before {
		i := indexOf(a.Limits, before)
		if i >= 0 {
			a.Limits[i] = a.Limits[i].precededBy(before)
		}
	}
	for _, l := range seen {
		a.Limits = weighInto(a.Limits, l)
	}
	slices.SortStableFunc(a.Limits, displayOrder)
	if r.Source.Official() {
		a.BlockedUntil = a.blockEnd(r.At)
	}
	return a
}

// withPlanOf takes the plan that the reading names. Another plan has other limits, so its figures need no second.
func (a Account) withPlanOf(r Reading) Account {
	plan := text.Name(r.Plan)
	if plan == "" {
		return a
	}
	if r.Source.Official() && a.PlanWasRead && plan != a.Plan {
		a.Limits = nil
	}
	a.Plan = plan
	a.PlanWasRead = true
	return a
}

// withAnswer takes what only the provider's whole answer tells, such as which limits the account lacks.
func (a Account) withAnswer(r Reading, seen []Limit) Account {
	a.Wallet = r.Wallet
	// Their times come from a request of their own, which can fail.
	if r.BankedLapses != nil || r.BankedResets != a.BankedResets {
		a.BankedLapses = r.BankedLapses
	}
	a.BankedResets = max(r.BankedResets, 0)
	a.VerifiedAt = r.At
	a.Blocked = r.Blocked
	limits := []Limit{}
	for _, l := range a.Limits {
		// A full limit is believed at once if the provider also refuses work, or if more use would be charged.
		if r.Blocked || (r.Wallet != nil && r.Wallet.Enabled) {
			l.FarFromFull = false
		}
		kept := true
		if indexOf(seen, l) < 0 {
			l, kept = l.omittedAt(r.At.UTC())
		}
		if kept {
			limits = append(limits, l)
		}
	}
	a.Limits = limits
	return a
}

// blockEnd is the last reset among the full limits that explain a block, and zero if none does.
func (a Account) blockEnd(at time.Time) (end time.Time) {
	for _, l := range a.WideLimits() {
		if a.Blocked && l.Live(at) && *l.Percent >= SpentPercent {
			end = latest(end, l.ResetsAt)
		}
	}
	return end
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
	for i, l := range a.Limits {
		if l.ReadAt.After(now.Add(resetTolerance)) {
			l.Unconfirmed = Unconfirmed{At: l.ReadAt} // It is in doubt already, so one reading can overrule it.
		}
		l.ReadAt = mirror(l.ReadAt)
		l.Unconfirmed.At = mirror(l.Unconfirmed.At)
		a.Limits[i] = l.Trusted(now)
	}
	return a
}

func indexOf(limits []Limit, wanted Limit) int {
	key := wanted.Key()
	return slices.IndexFunc(limits, func(l Limit) bool { return l.Key() == key })
}

func weighInto(limits []Limit, seen Limit) []Limit {
	i := indexOf(limits, seen)
	switch {
	case i >= 0:
		limits[i] = limits[i].weigh(seen)
	case len(limits) < maxLimits:
		limits = append(limits, seen.datedInItsWindow())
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
		if r.At.Sub(l.ResetsAt) > maxWindow {
			l.ResetsAt = time.Time{}
		}
		if l.Percent != nil {
			l.Percent = new(roundPercent(*l.Percent))
		}
		l.Scope = text.Name(l.Scope)
		l.ResetsAt = l.ResetsAt.UTC().Round(time.Second) // Claude gives 18:32 as 18:31:59.8.
		l.ReadAt = r.At.UTC()
		l.Source = r.Source
		l = l.AsRead().Trusted(r.At)
		i := indexOf(kept, l)
		switch {
		case i < 0 && len(kept) < maxLimits:
			kept = append(kept, l)
		case i >= 0 && l.Percent != nil && kept[i].isBelow(l):
			kept[i] = l // Of two that a reply gives under one name, the fuller is the one that stops work.
		}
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
