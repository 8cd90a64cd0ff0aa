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
	// OutcomeNone is that of a run which turned out to be no job: its input was bad, or it reopened a session and took
	// no turn. It is neither listed nor announced, so an earlier run of the job stands as it did.
	OutcomeNone Outcome = "none"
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
	// Unlogged means that some session kept no log.
	Unlogged bool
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
	standing := e.standing()
	retried := len(standing) < len(e.Sessions)
	for _, s := range standing {
		r.Denied += s.Denied
		if s.severity() >= decisive.severity() {
			decisive = s
		}
	}
	if decisive.severity() > 0 || retried {
		r.name(decisive.Agent)
	}
	r.Outcome = e.outcome(decisive.Kind, r.Denied)
	if r.Reopened && len(e.Job.Sessions) == 0 && e.Stop.Outcome == "" {
		r.Outcome = OutcomeNone
	}
	r.Reason = ""
	if r.Outcome == e.Stop.Outcome {
		r.Reason = e.Stop.Reason
	} else if retried && r.Outcome == OutcomeFinished {
		r.Reason = "an earlier attempt ended without an answer"
	}
	r.Unlogged = e.Unlogged
	r.Partial = r.Partial || r.Unlogged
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

// standing leaves out the attempts that the command made good: it went on after them, got an answer, and succeeded.
func (e Evidence) standing() []Session {
	succeeded := e.Exit != nil && e.Exit.Code == 0 && e.Exit.Signal == 0
	if !succeeded || len(e.Sessions) == 0 || e.Sessions[len(e.Sessions)-1].Kind != agent.EndedWithAnswer {
		return e.Sessions
	}
	return slices.DeleteFunc(slices.Clone(e.Sessions), func(s Session) bool { return s.Followed && s.cutShort() })
}

func (s Session) cutShort() bool {
	return s.Kind != agent.EndedUnseen && s.Kind != agent.EndedWithAnswer
}

// severity ranks sessions by how badly they ended. In a job that had several, the latest of the worst decides.
func (s Session) severity() int {
	switch {
	case s.Kind == agent.EndedAtLimit:
		return 3
	case s.cutShort():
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
	case e.Stop.Outcome == OutcomeLimit && exit.Asked == 0:
		return OutcomeLimit // The hook may have had to interrupt the agent.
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
