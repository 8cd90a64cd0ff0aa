package service

import (
	"cmp"
	"context"
	"slices"
	"time"

	"brimline/app/agent"
	"brimline/app/guard"
	"brimline/app/guard/job"
	"brimline/app/host"
	"brimline/app/report"
	"brimline/app/setup/connect"
	"brimline/app/usage"
	"brimline/cache"
)

// ArmRequest says what to guard.
type ArmRequest struct {
	// Sessions are those that arm themselves. With none, every session is guarded.
	Sessions []agent.Session
	Task     string
	Mock     *guard.Mock
	// Budget, unless it is 0, starts a new budget of that many points for each of the Sessions.
	Budget float64
	// Reserve, if set, edits the reserve.
	Reserve func(*guard.Reserve)
	// Restart ends the daemon that an earlier `guard arm` started.
	Restart bool
}

// Arm turns the guard on. It takes effect once some process takes readings.
func (s *Service) Arm(ctx context.Context, r ArmRequest) error {
	task, err := guard.CleanText("--task", r.Task)
	if err != nil {
		return err
	}
	if err := s.RememberSelectedFolders(ctx); err != nil {
		return err
	}
	project := s.Project()
	now := s.Host.Now().UTC()
	return s.Guard.ChangeArming(func(arming *guard.Arming) {
		if len(r.Sessions) == 0 {
			arming.ArmAll(task)
		}
		for _, session := range r.Sessions {
			key := guard.SessionKey(session.ID)
			ref := session.AccountRef
			ownTask := cmp.Or(task, arming.Sessions[key].Task)
			armed := guard.Session{AccountRef: ref, Armed: true, Task: ownTask, Project: project.ID}
			client, _ := agent.GuardableOn(ref.Provider)
			if s.Host.Getenv(client.PIDVariable) != "" {
				armed.Process = client.Client(s.Host)
			}
			arming.Set(key, armed, now)
			if r.Budget > 0 {
				members := map[string]usage.AccountRef{key: ref}
				arming.SetJob(key, job.Job{AccountRef: ref, Budget: r.Budget, Started: now, Sessions: members}, now)
			}
		}
		if r.Reserve != nil {
			// A session's disarm must not take away a reserve that was there before it.
			before := arming.Reserve
			if before.Words(now) == "" || len(r.Sessions) == 0 {
				arming.Reserve = before.AsOf(now)
				arming.Reserve.Session = keyOfFirst(r.Sessions)
			}
			r.Reserve(&arming.Reserve)
		}
		if r.Mock != nil {
			arming.Mock = r.Mock
			r.Mock.Session = keyOfFirst(r.Sessions)
		}
		if r.Restart {
			arming.Restarts++
		}
	})
}

// ChangeReserve edits the reserve for the menu and the page. One that keeps anything also guards every session, as
// `guard arm --keep` does.
func (s *Service) ChangeReserve(change func(*guard.Reserve)) error {
	now := s.Host.Now()
	return s.Guard.ChangeArming(func(arming *guard.Arming) {
		arming.Reserve = arming.Reserve.AsOf(now)
		arming.Reserve.Session = ""
		change(&arming.Reserve)
		if arming.Reserve.Words(now) != "" && !arming.All {
			arming.ArmAll("")
		}
	})
}

// AwaitFirstReading keeps some process taking readings until the guard has
// judged one, or it is clear that none can be had. Running out of time is no failure.
func (s *Service) AwaitFirstReading(ctx context.Context, r ArmRequest) error {
	ctx, cancel := context.WithTimeout(ctx, guard.FirstReadingWait)
	defer cancel()
	if r.Restart {
		s.waitForGuardDaemonToEnd(ctx)
	}
	asked := s.Host.Now().Truncate(time.Second)
	request, err := s.Limits.RequestRefresh()
	if err != nil {
		return err
	}
	defer s.Limits.AnswerRefresh([]string{request})
	for {
		if err := s.EnsureReader(ctx); err != nil {
			return err
		}
		answered := s.Limits.RefreshAnswered(request)
		v, err := s.View(s.ShellCaller())
		if err != nil {
			return err
		}
		status, err := s.GuardStatus(v)
		// The refresh is answered only after the first log scan, which can be long, so with the guard's own
		// daemon a fresh reading is enough. Any other writer may be a `refresh` that is about to end.
		read := s.Dir.Taken(cache.RoleGuardDaemon) && judgedAndStored(status.Status, v, asked)
		if err != nil || status.Mock || answered || (read && r.Mock == nil) || !host.Sleep(ctx, lookInterval) {
			return err
		}
	}
}

