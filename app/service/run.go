package service

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"brimline/app/agent"
	"brimline/app/guard"
	"brimline/app/host"
	"brimline/app/report"
	"brimline/app/setup/connect"
	"brimline/app/text"
	"brimline/app/usage"
)

// countWait is the longest that a run waits for the guard to take notice of its start or end.
const countWait = 5 * time.Second

// ErrNoRoom means that a run's time-out passed before any account had room.
var ErrNoRoom = errors.New("no account had room within the time-out, so nothing was started")

// RunRequest is a job to start. Of its query, Run fills in all but the flags.
type RunRequest struct {
	report.RunQuery
	// Command is the program and its arguments.
	Command []string
	// Timeout, unless it is 0, ends the wait for room.
	Timeout time.Duration
}

// RunResult is how a job went.
type RunResult struct {
	guard.Run
	On     usage.NamedAccount
	Ending host.Ending
}

// run is one job, from the wait for room to its record.
type run struct {
	*Service
	RunRequest
	id, path string
	agent    agent.Agent
}

// Run starts an agent on an account that has room, and guards it until it ends. Once it has started, faults are only
// warned of.
func (s *Service) Run(ctx context.Context, request RunRequest) (result RunResult, err error) {
	r := run{Service: s, RunRequest: request}
	asked := s.Host.Now().UTC()
	project := s.Project()
	if err := r.understand(ctx, project); err != nil {
		return result, err
	}
	id, release, err := s.Guard.MarkRunning()
	if err != nil {
		return result, err
	}
	defer release()
	r.id = id
	if result.On, err = r.awaitRoom(ctx); err != nil {
		return result, err
	}
	plugIn, err := os.MkdirTemp(s.Host.Getenv("TMPDIR"), "brimline-run-")
	if err != nil {
		return result, err
	}
	defer func() { _ = os.RemoveAll(plugIn) }()
	args, env, err := r.guarded(result.On, plugIn)
	if err != nil {
		return result, err
	}
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	start := s.Host.Now().UTC()
	result.Ending, err = host.Foreground(r.path, args, env, r.interrupts(ctx), func(ending host.Ending) {
		result.Run = guard.Run{
			Account:       result.On.ID,
			Project:       project,
			Start:         start,
			End:           s.Host.Now().UTC(),
			WaitedSeconds: int64(start.Sub(asked).Seconds()),
			Budget:        r.Budget,
			ExitCode:      ending.Code,
		}
		if err := r.record(ctx, &result.Run); err != nil {
			s.Warn(err)
		}
	})
	return result, err
}

// understand completes the query from the command line and the environment.
func (r *run) understand(ctx context.Context, project guard.Project) (err error) {
	program := r.Command[0]
	args := r.Command[1:]
	if r.agent, err = agent.ToRun(program); err != nil {
		return err
	}
	found := host.Runnable(program)
	r.path = program
	if !strings.Contains(program, "/") {
		r.path, found = r.Host.FindProgram(program)
	}
	if !found {
		return usage.InputError(
			fmt.Sprintf(
				"%s was not found; install %s, or give its full path",
				text.Printable(program, 200),
				r.agent.Name,
			),
		)
	}
	if err := r.RememberSelectedFolders(ctx); err != nil {
		return err
	}
	control, _ := r.Guard.GuardControl() // it only tells which spelling of a folder is in use
	r.Shell = r.agent.SessionRef(r.Host, control.Folders(r.agent.Provider), "")
	variable := r.agent.Launch.TokenVariable
	if r.Host.Getenv(variable) != "" {
		r.Shell.Service = variable
	}
	if r.Shell.Service != "" {
		return usage.InputError(
			fmt.Sprintf(
				"here %s uses %s, not the plan in its folder, so there is no account to pick; unset that, or start it without `run`",
				r.agent.Name,
				r.Shell.Service,
			),
		)
	}
	resume, _ := agent.FindFlag(args, r.agent.Launch.Resume)
	_, r.Model = agent.FindFlag(args, r.agent.Launch.Model)
	r.Stay = resume != ""
	r.keepInOwnProcess(ctx)
	runs, err := r.Guard.Runs()
	r.Earlier = slices.DeleteFunc(runs, func(past guard.Run) bool {
		return past.Project.ID != project.ID || !strings.HasPrefix(past.Account, r.agent.Provider+":")
	})
	return err
}

