package hook

import (
	"context"
	"fmt"
	"os"
	"slices"
	"syscall"
	"time"

	"brimline/app/guard"
	"brimline/app/guard/job"
	"brimline/app/shell"
)

// refusalsBeforeInterrupt is how many calls are only refused before the agent is also sent a signal. It applies to
// agents whose turn a hook cannot end.
const refusalsBeforeInterrupt = 1

// logPatience is how long a tool call waits for its agent to write the session's log, which may lag behind.
const logPatience = 5 * time.Second

// runs lists the jobs of `brimline run` that this hook's agent was started under.
func (h *Hook) runs() []job.Member { return job.Memberships(h.Host.Getenv(job.Variable)) }

// joinRuns makes the session part of the runs that started its agent. After a failure, the next call tries again.
func (h *Hook) joinRuns() error {
	unjoined := slices.DeleteFunc(h.runs(), func(run job.Member) bool {
		return !h.arming.Jobs[run.ID].Working() || h.arming.Jobs[run.ID].Knows(h.call.Session)
	})
	if len(unjoined) == 0 {
		return nil
	}
	h.control, _ = h.HookRecords().GuardControl()
	ref := h.accountRef()
	if ref.Service == "" && h.control.EntryAt(ref).Account == "" {
		// A wrapper has chosen a folder whose logs are not read yet. If this fails, a budget stops the job.
		_ = h.RememberSelectedFolders(context.Background())
	}
	session := job.Agent{
		ID:         h.client.ID,
		Session:    h.call.Session,
		Process:    h.client.Client(h.Host),
		Unattended: h.unattended(),
		Log:        h.Host.Abbreviate(h.call.Log),
		Dir:        h.Host.Abbreviate(h.call.Dir),
	}
	if log, err := os.Stat(h.call.Log); err == nil && h.call.Event == onPrompt {
		session.LogStart = log.Size()
	}
	join := func(a *guard.Arming) {
		for _, run := range unjoined {
			a.ChangeJob(run.ID, func(j *job.Job) { j.Join(h.session, ref, session) })
		}
	}
	join(&h.arming)
	return h.HookRecords().ChangeArming(join)
}

// refuseUncounted waits until the session's use is being counted against the budget of each of its runs. If it cannot
// be counted, the budget cannot be enforced, so the call is refused and the result is true.
func (h *Hook) refuseUncounted() bool {
	rejoin := func() error {
		h.arming, _ = h.HookRecords().Arming()
		return h.joinRuns()
	}
	for _, run := range h.runs() {
		if !run.HasBudget || h.kind() == guard.CallOwn {
			continue
		}
		err := h.AwaitCount(context.Background(), run.ID, h.session, rejoin)
		if err != nil {
			h.stopUnkept(run.ID, err.Error())
			h.interrupt(syscall.SIGTERM)
			return true
		}
		h.control, _ = h.HookRecords().GuardControl()
	}
	return false
}

// stopUnkept refuses the call, because a job's budget cannot be kept.
func (h *Hook) stopUnkept(id, reason string) {
	h.HookRecords().NoteStop(id, job.Stop{Outcome: job.OutcomeBudget, Reason: reason})
	h.stop("Brimline stopped this job, because its budget cannot be kept: "+reason+".", "", "")
}

