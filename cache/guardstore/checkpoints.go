package guardstore

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"time"

	"brimline/app/guard"
	"brimline/app/usage"
	"brimline/cache"
)

const (
	sessionsDir    = Dir + "/sessions"
	maxCheckpoints = 200
)

func (s Store) checkpoint(dir string) cache.Document[guard.Checkpoint] {
	return cache.Document[guard.Checkpoint]{
		Dir:     s.dir,
		Name:    filepath.Join(sessionsDir, dir, "checkpoint.json"),
		Version: 1,
	}
}

// SaveCheckpoint adds a step to its session's checkpoint for that project, and
// returns the whole. Only the newest 200 checkpoints are kept.
func (s Store) SaveCheckpoint(step guard.Checkpoint) (whole guard.Checkpoint, err error) {
	err = s.checkpoint(usage.ShortHash(step.Session + step.Project.ID)).Update(func(c *guard.Checkpoint) {
		c.Advance(step)
		whole = *c
	})
	dirs := s.checkpointDirs()
	for _, dir := range dirs[min(len(dirs), maxCheckpoints):] {
		_ = os.RemoveAll(s.dir.Path(sessionsDir, dir)) // the next save tries again
	}
	return whole, err
}

// Checkpoints returns up to limit checkpoints, newest first: those of the
// project with that id or, with "", of all. One that cannot be read is reported and left out.
func (s Store) Checkpoints(project string, limit int) ([]guard.Checkpoint, error) {
	var found []guard.Checkpoint
	var faults []error
	for _, dir := range s.checkpointDirs() {
		if len(found) == limit {
			break
		}
		checkpoint, err := s.checkpoint(dir).Load()
		faults = append(faults, err)
		if !checkpoint.UpdatedAt.IsZero() && (project == "" || checkpoint.Project.ID == project) {
			found = append(found, checkpoint)
		}
	}
	return found, errors.Join(faults...)
}

// checkpointDirs lists the sessions' folders, last written first.
func (s Store) checkpointDirs() []string {
	var dirs []string
	written := map[string]time.Time{}
	entries, _ := os.ReadDir(s.dir.Path(sessionsDir))
	for _, entry := range entries {
		if info, err := os.Stat(s.dir.Path(s.checkpoint(entry.Name()).Name)); err == nil {
			dirs = append(dirs, entry.Name())
			written[entry.Name()] = info.ModTime()
		}
	}
	slices.SortFunc(dirs, func(a, b string) int { return written[b].Compare(written[a]) })
	return dirs
}