// keepInOwnProcess adds the agent's OwnProcessFlag. A version that does not list it has no shared server.
func (r *run) keepInOwnProcess(ctx context.Context) {
	flag := r.agent.Launch.OwnProcessFlag
	given, _ := agent.FindFlag(r.Command[1:], append([]string{flag}, r.agent.Launch.Headless...))
	if flag == "" ||
		given != "" {
		return
	}
	help, _ := r.Host.Run(
		ctx,
		host.Command{Path: r.path, Args: []string{"--help"}, Env: r.Host.Environ, Timeout: time.Minute},
	) // starting it reports any fault
	if strings.Contains(string(help.Stdout), flag) {
		r.Command = slices.Insert(slices.Clone(r.Command), 1, flag)
	}
}

// awaitRoom returns once the job has its claim on an account.
func (r *run) awaitRoom(ctx context.Context) (account usage.NamedAccount, err error) {
	if _, err := r.Settings.Load(); err != nil {
		return account, err
	}
	// A waiting job keeps the readings coming, and has the guard publish its estimates.
	job := guard.Job{Run: true, Budget: r.Budget, Started: r.Host.Now().UTC()}
	if err := r.Guard.ChangeArming(func(a *guard.Arming) { a.SetJob(r.id, job, job.Started) }); err != nil {
		return account, err
	}
	if err := r.AwaitReader(ctx); err != nil {
		return account, err
	}
	r.awaitCount(ctx, job, func(guard.JobUse) bool { return true })
	told := false
	refreshed := false
	err = r.Follow(ctx, r.caller(), func(report.View) (bool, error) {
		place, arming, err := r.claim()
		if _, unread := errors.AsType[report.NoReadings](
			cmp.Or(err, place.Unjudgeable()),
		); unread && !place.Found &&
			!refreshed {
			refreshed = true
			_ = r.Refresh(ctx) // the accounts say what failed
			place, arming, err = r.claim()
		}
		account = place.Room.NamedAccount
		switch {
		case place.Found || err != nil:
			return true, err
		case !told && place.Unjudgeable() != nil:
			return true, place.Unjudgeable()
		case !told:
			told = true
			r.Warn(errors.New(place.WaitWords(arming)))
		}
		if r.Timeout > 0 && r.Host.Now().Sub(job.Started) >= r.Timeout {
			return true, ErrNoRoom
		}
		return false, r.EnsureReader(ctx)
	})
	return account, err
}

func (r *run) caller() agent.Caller {
	return agent.Caller{Accounts: []usage.AccountRef{r.Shell}, IsAgent: true}
}

// claim takes room, if there is any. It picks once more under the arming's lock, so that runs that start together see
// each other's claims.
func (r *run) claim() (place report.Placement, arming guard.Arming, err error) {
	r.Costs, _ = r.Shares.Costs() // without it, typical sizes stand in
	pick := func() {
		control, _ := r.Guard.GuardControl() // without it, the readings stand
		v, _ := r.LastGoodView(r.caller())
		place, err = v.Place(r.RunQuery, arming, control)
	}
	if arming, err = r.Guard.Arming(); err == nil {
		pick()
	}
	if !place.Found {
		return place, arming, err
	}
	saveErr := r.Guard.ChangeArming(func(a *guard.Arming) {
		arming = *a
		pick()
		if place.Found {
			ref := usage.AccountRef{Provider: place.Room.Provider}
			now := r.Host.Now().UTC()
			folder := place.Room.WorkingFolder()
			if !folder.Default {
				ref.Folder = folder.Path
			}
			a.SetJob(
				r.id,
				guard.Job{AccountRef: ref, Run: true, Need: place.Claim, Budget: r.Budget, Started: now},
				now,
			)
		}
	})
	return place, arming, cmp.Or(err, saveErr)
}

