package cache

import (
	"crypto/rand"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"

	"brimline/app/guard"
	"brimline/app/host"
	"brimline/app/usage"
)

const (
	ranDir  = GuardDir + "/ran"
	toldDir = GuardDir + "/told"
	// ranPrecision spares most hook calls a write.
	ranPrecision = 10 * time.Second
	// heldGrace outlasts the instant between writing a marker and locking it.
	heldGrace = time.Minute
)

// NoteHookRan records the time in an empty file's date. It never creates Brimline's folder.
func (f Folder) NoteHookRan(provider string, now time.Time) {
	if usage.Age(f.HookRanAt(provider), now) < ranPrecision {
		return
	}
	if host.Exists(f.dir) && f.makeDirs(ranDir) == nil {
		// A hook that may not write still does its work.
		_ = os.WriteFile(f.Path(ranDir, provider), nil, fileMode)
		_ = os.Chtimes(f.Path(ranDir, provider), now, now)
	}
}

// HookRanAt is when a hook of the provider's agent last ran, or zero.
func (f Folder) HookRanAt(provider string) time.Time {
	info, err := os.Stat(f.Path(ranDir, provider))
	if err != nil {
		return time.Time{}
	}
	return info.ModTime()
}

// MarkOnce is true for one caller per topic. It is false when that cannot
// be recorded, because a message on every tool call is worse than none.
func (f Folder) MarkOnce(topic string, now time.Time) bool {
	path := f.Path(toldDir, usage.ShortHash(topic))
	if host.Exists(path) || f.makeDirs(toldDir) != nil {
		return false
	}
	f.removeOlderThan(toldDir, now.Add(-guard.HookTimeout))
	file, err := os.OpenFile(path, os.O_CREATE|os.O_EXCL|os.O_WRONLY, fileMode)
	return err == nil && file.Close() == nil
}

func (f Folder) held(name string) document[guard.Held] {
	return document[guard.Held]{folder: f, name: filepath.Join(HeldDir, name), version: 1}
}

// MarkHeld lists a call as held until release is called. The marker is locked,
// so that it stops counting when its process is killed.
func (f Folder) MarkHeld(call guard.Held) (release func()) {
	markers, _ := os.ReadDir(f.Path(HeldDir))
	for _, marker := range markers {
		if info, err := marker.Info(); err == nil && usage.Age(info.ModTime(), call.Since) > heldGrace && !f.stillHeld(marker.Name()) {
			_ = os.Remove(f.Path(HeldDir, marker.Name())) // the next hold tries again
		}
	}
	marker := f.held(rand.Text() + ".json")
	lock := flock.New(f.Path(marker.name), flock.SetFlag(os.O_RDONLY))
	if marker.save(call) == nil {
		_ = lock.Lock() // the call is held even if it cannot be listed
	}
	return func() {
		_ = os.Remove(lock.Path())
		_ = lock.Close()
	}
}

func (f Folder) stillHeld(name string) bool { return locked(f.Path(HeldDir, name)) }

// HeldCalls lists the tool calls that are waiting now.
func (f Folder) HeldCalls() []guard.Held {
	var calls []guard.Held
	markers, _ := os.ReadDir(f.Path(HeldDir))
	for _, marker := range markers {
		if call, err := f.held(marker.Name()).load(); err == nil && f.stillHeld(marker.Name()) {
			calls = append(calls, call)
		}
	}
	return calls
}
