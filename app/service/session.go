package service

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"brimline/app/agent"
	"brimline/app/config"
	"brimline/app/guard"
	"brimline/app/host"
	"brimline/app/report"
	"brimline/app/spend"
	"brimline/app/usage"
	"brimline/cache"
)

// Sessions are the agents' sessions that this process runs in.
func (s *Service) Sessions() []agent.Session {
	return agent.Sessions(s.Host, func(provider string) []usage.Folder {
		control, _ := s.Guard.GuardControl() // it only tells which spelling of a folder is in use
		return control.Folders(provider)
	})
}

// keyOfFirst is the first session's key, or "" in a terminal.
func keyOfFirst(sessions []agent.Session) string {
	if len(sessions) == 0 {
		return ""
	}
	return guard.SessionKey(sessions[0].ID)
}

// GuardView gives a view even with a broken config.json or usage.json, because a pause holds without them.
func (s *Service) GuardView() (report.View, error) {
	v, faults := s.LastGoodView(s.ShellCaller())
	if faults.NoSettings {
		allOn := config.Defaults(s.Catalog)
		for id := range allOn.Providers {
			allOn.Providers[id] = true
		}
		snapshot, _ := s.Limits.Snapshot() // faults has its error
		v = s.ViewOf(snapshot, allOn, s.ShellCaller())
	}
	return v, errors.Join(faults.Settings, faults.Snapshot)
}

// SessionEntry is the decision that a session must follow. Without a model, that of its last logged reply counts.
func (s *Service) SessionEntry(
	arming guard.Arming,
	control guard.Control,
	ref usage.AccountRef,
	session, model string,
) guard.Entry {
	own := control.EntryAt(ref)
	if model == "" && own.ModelMatters() {
		logged, _, _ := s.Ledger.SpendSessions() // newest first; one that cannot be read names no model
		i := slices.IndexFunc(logged, func(l spend.Session) bool { return l.Session == session })
		if i >= 0 {
			model = logged[i].Model
		}
	}
	return control.EffectiveFor(
		own,
		arming,
		guard.Caller{AccountRef: ref, Session: guard.SessionKey(session), Model: model},
		s.Host.Now(),
	)
}

// GuardState is the guard's state for every account, with what keeps its agents from being held.
func (s *Service) GuardState(v report.View) (report.Guard, error) {
	g, err := v.Guard(s.Guard)
	machine := s.Agents()
	return g.WithHooks(func(ref usage.AccountRef) string {
		a, _ := agent.GuardableOn(ref.Provider)
		if a.Folders.Variable == "" { // its hooks are in one place, wherever its keys are
			ref.Folder = ""
		}
		return machine.Guard(machine.Target(a, ref.Folder)).Sentence()
	}), err
}

// GuardStatus is the state of the session that this process runs in or, in a terminal, of the main plan.
func (s *Service) GuardStatus(v report.View) (report.GuardStatus, error) {
	g, err := s.GuardState(v)
	sessions := s.Sessions()
	return g.Status(s.guardedAccount(v, sessions), keyOfFirst(sessions), s.Dir.Taken(cache.RoleWriter)), err
}

func (s *Service) guardedAccount(v report.View, sessions []agent.Session) usage.AccountRef {
	if len(sessions) > 0 {
		return sessions[0].AccountRef
	}
	main, _ := v.Main()
	for _, account := range append([]usage.NamedAccount{main}, v.All...) {
		refs := agent.HeldOn(account.Account)
		if len(refs) > 0 {
			return refs[0]
		}
	}
	return agent.Guardable()[0].AccountRef(s.Host, nil)
}

// SaveCheckpoint adds a step to this session's checkpoint, and returns the whole.
func (s *Service) SaveCheckpoint(step guard.Checkpoint) (guard.Checkpoint, error) {
	if err := step.Clean(); err != nil {
		return step, err
	}
	arming, _ := s.Guard.Arming() // it only adds the task
	step.Session = keyOfFirst(s.Sessions())
	step.Project = s.Project()
	step.UpdatedAt = s.Host.Now().
		UTC().
		Truncate(time.Second)
	step.Task = cmp.Or(step.Task, arming.Sessions[step.Session].Task, arming.Task)
	return s.Guard.SaveCheckpoint(step)
}

// Project is the nearest folder that is a repository, or that the session was
// armed in, so that a change of directory starts no new project.
func (s *Service) Project() guard.Project {
	dir, _ := os.Getwd()
	if resolved, err := filepath.EvalSymlinks(dir); err == nil {
		dir = resolved
	}
	arming, _ := s.Guard.Arming()
	armedIn := arming.Sessions[keyOfFirst(s.Sessions())].Project
	for above := dir; above != s.Host.Home && above != filepath.Dir(above); above = filepath.Dir(above) {
		if host.Exists(filepath.Join(above, ".git")) || guard.ProjectAt(above).ID == armedIn {
			return guard.ProjectAt(above)
		}
	}
	return guard.ProjectAt(dir)
}

// Resume returns this project's newest checkpoint. A new session takes it over, so that its own steps add to the same
// list.
func (s *Service) Resume() (guard.Checkpoint, error) {
	project := s.Project()
	found, err := s.Guard.Checkpoints(project.ID, 1)
	if len(found) == 0 {
		return guard.Checkpoint{}, errors.Join(
			fmt.Errorf("there is no checkpoint for %s; `brimline guard checkpoint` saves one", project.Name),
			err,
		)
	}
	key := keyOfFirst(s.Sessions())
	if key != "" && key != found[0].Session {
		_, saveErr := s.SaveCheckpoint(found[0])
		err = errors.Join(err, saveErr)
	}
	if err != nil {
		s.Warn(err)
	}
	return found[0], nil
}
