package service

import (
	"time"

	"brimline/app/guard"
	"brimline/app/usage"
)

// Pauses lists the guard's pauses, oldest first. The last may not have ended.
func (s *Service) Pauses() ([]guard.Pause, error) { return s.Guard.Pauses() }

// RecentCheckpoints lists the newest checkpoints of all projects.
func (s *Service) RecentCheckpoints(most int) ([]guard.Checkpoint, error) {
	return s.Guard.Checkpoints("", most)
}

// PastReadings gives an account's readings of the days that can be read, and an error for any others.
func (s *Service) PastReadings(account string, from, to time.Time) (usage.History, error) {
	return s.Limits.History(account, from, to)
}
