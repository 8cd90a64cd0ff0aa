package cache

import (
	"errors"
	"os"
	"path/filepath"
	"time"

	"brimline/app/guard"
)

// GuardDir is the subfolder to Watch for the guard's decisions, and HeldDir for the calls that wait.
const (
	GuardDir = "guard"
	HeldDir  = GuardDir + "/held"
)

// RoleGuardDaemon is the daemon that `guard arm` starts.
const RoleGuardDaemon Role = "guard-daemon"

// arming lies in the top folder, where a change wakes the engine.
func (f Folder) arming() document[guard.Arming] {
	return document[guard.Arming]{folder: f, name: "armed.json", version: 1}
}

func (f Folder) control() document[guard.Control] {
	return document[guard.Control]{folder: f, name: filepath.Join(GuardDir, "control.json"), version: 1}
}

func (f Folder) pauses() document[guard.Pauses] {
	return document[guard.Pauses]{folder: f, name: filepath.Join(GuardDir, "pauses.json"), version: 1}
}

// Arming reads which sessions are guarded. With a damaged file none is.
func (f Folder) Arming() (guard.Arming, error) { return f.arming().loadOrReset() }

// ChangeArming edits which sessions are guarded.
func (f Folder) ChangeArming(change func(*guard.Arming)) error { return f.arming().update(change) }

// ArmAll guards every session. It takes effect once some process runs the engine.
func (f Folder) ArmAll() error { return f.ChangeArming(func(a *guard.Arming) { a.ArmAll("") }) }

// DisarmAll turns the guard off, which frees every held call.
func (f Folder) DisarmAll(now time.Time) error {
	// A full disk must not keep agents held, and deleting the file needs no room.
	if err := f.ChangeArming((*guard.Arming).DisarmAll); errors.Is(err, ErrNewer) || (err != nil && os.Remove(f.Path(f.arming().name)) != nil) {
		return err
	}
	_ = f.pauses().update(func(p *guard.Pauses) { p.EndAll(now) }) // the record holds nobody
	return nil
}

// GuardControl reads the guard's last decisions.
func (f Folder) GuardControl() (guard.Control, error) { return f.control().loadOrReset() }

// SaveGuardControl replaces them. Only the holder of the writer's lock calls it.
func (f Folder) SaveGuardControl(c guard.Control) error { return f.control().save(c) }

// Pauses lists the guard's pauses, oldest first. The End of one that is running lies ahead.
func (f Folder) Pauses() ([]guard.Pause, error) {
	record, err := f.pauses().loadOrReset()
	return record.Pauses, err
}

// RecordPause adds a pause to the record, or updates it.
func (f Folder) RecordPause(pause guard.Pause) error {
	return f.pauses().update(func(p *guard.Pauses) { p.Record(pause) })
}

// GuardStamp changes whenever the arming or the decisions do. It costs far less than reading them.
type GuardStamp [2]struct{ modified, size int64 }

// GuardStamp returns the current stamp.
func (f Folder) GuardStamp() GuardStamp {
	var stamp GuardStamp
	for i, name := range []string{f.arming().name, f.control().name} {
		if info, err := os.Stat(f.Path(name)); err == nil {
			stamp[i].modified, stamp[i].size = info.ModTime().UnixNano(), info.Size()
		}
	}
	return stamp
}