// judgedAndStored reports whether the guard has judged a reading taken since then, and the view has one too. The guard
// stores its decision first, so the next command could otherwise find no reading.
func judgedAndStored(status guard.Status, v report.View, since time.Time) bool {
	judged := status.Phase != guard.PhaseWaiting && status.ValidUntil != nil &&
		!status.ValidUntil.Before(since.Add(usage.FreshFor))
	account, _ := usage.WithID(v.All, status.Account)
	isNew := func(l usage.Limit) bool { return !l.ReadAt.Before(since) }
	return judged && slices.ContainsFunc(account.Limits, isNew)
}

// Disarm frees the given sessions or, with none, every session. With onlyOwn, a
// session only undoes its own arming, and stays under one from a terminal.
// lifted is a sentence that names the budgets which ended with every session's guard, or "".
func (s *Service) Disarm(sessions []agent.Session, onlyOwn bool) (lifted string, err error) {
	now := s.Host.Now()
	arming, _ := s.Guard.Arming() // If the file cannot be read, no run is guarded.
	if !onlyOwn && arming.InsideRun(s.Host.Getenv(job.Variable)) {
		return "", usage.InputError("a job cannot lift the guard or the budget that `brimline run` gave it; " +
			"a person can, with `brimline guard disarm` in another terminal")
	}
	if len(sessions) == 0 {
		budgets := arming.BudgetWords()
		if budgets != "" {
			lifted = "Disarming lifted " + budgets + "."
		}
		return lifted, s.Guard.DisarmAll(now)
	}
	project := s.Project()
	return "", s.Guard.ChangeArming(func(arming *guard.Arming) {
		for _, session := range sessions {
			key := guard.SessionKey(session.ID)
			arming.ReleaseProcess(key)
			arming.Release(key)
			who := guard.Who{Client: session.Provider, Folder: project.Name}
			arming.Set(key, guard.Session{AccountRef: session.AccountRef, Who: who}, now)
			if onlyOwn {
				delete(arming.Sessions, key)
			}
		}
	})
}

// HookCheck says which of the armed agents the guard cannot hold.
type HookCheck struct {
	// Problems are a sentence with its fix for each such agent.
	Problems []string
	// NoneWorks means that only scripts follow the guard.
	NoneWorks bool
}

// CheckHooks looks at the folders of the given sessions or, with none, of every agent that can be guarded.
func (s *Service) CheckHooks(sessions []agent.Session) (check HookCheck, err error) {
	machine := s.Agents()
	var targets []connect.Target
	for _, session := range sessions {
		a, _ := agent.GuardableOn(session.Provider)
		targets = append(targets, machine.Target(a, session.Folder))
	}
	if len(sessions) == 0 {
		if targets, err = machine.Targets(); err != nil {
			return check, err
		}
	}
	targets = slices.DeleteFunc(targets, func(t connect.Target) bool { return !t.Agent.CanBeGuarded() })
	if len(targets) == 0 {
		targets = append(targets, machine.Target(agent.Guardable()[0], ""))
	}
	for _, target := range targets {
		result := machine.Guard(target)
		if !result.OK() {
			check.Problems = append(check.Problems, result.Sentence())
		}
	}
	check.NoneWorks = len(check.Problems) == len(targets)
	return check, nil
}
