package guardstore

import (
	"crypto/rand"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/gofrs/flock"

	"brimline/app/guard"
	"brimline/app/host"
	"brimline/app/usage"
	"brimline/cache"
)

const (
	ranDir     = Dir + "/ran"
	workingDir = Dir + "/working"
	toldDir    = Dir + "/told"
	// ranPrecision is how often a hook's run is recorded, so that most calls write nothing.
	ranPrecision = 10 * time.Second
	// workingLife is longer than any request that the guard allows for.
	workingLife = 15 * time.Minute
	// heldGrace keeps a marker that is written but not yet locked from being taken for abandoned.
	heldGrace = time.Minute
)

// NoteHookRan records the time in an empty file's date. It never creates Brimline's folder.
func (s Store) NoteHookRan(provider string, now time.Time) {
	if usage.Age(s.HookRanAt(provider), now) < ranPrecision {
		return
	}
	if host.Exists(s.dir.Path()) && s.dir.MakeDirs(ranDir) == nil {
		touch(s.dir.Path(ranDir, provider), now)
	}
}

// touch dates an empty file. A hook that may not write still does its work.
func touch(path string, now time.Time) {
	if os.Chtimes(path, now, now) != nil {
		_ = os.WriteFile(path, nil, cache.FileMode)
		_ = os.Chtimes(path, now, now)
	}
}

// NoteWorking records that one agent of an account has called a hook. agent is any text that tells it from the others.
func (s Store) NoteWorking(account, agent string, now time.Time) {
	if s.dir.MakeDirs(workingDir) == nil {
		touch(s.dir.Path(workingDir, usage.ShortHash(account)+usage.ShortHash(agent)), now)
	}
}

// AgentsAtWork counts an account's agents that have called a hook since that time, and forgets those long gone.
func (s Store) AgentsAtWork(account string, since time.Time) (count int) {
	markers, _ := os.ReadDir(s.dir.Path(workingDir))
	prefix := usage.ShortHash(account)
	for _, marker := range markers {
		info, err := marker.Info()
		switch {
		case err != nil:
		case usage.Age(info.ModTime(), since) > workingLife:
			_ = os.Remove(s.dir.Path(workingDir, marker.Name())) // the next count tries again
		case strings.HasPrefix(marker.Name(), prefix) && info.ModTime().After(since):
			count++
		}
	}
	return count
}

// HookRanAt is when a hook of the provider's agent last ran, or zero.
func (s Store) HookRanAt(provider string) time.Time { return s.markedAt(ranDir, provider) }

// MarkOnce is true for one caller per topic. It is false when that cannot
// be recorded, because a message on every tool call is worse than none.
func (s Store) MarkOnce(topic string, now time.Time) bool {
	path := s.dir.Path(toldDir, usage.ShortHash(topic))
	if host.Exists(path) || s.dir.MakeDirs(toldDir) != nil {
		return false
	}
	s.dir.RemoveOlderThan(toldDir, now.Add(-guard.HookTimeout))
	file, err := os.OpenFile(path, os.O_CREATE|os.O_EXCL|os.O_WRONLY, cache.FileMode)
	return err == nil && file.Close() == nil
}

func (s Store) held(name string) cache.Document[guard.Held] {
	return cache.Document[guard.Held]{Dir: s.dir, Name: filepath.Join(HeldDir, name), Version: 1}
}

// MarkHeld lists a call as held until release is called. The marker is locked,
// so that it stops counting when its process is killed.
func (s Store) MarkHeld(call guard.Held) (release func()) {
	markers, _ := os.ReadDir(s.dir.Path(HeldDir))
	for _, marker := range markers {
		if info, err := marker.Info(); err == nil && usage.Age(info.ModTime(), call.Since) > heldGrace &&
			!s.stillHeld(marker.Name()) {
			_ = os.Remove(s.dir.Path(HeldDir, marker.Name())) // the next hold tries again
		}
	}
	marker := s.held(rand.Text() + ".json")
	lock := flock.New(s.dir.Path(marker.Name), flock.SetFlag(os.O_RDONLY))
	if marker.Save(call) == nil {
		_ = lock.Lock() // the call is held even if it cannot be listed
	}
	return func() {
		_ = os.Remove(lock.Path())
		_ = lock.Close()
	}
}

func (s Store) stillHeld(name string) bool { return cache.Locked(s.dir.Path(HeldDir, name)) }

// HeldCalls lists the tool calls that are waiting now.
func (s Store) HeldCalls() []guard.Held {
	var calls []guard.Held
	markers, _ := os.ReadDir(s.dir.Path(HeldDir))
	for _, marker := range markers {
		if call, err := s.held(marker.Name()).Load(); err == nil && s.stillHeld(marker.Name()) {
			calls = append(calls, call)
		}
	}
	return calls
}
