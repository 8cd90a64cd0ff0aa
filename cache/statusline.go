package cache

import (
	"fmt"
	"os"
	"path/filepath"
	"time"

	"brimline/app/provider"
	"brimline/app/usage"
)

const (
	// markersDir has a file for each session, which holds a hash of its last reply's marker.
	markersDir = "statusline"
	// markerLife outlasts a weekly window, so what a forgotten session repeats has reset.
	markerLife = 8 * 24 * time.Hour
)

// RecordStatusLine hands the limits to the engine if they come from a new
// reply. An idle session only repeats old ones, and then nothing is written.
func (f Folder) RecordStatusLine(line provider.StatusLine, now time.Time) error {
	sender := line.Sighting.Provider + "\x00" + line.Sighting.Folder
	file := document[replyMarker]{folder: f, name: filepath.Join(markersDir, usage.ShortHash(sender+"\x00"+line.Session)+".json"), version: 1}
	marker := usage.ShortHash(line.Marker)
	last, err := file.loadOrReset()
	if err != nil || last.Marker == marker {
		return err
	}
	if last.Marker == "" {
		if err := f.makeDirs(markersDir); err != nil {
			return err
		}
		f.removeOlderThan(markersDir, now.Add(-markerLife))
	}
	if err := f.LeaveSighting(sender, line.Sighting); err != nil {
		return err
	}
	// A torn marker only makes one reply count twice, so it is not worth a sync.
	return os.WriteFile(f.Path(file.name), fmt.Appendf(nil, `{"version":%d,"marker":%q}`, file.version, marker), fileMode)
}

type replyMarker struct {
	Marker string `json:"marker"`
}
