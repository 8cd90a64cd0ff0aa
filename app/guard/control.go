package guard

import (
	"slices"
	"time"

	"brimline/app/forecast"
	"brimline/app/usage"
)

// State is what the guard tells an account's sessions to do.
type State string

// The states. Work goes on in all but StatePause.
const (
	StateIdle    State = "IDLE"
	StateRun     State = "RUN"
	StatePause   State = "PAUSE"
	StateUnknown State = "UNKNOWN"
)

// Phase says more about a state.
type Phase string

// The phases.
const (
	PhaseIdle     Phase = "idle"
	PhaseWaiting  Phase = "waiting_first_poll"
	PhaseNormal   Phase = "normal"
	PhaseWarning  Phase = "warning"
	PhaseCooldown Phase = "cooldown"
	PhaseLost     Phase = "telemetry_lost"
)

// Reason names the limits behind a pause.
type Reason string

// The reasons.
const (
	ReasonFiveHour Reason = "five_hour"
	ReasonWeekly   Reason = "weekly"
	ReasonBoth     Reason = "both"
)

// Words names the limits in a sentence.
func (r Reason) Words() string {
	switch r {
	case ReasonWeekly:
		return "weekly limit"
	case ReasonBoth:
		return "5-hour and weekly limits"
	}
	return "5-hour limit"
}

// MockAccount stands in for an account's id in the mock's entry.
const MockAccount = "mock"

// Control is the content of control.json: all that a hook needs to know.
type Control struct {
	Accounts []Entry `json:"accounts"`
}

// Status is the part of an entry that is shown to people and scripts.
type Status struct {
	Account         string        `json:"account"`
	Name            string        `json:"name"`
	Armed           bool          `json:"armed"`
	State           State         `json:"state"`
	Phase           Phase         `json:"phase"`
	PauseReason     *Reason       `json:"pause_reason"`
	FiveHourPercent *float64      `json:"five_hour_percent"`
	WeeklyPercent   *float64      `json:"weekly_percent"`
	Estimated       bool          `json:"estimated"`
	ResumeAt        *time.Time    `json:"resume_at"`
	ValidUntil      *time.Time    `json:"valid_until"`
	ExtraUsage      *usage.Wallet `json:"extra_usage"`
	Mock            bool          `json:"mock"`
}

// Entry is the guard's decision for one account, and what it remembers in order to make the next.
type Entry struct {
	Status
	Provider string         `json:"provider"`
	Folders  []usage.Folder `json:"folders"`
	// Since is when the account was armed, or the mock set.
	Since    time.Time `json:"since,omitzero"`
	PausedAt time.Time `json:"paused_at,omitzero"`
	FiveHour Gauge     `json:"five_hour,omitzero"`
	Weekly   Gauge     `json:"weekly,omitzero"`
	// ToldLost is set once the user has heard that the readings stopped.
	ToldLost bool `json:"told_lost,omitempty"`
}

// Gauge is the guard's memory of one limit.
type Gauge struct {
	Trip *Trip `json:"trip,omitempty"`
	// Warning is set while the limit is in its warning band.
	Warning bool `json:"warning,omitempty"`
	// WarnedFor is the end of the last window that reached the band.
	WarnedFor time.Time `json:"warned_for,omitzero"`
}

// Trip records that one limit requires a pause.
type Trip struct {
	// StartsAt and EndsAt bound the window. A clock that is outside them is wrong, or past the reset.
	StartsAt time.Time `json:"starts_at"`
	EndsAt   time.Time `json:"ends_at"`
	// Threshold is the pause setting when it tripped. Two readings in a row under ClearBelow end it.
	Threshold  float64 `json:"threshold"`
	ClearBelow float64 `json:"clear_below"`
	// SeenAt is the time of the last reading considered. Low means that it was under ClearBelow.
	SeenAt time.Time `json:"seen_at"`
	Low    bool      `json:"low,omitempty"`
	// Unconfirmed marks a trip that rests on an estimate, until the next reading.
	Unconfirmed bool `json:"unconfirmed,omitempty"`
}

