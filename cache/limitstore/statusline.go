package limitstore

import (
	"path/filepath"
	"time"

	"brimline/app/provider"
	"brimline/app/usage"
	"brimline/cache"
)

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
	file := cache.Document[replyMarker]{Dir: s.dir, Name: filepath.Join(markersDir, usage.ShortHash(sender)+".json"), Version: 1, Unsynced: true}
	marker := usage.ShortHash(line.Marker)
	last, err := file.LoadOrReset()
	if err != nil || last.Marker == marker {
		return err
	}
	if last.Marker == "" {
		s.dir.RemoveOlderThan(markersDir, now.Add(-markerLife))
		s.dir.RemoveOlderThan(cache.InboxDir, now.Add(-markerLife))
	}
	if err := s.LeavePassiveReading(sender, line.Reading); err != nil {
		return err
	}
	return file.Save(replyMarker{Marker: marker})
}

type replyMarker struct {
	Marker string `json:"marker"`
}
