package guardstore

import (
	"os"
	"path/filepath"
	"time"

	"brimline/app/guard"
	"brimline/app/host"
	"brimline/app/usage"
)

// Each folder has an empty file for a session, named by its key. The file's date is the record.
const (
	calledDir = Dir + "/called"
	typedDir  = Dir + "/typed"
	// calledPrecision spares most calls a write.
	calledPrecision = time.Hour
)

// NoteCalled records that a session's hooks work.
func (s Store) NoteCalled(session string, now time.Time) {
	if usage.Age(s.markedAt(calledDir, session), now) >= calledPrecision {
		s.mark(calledDir, session, now, 2*guard.HookTimeout)
	}
}

// HookCalled reports whether a session has called a hook.
func (s Store) HookCalled(session string) bool { return !s.markedAt(calledDir, session).IsZero() }

// NoteTyped records that a person has typed a prompt in a session.
func (s Store) NoteTyped(session string, now time.Time) {
	s.mark(typedDir, session, now, guard.TypedFor)
}

// TypedAt is when a person last typed a prompt in a session, or zero.
func (s Store) TypedAt(session string) time.Time {
	if session == "" {
		return time.Time{}
	}
	return s.markedAt(typedDir, session)
}

// mark dates a session's file, and removes those older than keep. It never creates Brimline's folder.
func (s Store) mark(dir, session string, now time.Time, keep time.Duration) {
	if host.Exists(s.dir.Path()) && s.dir.MakeDirs(dir) == nil {
		s.dir.RemoveOlderThan(dir, now.Add(-keep))
		touch(s.dir.Path(dir, filepath.Base(session)), now)
	}
}

func (s Store) markedAt(dir, name string) time.Time {
	info, err := os.Stat(s.dir.Path(dir, filepath.Base(name)))
	if err != nil {
		return time.Time{}
	}
	return info.ModTime()
}
