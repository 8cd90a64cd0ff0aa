package guard

import (
	"time"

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

// Reason says which kind of limit is behind a pause: one of up to a day, a longer one, or both.
type Reason string

// The reasons.
const (
	ReasonFiveHour Reason = "five_hour"
	ReasonWeekly   Reason = "weekly"
	ReasonBoth     Reason = "both"
)

// Status is the part of an entry that is shown to people and scripts.
type Status struct {
	Account         string     `json:"account"`
	Name            string     `json:"name"`
	Armed           bool       `json:"armed"`
	State           State      `json:"state"`
	Phase           Phase      `json:"phase"`
	PauseReason     *Reason    `json:"pause_reason"`
	FiveHourPercent *float64   `json:"five_hour_percent"`
	WeeklyPercent   *float64   `json:"weekly_percent"`
	Estimated       bool       `json:"estimated"`
	ResumeAt        *time.Time `json:"resume_at"`
	// ResetsAt is ResumeAt without the margin.
	ResetsAt   *time.Time    `json:"resets_at"`
	ValidUntil *time.Time    `json:"valid_until"`
	ExtraUsage *usage.Wallet `json:"extra_usage"`
	Mock       bool          `json:"mock"`
	// PauseLimits names the limits behind the pause, as usage.Limit.Title does.
	PauseLimits []string      `json:"pause_limits"`
	Limits      []LimitStatus `json:"limits"`
	// ForReserve means that nothing but a reserve is behind the pause.
	ForReserve bool `json:"pause_for_reserve"`
	// NearReserve means that a warning is about a reserve, and not about the limit itself.
	NearReserve bool `json:"warning_for_reserve"`
	// Early means that the pause came under its threshold, because the work under way could have overrun the limit.
	Early bool `json:"pause_early"`
	// Excuse is set in a session's own state, while it goes on although its account is paused.
	Excuse *Excuse `json:"let_go"`
}

// LimitStatus is how one of an account's limits stands.
type LimitStatus struct {
	Name    string      `json:"name"`
	Percent float64     `json:"percent"`
	Basis   usage.Basis `json:"basis"`
	// ShowLeft is as in usage.Figure. It is not stored, so a hook tells its agent what is used.
	ShowLeft bool `json:"-"`
	// Age is that of an old figure's reading. It is not stored, since it changes all the time.
	Age     time.Duration `json:"-"`
	Watched bool          `json:"watched"`
	// Reserve is how many points of it are kept, or 0.
	Reserve float64 `json:"reserve"`
	// ResumeAt is set while the limit pauses the sessions that it covers. ResetsAt is that time without the margin.
	ResumeAt *time.Time `json:"resume_at"`
	ResetsAt *time.Time `json:"resets_at"`
}

// Until returns the end of the pause as it is shown. That is the limit's reset, so that every surface shows the same
// time. Once the reset has passed, it is the end of the safety margin.
func (s Status) Until(now time.Time) time.Time { return shownEnd(s.ResetsAt, s.ResumeAt, now) }

func shownEnd(resetsAt, resumeAt *time.Time, now time.Time) time.Time {
	if resetsAt != nil && now.Before(*resetsAt) {
		return *resetsAt
	}
	return *resumeAt
}

// setWidePercent sets the figure that scripts read, if the limit is the account's 5-hour window or week.
func (s *Status) setWidePercent(limit usage.Limit, percent *float64) {
	switch {
	case !limit.AccountWide():
	case limit.Window() == usage.WindowSession:
		s.FiveHourPercent = percent
	case limit.Window() == usage.WindowWeek:
		s.WeeklyPercent = percent
	}
}
