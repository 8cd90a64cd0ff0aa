package job

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"time"
	"unicode/utf8"

	"brimline/app/text"
	"brimline/app/usage"
)

const (
	maxName    = 200
	maxRecords = 500
	// maxFinished is how many names `run --once` remembers, beyond the records.
	maxFinished = 20_000
)

// CleanName makes a job's name one printable line. It refuses a long one, since cutting it could make two jobs one.
func CleanName(given string) (string, error) {
	name := text.Printable(given, maxName+1)
	if name == "" || utf8.RuneCountInString(name) > maxName {
		return "", usage.InputError(fmt.Sprintf("--name takes from 1 to %d characters", maxName))
	}
	return name, nil
}

// Project identifies a working folder by a hash of its path, and by the path's last element.
type Project struct {
	ID   string `json:"id"`
	Name string `json:"name"`
}

// Record is what is kept of one `brimline run`. It holds no prompt and no command line.
type Record struct {
	ID      string  `json:"id,omitempty"`
	Name    string  `json:"name,omitempty"`
	Project Project `json:"project"`
	// Dir is the folder of the Session or, until that is known, of `run`, with the home folder as "~".
	Dir     string `json:"dir,omitempty"`
	Agent   string `json:"agent,omitempty"`
	Session string `json:"session,omitempty"`
	Account string `json:"account"`
	// Sessions are the hashes of the ids of all the job's sessions. It is empty if they used several accounts.
	Sessions []string `json:"sessions,omitempty"`
	// Reopened means that the command resumes a session, and has the hooks that would report a turn in it.
	Reopened bool `json:"reopened,omitempty"`

	Outcome Outcome `json:"outcome,omitempty"`
	// Reason is a phrase that says more about the outcome, or "".
	Reason string `json:"reason,omitempty"`
	// Until is when the job's wait is due to end, or when the limit that ended it resets.
	Until  time.Time `json:"until,omitzero"`
	Denied int       `json:"denied,omitempty"`
	// ExitCode is that of `run`. It is nil until the end, and if `run` was killed.
	ExitCode *int `json:"exit_code"`

	// Asked is when `run` was called. Start is zero while the job has not started, and End while its end is not known.
	Asked time.Time `json:"asked,omitzero"`
	Start time.Time `json:"start,omitzero"`
	End   time.Time `json:"end,omitzero"`
	// WaitedSeconds were spent waiting for room or for a reset, and HeldSeconds with a call held by the guard.
	WaitedSeconds int64 `json:"waited_seconds,omitempty"`
	HeldSeconds   int64 `json:"held_seconds,omitempty"`
	// Resumes counts the times that the job went on after a limit.
	Resumes int `json:"resumes,omitempty"`

	Use
	// Partial means that the job may have used more than Use says.
	Partial bool `json:"partial,omitempty"`
	// Unlogged means that some session kept no log, so that it can be neither counted nor resumed.
	Unlogged bool    `json:"unlogged,omitempty"`
	Budget   float64 `json:"budget,omitempty"`
	// Lifted means that a person lifted the budget while the job ran.
	Lifted bool `json:"lifted,omitempty"`
	// Guarded is false if no hook ever called, so that nothing was counted either.
	Guarded bool `json:"guarded"`
	// BudgetSpent stands in for the Outcome in the records of release 0.2.0.
	BudgetSpent bool `json:"budget_spent,omitempty"`
}

// TakeCount copies what is known of the job's sessions and use.
func (r *Record) TakeCount(job Job, count Count) {
	r.Guarded = len(job.Sessions) > 0
	r.Use = count.Use
	r.Partial = r.Guarded && (!count.Final || count.Partial || r.Unlogged)
	r.Lifted = job.Budget > 0 && job.Disarmed && job.Provider != ""
	r.Sessions = nil
	if len(slices.Compact(slices.Collect(maps.Values(job.Sessions)))) == 1 {
		r.Sessions = slices.Sorted(maps.Keys(job.Sessions))
	}
	if count.Account != "" {
		r.Account = count.Account
	}
	if r.Session == "" && len(job.Agents) > 0 {
		r.name(job.Agents[0])
	}
}

// name makes a session the one with which the job would go on.
func (r *Record) name(session Agent) {
	r.Agent = session.ID
	r.Session = session.Session
	r.Dir = cmp.Or(session.Dir, r.Dir)
}

// History is the content of runs.json.
type History struct {
	// Records are in the order in which the jobs were asked for.
	Records []Record `json:"runs"`
	// Finished has a hash of the project and name of each finished job whose record was dropped.
	Finished []string `json:"finished,omitempty"`
}

// Upgrade gives the records of release 0.2.0 their outcome.
func (h *History) Upgrade() {
	for i := range h.Records {
		r := &h.Records[i]
		if r.Outcome != "" {
			continue
		}
		r.Asked = r.Start.Add(-time.Duration(r.WaitedSeconds) * time.Second)
		switch {
		case r.BudgetSpent:
			r.Outcome = OutcomeBudget
			r.ExitCode = new(ExitBudget)
			r.BudgetSpent = false
		case r.ExitCode != nil && *r.ExitCode != 0:
			r.Outcome = OutcomeFailed
		default:
			r.Outcome = OutcomeFinished
		}
	}
}

// Find returns the record that has an id, or nil.
func (h *History) Find(id string) *Record {
	i := slices.IndexFunc(h.Records, func(r Record) bool { return r.ID == id })
	if i < 0 {
		return nil
	}
	return &h.Records[i]
}

// Put adds a record or replaces it, and drops the oldest of those that have ended.
func (h *History) Put(record Record) {
	known := h.Find(record.ID)
	if known != nil {
		*known = record
		return
	}
	excess := len(h.Records) + 1 - maxRecords
	h.Records = slices.DeleteFunc(h.Records, func(old Record) bool {
		if excess <= 0 || !old.Outcome.Ended() {
			return false
		}
		excess--
		if old.Outcome == OutcomeFinished && old.Name != "" {
			h.Finished = append(h.Finished, old.nameHash())
		}
		return true
	})
	h.Finished = h.Finished[max(len(h.Finished)-maxFinished, 0):]
	h.Records = append(h.Records, record)
}

func (r Record) nameHash() string { return usage.ShortHash(r.Project.ID + " " + r.Name) }

// SameJob reports whether two runs have the same name and the same project.
func (r Record) SameJob(other Record) bool {
	return r.Name != "" && r.Name == other.Name && r.Project.ID == other.Project.ID
}

// Taken finds an earlier run of the same job that has finished or is under way.
func (h *History) Taken(next Record) (Record, bool) {
	for _, r := range slices.Backward(h.Records) {
		if r.SameJob(next) && (r.Outcome == OutcomeFinished || !r.Outcome.Ended()) {
			return r, true
		}
	}
	return Record{Name: next.Name, Outcome: OutcomeFinished}, slices.Contains(h.Finished, next.nameHash())
}
