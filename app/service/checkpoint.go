package service

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"brimline/app/guard"
	"brimline/app/host"
)

// SaveCheckpoint adds a step to this session's checkpoint, and returns the whole.
func (s *Service) SaveCheckpoint(step guard.Checkpoint) (guard.Checkpoint, error) {
	if err := step.Clean(); err != nil {
		return step, err
	}
	arming, _ := s.Guard.Arming() // it only adds the task
	step.Session, step.Project, step.UpdatedAt = keyOfFirst(s.Sessions()), s.Project(), s.Host.Now().UTC().Truncate(time.Second)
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

// Resume returns this project's newest checkpoint. A new session takes it over, so that its own steps add to the same list.
func (s *Service) Resume() (guard.Checkpoint, error) {
	project := s.Project()
	found, err := s.Guard.Checkpoints(project.ID, 1)
	if len(found) == 0 {
		return guard.Checkpoint{}, errors.Join(fmt.Errorf("there is no checkpoint for %s; `brimline guard checkpoint` saves one", project.Name), err)
	}
	if key := keyOfFirst(s.Sessions()); key != "" && key != found[0].Session {
		_, saveErr := s.SaveCheckpoint(found[0])
		err = errors.Join(err, saveErr)
	}
	if err != nil {
		s.Warn(err)
	}
	return found[0], nil
}
