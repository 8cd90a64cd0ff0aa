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
	"brimline/app/guard/job"
	"brimline/app/host"
	"brimline/app/setup/connect"
	"brimline/app/text"
)

const (
	// watchInterval is how often a run looks whether its job is held.
	watchInterval = time.Second
	// agentStartWait is how long a process that a wrapper left running has to start an agent and call a hook.
	agentStartWait = 30 * time.Second
	// silentWrapper is how long a wrapper may run before the user hears that no hook has called.
	silentWrapper = 2 * time.Minute
)

// start runs the command once, and returns when it and the agents below it have ended.
func (r *run) start(ctx context.Context, l *launch, afterwards func(host.Ending)) (host.Ending, error) {
	plugIn, err := os.MkdirTemp(r.Host.Getenv("TMPDIR"), "brimline-run-")
	if err != nil {
		return host.Ending{}, err
	}
	defer func() { _ = os.RemoveAll(plugIn) }()
	program, err := r.buildProgram(l, plugIn)
	if err != nil {
		return host.Ending{}, err
	}
	before := r.record.Start
	r.record.Start = cmp.Or(before, r.Host.Now().UTC())
	r.saveProgress(job.OutcomeRunning, time.Time{})

	watching, stop := context.WithCancel(ctx)
	defer stop()
	var watcher sync.WaitGroup
	var held time.Duration
	watcher.Go(func() { held = r.watchHolds(watching, l) })
	program.Stragglers = r.stragglers(l)
	program.Afterwards = func(ending host.Ending) {
		stop()
		watcher.Wait()
		r.record.HeldSeconds += int64(held.Seconds())
		afterwards(ending)
	}
	ending, err := host.Foreground(program)
	if err != nil {
		r.record.Start = before
	}
	return ending, err
}

// buildProgram sets up the command to run on its account, and adds the guard's hooks unless they are installed.
// plugIn is an empty folder in which those hooks can be written.
func (r *run) buildProgram(l *launch, plugIn string) (host.Program, error) {
	program := host.Program{Path: l.path, Args: slices.Concat([]string{l.name}, l.args), Env: r.Host.Environ}
	add := func(variable, separator, value string) {
		joined := text.Join(separator, r.Host.Getenv(variable), value)
		program.Env = agent.Selection{Variable: variable, Value: joined}.Apply(program.Env)
	}
	features := l.agent.Launch
	var selection agent.Selection
	if !features.NoAccounts {
		var err error
		if selection, err = agent.Select(l.account, r.Host); err != nil {
			return program, err
		}
		program.Env = selection.Apply(program.Env)
	}
	add(job.Variable, " ", job.Member{ID: r.record.ID, HasBudget: r.Budget > 0}.String())
	zero := l.agent.Hooks.ZeroVariable
	if zero != "" && r.Host.Getenv(zero) == "" {
		add(zero, "", "0")
	}

	machine := r.Agents()
	target := machine.Target(l.agent, selection.Value)
	check := machine.Guard(target)
	plugInCheck := machine.PlugIn(target)
	mayPlugIn := plugInCheck.OK() && check.State != connect.Disabled
	off, _ := l.flag(features.NoHooks)
	skipped, _ := l.flag(features.NoUserHooks)
	problem := check.Sentence()
	r.record.Reopened = l.resumes
	switch {
	case off != "":
		problem = off + " turns hooks off. Leave it out."
	case l.wrapped && features.PlugInVariable != "" && mayPlugIn:
		// Installed hooks would not do: a wrapper may choose another folder, and the SDK may leave the user's out.
		add(features.PlugInVariable, string(os.PathListSeparator), plugIn)
		return program, machine.WritePlugIn(l.agent, plugIn)
	case check.OK() && skipped == "":
		if l.wrapped && !plugInCheck.OK() {
			r.Warn(errors.New("only agents that load your own hooks are guarded. " + plugInCheck.Problem))
		}
		return program, nil
	case features.PlugInFlag != "" && mayPlugIn:
		program.Args = slices.Insert(program.Args, 1, features.PlugInFlag+"="+plugIn)
		return program, machine.WritePlugIn(l.agent, plugIn)
	case skipped != "":
		problem = text.Join(" ", problem, skipped+" leaves the guard's hooks out.")
	}
	if r.Budget > 0 {
		return program, budgetError(problem)
	}
	// Without hooks, nothing would tell whether this run did the earlier job's work.
	r.record.Reopened = false
	r.record.Name = r.Name
	r.Warn(errors.New("this run is not guarded. " + problem))
	return program, nil
}

