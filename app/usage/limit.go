package usage

import (
	"strings"
	"time"

	"brimline/app/text"
)

// Lengths of the common windows, in seconds.
const (
	FiveHours int64 = 5 * 3600
	OneDay    int64 = 24 * 3600
	OneWeek         = 7 * OneDay
)

// resetTolerance covers providers whose reset times drift between replies.
const resetTolerance = 2 * time.Minute

// Window names a limit by its length.
type Window string

// The windows, as best_account spells them.
const (
	WindowSession Window = "session"
	WindowDay     Window = "day"
	WindowWeek    Window = "week"
	WindowMonth   Window = "month"
	WindowPeriod  Window = "period"
	// WindowAny asks for every account-wide limit.
	WindowAny Window = "any"
)

// Label is the window's name as `best --window` also takes it.
func (w Window) Label() string {
	if w == WindowSession {
		return "5h"
	}
	return string(w)
}

// Source says where a figure came from.
type Source string

// The sources of a reading.
const (
	SourceEndpoint   Source = "endpoint"    // the provider's usage endpoint
	SourceClientCopy Source = "client_copy" // that endpoint's whole answer, as the provider's client kept it
	SourceStatusLine Source = "status_line"
	SourceLog        Source = "log"
	SourceImported   Source = "imported" // a plug-in or another machine
)

// Official reports whether the source gives the provider's whole answer, and
// so may lower a figure or remove a limit.
func (s Source) Official() bool { return s == SourceEndpoint || s == SourceClientCopy }

// Limit is one allowance of an account.
type Limit struct {
	Seconds  int64     `json:"window_seconds"`  // 0 when the provider gives no length
	Scope    string    `json:"scope,omitempty"` // a model or pool; "" is account-wide
	Percent  *float64  `json:"percent"`         // used; nil when the provider gave no figure
	ResetsAt time.Time `json:"resets_at,omitzero"`

	// Merging sets these two from the reading.
	ReadAt time.Time `json:"read_at"`
	Source Source    `json:"source"`
	// Identity is the WindowID, where that differs from ResetsAt.
	Identity    time.Time   `json:"window_id,omitzero"`
	Unconfirmed Unconfirmed `json:"unconfirmed,omitzero"`
	Estimate    Estimate    `json:"estimate,omitzero"`
	// FarFromFull is set while the logs show that the limit cannot have filled since it was read.
	FarFromFull bool `json:"-"`
	// SpendingCap marks the wallet's cap, where that is the account's only limit. It is never stored.
	SpendingCap bool `json:"-"`
	// Preferences come from the settings, and are never stored with the limit.
	Preferences `json:"-"`
}

// Length is that of the window, and 0 when the provider gives none.
func (l Limit) Length() time.Duration { return time.Duration(l.Seconds) * time.Second }

// Window names the limit by its length, never by its place in a reply.
func (l Limit) Window() Window {
	// A change to or from daylight-saving time moves a boundary by an hour.
	about := func(seconds int64) bool { return l.Seconds >= seconds-3600 && l.Seconds <= seconds+3600 }
	switch {
	case l.Seconds > 0 && l.Seconds <= 6*3600:
		return WindowSession
	case about(OneDay):
		return WindowDay
	case about(OneWeek):
		return WindowWeek
	case l.Seconds >= 28*OneDay-3600 && l.Seconds <= 31*OneDay+3600:
		return WindowMonth
	}
	return WindowPeriod
}

// Label names the window by its length: "1h", "5h", "week".
func (l Limit) Label() string {
	length := l.Length()
	switch {
	case l.Seconds == FiveHours:
		return "5h"
	case l.Window() != WindowSession:
		return string(l.Window())
	case length >= 30*time.Minute:
		return text.Span(length.Round(10 * time.Minute)) // some clients give 5 hours as 299 minutes
	}
	return text.Span(length)
}

// Title names the limit in a sentence: "week", "Opus week".
func (l Limit) Title() string {
	if l.SpendingCap {
		return "spending cap"
	}
	if l.AccountWide() {
		return l.Label()
	}
	return strings.TrimSpace(l.Scope + " " + l.Label())
}

// Key is equal for two readings of one limit, and differs for limits of different lengths.
func (l Limit) Key() string {
	key := strings.ToLower(l.Title())
	if l.Window() == WindowPeriod && l.Seconds > 0 {
		key += " " + text.Span(l.Length().Round(6*time.Hour))
	}
	return key
}

// Short is true for a window of up to a day.
func (l Limit) Short() bool { return l.Window() == WindowSession || l.Window() == WindowDay }

// AccountWide is false for a limit on one model or pool.
func (l Limit) AccountWide() bool { return l.Scope == "" }

// HasReset reports whether the window that was read is over.
func (l Limit) HasReset(now time.Time) bool { return !l.ResetsAt.IsZero() && !now.Before(l.ResetsAt) }

// Live reports whether the reading describes the window that is running now. Use that was read with no reset time
// is gone after a window's length at the latest.
func (l Limit) Live(now time.Time) bool {
	if l.Percent == nil || l.HasReset(now) {
		return false
	}
	untimed := l.ResetsAt.IsZero() && *l.Percent > 0 && !l.ReadAt.IsZero()
	return !untimed || now.Sub(l.ReadAt) < l.longest()
}

// Idle reports a window that has not started, as on an account that is not in use.
func (l Limit) Idle() bool { return l.ResetsAt.IsZero() && (l.Percent == nil || *l.Percent == 0) }

// Trusted mends what a wrong clock or time zone causes: it drops a reset that is further off than the window is
// long, and takes a reading from the future to be as old as it is early.
func (l Limit) Trusted(now time.Time) Limit {
	if l.ReadAt.After(now.Add(resetTolerance)) {
		l.ReadAt = now.Add(-Age(l.ReadAt, now))
		l.Estimate = Estimate{}
	}
	if l.ResetsAt.Sub(now) > l.longest() {
		l.ResetsAt = time.Time{}
	}
	return l
}

// longest is the most that one run of the window can last. Months differ, and so do days when the clocks change.
func (l Limit) longest() time.Duration {
	const clockChange = time.Hour
	switch {
	case l.Seconds == 0:
		return maxWindow
	case l.Window() == WindowSession:
		return l.Length() + resetTolerance
	case l.Window() == WindowMonth:
		return 31*24*time.Hour + clockChange + resetTolerance
	}
	return l.Length() + clockChange + resetTolerance
}

// Current is the reading as the accounts view gives it: 0 once the window has reset, and nil when there is none.
func (l Limit) Current(now time.Time) *float64 {
	if l.HasReset(now) {
		return new(0.0)
	}
	return l.Percent
}

// SameWindow reports whether two reset times belong to one run of a window.
func SameWindow(a, b time.Time) bool { return a.Sub(b).Abs() <= resetTolerance }

// Age is the time since t. After the clock is set back t can lie ahead, and a
// reading is then no more trustworthy than one that is as far behind.
func Age(t, now time.Time) time.Duration { return now.Sub(t).Abs() }
