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
	inboxDir      = "inbox"
	refreshPrefix = "refresh-"
	passivePrefix = "sighting-"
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

func (f Folder) passiveReading(name string) document[usage.PassiveReading] {
	return document[usage.PassiveReading]{folder: f, name: name, version: 1, fleeting: true}
}

// LeavePassiveReading hands a token-free reading to the engine. It replaces the last
// one from the same sender, so the inbox stays small while no engine runs.
func (f Folder) LeavePassiveReading(sender string, s usage.PassiveReading) error {
	return f.passiveReading(filepath.Join(inboxDir, passivePrefix+usage.ShortHash(sender)+".json")).save(s)
}

// PassiveReadings returns the waiting sightings, and leaves them for the engine.
func (f Folder) PassiveReadings() []usage.PassiveReading {
	var readings []usage.PassiveReading
	for _, name := range f.inbox(passivePrefix) {
		if reading, err := f.passiveReading(name).load(); err == nil {
			readings = append(readings, reading)
		}
	}
	return readings
}

// TakePassiveReadings removes and returns the waiting sightings, but for those of a newer version.
func (f Folder) TakePassiveReadings() []usage.PassiveReading {
	var readings []usage.PassiveReading
	for _, name := range f.inbox(passivePrefix) {
		if _, err := f.passiveReading(name).load(); errors.Is(err, ErrNewer) {
			continue
		}
		// Moved away first, so that a newer one which arrives meanwhile is not lost.
		taken := filepath.Join(scratchDir, filepath.Base(name))
		if f.makeDirs(scratchDir) != nil || os.Rename(f.Path(name), f.Path(taken)) != nil {
			continue
		}
		if reading, err := f.passiveReading(taken).load(); err == nil {
			readings = append(readings, reading)
		}
		_ = os.Remove(f.Path(taken)) // Tidy gets what is left
	}
	return readings
}
