package spend

import (
	"cmp"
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

// sessionSet joins the parts of each session.
type sessionSet map[sessionKey]*Session

// sessionKey keeps apart a session's use of another account or route.
type sessionKey struct {
	source, service, account, session string
	route                             Route
}

func (s Session) key() sessionKey {
	return sessionKey{source: s.Source, service: s.Service, account: s.Account, session: s.Session, route: s.Route}
}

func (s sessionSet) add(part Session) {
	key := part.key()
	whole := s[key]
	if whole == nil {
		whole = &Session{Label: part.Label, Started: part.Started}
		s[key] = whole
	}
	if cmp.Or(cmp.Compare(part.Last, whole.Last), cmp.Compare(part.Model, whole.Model)) > 0 {
		whole.Label = part.Label
		whole.Last = part.Last
	}
	whole.Recent = append(whole.Recent, part.Recent...)
	whole.Started = min(whole.Started, part.Started)
	whole.Accrue(part.Total)
}

// JoinSessions makes one session of the parts that each has in the lists.
func JoinSessions(lists ...[]Session) (sessions []Session) {
	set := sessionSet{}
	for _, list := range lists {
		for _, part := range list {
			set.add(part)
		}
	}
	for _, session := range set {
		sessions = append(sessions, *session)
	}
	return sessions
}

func newestFirst(a, b *Session) int {
	return cmp.Or(cmp.Compare(b.Last, a.Last), cmp.Compare(a.Session, b.Session))
}
