package job

import (
	"slices"

	"brimline/app/agent"
	"brimline/app/host"
)

// Outcome is how a job stands, or how it ended.
type Outcome string

// The outcomes. The first three are those of a job that has not ended.
const (
	OutcomeWaiting     Outcome = "waiting"
	OutcomeRunning     Outcome = "running"
	OutcomeHeld        Outcome = "held"
	OutcomeFinished    Outcome = "finished"
	OutcomeDenied      Outcome = "denied"
	OutcomeBudget      Outcome = "budget"
	OutcomeLimit       Outcome = "limit"
	OutcomeMaxTurns    Outcome = "max_turns"
	OutcomeInterrupted Outcome = "interrupted"
	OutcomeFailed      Outcome = "failed"
	OutcomeUnknown     Outcome = "unknown"
)

// Ended is false while the job waits, runs or is held.
func (o Outcome) Ended() bool { return o != OutcomeWaiting && o != OutcomeRunning && o != OutcomeHeld }

// ExitBudget is the exit code of a run that its budget stopped.
const ExitBudget = 5

// signalledCodes are the exit code of `timeout`, and those that a shell gives for SIGHUP, SIGINT, SIGKILL and SIGTERM.
var signalledCodes = []int{124, 129, 130, 137, 143}

// Stop is why a hook ended a job's turn. The zero Stop means that none did.
type Stop struct {
	Outcome Outcome
	Reason  string
}

// Evidence is all that is known of how a job ended.
type Evidence struct {
	Job  Job
	Stop Stop
	// Exit is that of the command. It is nil if `run` was killed.
	Exit *host.Ending
	// Sessions are what the logs of the job's unattended sessions say.
	Sessions []Session
}

// Session is one of a job's sessions, and how it ended.
type Session struct {
	Agent
	agent.Ending
}

// Conclude sets the record's outcome from the evidence, and names the session that the user should resume.
func (r *Record) Conclude(e Evidence) {
	var decisive Session
	r.Denied = 0
	for _, s := range e.Sessions {
		r.Denied += s.Denied
		if s.severity() > decisive.severity() {
			decisive = s
		}
	}
	if decisive.severity() > 0 {
		r.Agent = decisive.ID
		r.Session = decisive.Session
	}
	r.Outcome = e.outcome(decisive.Kind, r.Denied)
	r.Reason = ""
	if r.Outcome == e.Stop.Outcome {
		r.Reason = e.Stop.Reason
	}
	if r.Outcome != OutcomeDenied {
		r.Denied = 0
	}
	r.Until = decisive.ResetsAt
	r.ExitCode = nil
	if e.Exit != nil {
		r.ExitCode = new(e.Exit.Code)
		if r.Outcome == OutcomeBudget {
			r.ExitCode = new(ExitBudget)
		}
	}
}

// severity ranks sessions by how badly they ended. In a job that had several, the worst decides the outcome.
func (s Session) severity() int {
	switch {
	case s.Kind == agent.EndedAtLimit:
		return 3
	case s.Kind != agent.EndedUnseen && s.Kind != agent.EndedWithAnswer:
		return 2
	case s.Denied > 0:
		return 1
	}
	return 0
}

// outcome decides how the job ended. kind is the ending of the session with the highest severity.
func (e Evidence) outcome(kind agent.EndingKind, denied int) Outcome {
	var exit host.Ending
	if e.Exit != nil {
		exit = *e.Exit
	}
	answered := slices.ContainsFunc(e.Sessions, func(s Session) bool { return s.Kind == agent.EndedWithAnswer })
	switch {
	case e.Job.BudgetSpent() || e.Stop.Outcome == OutcomeBudget:
		return OutcomeBudget
	case exit.Signal != 0 || slices.Contains(signalledCodes, exit.Code) || kind == agent.EndedByInterrupt:
		return OutcomeInterrupted
	case exit.Asked != 0 && (!answered || kind == agent.EndedMidTurn):
		return OutcomeInterrupted
	case kind == agent.EndedAtLimit || e.Stop.Outcome == OutcomeLimit:
		return OutcomeLimit
	case kind == agent.EndedAtMaxTurns:
		return OutcomeMaxTurns
	case exit.Code != 0 || kind == agent.EndedInError:
		return OutcomeFailed
	case kind == agent.EndedMidTurn || (e.Exit == nil && e.Job.Provider == ""):
		return OutcomeInterrupted
	case denied > 0:
		return OutcomeDenied
	case e.Exit == nil && !answered:
		return OutcomeUnknown
	}
	return OutcomeFinished
}
