package usage

import (
	"slices"
	"time"

	"brimline/app/text"
)

// FreshFor is how long a reading is relied on. It covers the longest polling interval and one refusal to answer.
const FreshFor = 15 * time.Minute

// Basis says what a figure rests on.
type Basis string

// The bases.
const (
	BasisRead      Basis = "read"      // a recent reading
	BasisEstimated Basis = "estimated" // a reading, and the use that was logged since
	BasisOld       Basis = "old"       // a reading that is no longer fresh
	BasisUnknown   Basis = "unknown"   // nothing is known of the running window
)

// Estimate is where a limit is thought to stand, once logged use has raised it a point or more above its reading.
type Estimate struct {
	Percent float64 `json:"percent"`
	// EndsAt is the end of its window, which can be a later one than was read.
	EndsAt time.Time `json:"ends_at"`
}

// Figure is how much of a limit is used now. Every surface, the guard included, shows this one.
type Figure struct {
	Percent float64
	Basis   Basis
	// ShowLeft means that people are shown what is left. Percent is what is used either way.
	ShowLeft bool
}

// Figure gives the limit's believed figure.
func (l Limit) Figure(now time.Time) Figure {
	switch {
	case now.Before(l.Estimate.EndsAt):
		return Figure{l.Estimate.Percent, BasisEstimated, l.ShowLeft}
	case !l.Live(now):
		return Figure{0, BasisUnknown, l.ShowLeft}
	case l.Stale(now):
		return Figure{*l.Percent, BasisOld, l.ShowLeft}
	}
	return Figure{*l.Percent, BasisRead, l.ShowLeft}
}

// Known reports whether the running window has a figure, read or estimated.
func (l Limit) Known(now time.Time) bool { return l.Figure(now).Basis != BasisUnknown }

// Used is the believed figure, and 0 for a window that has none.
func (l Limit) Used(now time.Time) float64 { return l.Figure(now).Percent }

// EndsAt is the end of the running window, and zero if that is unknown.
func (l Limit) EndsAt(now time.Time) time.Time {
	switch {
	case l.ResetsAt.After(now):
		return l.ResetsAt
	case l.HasReset(now) && now.Before(l.Estimate.EndsAt):
		return l.Estimate.EndsAt
	}
	return time.Time{}
}

// Shown is the percentage that people see, to which a bar is filled.
func (f Figure) Shown() float64 {
	if f.ShowLeft {
		return max(100-f.Percent, 0)
	}
	return f.Percent
}

// Number is "62%", or "~62%" for an estimate. It is for a sentence that gives the Word itself.
func (f Figure) Number() string {
	number := text.Percent(f.Percent)
	if f.ShowLeft {
		number = text.PercentLeft(f.Percent)
	}
	switch f.Basis {
	case BasisUnknown:
		return "unknown"
	case BasisEstimated:
		return "~" + number
	}
	return number
}

// Word says what the Number counts: "used" or "left".
func (f Figure) Word() string {
	if f.ShowLeft {
		return "left"
	}
	return "used"
}

// InFull is "62% used" or "38% left".
func (f Figure) InFull() string { return f.Number() + " " + f.Word() }

// String is for tight places: "62%" or "38% left". A bare number always means what is used.
func (f Figure) String() string {
	if f.ShowLeft && f.Basis != BasisUnknown {
		return f.InFull()
	}
	return f.Number()
}

// Stale reports a reading that is no longer fresh.
func (l Limit) Stale(now time.Time) bool { return Age(l.ReadAt, now) > FreshFor }

// Outlook is what the logs suggest of a limit since its last reading.
type Outlook struct {
	Estimate    Estimate
	FarFromFull bool
}

// WithOutlooks returns the account with each limit's outlook, by Limit.Key, in place of the earlier one.
// A 5-hour window that the provider left out until it began is listed for as long as it has an estimate.
func (a Account) WithOutlooks(outlooks map[string]Outlook) Account {
	short := Limit{Seconds: FiveHours, ReadAt: a.VerifiedAt, Source: SourceEndpoint}
	limits := slices.Clone(a.Limits)
	if outlooks[short.Key()].Estimate != (Estimate{}) && indexOf(limits, short) < 0 {
		limits = append(limits, short)
		slices.SortStableFunc(limits, displayOrder)
	}
	for i, l := range limits {
		outlook := outlooks[l.Key()]
		limits[i].Estimate = outlook.Estimate
		limits[i].FarFromFull = outlook.FarFromFull
	}
	a.Limits = limits
	return a
}

// Trusted applies Limit.Trusted to every limit.
func (a Account) Trusted(now time.Time) Account {
	a.Limits = slices.Clone(a.Limits)
	for i, l := range a.Limits {
		a.Limits[i] = l.Trusted(now)
	}
	return a
}

// AsRead is the limit without what Brimline has worked out about it.
func (l Limit) AsRead() Limit {
	l.Identity = time.Time{}
	l.Unconfirmed = Unconfirmed{}
	l.Estimate = Estimate{}
	l.FarFromFull = false
	l.Preferences = Preferences{}
	return l
}
