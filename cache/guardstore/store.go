// Package guardstore stores the guard's arming, decisions, pauses, runs, checkpoints and held calls.
package guardstore

import (
	"errors"
	"os"
	"path/filepath"
	"time"

	"brimline/app/guard"
	"brimline/cache"
	"brimline/cache/settingsstore"
)

// Store reads and writes those files.
type Store struct{ dir cache.Dir }

// New returns the store in Brimline's folder.
func New(dir cache.Dir) Store { return Store{dir: dir} }

// Dir is the subfolder to Watch for the guard's decisions, and HeldDir for the calls that wait.
const (
	Dir     = "guard"
	HeldDir = Dir + "/held"
)

// armed.json lies in the top folder, which the engine watches.
func (s Store) arming() cache.Document[guard.Arming] {
	return cache.Document[guard.Arming]{Dir: s.dir, Name: "armed.json", Version: 1}
}

func (s Store) control() cache.Document[guard.Control] {
	return cache.Document[guard.Control]{Dir: s.dir, Name: filepath.Join(Dir, "control.json"), Version: 1}
}

func (s Store) pauses() cache.Document[guard.Pauses] {
	return cache.Document[guard.Pauses]{Dir: s.dir, Name: filepath.Join(Dir, "pauses.json"), Version: 1}
}

// Arming reads which sessions are guarded. With a damaged file none is, and the result says so.
func (s Store) Arming() (guard.Arming, error) {
	arming, err := s.arming().Load()
	if errors.Is(err, cache.ErrDamaged) {
		return guard.Arming{DamagedAt: s.markedAt("", s.arming().Name).UTC()}, nil
	}
	s.markLost(arming.Jobs)
	return arming, err
}

// ChangeArming edits which sessions are guarded.
func (s Store) ChangeArming(change func(*guard.Arming)) error {
	return s.arming().Update(func(arming *guard.Arming) {
		// Update starts afresh from a damaged file. Note the damage, or a hook's or a run's own write would hide it.
		stored, _ := s.Arming()
		arming.DamagedAt = stored.DamagedAt
		s.markLost(arming.Jobs)
		change(arming)
	})
}

// DisarmAll turns the guard off, which frees every held call.
func (s Store) DisarmAll(now time.Time) error {
	// A full disk must not keep agents held, and deleting the file needs no room.
	err := s.ChangeArming((*guard.Arming).DisarmAll)
	if errors.Is(err, cache.ErrNewer) || (err != nil && os.Remove(s.dir.Path(s.arming().Name)) != nil) {
		return err
	}
	// The record of pauses is only history, so a failure here keeps nobody held.
	_ = s.pauses().Update(func(p *guard.Pauses) { p.EndAll(now) })
	return nil
}

// GuardControl reads the guard's last decisions.
func (s Store) GuardControl() (guard.Control, error) {
	control, err := s.control().LoadOrReset()
	s.upgradeControl(control)
	return control, err
}

// SaveGuardControl replaces the decisions. Only the holder of the writer's lock calls it.
func (s Store) SaveGuardControl(c guard.Control) error { return s.control().Save(c) }

// Pauses lists the guard's pauses, oldest first. The End of one that is running lies ahead.
func (s Store) Pauses() ([]guard.Pause, error) {
	record, err := s.pauses().LoadOrReset()
	upgradePauses(record.Pauses)
	return record.Pauses, err
}

// RecordPause adds a pause to the record, or updates it.
func (s Store) RecordPause(pause guard.Pause) error {
	return s.pauses().Update(func(p *guard.Pauses) { p.Record(pause) })
}

// GuardStamp changes whenever the arming, the decisions or the settings do, or a person types in the
// session. It costs far less than reading them.
type GuardStamp [4]struct{ modified, size int64 }

// GuardStamp returns the current stamp.
func (s Store) GuardStamp(session string) GuardStamp {
	var stamp GuardStamp
	names := []string{s.arming().Name, s.control().Name, settingsstore.File, filepath.Join(typedDir, session)}
	for i, name := range names {
		if info, err := os.Stat(s.dir.Path(name)); err == nil {
			stamp[i].modified = info.ModTime().UnixNano()
			stamp[i].size = info.Size()
		}
	}
	return stamp
}
