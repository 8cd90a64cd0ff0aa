package spend

import "brimline/app/usage"

// SessionTitle is what a person knows a session by. Either field may be empty. A title can quote a prompt, so it is
// read from the agent's own files each time that it is shown, and is never stored, exported or put in JSON.
type SessionTitle struct {
	Title  string `json:"-"`
	Branch string `json:"-"`
}

// Titler is implemented by a provider whose tool names its sessions.
type Titler interface {
	// SessionTitles gives the titles of the wanted sessions of one account folder, by session id.
	// It leaves out what it cannot read.
	SessionTitles(folder usage.Folder, wanted func(id string) bool) map[string]SessionTitle
}
