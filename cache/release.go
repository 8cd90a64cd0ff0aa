package cache

import "time"

// ReleaseCheck is what GitHub last said about Brimline's newest release.
type ReleaseCheck struct {
	AskedAt time.Time `json:"asked_at"`
	Latest  string    `json:"latest"` // "" if it has never answered
}

// UpdateReleaseCheck changes the record while no other process can.
func (f Folder) UpdateReleaseCheck(change func(*ReleaseCheck)) error {
	return document[ReleaseCheck]{folder: f, name: "release.json", version: 1}.update(change)
}
