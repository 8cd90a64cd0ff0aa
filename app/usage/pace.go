package usage

import "time"

// Pace compares the share of a window that is used with the share of its time that has passed.
type Pace string

// The paces.
const (
	PaceOnPace      Pace = "on_pace"
	PaceRunningHot  Pace = "running_hot"
	PaceRoom        Pace = "room"
	PaceAlmostSpent Pace = "almost_spent"
	PaceSpent       Pace = "spent"
	PaceUnknown     Pace = "unknown"
)

// Thresholds of pace, in percent used and in points against the clock.
const (
	SpentPercent       = 99.5
	almostSpentPercent = 90
	paceTolerance      = 15
)

// Words gives the pace for a sentence.
func (p Pace) Words() string {
	switch p {
	case PaceOnPace:
		return "on pace"
	case PaceRunningHot:
		return "running hot"
	case PaceRoom:
		return "room to spare"
	case PaceAlmostSpent:
		return "almost spent"
	case PaceSpent:
		return "spent"
	}
	return "pace unknown"
}

// NearlyOut covers spent and almost spent.
func (p Pace) NearlyOut() bool { return p == PaceSpent || p == PaceAlmostSpent }

// Pace judges one of the account's limits.
func (a Account) Pace(l Limit, now time.Time) Pace {
	switch {
	case a.BlockedOutright() && l.AccountWide(): // no limit explains the block, so it marks them all
		return PaceSpent
	case !l.Known(now):
		return PaceUnknown
	case l.Used(now) >= SpentPercent:
		return PaceSpent
	case l.Used(now) >= almostSpentPercent:
		return PaceAlmostSpent
	}
	even, known := l.EvenPercent(now)
	switch {
	case !known:
		return PaceUnknown
	case l.Used(now)-even > paceTolerance:
		return PaceRunningHot
	case even-l.Used(now) > paceTolerance:
		return PaceRoom
	}
	return PaceOnPace
}

// EvenPercent is the share of the window's working time that has passed.
func (l Limit) EvenPercent(now time.Time) (percent float64, known bool) {
	if l.Seconds == 0 || l.ResetsAt.IsZero() || l.HasReset(now) {
		return 0, false
	}
	s := l.schedule(now)
	return 100 * s.elapsed.Seconds() / s.length.Seconds(), true
}

// BehindClock reports that a smaller share of the window is used than has passed.
func (l Limit) BehindClock(now time.Time) bool {
	even, known := l.EvenPercent(now)
	return known && l.Known(now) && l.Used(now) <= even
}

// Expiring is the unused part of a long window that resets within a day, is behind the clock and has over 10% left.
// Otherwise it is 0.
func (l Limit) Expiring(now time.Time) (percent float64) {
	if l.Short() || !l.BehindClock(now) || l.Used(now) >= almostSpentPercent || l.ResetsAt.Sub(now) > 24*time.Hour {
		return 0
	}
	return 100 - l.Used(now)
}

// EmptyAt is when a limit that is running hot reaches 100% at its average rate so far. It is zero at any other pace,
// for a stale figure, which says nothing of the use since, and if the reset comes first.
func (a Account) EmptyAt(l Limit, now time.Time) time.Time {
	if a.Pace(l, now) != PaceRunningHot || l.Stale(now) {
		return time.Time{}
	}
	at := l.runsOut(now)
	if at.After(l.ResetsAt) {
		return time.Time{}
	}
	return at
}

// runsOut is when the rest of a limit in use is gone, at its average rate over the working time so far.
func (l Limit) runsOut(now time.Time) time.Time {
	s := l.schedule(now)
	// In a window that began on days of rest, what was used then would otherwise seem to have taken no time.
	taken := max(s.elapsed, min(now.Sub(s.start), 24*time.Hour))
	return s.days.after(now, time.Duration(float64(taken)*(100-l.Used(now))/l.Used(now)))
}

// Severity is how much attention something needs. Each surface has a colour for each.
type Severity int

// The severities.
const (
	Calm Severity = iota
	Warning
	Critical
)

// Severity is Calm unless the limit is in trouble.
func (p Pace) Severity() Severity {
	switch {
	case p.NearlyOut():
		return Critical
	case p == PaceRunningHot:
		return Warning
	}
	return Calm
}