func budgetError(problem string) error {
	return errors.New("the budget could not be kept, so nothing was started. " + problem)
}

// checkBudget refuses a budget that the command's flags rule out, or managed settings do in every folder, before the
// job has waited for room.
func (r *run) checkBudget(l *launch) error {
	if r.Budget == 0 {
		return nil
	}
	// These flags are the agent's even behind a wrapper such as `timeout`.
	unlogged, _ := agent.FindFlag(l.args, l.agent.Launch.NoLog)
	if unlogged != "" {
		return budgetError(unlogged + " turns off the log from which use is counted. Leave it out.")
	}
	machine := r.Agents()
	targets, err := machine.Targets(l.agent.ID)
	if err != nil {
		return err
	}
	var problem string
	for _, target := range targets {
		check := machine.Guard(target)
		plugInForbidden := !machine.PlugIn(target).OK()
		forbidden := plugInForbidden || (check.State == connect.Forbidden && l.agent.Launch.PlugInFlag == "")
		if check.OK() || !forbidden {
			return nil
		}
		problem = cmp.Or(problem, check.Sentence())
	}
	return budgetError(problem)
}

// stragglers finds the job's agents that outlive its command, as when a wrapper starts one in the background.
func (r *run) stragglers(l *launch) func(descendants bool) ([]host.Process, bool) {
	var lastSeen time.Time
	return func(descendants bool) (alive []host.Process, workLeft bool) {
		arming, _ := r.Guard.Arming() // Without it, a hook stops an agent that has a budget.
		for _, session := range arming.Jobs[r.record.ID].Agents {
			if session.Unattended && session.Process.Alive() {
				alive = append(alive, session.Process)
			}
		}
		if lastSeen.IsZero() || len(alive) > 0 {
			lastSeen = time.Now()
		}
		mayStart := l.wrapped && descendants && time.Since(lastSeen) < agentStartWait
		return alive, len(alive) > 0 || mayStart
	}
}

// watchHolds tells the user of each hold until ctx ends, and returns how long the job was held.
func (r *run) watchHolds(ctx context.Context, l *launch) (total time.Duration) {
	tell := func(words string) {
		if !r.SharedTerminal || l.wrapped || l.headless() {
			r.Warn(errors.New(words))
		}
	}
	id := r.record.ID
	began := time.Now()
	checkedSilence := !l.wrapped
	told := ""
	for last := r.Host.Now(); host.Sleep(ctx, watchInterval); last = r.Host.Now() {
		calls := r.Guard.HeldCalls()
		silenceDue := !checkedSilence && time.Since(began) > silentWrapper
		if len(calls) == 0 && told == "" && !silenceDue {
			continue
		}
		state, _ := r.jobState() // Without it, nothing is held.
		now := r.Host.Now()
		if told != "" {
			total += max(now.Sub(last), 0)
		}
		pause, held := state.holding(id, calls)
		switch {
		case held && pause.Paused(now):
			words := fmt.Sprintf("held, as %s is paused %s", pause.Name, pause.UntilWords(now))
			if words != told {
				tell(words)
			}
			told = words
		case held && told == "":
			told = "held by the guard; `brimline guard status` says why"
			tell(told)
		case !held && told != "":
			tell("the hold is over")
			told = ""
		}
		if silenceDue && len(state.arming.Jobs[id].Sessions) == 0 {
			tell("no hook has reached the guard yet; if an agent is at work, it is neither held nor counted")
		}
		checkedSilence = checkedSilence || silenceDue
	}
	return total
}
