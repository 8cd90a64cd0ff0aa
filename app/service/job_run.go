package service

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"sync"
	"time"

	"brimline/app/agent"
	"brimline/app/guard"
	"brimline/app/guard/job"
	"brimline/app/host"
	"brimline/app/report"
	"brimline/app/report/jobs"
	"brimline/app/text"
	"brimline/app/usage"
)

const (
	// countWait is the longest that a run waits for the guard to take notice of its start or end.
	countWait = 5 * time.Second
	// maxResumes bounds how often one job goes on after a limit.
	maxResumes = 3
	// continuePrompt is what a job is told when it goes on after a limit.
	continuePrompt = "A usage limit stopped you, and has now reset. Continue the task from where you left off."
)

// ErrNoRoom means that a run's time-out passed before any account had room.
var ErrNoRoom = errors.New("no account had room within the time-out, so nothing was started")

// ErrSkipped means that a job with Once was not started, because it has finished or is under way.
var ErrSkipped = errors.New("skipped")

// RunRequest is a job to start.
type RunRequest struct {
	// Commands are programs with their arguments. The first one whose agent has room is started.
	Commands [][]string
	// As names the agent that a command starts, if the program is not itself an agent.
	As   string
	Name string
	// Once skips the job if one of that name has finished in this project, or is under way.
	Once bool
	// Account and Any choose among accounts, and Need and Budget are in points or 0, as the flags of those names do.
	Account      string
	Any          bool
	Need, Budget float64
	// Timeout, unless it is 0, ends any hold or wait for room or a reset that long after the job was asked for.
	Timeout time.Duration
	// SharedTerminal means that warnings would be drawn over an interactive agent's screen.
	SharedTerminal bool
}

// RunResult is how a job went.
type RunResult struct {
	Job jobs.Job
	// Ending is that of the command's last start.
	Ending host.Ending
	// TimedOut means that the job was cut short, and the time-out kept it from going on.
	TimedOut bool
}

// run is one job, from the wait for room to its record.
type run struct {
	*Service
	RunRequest
	record job.Record
	// waited is set once the job has had to wait for room, and gaveUp once the time-out has ended it after its start.
	waited, gaveUp bool
}

// Run starts an agent on an account that has room, guards it, and resumes it after a limit. Once the agent has
// started, a fault gives a warning and not an error.
func (s *Service) Run(ctx context.Context, request RunRequest) (RunResult, error) {
	r := &run{Service: s, RunRequest: request}
	dir, _ := os.Getwd() // Without it, only the command that goes on with the job is wrong.
	r.record = job.Record{
		Name:    request.Name,
		Project: job.Project(s.Project()),
		Dir:     s.Host.Abbreviate(dir),
		Outcome: job.OutcomeWaiting,
		Asked:   s.Host.Now().UTC(),
		Budget:  request.Budget,
	}
	launches, err := r.prepareLaunches(ctx)
	if err != nil {
		return RunResult{}, err
	}
	id, unlock, err := s.Guard.MarkRunning()
	if err != nil {
		return RunResult{}, err
	}
	defer unlock()
	r.record.ID = id
	if err := r.register(); err != nil {
		s.Guard.ForgetRunning(id)
		return RunResult{}, err
	}
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	defer s.KeepAwake(ctx, "A job is under way")()
	ending, err := r.work(ctx, launches)
	if r.record.Start.IsZero() {
		r.abandon(ctx, err)
		return RunResult{}, err
	}
	return RunResult{Job: jobs.Of(r.viewOfJobs()).Job(r.record), Ending: ending, TimedOut: r.gaveUp}, nil
}

