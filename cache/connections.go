package cache

// Connections is what `connect` did, kept so that `disconnect` can undo exactly
// that. Agents' files hold secrets, so it has no copy of any.
type Connections struct {
	// Commands are the paths that were written, by which a renamed Brimline is recognised.
	Commands []string `json:"commands"`
	// Folders are the agents' folders that were connected, by agent.
	Folders map[string][]string `json:"folders"`
	// CreatedDirs did not exist before.
	CreatedDirs []string `json:"created_dirs"`
	// Files are keyed by their path, with links followed.
	Files map[string]ConnectedFile `json:"files"`
}

// ConnectedFile is one file that `connect` put something in.
type ConnectedFile struct {
	Created bool `json:"created,omitempty"`
	// Agents read the file; it is restored when the last of them is disconnected.
	Agents []string `json:"agents"`
	// Undo says, for each place that was changed, how to put it back.
	Undo map[string]string `json:"undo"`
}

func (f Folder) connections() document[Connections] {
	return document[Connections]{folder: f, name: "connections.json", version: 1}
}

// Connections reads the record. Without one, Brimline's entries are still known by their look.
func (f Folder) Connections() (Connections, error) { return f.connections().loadOrReset() }

// SaveConnections replaces the record. Call it inside Connecting.
func (f Folder) SaveConnections(c Connections) error { return f.connections().save(c) }

// Connecting runs do while no other process changes agents' files.
func (f Folder) Connecting(do func() error) error { return f.exclusively("connections", do) }
