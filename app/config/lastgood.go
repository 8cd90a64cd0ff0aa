package config

import (
	"sync"
	"time"

	"brimline/app/usage"
)

// saveGrace allows for an editor that moves config.json away while it saves. The
// defaults would drop accounts, and read tokens that the user has ruled out.
const saveGrace = 10 * time.Second

// LastGood keeps a running process on the last settings that could be used.
type LastGood struct {
	mu       sync.Mutex
	settings Settings
	known    bool
	seenAt   time.Time // when config.json was last found to exist
}

// Update takes the outcome of reading config.json, and returns the settings in
// force. ok is false until there have been good ones.
func (l *LastGood) Update(found Settings, err error, now time.Time) (settings Settings, ok bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if !found.Unwritten {
		l.seenAt = now
	}
	if err == nil && (!found.Unwritten || !l.known || usage.Age(l.seenAt, now) >= saveGrace) {
		l.settings, l.known = found, true
	}
	return l.settings, l.known
}