// register stores the record. It looks for an earlier run under the same lock, so that of two that start together only
// one goes ahead.
func (r *run) register() error {
	var earlier job.Record
	taken := false
	err := r.Guard.ChangeRuns(func(history *job.History) {
		current := job.History{Records: r.concludeLost(history.Records), Finished: history.Finished}
		if r.Once {
			earlier, taken = current.Taken(r.record)
		}
		if !taken {
			history.Put(r.record)
		}
	})
	switch {
	case !taken:
		return err
	case earlier.Outcome.Ended():
		return fmt.Errorf("%w %q, which has finished", ErrSkipped, r.Name)
	}
	return fmt.Errorf("%w %q, which is under way", ErrSkipped, r.Name)
}

// concludeLost returns a copy of the records in which each lost job has an outcome. If a lost job's live state is
// gone, the jobKeeper can never complete its record, so that record is also updated in stored.
func (r *run) concludeLost(stored []job.Record) []job.Record {
	current := slices.Clone(stored)
	state, err := r.jobState()
	for i := range current {
		record := &current[i]
		if record.Outcome.Ended() || !r.concludeIfLost(record, state) {
			continue
		}
		if err == nil && !state.arming.Jobs[record.ID].Unsettled {
			stored[i] = *record
			r.Guard.ForgetRunning(record.ID)
		}
	}
	return current
}

// work waits for room, and does the job with the first command that can be started.
// Its error is why the job never started.
func (r *run) work(ctx context.Context, launches []*launch) (host.Ending, error) {
	chosen, err := r.awaitRoom(ctx, launches)
	if err != nil {
		return host.Ending{}, err
	}
	ending, err := r.workOn(ctx, chosen)
	if r.record.Start.IsZero() && len(launches) > 1 {
		r.Warn(fmt.Errorf("%s is left out: %w", chosen.agent.Name, err))
		return r.work(ctx, slices.DeleteFunc(launches, func(l *launch) bool { return l == chosen }))
	}
	return ending, err
}

// workOn starts the command, and starts it again after each limit.
func (r *run) workOn(ctx context.Context, chosen *launch) (host.Ending, error) {
	r.record.Agent = chosen.agent.ID
	r.record.Account = chosen.account.ID
	for {
		var continued []string
		ending, err := r.start(ctx, chosen, func(ending host.Ending) {
			r.conclude(ending)
			continued = r.continuation(chosen)
			if continued == nil {
				r.finish(ctx)
			}
		})
		if err == nil && continued != nil && ending.Asked == 0 {
			chosen.args = continued
			err = r.awaitReset(ctx, chosen)
			if err == nil {
				r.record.Resumes++
				continue
			}
		}
		if r.record.End.IsZero() && !r.record.Start.IsZero() {
			r.record.Outcome = job.OutcomeLimit
			r.record.Reason = "it could not go on: " + cmp.Or(err, errors.New("it was interrupted")).Error()
			r.finish(ctx)
		}
		return ending, err
	}
}

// conclude puts the outcome of the command's last start in the record.
func (r *run) conclude(ending host.Ending) {
	state, _ := r.jobState() // Without it, the exit code decides.
	j, count := state.of(r.record.ID)
	r.record.TakeCount(j, count)
	r.record.Conclude(r.evidence(r.record.ID, j, &ending))
	if r.record.Lifted {
		r.Warn(errors.New("`brimline guard disarm` lifted this job's budget while it ran"))
	}
}

// continuation gives the arguments with which a job goes on after a limit, or nil if it is to end.
func (r *run) continuation(l *launch) (args []string) {
	record := &r.record
	switch {
	case record.Outcome != job.OutcomeLimit:
		return nil
	case r.timedOut(record.Until):
		record.Reason = "the reset comes after the time-out"
		record.ExitCode = new(1)
		r.gaveUp = true
		return nil
	case record.Resumes >= maxResumes:
		record.Reason = "it has already gone on " + text.Count(maxResumes, "time")
		return nil
	case l.wrapped || !l.headless() || l.agent.Launch.Continue == nil || record.Agent != l.agent.ID:
		return nil
	}
	// An agent that the job itself started may be the one that met the limit.
	state, _ := r.jobState()
	agents := state.arming.Jobs[record.ID].Agents
	if len(agents) == 0 || agents[0].Session != record.Session {
		return nil
	}
	return l.agent.Launch.Continue(l.args, record.Session, continuePrompt)
}