// refuseUnlogged reports whether it has refused a tool call, because the session has a budget and keeps no log. Its
// count would stay at nothing, whatever it used.
func (h *Hook) refuseUnlogged(s job.Spending) bool {
	if s.Budget == 0 || h.call.Event == onPrompt {
		return false
	}
	budgeted := h.arming.Jobs[s.Job]
	var start int64
	for _, session := range budgeted.Agents {
		if h.Host.Expand(session.Log) == h.call.Log {
			start = session.LogStart
		}
	}
	unlogged := func() bool { return h.client.Unlogged(h.call.Log, start) }
	if !unlogged() || h.kind() == guard.CallOwn {
		return false
	}
	for began := time.Now(); h.call.Log != "" && time.Since(began) < logPatience; {
		time.Sleep(logPatience / 100)
		if !unlogged() {
			return false
		}
	}
	h.stopUnkept(s.Job, "its agent keeps no log, from which alone its use is counted")
	// With no log, nothing tells whether a person is there, so the agent is ended only if it ignores the refusal.
	ignored := !h.HookRecords().MarkOnce("unlogged "+s.Job+h.session, h.Host.Now())
	if budgeted.Run && ignored && !h.client.Hooks.EndsTurn {
		h.client.Client(h.Host).Signal(syscall.SIGTERM)
	}
	return true
}

// refuseOverBudget reports whether it has answered the call, because the job's budget is spent.
func (h *Hook) refuseOverBudget(s job.Spending) bool {
	if !s.Spent || h.kind() == guard.CallOwn {
		return false
	}
	inRun := h.arming.Jobs[s.Job].Run
	wayOn := "`brimline guard disarm` lifts it."
	if inRun {
		wayOn = "`brimline jobs` shows how to go on with it."
	}
	why := fmt.Sprintf("This job has used its Brimline budget of %g points.", s.Budget)
	if h.kind() == guard.CallTyped {
		h.print(answer{Message: why + " " + wayOn})
		return true
	}
	err := h.HookRecords().ChangeArming(func(a *guard.Arming) { a.ChangeJob(s.Job, func(j *job.Job) { j.Refused++ }) })
	if err != nil {
		h.HookRecords().NoteStop(s.Job, job.Stop{Outcome: job.OutcomeBudget})
	}
	h.stop(why, wayOn, "")
	refused := h.arming.Jobs[s.Job].Refused
	switch {
	case inRun && (err != nil || refused > refusalsBeforeInterrupt):
		h.interrupt(syscall.SIGTERM)
	case inRun && refused == refusalsBeforeInterrupt:
		h.interrupt(syscall.SIGINT) // Unlike SIGTERM, this lets Codex log the tokens of its last reply.
	}
	return true
}

// interrupt ends a headless agent whose turn no hook can end.
func (h *Hook) interrupt(signal syscall.Signal) {
	if !h.client.Hooks.EndsTurn && (h.client.Unattended == nil || h.unattended()) {
		h.client.Client(h.Host).Signal(signal)
	}
}

// notePaused tells the session's runs that a pause has ended the turn, so that they go on when it is over.
func (h *Hook) notePaused() {
	for _, run := range h.runs() {
		stop := job.Stop{Outcome: job.OutcomeLimit, Reason: "the guard ended its turn for a pause"}
		h.HookRecords().NoteStop(run.ID, stop)
	}
}

// timedOut reports that the time-out of one of the session's runs has passed, so that its calls are held no longer.
func (h *Hook) timedOut(now time.Time) bool {
	return slices.ContainsFunc(h.runs(), func(run job.Member) bool {
		return h.arming.Jobs[run.ID].Working() && h.arming.Jobs[run.ID].TimedOut(now)
	})
}

// warnOfBudget tells each agent once to save a checkpoint, and reports whether it did.
func (h *Hook) warnOfBudget(s job.Spending) bool {
	if !s.Near {
		return false
	}
	topic := fmt.Sprint("budget ", s.Job, s.Started.UnixNano(), h.session, h.call.Agent)
	if !h.HookRecords().MarkOnce(topic, h.Host.Now()) {
		return false
	}
	warning := fmt.Sprintf(
		"Brimline's usage guard: this job has used %.0f of its budget of %g points, and its turn will be ended soon. "+
			"Save your progress now with `%s guard checkpoint --done '...' --next '...'`. "+
			"Then finish what you can, and start nothing large.",
		s.Used, s.Budget, shell.Quote(h.Host.Executable))
	h.print(answer{Specific: eventAnswer{Event: h.call.Event, Context: warning}})
	return true
}