func (e Entry) trips() []*Trip {
	return slices.DeleteFunc([]*Trip{e.FiveHour.Trip, e.Weekly.Trip}, func(t *Trip) bool { return t == nil })
}

// Paused reports whether a pause is in force. It needs only the clock, so a
// pause outlasts the process that made it and still ends on time.
func (e Entry) Paused(now time.Time) bool {
	return e.State == StatePause && e.PauseReason != nil && e.ResumeAt != nil && now.Before(*e.ResumeAt) &&
		slices.ContainsFunc(e.trips(), func(t *Trip) bool { return !now.Before(t.StartsAt) })
}

// At returns the entry as it stands now, however long ago it was written.
func (e Entry) At(armed bool, now time.Time) Entry {
	paused := e.Paused(now)
	// A ValidUntil more than FreshFor ahead means that the clock was set back, so the reading is not trusted.
	fresh := e.ValidUntil != nil && now.Before(*e.ValidUntil) && e.ValidUntil.Sub(now) <= FreshFor+forecast.ClockSlack
	switch {
	case !armed:
		e.State, e.Phase = StateIdle, PhaseIdle
	case paused:
		return e
	case !e.Armed || (e.Phase == PhaseWaiting && usage.Age(e.Since, now) < FirstReadingWait):
		e.State, e.Phase = StateUnknown, PhaseWaiting
	case !fresh:
		e.State, e.Phase = StateUnknown, PhaseLost
	case e.State == StatePause || e.Phase == PhaseCooldown:
		e.State, e.Phase = StateRun, PhaseNormal
	}
	if e.FiveHour.Trip != nil && !now.Before(e.FiveHour.Trip.EndsAt) {
		e.FiveHourPercent = nil
	}
	if e.Weekly.Trip != nil && !now.Before(e.Weekly.Trip.EndsAt) {
		e.WeeklyPercent = nil
	}
	e.Armed, e.PauseReason, e.ResumeAt = armed, nil, nil
	return e
}

// Armed reports whether any account is being judged.
func (c Control) Armed() bool { return c.first(func(e Entry) bool { return e.Armed }).Armed }

// Find returns an account's entry, or an empty one.
func (c Control) Find(account string) Entry {
	return c.first(func(e Entry) bool { return e.Account == account })
}

// EntryAt returns the entry of the account that ref names, or an empty one.
func (c Control) EntryAt(ref usage.AccountRef) Entry {
	return c.first(func(e Entry) bool { return ref.In(e.Provider, e.Folders) })
}

// Folders lists the folders of a provider's accounts.
func (c Control) Folders(provider string) (folders []usage.Folder) {
	for _, e := range c.Accounts {
		if e.Provider == provider {
			folders = append(folders, e.Folders...)
		}
	}
	return folders
}

func (c Control) first(wanted func(Entry) bool) Entry {
	if i := slices.IndexFunc(c.Accounts, wanted); i >= 0 {
		return c.Accounts[i]
	}
	return Entry{}
}

// EffectiveFor picks the entry that a session must follow: its account's or the mock's.
// The account's wins during a real pause, and once the mock has reset.
func (c Control) EffectiveFor(own Entry, arming Arming, session string, now time.Time) Entry {
	// A script has no session, and follows its account whenever that is guarded.
	armed := arming.Covers(session, now) || (session == "" && arming.Watches(own.Provider, own.Folders, now))
	own = own.At(armed, now)
	mock, made := c.Find(MockAccount), arming.Mock
	if made == nil || !armed || !mock.Since.Equal(made.At) || (made.Session != "" && made.Session != session) {
		return own
	}
	if own.State == StatePause || (own.ValidUntil != nil && !now.Before(made.ResetsAt)) {
		return own
	}
	return mock.At(armed, now)
}

// Watches reports whether some guarded session may use the account in these folders.
func (a Arming) Watches(provider string, folders []usage.Folder, now time.Time) bool {
	return a.All || slices.ContainsFunc(a.ArmedSessions(now), func(s Session) bool { return s.In(provider, folders) })
}
