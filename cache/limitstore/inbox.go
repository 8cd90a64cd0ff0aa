package limitstore

import (
	"crypto/rand"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"brimline/app/provider"
	"brimline/app/usage"
	"brimline/cache"
)

// The inbox holds requests for a reading, and readings that needed no token.
const (
	refreshPrefix = "refresh-"
	sourcesPrefix = refreshPrefix + "sources-"
	passivePrefix = "sighting-"
)

func (s Store) inbox(prefix string) []string {
	var names []string
	entries, _ := os.ReadDir(s.dir.Path(cache.InboxDir))
	for _, entry := range entries {
		if strings.HasPrefix(entry.Name(), prefix) {
			names = append(names, filepath.Join(cache.InboxDir, entry.Name()))
		}
	}
	return names
}

// RequestRefresh asks the running engine for a reading, and returns the request's name.
func (s Store) RequestRefresh() (string, error) { return s.request(refreshPrefix) }

// RequestRefreshWithSources is RequestRefresh for a caller that will wait for slow sources too.
func (s Store) RequestRefreshWithSources() (string, error) { return s.request(sourcesPrefix) }

func (s Store) request(prefix string) (string, error) {
	request := filepath.Join(cache.InboxDir, prefix+rand.Text())
	return request, s.dir.WriteFile(request, nil)
}

// WaitsForSources reports whether a request came from RequestRefreshWithSources.
func (Store) WaitsForSources(request string) bool {
	return strings.HasPrefix(filepath.Base(request), sourcesPrefix)
}

// RefreshAnswered reports whether the engine has finished that request.
func (s Store) RefreshAnswered(request string) bool {
	_, err := os.Stat(s.dir.Path(request))
	return errors.Is(err, fs.ErrNotExist)
}

// RefreshRequests lists the requests that wait.
func (s Store) RefreshRequests() []string { return s.inbox(refreshPrefix) }

// AnswerRefresh ends requests by removing them.
func (s Store) AnswerRefresh(requests []string) {
	for _, request := range requests {
		_ = os.Remove(s.dir.Path(request)) // its sender may have withdrawn it
	}
}

func (s Store) passiveReading(name string) cache.Document[usage.PassiveReading] {
	return cache.Document[usage.PassiveReading]{Dir: s.dir, Name: name, Version: 1, Unsynced: true}
}

// LeavePassiveReading hands a token-free reading to the engine. It replaces the last
// one from the same sender, so the inbox stays small while no engine runs.
func (s Store) LeavePassiveReading(sender string, reading usage.PassiveReading) error {
	return s.passiveReading(filepath.Join(cache.InboxDir, passivePrefix+usage.ShortHash(sender)+".json")).Save(reading)
}

// PassiveReadings returns the waiting readings, and leaves them for the engine.
func (s Store) PassiveReadings() []usage.PassiveReading {
	var readings []usage.PassiveReading
	for _, name := range s.inbox(passivePrefix) {
		if reading, err := s.passiveReading(name).Load(); err == nil {
			readings = append(readings, reading)
		}
	}
	return readings
}

// TakePassiveReadings removes and returns the waiting readings, except those of a newer format.
func (s Store) TakePassiveReadings() []usage.PassiveReading {
	var readings []usage.PassiveReading
	for _, name := range s.inbox(passivePrefix) {
		if _, err := s.passiveReading(name).Load(); errors.Is(err, cache.ErrNewer) {
			continue
		}
		// Moved away first, so that a newer one which arrives meanwhile is not lost.
		taken := filepath.Join(cache.ScratchDir, filepath.Base(name))
		if s.dir.MakeDirs(cache.ScratchDir) != nil || os.Rename(s.dir.Path(name), s.dir.Path(taken)) != nil {
			continue
		}
		if reading, err := s.passiveReading(taken).Load(); err == nil {
			readings = append(readings, reading)
		}
		_ = os.Remove(s.dir.Path(taken)) // Tidy gets what is left
	}
	return readings
}

const (
	// markersDir has a file for each session, which holds a hash of its last reply's marker.
	markersDir = "statusline"
	// markerLife exceeds a week, so any figure that a forgotten session repeats is of a window that has reset.
	markerLife = 8 * 24 * time.Hour
)

// RecordStatusLine hands the limits to the engine if they come from a new
// reply. An idle session only repeats old ones, and then nothing is written.
func (s Store) RecordStatusLine(line provider.StatusLine, now time.Time) error {
	// Each session is a sender of its own, so that one which lags cannot replace another's higher figure.
	sender := line.Reading.Provider + "\x00" + line.Reading.Folder + "\x00" + line.Session
	file := cache.Document[replyMarker]{
		Dir:      s.dir,
		Name:     filepath.Join(markersDir, usage.ShortHash(sender)+".json"),
		Version:  1,
		Unsynced: true,
	}
	marker := usage.ShortHash(line.Marker)
	last, err := file.LoadOrReset()
	if err != nil || last.Marker == marker {
		return err
	}
	if last.Marker == "" {
		s.dir.RemoveOlderThan(markersDir, now.Add(-markerLife))
		s.dir.RemoveOlderThan(cache.InboxDir, now.Add(-markerLife))
	}
	line.Reading.Before = last.Limits
	if err := s.LeavePassiveReading(sender, line.Reading); err != nil {
		return err
	}
	return file.Save(replyMarker{Marker: marker, Limits: line.Reading.Plausible().Limits})
}

type replyMarker struct {
	Marker string        `json:"marker"`
	Limits []usage.Limit `json:"limits,omitempty"`
}
