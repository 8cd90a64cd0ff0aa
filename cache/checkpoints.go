package cache

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"time"

	"brimline/app/guard"
	"brimline/app/usage"
)

const (
	sessionsDir    = GuardDir + "/sessions"
	maxCheckpoints = 200
)

func (f Folder) checkpoint(dir string) document[guard.Checkpoint] {
	return document[guard.Checkpoint]{folder: f, name: filepath.Join(sessionsDir, dir, "checkpoint.json"), version: 1}
}

// SaveCheckpoint adds a step to its session's checkpoint for that project, and
// returns the whole. The oldest checkpoints make way for it.
func (f Folder) SaveCheckpoint(step guard.Checkpoint) (whole guard.Checkpoint, err error) {
	err = f.checkpoint(usage.ShortHash(step.Session + step.Project.ID)).update(func(c *guard.Checkpoint) {
		c.Advance(step)
		whole = *c
	})
	dirs := f.checkpointDirs()
	for _, dir := range dirs[min(len(dirs), maxCheckpoints):] {
		_ = os.RemoveAll(f.Path(sessionsDir, dir)) // the next save tries again
	}
	return whole, err
}

// Checkpoints returns up to limit checkpoints, newest first: those of the
// project with that id or, with "", of all. One that cannot be read is reported and left out.
func (f Folder) Checkpoints(project string, limit int) ([]guard.Checkpoint, error) {
	var found []guard.Checkpoint
	var faults []error
	for _, dir := range f.checkpointDirs() {
		if len(found) == limit {
			break
		}
		checkpoint, err := f.checkpoint(dir).load()
		faults = append(faults, err)
		if !checkpoint.UpdatedAt.IsZero() && (project == "" || checkpoint.Project.ID == project) {
			found = append(found, checkpoint)
		}
	}
	return found, errors.Join(faults...)
}

// checkpointDirs lists the sessions' folders, last written first.
func (f Folder) checkpointDirs() []string {
	var dirs []string
	written := map[string]time.Time{}
	entries, _ := os.ReadDir(f.Path(sessionsDir))
	for _, entry := range entries {
		if info, err := os.Stat(f.Path(f.checkpoint(entry.Name()).name)); err == nil {
			dirs, written[entry.Name()] = append(dirs, entry.Name()), info.ModTime()
		}
	}
	slices.SortFunc(dirs, func(a, b string) int { return written[b].Compare(written[a]) })
	return dirs
}
