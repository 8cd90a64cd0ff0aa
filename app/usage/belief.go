package usage

import (
	"cmp"
	"time"
)

// This file is the only place that decides whether a figure really fell, or a window really reset.
// Providers now and then drop a window, report it empty or full, or give it another reset. So a reading that is out
// of line with a running window changes nothing until a second one agrees.

const (
	// roundingPoints is how far two sources' figures for the same use may differ, since some round and some truncate.
	roundingPoints = 1
	// lateReply is how long after a reset a reply can still carry the old window's figure.
	lateReply = 5 * time.Minute
)

// Unconfirmed is a reading that was out of line, and waits for a second.
type Unconfirmed struct {
	At       time.Time `json:"at"`
	ResetsAt time.Time `json:"resets_at,omitzero"`
	// Full marks a leap to 100%. Any other was a fall, another reset, or an answer without the limit.
	Full bool `json:"full,omitempty"`
	// ShowsUse is false for a reading that looks like one of the mistakes that providers are known to make.
	ShowsUse bool `json:"-"`
}

// Disputed reports that the latest reading is not believed yet, so that another should be taken soon.
func (l Limit) Disputed() bool { return !l.Unconfirmed.At.IsZero() }

// WindowID tells one run of a window from the next. It stays the same when the reset merely moves.
// Compare two of them with SameWindow.
func (l Limit) WindowID() time.Time { return cmp.Or(l.Identity, l.ResetsAt) }

// running reports that a window is in use at that time, so that its figure cannot simply fall.
func (l Limit) running(at time.Time) bool { return l.Live(at) && *l.Percent > 0 }

// weigh returns what is believed of a limit once another reading of it is seen.
func (l Limit) weigh(seen Limit) Limit {
	switch {
	case seen.ReadAt.Before(l.ReadAt):
		return l.withEarlier(seen)
	case !l.running(seen.ReadAt):
		return l.followedBy(seen)
	case seen.Source.Official():
		return l.withAnswer(seen)
	}
	return l.withSighting(seen)
}

// withEarlier takes a reading that arrived late. It can only raise the figure of its own window.
func (l Limit) withEarlier(seen Limit) Limit {
	if seen.Percent == nil || !SameWindow(l.ResetsAt, seen.ResetsAt) || !l.isBelow(seen) {
		return l
	}
	l.Percent = seen.Percent
	l.Source = seen.Source
	l.Estimate = Estimate{}
	return l
}

// followedBy takes the next reading of a window that is over or unused.
func (l Limit) followedBy(seen Limit) Limit {
	over := seen.HasReset(seen.ReadAt)
	sameWindow := !l.ResetsAt.IsZero() && SameWindow(l.ResetsAt, seen.ResetsAt)
	switch {
	case seen.Percent == nil && !seen.Source.Official():
		return l
	case over && sameWindow && seen.Percent != nil:
		return l.continuedBy(seen)
	case over && !seen.Source.Official() && !l.HasReset(seen.ResetsAt):
		return l
	case sameWindow && !l.fellTo(seen):
		seen.Identity = l.Identity
	}
	return seen.datedInItsWindow()
}

// withAnswer takes the provider's own answer about a running window.
func (l Limit) withAnswer(seen Limit) Limit {
	fell := l.fellTo(seen)
	leapt := !fell && l.FarFromFull && *seen.Percent >= SpentPercent
	showsUse := !leapt && seen.running(seen.ReadAt)
	switch {
	case !fell && !leapt && !l.movedBy(seen):
		return l.continuedBy(seen)
	case l.awaits(seen) && l.Unconfirmed.Full == leapt:
		return l.replacedBy(seen)
	case showsUse && l.Stale(seen.ReadAt):
		// Much can have happened since an old reading, and the mistakes that providers make show no use at all.
		return l.replacedBy(seen)
	case !fell && !leapt && l.isBelow(seen):
		// Only the reset is in doubt, and the higher figure is the safer one.
		l.Percent = seen.Percent
		l.Estimate = Estimate{}
	}
	l.Unconfirmed = Unconfirmed{At: seen.ReadAt, ResetsAt: seen.ResetsAt, Full: leapt, ShowsUse: showsUse}
	return l
}