// timedOut reports whether the time-out has passed now, or will have by a later time.
func (r *run) timedOut(later time.Time) bool {
	deadline := r.record.Asked.Add(r.Timeout)
	return r.Timeout > 0 && (!r.Host.Now().Before(deadline) || later.After(deadline))
}

// abandon records the end of a job that never started.
func (r *run) abandon(ctx context.Context, cause error) {
	_, badInput := errors.AsType[usage.InputError](cause)
	switch {
	case errors.Is(cause, ErrNoRoom):
		r.record.Outcome = job.OutcomeLimit
		r.record.ExitCode = new(1)
	case badInput && !r.waited:
		r.record.Outcome = job.OutcomeNone
	default:
		r.record.Outcome = job.OutcomeFailed
		r.record.Reason = text.Printable(text.WithoutAddresses(cause.Error()), 300)
	}
	r.finish(ctx)
}

// finish gives up the job's claim, and stores the record once the last replies are counted. If the count takes too
// long, the jobKeeper adds it later.
func (r *run) finish(ctx context.Context) {
	id := r.record.ID
	r.record.End = r.Host.Now().UTC()
	var ended job.Job
	err := r.Guard.ChangeArming(func(a *guard.Arming) {
		a.ChangeJob(id, func(j *job.Job) { j.Ended = r.record.End })
		ended = a.Jobs[id]
	})
	for session := range ended.Sessions {
		r.Guard.NoteEnded(r.record.Account, session)
	}
	counted := err == nil
	if counted && len(ended.Sessions) > 0 {
		err = r.EnsureReader(ctx)
		count := r.awaitCount(ctx, ended, func(count job.Count) bool { return count.Final })
		r.record.TakeCount(ended, count)
		counted = count.Final
	}
	err = errors.Join(err, r.save())
	if err == nil && counted {
		err = r.markSettled(id)
	}
	if err != nil {
		r.Warn(fmt.Errorf("recording the job: %w", err))
	}
	r.announceEnd(r.record)
}

func (r *run) save() error {
	return r.Guard.ChangeRuns(func(history *job.History) { history.Put(r.record) })
}

// saveProgress stores the state of a job that has not ended. If that fails, `jobs` only shows an older state.
func (r *run) saveProgress(outcome job.Outcome, until time.Time) {
	if r.record.Outcome == outcome && r.record.Until.Equal(until) {
		return
	}
	r.record.Outcome = outcome
	r.record.Until = until
	r.record.Reason = ""
	r.record.ExitCode = nil
	_ = r.save()
}

// awaitCount returns the guard's count of the job when that is ready, or after 5 seconds.
func (r *run) awaitCount(ctx context.Context, j job.Job, ready func(job.Count) bool) job.Count {
	ctx, cancel := context.WithTimeout(ctx, countWait)
	defer cancel()
	for {
		control, _ := r.Guard.GuardControl() // If the file cannot be read, there is no count yet.
		count := j.CountIn(control.Jobs, r.record.ID)
		if (!count.Started.IsZero() && ready(count)) || !host.Sleep(ctx, lookInterval) {
			return count
		}
	}
}

func (s *Service) viewOfJobs() report.View {
	v, _ := s.LastGoodView(agent.Caller{}) // It only names the accounts.
	return v
}

// KeepAwake keeps the machine from idle sleep on mains power until release is called, unless the settings say not to.
func (s *Service) KeepAwake(ctx context.Context, why string) (release func()) {
	settings, err := s.Settings.Load()
	if err != nil || !settings.KeepAwake {
		return func() {}
	}
	ctx, cancel := context.WithCancel(ctx)
	var keeping sync.WaitGroup
	keeping.Go(func() { s.Host.KeepAwake(ctx, why) })
	return func() {
		cancel()
		keeping.Wait()
	}
}
