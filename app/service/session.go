package service

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"brimline/app/agent"
	"brimline/app/guard"
	"brimline/app/host"
	"brimline/app/text"
	"brimline/app/usage"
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

// SaveCheckpoint adds a step to this session's checkpoint, and returns the whole.
func (s *Service) SaveCheckpoint(step guard.Checkpoint) (guard.Checkpoint, error) {
	if err := step.Clean(); err != nil {
		return step, err
	}
	arming, _ := s.Guard.Arming() // it only adds the task
	step.Session = keyOfFirst(s.Sessions())
	step.Project = s.Project()
	step.UpdatedAt = s.Host.Now().UTC().Truncate(time.Second)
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

// ProjectCheckpoints lists this project's checkpoints, newest first. It fails if there is none.
func (s *Service) ProjectCheckpoints() ([]guard.Checkpoint, error) {
	project := s.Project()
	found, err := s.Guard.Checkpoints(project.ID, math.MaxInt)
	if len(found) == 0 {
		none := fmt.Errorf("there is no checkpoint for %s; `brimline guard checkpoint` saves one", project.Name)
		return nil, errors.Join(none, err)
	}
	if err != nil {
		s.Warn(err)
	}
	return found, nil
}

// Resume returns the project's checkpoint whose id starts with that text or, with "", the newest, and how many others
// there are. A new session takes it over, so that its own steps add to the same list.
func (s *Service) Resume(id string) (chosen guard.Checkpoint, others int, err error) {
	found, err := s.ProjectCheckpoints()
	if err != nil {
		return chosen, 0, err
	}
	isOther := func(c guard.Checkpoint) bool { return !strings.HasPrefix(c.ID(), id) }
	meant := slices.DeleteFunc(slices.Clone(found), isOther)
	if len(meant) == 0 || (id != "" && len(meant) > 1) {
		return chosen, 0, usage.InputError(fmt.Sprintf(
			"%q is not the id of one checkpoint of this project; `brimline guard resume --list` shows them",
			text.Name(id),
		))
	}
	chosen = meant[0]
	key := keyOfFirst(s.Sessions())
	if key != "" && key != chosen.Session {
		if _, err := s.SaveCheckpoint(chosen); err != nil {
			s.Warn(err)
		}
	}
	return chosen, len(found) - 1, nil
}