// guarded gives the command its account and the guard's hooks, unless those are installed. plugIn is an empty folder.
func (r *run) guarded(account usage.NamedAccount, plugIn string) (args, env []string, err error) {
	selection, err := agent.Select(account, r.Host)
	if err != nil {
		return nil, nil, err
	}
	runs := agent.Selection{Variable: guard.RunVariable, Value: text.Join(" ", r.Host.Getenv(guard.RunVariable), r.id)}
	args = r.Command
	env = runs.Apply(selection.Apply(r.Host.Environ))
	variable := r.agent.Hooks.ZeroVariable
	if variable != "" && r.Host.Getenv(variable) == "" {
		env = agent.Selection{Variable: variable, Value: "0"}.Apply(env)
	}
	machine := r.Agents()
	launch := r.agent.Launch
	check := machine.Guard(machine.Target(r.agent, selection.Value))
	off, _ := agent.FindFlag(args[1:], launch.NoHooks)
	skipped, _ := agent.FindFlag(args[1:], launch.NoUserHooks)
	problem := check.Sentence()
	switch {
	case off != "":
		problem = off + " turns hooks off. Leave it out."
	case check.OK() && skipped == "":
		return args, env, nil
	case launch.PlugInFlag != "" && check.State != connect.Disabled:
		return slices.Insert(slices.Clone(args), 1, launch.PlugInFlag+"="+plugIn), env, machine.WritePlugIn(
			r.agent,
			plugIn,
		)
	case skipped != "":
		problem = text.Join(" ", problem, skipped+" leaves the guard's hooks out.")
	}
	if r.Budget > 0 {
		return nil, nil, errors.New("the budget could not be kept, so nothing was started. " + problem)
	}
	r.Warn(errors.New("this run is not guarded. " + problem))
	return args, env, nil
}

// interrupts has one message, if the agent goes on although its calls are refused for the budget.
func (r *run) interrupts(ctx context.Context) <-chan struct{} {
	interrupt := make(chan struct{}, 1)
	if r.Budget == 0 || r.agent.Hooks.EndsTurn {
		return interrupt
	}
	go func() {
		for changed := r.Dir.Watch(ctx); ctx.Err() == nil; {
			arming, _ := r.Guard.Arming()
			if arming.Jobs[r.id].Interrupt {
				interrupt <- struct{}{}
				return
			}
			select {
			case <-ctx.Done():
			case <-changed:
			case <-time.After(lockInterval):
			}
		}
	}()
	return interrupt
}

// record ends the claim, and stores the run with its use once the last replies are counted.
func (r *run) record(ctx context.Context, done *guard.Run) error {
	var job guard.Job
	err := r.Guard.ChangeArming(func(a *guard.Arming) {
		a.ChangeJob(r.id, func(j *guard.Job) { j.Ended = done.End; job = *j })
	})
	for session := range job.Sessions {
		r.Guard.NoteEnded(done.Account, session)
	}
	done.Guarded = len(job.Sessions) > 0
	done.BudgetSpent = job.Refused > 0 && !job.Disarmed
	if err == nil && done.Guarded {
		err = r.EnsureReader(ctx)
		done.Use = r.awaitCount(ctx, job, func(use guard.JobUse) bool { return use.Final }).Use
	}
	return errors.Join(err, r.Guard.RecordRun(*done))
}

// awaitCount returns the guard's count of the job when that is ready, or after 5 seconds.
func (r *run) awaitCount(ctx context.Context, job guard.Job, ready func(guard.JobUse) bool) guard.JobUse {
	ctx, cancel := context.WithTimeout(ctx, countWait)
	defer cancel()
	for {
		control, _ := r.Guard.GuardControl() // one that cannot be read has no count
		use := control.UseOf(r.id, job)
		if (!use.Started.IsZero() && ready(use)) || !host.Sleep(ctx, lookInterval) {
			return use
		}
	}
}
