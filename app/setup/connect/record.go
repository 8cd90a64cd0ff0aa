package connect

import (
	"time"

	"brimline/cache"
)

// lockName is the lock under which agents' files and the record are changed.
const lockName = "connections"

// Record is what `connect` did, kept so that `disconnect` can undo exactly
// that. Agents' files hold secrets, so it has no copy of any.
type Record struct {
	// Commands are the paths that were written, by which a renamed Brimline is recognised.
	Commands []string `json:"commands"`
	// Folders are the agents' folders that were connected, by agent.
	Folders map[string][]string `json:"folders"`
	// CreatedDirs did not exist before.
	CreatedDirs []string `json:"created_dirs"`
	// Files are keyed by their path, with links followed.
	Files map[string]ConnectedFile `json:"files"`
	// Restarts are the agents whose open sessions may not have seen a change yet, by agent.
	Restarts map[string]*Restart `json:"restarts,omitempty"`
}

// Restart says that sessions opened before a time lack what `connect` added then.
type Restart struct {
	Since time.Time `json:"since"`
	// ForHooks means that the guard's hooks were asked for, so a run of one shows a new session.
	ForHooks bool `json:"for_hooks,omitempty"`
}

// ConnectedFile is one file that `connect` put something in.
type ConnectedFile struct {
	Created bool `json:"created,omitempty"`
	// Agents read the file; it is restored when the last of them is disconnected.
	Agents []string `json:"agents"`
	// Undo says, for each place that was changed, how to put it back.
	Undo map[string]string `json:"undo"`
}

// RecordFile is connections.json. Without it, Brimline's entries are recognised by their commands.
func RecordFile(dir cache.Dir) cache.Document[Record] {
	return cache.Document[Record]{Dir: dir, Name: "connections.json", Version: 1}
}
