package guard

import (
	"slices"
	"time"

	"brimline/app/forecast"
	"brimline/app/guard/job"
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

// MockAccount stands in for an account's id in the mock's entry.
const MockAccount = "mock"

// Control is the content of control.json: all that a hook needs to know.
type Control struct {
	Accounts []Entry `json:"accounts"`
	// Jobs are by the ids of Arming.Jobs.
	Jobs map[string]job.Count `json:"jobs,omitempty"`
}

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
	Watched  bool `json:"watched"`
	// Reserve is how many points of it are kept, or 0.
	Reserve float64 `json:"reserve"`
	// ResumeAt is set while the limit pauses the sessions that it covers. ResetsAt is that time without the margin.
	ResumeAt *time.Time `json:"resume_at"`
	ResetsAt *time.Time `json:"resets_at"`
}

// Until is when a pause is said to end. That is the reset, so that every surface shows one time, until only the margin
// is left.
func (s Status) Until(now time.Time) time.Time { return saidEnd(s.ResetsAt, s.ResumeAt, now) }

func saidEnd(resetsAt, resumeAt *time.Time, now time.Time) time.Time {
	if resetsAt != nil && now.Before(*resetsAt) {
		return *resetsAt
	}
	return *resumeAt
}

// Entry is the guard's decision for one account, and what it remembers in order to make the next.
type Entry struct {
	Status
	Provider string         `json:"provider"`
	Folders  []usage.Folder `json:"folders"`
	// Since is when the account was armed, or the mock set.
	Since    time.Time `json:"since,omitzero"`
	PausedAt time.Time `json:"paused_at,omitzero"`
	// Gauges has only those with something to remember. It is not nil in an armed entry.
	Gauges []Gauge `json:"gauges"`
	// ToldLost is set once the user has heard that the readings stopped.
	ToldLost bool `json:"told_lost,omitempty"`
}

// Paused reports whether a pause is in force. It needs only the clock, so a
// pause outlasts the process that made it and still ends on time.
func (e Entry) Paused(now time.Time) bool {
	return e.State == StatePause && e.PauseReason != nil && e.ResumeAt != nil && now.Before(*e.ResumeAt) &&
		slices.ContainsFunc(e.Gauges, func(g Gauge) bool { return g.Trip != nil && !now.Before(g.Trip.StartsAt) })
}

// ForModel adds the limits of one model, which the stored state leaves out. With "" it changes nothing.
func (e Entry) ForModel(model string, now time.Time) Entry {
	if !slices.ContainsFunc(e.Gauges, func(g Gauge) bool { return g.Scope != "" && g.covers(model) }) {
		return e
	}
	if e.State == StateRun {
		e.run(e.gaugesWhere(func(g Gauge) bool { return g.covers(model) }))
	}
	tripped := e.tripped(model, now)
	if len(tripped) > 0 {
		e.pause(tripped)
	}
	return e
}

// run sets the state in which work goes on, with a warning if any of these gauges has one.
func (e *Entry) run(gauges []Gauge) {
	e.clearPause()
	e.State = StateRun
	e.Phase = PhaseNormal
	e.NearReserve = false
	if slices.ContainsFunc(gauges, func(g Gauge) bool { return g.Warning }) {
		e.Phase = PhaseWarning
		e.NearReserve = !slices.ContainsFunc(gauges, func(g Gauge) bool { return g.Warning && g.Reserve == "" })
	}
}

// percentOf is the figure of a tripped gauge's limit. One that has no figure counts as standing at its threshold.
func (e Entry) percentOf(g Gauge) float64 {
	i := slices.IndexFunc(e.Limits, func(l LimitStatus) bool { return l.Name == g.limit().Title() })
	if i < 0 {
		return g.Trip.Threshold
	}
	return e.Limits[i].Percent
}

// ModelMatters reports whether some model's limit is paused or near that.
func (e Entry) ModelMatters() bool {
	return slices.ContainsFunc(e.Gauges, func(g Gauge) bool { return g.Scope != "" && (g.Warning || g.Trip != nil) })
}

