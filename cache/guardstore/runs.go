package guardstore

import (
	"crypto/rand"
	"fmt"
	"maps"
	"os"
	"path/filepath"

	"github.com/gofrs/flock"

	"brimline/app/guard"
	"brimline/app/usage"
	"brimline/cache"
)

const runningDir = Dir + "/running"

// MarkRunning gives a run its id, and a lock that shows that its process lives.
func (s Store) MarkRunning() (id string, release func(), err error) {
	if err := s.dir.MakeDirs(runningDir); err != nil {
		return "", nil, err
	}
	id = rand.Text()
	lock := flock.New(s.dir.Path(runningDir, id), flock.SetPermissions(cache.FileMode))
	if err := lock.Lock(); err != nil {
		return "", nil, fmt.Errorf("locking %s: %w", lock.Path(), err)
	}
	return id, func() {
		_ = os.Remove(lock.Path())
		_ = lock.Close()
	}, nil
}

// dropKilled forgets the runs whose process is gone, and with them their claims. It returns their lock files.
func (s Store) dropKilled(arming *guard.Arming) (locks []string) {
	maps.DeleteFunc(arming.Jobs, func(id string, job guard.Job) bool {
		lock := s.dir.Path(runningDir, filepath.Base(id))
		killed := job.Run && job.Ended.IsZero() && !cache.Locked(lock)
		if killed {
			locks = append(locks, lock)
		}
		return killed
	})
	return locks
}

// NoteEnded stops counting a session's own agent as at work. Otherwise a loop of short runs would look like a fleet.
func (s Store) NoteEnded(account, sessionKey string) {
	_ = os.Remove(s.dir.Path(workingDir, usage.ShortHash(account)+filepath.Base(sessionKey))) // it lapses by itself too
}

func (s Store) runs() cache.Document[guard.Runs] {
	return cache.Document[guard.Runs]{Dir: s.dir, Name: filepath.Join(Dir, "runs.json"), Version: 1}
}

// Runs lists the finished runs, oldest first.
func (s Store) Runs() ([]guard.Run, error) {
	record, err := s.runs().LoadOrReset()
	return record.Runs, err
}

// RecordRun adds a finished run.
func (s Store) RecordRun(run guard.Run) error {
	return s.runs().Update(func(r *guard.Runs) { r.Record(run) })
}
