// Package job has the rules about jobs: work whose use is counted, such as a `brimline run` or a session with a
// budget. A Job is the live state that hooks and the guard share, a Count is what it has used so far, and a Record
// is what is kept of a run for people to read. Sizes are in points of a 5-hour window. Each rule is given the time.
package job

import (
	"slices"
	"strings"
	"time"

	"brimline/app/host"
	"brimline/app/usage"
)

const (
	// linger is how long readings go on after a run ends, so that the next run of a loop finds the earlier use
	// counted and its cost learned.
	linger = 2 * time.Minute
	// longestUnsettled is how long an ended run waits for its record to be completed before it is forgotten.
	longestUnsettled = 24 * time.Hour
	// leastClaim is the smallest share of its need that a run claims, however much it has already used.
	leastClaim = 0.25
)

// Job is the live state of work whose use is counted.
type Job struct {
	// AccountRef is the account that the job was started on. It is empty while a run first waits for room.
	usage.AccountRef
	// Run is false for a session that gave itself a budget.
	Run bool `json:"run,omitempty"`
	// Name is the one that its run was given, if any.
	Name string  `json:"name,omitempty"`
	Need float64 `json:"need,omitempty"`
	// Budget is 0 if the job has none.
	Budget  float64   `json:"budget,omitempty"`
	Started time.Time `json:"started"`
	Ended   time.Time `json:"ended,omitzero"`
	// Deadline is when the run's time-out ends any hold. It is zero if there is none.
	Deadline time.Time `json:"deadline,omitzero"`
	// Sessions gives the account of each of the job's sessions, by the hash of its id.
	Sessions map[string]usage.AccountRef `json:"sessions,omitempty"`
	// Agents says more about a run's sessions, in the order in which they began.
	Agents []Agent `json:"agents,omitempty"`
	// Disarmed means that a person has lifted the job's guard and budget. It is still counted.
	Disarmed bool `json:"disarmed,omitempty"`
	// Refused counts the calls that were refused for the budget.
	Refused int `json:"refused,omitempty"`
	// Unsettled is set until the run's Record has its outcome and its whole count.
	Unsettled bool `json:"unsettled,omitempty"`
	// Lost is set by the store when `run` and all its agents are gone, and nothing recorded the end.
	Lost bool `json:"-"`
}

// Agent is one session of a run, as its first hook found it.
type Agent struct {
	// ID is the agent's, such as "claude".
	ID      string       `json:"id"`
	Session string       `json:"session"`
	Process host.Process `json:"process,omitzero"`
	// Unattended means that a script gave the prompt.
	Unattended bool `json:"unattended,omitempty"`
	// Log is the path of the session's log, and LogStart its size when the job began to use it.
	Log      string `json:"log,omitempty"`
	LogStart int64  `json:"log_start,omitempty"`
	// Dir is the folder that the session began in, which a wrapper may have changed.
	Dir string `json:"dir,omitempty"`
	// Followed means that another session began after this one's process had ended, as in a retry.
	Followed bool `json:"followed,omitempty"`
}

// Open reports whether the job is waiting or at work.
func (j Job) Open() bool { return !j.Started.IsZero() && j.Ended.IsZero() && !j.Lost }

// Working reports whether the job has been given an account and has not ended.
func (j Job) Working() bool { return j.Provider != "" && j.Open() }

// Guards reports whether the job's guard and budget apply to a session.
func (j Job) Guards(session string) bool {
	_, has := j.Sessions[session]
	return has && j.Working() && !j.Disarmed
}

// Over reports whether the job's state is no longer needed, and can be deleted.
func (j Job) Over(now time.Time) bool {
	if j.Unsettled {
		return !j.Ended.IsZero() && usage.Age(j.Ended, now) >= longestUnsettled
	}
	return j.Lost || (!j.Ended.IsZero() && usage.Age(j.Ended, now) >= linger)
}

// BudgetSpent reports that the budget has stopped the job.
func (j Job) BudgetSpent() bool { return j.Refused > 0 && !j.Disarmed }

// TimedOut reports that the job is to wait no longer.
func (j Job) TimedOut(now time.Time) bool { return !j.Deadline.IsZero() && !now.Before(j.Deadline) }

// AgentAlive reports whether any of the run's agents still runs.
func (j Job) AgentAlive() bool {
	return slices.ContainsFunc(j.Agents, func(a Agent) bool { return a.Process.Alive() })
}

// Knows reports whether a session has joined, from a process that still runs. A session that is resumed joins again.
func (j Job) Knows(session string) bool {
	return slices.ContainsFunc(j.Agents, func(a Agent) bool {
		return a.Session == session && (a.Process.PID == 0 || a.Process.Alive())
	})
}

// Join makes a session part of the job. key is the hash of its id.
func (j *Job) Join(key string, ref usage.AccountRef, agent Agent) {
	if j.Sessions == nil {
		j.Sessions = map[string]usage.AccountRef{}
	}
	j.Sessions[key] = ref
	known := slices.IndexFunc(j.Agents, func(a Agent) bool { return a.Session == agent.Session })
	if known < 0 {
		for i, earlier := range j.Agents {
			j.Agents[i].Followed = earlier.Process.PID != 0 && !earlier.Process.Alive()
		}
		j.Agents = append(j.Agents, agent)
		return
	}
	j.Agents[known].Process = agent.Process
	j.Agents[known].Followed = false
}

// Accounts lists the job's own account first, and then any others that its sessions use.
func (j Job) Accounts() []usage.AccountRef {
	refs := []usage.AccountRef{j.AccountRef}
	for _, ref := range j.Sessions {
		if !slices.Contains(refs, ref) {
			refs = append(refs, ref)
		}
	}
	return refs
}

// Claim returns the points that the job is still expected to use.
func (j Job) Claim(count Count) float64 { return max(j.Need-count.Points, leastClaim*j.Need) }

// Variable tells an agent's hooks which runs it is part of. It holds one Member.String for each, between spaces.
const Variable = "BRIMLINE_RUN"

// budgetMark follows the id of a run that has a budget.
const budgetMark = ":budget"

// Member is a process's membership of one run. It says whether there is a budget, so that a hook knows that even when
// Brimline's files are lost or cannot be written.
type Member struct {
	ID        string
	HasBudget bool
}

func (m Member) String() string {
	if m.HasBudget {
		return m.ID + budgetMark
	}
	return m.ID
}

// Memberships reads the value of Variable.
func Memberships(value string) (members []Member) {
	for word := range strings.FieldsSeq(value) {
		id, hasBudget := strings.CutSuffix(word, budgetMark)
		members = append(members, Member{ID: id, HasBudget: hasBudget})
	}
	return members
}