// pause sets the state that follows from some tripped gauges.
func (e *Entry) pause(tripped []Gauge) {
	var reason Reason
	last := tripped[0].Trip
	e.PauseLimits = nil
	e.ForReserve = true
	e.Early = true
	for _, g := range tripped {
		e.ForReserve = e.ForReserve && g.Reserve != ""
		e.Early = e.Early && g.Trip.Estimated && e.percentOf(g) < g.Trip.Threshold
		own := g.reason()
		if reason == "" || reason == own {
			reason = own
		} else {
			reason = ReasonBoth
		}
		if g.Trip.ResumeAt.After(last.ResumeAt) {
			last = g.Trip
		}
		if !slices.Contains(e.PauseLimits, g.limit().Title()) {
			e.PauseLimits = append(e.PauseLimits, g.limit().Title())
		}
	}
	e.State = StatePause
	e.Phase = PhaseCooldown
	e.PauseReason = &reason
	e.ResumeAt = new(last.ResumeAt)
	e.ResetsAt = new(last.until())
	e.NearReserve = false
}

// clearPause removes the details of a pause.
func (e *Entry) clearPause() {
	e.PauseReason = nil
	e.PauseLimits = nil
	e.ResumeAt = nil
	e.ResetsAt = nil
	e.ForReserve = false
	e.Early = false
}

// fresh reports whether the last reading can still be relied on. A ValidUntil that is more than FreshFor ahead means
// that the clock was set back, so that reading is not trusted either.
func (e Entry) fresh(now time.Time) bool {
	return e.ValidUntil != nil && now.Before(*e.ValidUntil) && e.ValidUntil.Sub(now) <= FreshFor+forecast.ClockSlack
}

// At returns the entry as it stands now, however long ago it was written.
func (e Entry) At(armed bool, now time.Time) Entry {
	switch {
	case !armed:
		e.State = StateIdle
		e.Phase = PhaseIdle
		e.Excuse = nil
	case e.Paused(now):
		return e
	case !e.Armed || (e.Phase == PhaseWaiting && usage.Age(e.Since, now) < FirstReadingWait):
		e.State = StateUnknown
		e.Phase = PhaseWaiting
	case !e.fresh(now):
		e.State = StateUnknown
		e.Phase = PhaseLost
	case e.State == StatePause || e.Phase == PhaseCooldown:
		e.State = StateRun
		e.Phase = PhaseNormal
	}
	// The figure of a window that has reset since it tripped is no longer known.
	for _, g := range e.Gauges {
		if g.Trip != nil && !now.Before(g.Trip.EndsAt) {
			e.Limits = slices.DeleteFunc(
				slices.Clone(e.Limits),
				func(l LimitStatus) bool { return l.Name == g.limit().Title() },
			)
			e.setWidePercent(g.limit(), nil)
		}
	}
	e.Armed = armed
	e.clearPause()
	return e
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
	i := slices.IndexFunc(c.Accounts, wanted)
	if i >= 0 {
		return c.Accounts[i]
	}
	return Entry{}
}

// Caller is whoever asks what to do.
type Caller struct {
	usage.AccountRef
	// Session is as SessionKey, and "" for a script. Model is "" if unknown.
	Session, Model string
	// TypedAt is when a person last typed a prompt in the session, or zero.
	TypedAt time.Time
}

// EffectiveFor picks the entry that a caller must follow: its account's or the mock's.
// The account's wins during a real pause, and once the mock has reset.
func (c Control) EffectiveFor(own Entry, arming Arming, caller Caller, now time.Time) Entry {
	session := caller.Session
	// A script has no session, and follows its account whenever that is guarded.
	armed := arming.Covers(session, now) || (session == "" && arming.Watches(own.Provider, own.Folders, now))
	onAPlan := caller.Service == "" || own.Account != ""
	own = own.ForModel(caller.Model, now).excusing(caller, arming.Allowed[session], now).At(armed && onAPlan, now)
	mock := c.Find(MockAccount)
	made := arming.Mock
	if made == nil || !armed || !mock.Since.Equal(made.At) || (made.Session != "" && made.Session != session) {
		return own
	}
	if own.State == StatePause || (own.ValidUntil != nil && !now.Before(made.ResetsAt)) {
		return own
	}
	return mock.excusing(caller, arming.Allowed[session], now).At(armed, now)
}

// Watches reports whether some guarded session may use the account in these folders.
func (a Arming) Watches(provider string, folders []usage.Folder, now time.Time) bool {
	return a.All || slices.ContainsFunc(a.ArmedSessions(now), func(s Session) bool { return s.In(provider, folders) })
}
