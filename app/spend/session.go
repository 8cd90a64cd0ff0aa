package spend

import (
	"cmp"
	"hash/maphash"
	"maps"
	"slices"
	"time"
)

const (
	// BurnWindow is the stretch of time that a session's burn rate is taken over.
	BurnWindow   = time.Hour
	activeWindow = 5 * time.Hour
)

// ActiveSince is the time from which a session counts as active: today, or the last five hours.
func ActiveSince(now time.Time) int64 {
	return min(DayOf(now).Start(now.Location()).UnixMilli(), now.Add(-activeWindow).UnixMilli())
}

// Session is a conversation with its subagents. Its label is that of its latest reply.
type Session struct {
	Label
	Total
	Started int64    `json:"started"` // Unix milliseconds
	Last    int64    `json:"last"`
	Recent  []Charge `json:"recent,omitempty"` // its replies within BurnWindow
}

// Charge is the value of one reply.
type Charge struct {
	At  int64   `json:"at"`
	USD float64 `json:"usd"`
}

// quietPart is one day's total of an inactive session, kept in case the session is resumed.
type quietPart struct {
	key     uint64
	started int64
	total   Total
}

// sessionSet joins the parts of each session. Use of another account or route stays apart.
type sessionSet map[uint64]*Session

func (s Session) key() uint64 {
	return maphash.Comparable(memorySeed, [...]string{s.Source, string(s.Route), s.Service, s.Account, s.Session})
}

func (s sessionSet) add(part Session) {
	key := part.key()
	whole := s[key]
	if whole == nil {
		whole = &Session{Started: part.Started}
		s[key] = whole
	}
	if cmp.Or(cmp.Compare(part.Last, whole.Last), cmp.Compare(part.Model, whole.Model)) > 0 {
		whole.Label = part.Label
		whole.Last = part.Last
	}
	whole.Recent = append(whole.Recent, part.Recent...)
	whole.join(part.Total, part.Started)
}

func (s *Session) join(total Total, started int64) {
	s.Add(total)
	s.Started = min(s.Started, started)
}

func (s sessionSet) split(activeSince int64) (active []Session, quiet []quietPart) {
	for key, session := range s {
		if session.Last >= activeSince {
			active = append(active, *session)
		} else {
			quiet = append(quiet, quietPart{key: key, started: session.Started, total: session.Total})
		}
	}
	return active, slices.Clone(quiet)
}

// activeSessions joins the parts of the sessions that were active when their day was digested, newest first.
func activeSessions(digests []Digest) []Session {
	set := sessionSet{}
	for _, digest := range digests {
		for _, part := range digest.Active {
			set.add(part)
		}
	}
	// A month can have tens of thousands of quiet parts. This filter spares nearly all of them the map.
	var mayBeActive [1 << 15]bool
	for key := range set {
		mayBeActive[key%uint64(len(mayBeActive))] = true
	}
	for _, digest := range digests {
		for i := range digest.Quiet {
			part := &digest.Quiet[i]
			if mayBeActive[part.key%uint64(len(mayBeActive))] && set[part.key] != nil {
				set[part.key].join(part.total, part.started)
			}
		}
	}
	sessions := slices.Grow([]Session(nil), len(set))
	for _, session := range slices.SortedFunc(maps.Values(set), newestFirst) {
		sessions = append(sessions, *session)
	}
	return sessions
}

func newestFirst(a, b *Session) int {
	return cmp.Or(cmp.Compare(b.Last, a.Last), cmp.Compare(a.Session, b.Session))
}
