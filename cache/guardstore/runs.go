package guardstore

import (
	"crypto/rand"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/gofrs/flock"

	"brimline/app/guard/job"
	"brimline/app/text"
	"brimline/app/usage"
	"brimline/cache"
)

const (
	runningDir = Dir + "/running"
	// stopSize is the room that a run's lock file sets aside for a job.Stop, so that one fits on a full disk.
	stopSize = 400
)

func runningFile(id string) string { return filepath.Join(runningDir, filepath.Base(id)) }

// MarkRunning gives a run its id, and a lock that shows that its process lives.
func (s Store) MarkRunning() (id string, unlock func(), err error) {
	if err := s.dir.MakeDirs(runningDir); err != nil {
		return "", nil, err
	}
	id = rand.Text()
	lock := flock.New(s.dir.Path(runningFile(id)), flock.SetPermissions(cache.FileMode))
	if err := lock.Lock(); err != nil {
		return "", nil, fmt.Errorf("locking %s: %w", lock.Path(), err)
	}
	s.NoteStop(id, job.Stop{})
	return id, func() { _ = lock.Close() }, nil
}

// Running reports whether a run's own process lives.
func (s Store) Running(id string) bool { return cache.Locked(s.dir.Path(runningFile(id))) }

// ForgetRunning removes a run's lock file, once its record has all that the file says.
func (s Store) ForgetRunning(id string) { _ = os.Remove(s.dir.Path(runningFile(id))) }

// NoteStop tells a run why a hook has ended its agent's turn. The turn ends even if this fails.
func (s Store) NoteStop(id string, stop job.Stop) {
	file, err := os.OpenFile(s.dir.Path(runningFile(id)), os.O_WRONLY, 0)
	if err != nil {
		return
	}
	note := fmt.Sprintf("%s %s%*s", stop.Outcome, stop.Reason, stopSize, "")
	_, _ = file.WriteString(note[:stopSize])
	_ = file.Close()
}

// Stop reads what NoteStop wrote last.
func (s Store) Stop(id string) job.Stop {
	note, _ := s.dir.ReadFile(runningFile(id), stopSize) // A missing file notes no stop.
	outcome, reason, _ := strings.Cut(string(note), " ")
	return job.Stop{Outcome: job.Outcome(outcome), Reason: text.Printable(reason, stopSize)}
}

// markLost marks the runs whose process and agents are gone, which ends their claims.
func (s Store) markLost(jobs map[string]job.Job) {
	for id, j := range jobs {
		j.Lost = j.Run && j.Ended.IsZero() && !s.Running(id) && !j.AgentAlive()
		jobs[id] = j
	}
}

// NoteEnded stops counting a session's own agent as at work. Otherwise a loop of short runs would look like a fleet.
func (s Store) NoteEnded(account, sessionKey string) {
	_ = os.Remove(s.dir.Path(workingDir, usage.ShortHash(account)+filepath.Base(sessionKey))) // It lapses anyway.
}

func (s Store) history() cache.Document[job.History] {
	return cache.Document[job.History]{Dir: s.dir, Name: filepath.Join(Dir, "runs.json"), Version: 1}
}

// Runs lists the records of runs, oldest first.
func (s Store) Runs() ([]job.Record, error) {
	history, err := s.history().LoadOrReset()
	history.Upgrade()
	return history.Records, err
}

// ChangeRuns edits the records of runs.
func (s Store) ChangeRuns(change func(*job.History)) error {
	return s.history().Update(func(history *job.History) {
		history.Upgrade()
		change(history)
	})
}