// withSighting takes what a status line, a log or a source says about a running window.
func (l Limit) withSighting(seen Limit) Limit {
	switch {
	case seen.Percent == nil:
		return l
	case !l.movedBy(seen):
		if l.halvedBy(seen) && l.awaits(seen) && !l.Unconfirmed.Full {
			return l.replacedBy(seen)
		}
		if l.isBelow(seen) || *seen.Percent > *l.Percent-roundingPoints {
			return l.continuedBy(seen)
		}
		return l // It is a slow reply's figure, or an idle session's.
	case seen.HasReset(seen.ReadAt):
		return l
	case seen.Source == SourceImported && l.Source != SourceImported && !l.Stale(seen.ReadAt):
		return l // What this machine has just read outranks another's word.
	case seen.beganAfter(l), l.awaits(seen) && SameWindow(l.Unconfirmed.ResetsAt, seen.ResetsAt):
		return l.replacedBy(seen)
	}
	l.Unconfirmed = Unconfirmed{At: seen.ReadAt, ResetsAt: seen.ResetsAt}
	return l
}

// precededBy notes the figure of the same session's previous reply. A single low figure can be a slow reply's, but
// the reply after it was requested later than the known reading.
func (l Limit) precededBy(before Limit) Limit {
	if before.Percent == nil || !before.ReadAt.After(l.ReadAt) || !l.running(before.ReadAt) {
		return l
	}
	if l.halvedBy(before) || l.movedBy(before) {
		l.Unconfirmed = Unconfirmed{At: before.ReadAt, ResetsAt: before.ResetsAt}
	}
	return l
}

// omittedAt takes an answer that leaves the limit out. It reports false once the limit is believed to be gone.
// An absent figure says less than a low one, so a running window stays until its last figure is old.
func (l Limit) omittedAt(at time.Time) (Limit, bool) {
	switch {
	case l.ReadAt.After(at):
		return l, true
	case !l.running(at), l.awaits(Limit{ReadAt: at}) && l.Stale(at):
		return l, false
	}
	l.Unconfirmed = Unconfirmed{At: at}
	return l, true
}

// continuedBy takes a reading that is in line. The reset stays as first announced, so that every surface shows one
// time, and the figure never goes back by a rounding.
func (l Limit) continuedBy(seen Limit) Limit {
	seen.ResetsAt = cmp.Or(l.ResetsAt, seen.ResetsAt)
	seen.Identity = l.Identity
	seen.FarFromFull = l.FarFromFull
	if !l.isBelow(seen) {
		seen.Percent = l.Percent
	}
	seen = seen.datedInItsWindow()
	seen.ReadAt = latest(seen.ReadAt, l.ReadAt)
	return seen
}

// replacedBy takes a reading that was out of line and is now believed.
func (l Limit) replacedBy(seen Limit) Limit {
	moved := l.movedBy(seen)
	switch {
	case moved && l.fellTo(seen), seen.Idle():
		return seen
	case l.halvedBy(seen):
		seen.Identity = seen.ReadAt // The window began anew under its old reset.
	default:
		seen.Identity = l.WindowID()
	}
	if !moved {
		seen.ResetsAt = cmp.Or(l.ResetsAt, seen.ResetsAt)
	}
	if seen.Identity.Equal(seen.ResetsAt) {
		seen.Identity = time.Time{}
	}
	return seen
}

// datedInItsWindow moves a reply that ended just after the reset back into the window that it describes.
func (l Limit) datedInItsWindow() Limit {
	if l.HasReset(l.ReadAt) && l.ReadAt.Sub(l.ResetsAt) <= lateReply {
		l.ReadAt = l.ResetsAt.Add(-time.Second)
	}
	return l
}

// awaits is false for the doubted reading itself, which a saved copy or a source offers again and again.
func (l Limit) awaits(seen Limit) bool { return l.Disputed() && seen.ReadAt.After(l.Unconfirmed.At) }

func (l Limit) isBelow(seen Limit) bool { return l.Percent == nil || *l.Percent < *seen.Percent }

func (l Limit) fellTo(seen Limit) bool {
	return l.Percent != nil && (seen.Percent == nil || *seen.Percent < *l.Percent-roundingPoints)
}

func (l Limit) halvedBy(seen Limit) bool {
	return seen.Percent != nil && *seen.Percent+roundingPoints < *l.Percent/2
}

func (l Limit) movedBy(seen Limit) bool {
	return !l.ResetsAt.IsZero() && !seen.ResetsAt.IsZero() && !SameWindow(l.ResetsAt, seen.ResetsAt)
}

// beganAfter reports a window that started once the other was last read, so that both readings can be true.
func (l Limit) beganAfter(other Limit) bool {
	return l.Seconds > 0 && !l.ResetsAt.Add(-l.Length()).Before(other.ReadAt.Add(-resetTolerance))
}
