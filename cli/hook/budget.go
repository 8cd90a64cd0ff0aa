package hook

import (
	"fmt"
	"strings"

	"brimline/app/guard"
	"brimline/app/shell"
)

// patience is how many refused calls an agent whose turn no hook can end may make before its run interrupts it.
const patience = 2

// joinRuns makes the session part of the runs that started its agent.
func (h *Hook) joinRuns() {
	ids := strings.Fields(h.Host.Getenv(guard.RunVariable))
	if h.arming.Joined(ids, h.session) {
		return
	}
	h.control, _ = h.Guard.GuardControl()
	ref := h.accountRef()
	h.arming.Join(ids, h.session, ref)
	_ = h.Guard.ChangeArming(func(a *guard.Arming) { a.Join(ids, h.session, ref) }) // the next call tries again
}

// refuseOverBudget reports whether it has answered the call, because the job's budget is spent.
func (h *Hook) refuseOverBudget(s guard.Spending) bool {
	if !s.Spent || h.kind() == guard.CallOwn {
		return false
	}
	const wayOn = "`brimline guard disarm` lifts it."
	why := fmt.Sprintf("This job has used its Brimline budget of %g points.", s.Budget)
	if h.kind() == guard.CallTyped {
		h.print(answer{Message: why + " " + wayOn})
		return true
	}
	unstoppable := !h.client.Hooks.EndsTurn && h.unattended()
	_ = h.Guard.ChangeArming(func(a *guard.Arming) { // the call is refused even if that cannot be recorded
		a.ChangeJob(s.Job, func(j *guard.Job) { j.Refused++; j.Interrupt = unstoppable && j.Refused > patience })
	})
	h.stop(why, wayOn, "")
	return true
}

// warnOfBudget tells each agent once to save a checkpoint, and reports whether it did.
func (h *Hook) warnOfBudget(s guard.Spending) bool {
	if !s.Near ||
		!h.Guard.MarkOnce(fmt.Sprint("budget ", s.Job, s.Started.UnixNano(), h.session, h.call.Agent), h.Host.Now()) {
		return false
	}
	h.print(answer{Specific: eventAnswer{Event: h.call.Event, Context: fmt.Sprintf(
		"Brimline's usage guard: this job has used %.0f of its budget of %g points, and its turn will be ended soon. Save your progress now with "+
			"`%s guard checkpoint --done '...' --next '...'`. Then finish what you can, and start nothing large.",
		s.Used,
		s.Budget,
		shell.Quote(h.Host.Executable),
	)}})
	return true
}
