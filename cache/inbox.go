package cache

import (
	"crypto/rand"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"brimline/app/usage"
)

// The inbox is how other processes reach the one that takes readings.
const (
	inboxDir       = "inbox"
	refreshPrefix  = "refresh-"
	sightingPrefix = "sighting-"
)

func (f Folder) inbox(prefix string) []string {
	var names []string
	entries, _ := os.ReadDir(f.Path(inboxDir))
	for _, entry := range entries {
		if strings.HasPrefix(entry.Name(), prefix) {
			names = append(names, filepath.Join(inboxDir, entry.Name()))
		}
	}
	return names
}

// RequestRefresh asks the running engine for a reading, and returns the request's name.
func (f Folder) RequestRefresh() (string, error) {
	request := filepath.Join(inboxDir, refreshPrefix+rand.Text())
	return request, f.writeFile(request, nil)
}

// RefreshAnswered reports whether the engine has finished that request.
func (f Folder) RefreshAnswered(request string) bool {
	_, err := os.Stat(f.Path(request))
	return errors.Is(err, fs.ErrNotExist)
}

// RefreshRequests lists the requests that wait.
func (f Folder) RefreshRequests() []string { return f.inbox(refreshPrefix) }

// AnswerRefresh ends requests by removing them.
func (f Folder) AnswerRefresh(requests []string) {
	for _, request := range requests {
		_ = os.Remove(f.Path(request)) // its sender may have withdrawn it
	}
}

func (f Folder) sighting(name string) document[usage.Sighting] {
	return document[usage.Sighting]{folder: f, name: name, version: 1, fleeting: true}
}

// LeaveSighting hands a token-free reading to the engine. It replaces the last
// one from the same sender, so the inbox stays small while no engine runs.
func (f Folder) LeaveSighting(sender string, s usage.Sighting) error {
	return f.sighting(filepath.Join(inboxDir, sightingPrefix+usage.ShortHash(sender)+".json")).save(s)
}

// Sightings returns the waiting sightings, and leaves them for the engine.
func (f Folder) Sightings() []usage.Sighting {
	var sightings []usage.Sighting
	for _, name := range f.inbox(sightingPrefix) {
		if sighting, err := f.sighting(name).load(); err == nil {
			sightings = append(sightings, sighting)
		}
	}
	return sightings
}

// TakeSightings removes and returns the waiting sightings, but for those of a newer version.
func (f Folder) TakeSightings() []usage.Sighting {
	var sightings []usage.Sighting
	for _, name := range f.inbox(sightingPrefix) {
		if _, err := f.sighting(name).load(); errors.Is(err, ErrNewer) {
			continue
		}
		// Moved away first, so that a newer one which arrives meanwhile is not lost.
		taken := filepath.Join(scratchDir, filepath.Base(name))
		if f.makeDirs(scratchDir) != nil || os.Rename(f.Path(name), f.Path(taken)) != nil {
			continue
		}
		if sighting, err := f.sighting(taken).load(); err == nil {
			sightings = append(sightings, sighting)
		}
		_ = os.Remove(f.Path(taken)) // Tidy gets what is left
	}
	return sightings
}
