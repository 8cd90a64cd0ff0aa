// Package guard decides when agents must pause before a limit, and when they
// may go on. It is pure; each rule is given the time.
package guard

import (
	"maps"
	"slices"
	"time"

	"brimline/app/guard/job"
	"brimline/app/host"
	"brimline/app/usage"
)

const (
	// HookTimeout is the time-out that the hooks are installed with. It outlasts a weekly pause, but not a monthly one.
	HookTimeout = 8 * 24 * time.Hour
	// A session that makes no call for sessionLife (9 days) no longer keeps readings going. It is still guarded if it
	// calls again, as it may after the clock jumps. A call renews the session once a day, so it cannot lapse during
	// the longest hold (8 days).
	renewAfter  = 24 * time.Hour
	sessionLife = HookTimeout + renewAfter
	maxSessions = 500
)

// Arming says which sessions are guarded.
type Arming struct {
	// All covers every session but those that disarmed themselves.
	All      bool               `json:"all"`
	Task     string             `json:"task,omitempty"` // given with All
	Sessions map[string]Session `json:"sessions"`       // by SessionKey
	Mock     *Mock              `json:"mock,omitempty"`
	// Jobs is keyed by a run's id, or by SessionKey for a budget that a session gave itself.
	Jobs    map[string]job.Job `json:"jobs,omitempty"`
	Reserve Reserve            `json:"reserve,omitzero"`
	// Allowed has the sessions that may go on during a pause, by SessionKey.
	Allowed map[string]Allowance `json:"allowed,omitempty"`
	// DamagedAt is set from the time that the file was found damaged until a person arms or disarms every session.
	DamagedAt time.Time `json:"damaged_at,omitzero"`
	// Restarts counts `arm --force`. The daemon that `arm` started ends when it changes.
	Restarts int `json:"restarts,omitempty"`
}

// Session records that one agent session armed or disarmed itself.
type Session struct {
	usage.AccountRef
	Who     Who       `json:"who,omitzero"`
	Armed   bool      `json:"armed"`
	Task    string    `json:"task,omitempty"`
	Project string    `json:"project,omitempty"` // as Project.ID
	SeenAt  time.Time `json:"seen_at"`
	// Process is the agent's process. It is set only for agents that run one session at a time in a process.
	Process host.Process `json:"process,omitzero"`
}

// Who holds the details by which a person recognizes a session.
type Who struct {
	// Client is the id of its agent's provider.
	Client string `json:"client,omitempty"`
	// Folder is the name of the folder that it works in, without the path.
	Folder string `json:"folder_name,omitempty"`
}

// Mock is a made-up 5-hour window for trying the guard out.
type Mock struct {
	Percent  float64   `json:"percent"`
	At       time.Time `json:"at"`
	ResetsAt time.Time `json:"resets_at"`
	Session  string    `json:"session,omitempty"` // "" applies it to every armed session
}

// SessionKey is a hash of a client's session id, which may be any text.
func SessionKey(id string) string { return usage.ShortHash(id) }

func (s Session) live(now time.Time) bool { return usage.Age(s.SeenAt, now) < sessionLife }

// holds reports whether the session's choice still counts. A disarming lapses with time, but an arming never does.
func (s Session) holds(now time.Time) bool { return s.Armed || s.live(now) }

// Covers reports whether a session is guarded.
func (a Arming) Covers(key string, now time.Time) bool {
	if a.inRun(key) {
		return true
	}
	if session, ok := a.Sessions[key]; ok && session.holds(now) {
		return session.Armed
	}
	return a.All
}

// Imposed reports that a session is guarded from outside it: with every other session, or as part of a run.
func (a Arming) Imposed(key string) bool { return a.All || a.inRun(key) }

// Any reports whether anything is guarded.
func (a Arming) Any(now time.Time) bool { return a.All || len(a.ArmedSessions(now)) > 0 }

// ArmedSessions lists the sessions that armed themselves, and those of runs.
func (a Arming) ArmedSessions(now time.Time) []Session {
	return append(a.SelfArmed(now), a.runSessions()...)
}

// SelfArmed lists the sessions that armed themselves.
func (a Arming) SelfArmed(now time.Time) []Session {
	sessions := slices.Collect(maps.Values(a.Sessions))
	return slices.DeleteFunc(sessions, func(s Session) bool { return !s.Armed || !s.live(now) })
}

// Exempt lists, in order, the keys of the sessions that disarmed themselves.
func (a Arming) Exempt(now time.Time) (keys []string) {
	for key, s := range a.Sessions {
		if !s.Armed && s.live(now) {
			keys = append(keys, key)
		}
	}
	slices.Sort(keys)
	return keys
}

// Damaged reports that an earlier arming was lost with its file.
func (a Arming) Damaged() bool { return !a.DamagedAt.IsZero() }

// ArmAll guards every session, also those that had disarmed themselves or were allowed to go on.
func (a *Arming) ArmAll(task string) {
	a.All = true
	a.Task = task
	a.Mock = nil
	a.Allowed = nil
	a.DamagedAt = time.Time{}
	maps.DeleteFunc(a.Sessions, func(_ string, s Session) bool { return !s.Armed })
}

// DisarmAll stops guarding every session. Runs keep the room that they claimed, and their use is still counted.
func (a *Arming) DisarmAll() {
	*a = Arming{Restarts: a.Restarts, Jobs: a.Jobs}
	maps.DeleteFunc(a.Jobs, func(_ string, j job.Job) bool { return !j.Run || (!j.Open() && !j.Unsettled) })
	for id := range a.Jobs {
		a.ChangeJob(id, func(j *job.Job) { j.Disarmed = j.Disarmed || j.Open() })
	}
}

// Set records a session's choice, and ends the mock that it had.
func (a *Arming) Set(key string, session Session, now time.Time) {
	if a.Sessions == nil {
		a.Sessions = map[string]Session{}
	}
	session.SeenAt = now.UTC()
	a.Sessions[key] = session
	if a.Mock != nil && a.Mock.Session == key {
		a.Mock = nil
	}
	maps.DeleteFunc(a.Sessions, func(_ string, s Session) bool { return !s.holds(now) || (!s.Armed && !a.All) })
	for len(a.Sessions) > maxSessions {
		oldest := slices.MinFunc(slices.Collect(maps.Keys(a.Sessions)), func(x, y string) int {
			return a.Sessions[x].SeenAt.Compare(a.Sessions[y].SeenAt)
		})
		delete(a.Sessions, oldest)
	}
}

// NeedsRenewal reports whether a session's entry is over a day old, or names another account.
func (a Arming) NeedsRenewal(key string, ref usage.AccountRef, now time.Time) bool {
	session, ok := a.Sessions[key]
	return ok && session.holds(now) && (usage.Age(session.SeenAt, now) > renewAfter || session.AccountRef != ref)
}

// Renew keeps a session's choice from lapsing.
func (a *Arming) Renew(key string, ref usage.AccountRef, now time.Time) {
	if session, ok := a.Sessions[key]; ok {
		session.AccountRef = ref
		session.SeenAt = now.UTC()
		a.Sessions[key] = session
	}
}
