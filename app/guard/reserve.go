package guard

import (
	"time"

	"brimline/app/config"
	"brimline/app/text"
	"brimline/app/usage"
)

// warnBand is how far under a reserve agents are warned.
const warnBand = 5

// ReserveKind says where a reserve was set.
type ReserveKind string

// The kinds of reserve.
const (
	// ReserveStanding is an account's own, from the settings.
	ReserveStanding ReserveKind = "standing"
	// ReserveArmed is the one that the guard was armed with.
	ReserveArmed ReserveKind = "armed"
)

// Reserve is what guarded work leaves unused on every account, in percent.
type Reserve struct {
	// Keep applies to the 5-hour window that is running at the time At, or to every such window if At is zero.
	Keep     float64   `json:"keep,omitempty"`
	At       time.Time `json:"at,omitzero"`
	KeepWeek float64   `json:"keep_week,omitempty"`
	// Session is the SessionKey of the session that set it, or "".
	Session string `json:"session,omitempty"`
}

// AsOf returns the reserve in force now. Once At has passed, the points that Keep saved are free to use.
func (r Reserve) AsOf(now time.Time) Reserve {
	if !r.At.IsZero() && !now.Before(r.At) {
		r.Keep = 0
		r.At = time.Time{}
	}
	return r
}

// share is what one reserve keeps of one window. until is set if it lapses before the window does.
type share struct {
	kind   ReserveKind
	points float64
	until  time.Time
}

// shares lists the reserves that apply to the window that ends at endsAt, with the larger one last.
func (r Reserve) shares(account usage.NamedAccount, limit usage.Limit, endsAt time.Time) (shares []share) {
	standing := share{kind: ReserveStanding}
	armed := share{kind: ReserveArmed}
	if limit.Window() == usage.WindowWeek {
		standing.points = account.KeepWeek
		armed.points = r.KeepWeek
	}
	if limit.Window() == usage.WindowSession {
		standing.points = account.Keep
		startsAt := endsAt.Add(-limit.Length())
		if r.At.IsZero() || (endsAt.After(r.At) && !startsAt.After(r.At)) {
			armed.points = r.Keep
			armed.until = r.At
		}
	}
	if standing.points > 0 {
		shares = append(shares, standing)
	}
	if armed.points > standing.points {
		shares = append(shares, armed)
	}
	return shares
}

// rules are those that an account's window is judged by: the usual one first, and then one for each reserve.
func (r Reserve) rules(account usage.NamedAccount, limit usage.Limit, endsAt time.Time, s config.Guard) []rule {
	usual := ruleFor(limit, s)
	rules := []rule{usual}
	for _, kept := range r.shares(account, limit, endsAt) {
		rules = append(rules, usual.forReserve(kept))
	}
	return rules
}

// Words is "50% of the 5-hour window at 08:00 and 30% of the week", or "" for no reserve.
func (r Reserve) Words(now time.Time) string {
	var window, week string
	r = r.AsOf(now)
	switch {
	case r.Keep > 0 && r.At.IsZero():
		window = text.Percent(r.Keep) + " of each 5-hour window"
	case r.Keep > 0:
		window = text.Percent(r.Keep) + " of the 5-hour window at " + text.Clock(r.At, now)
	}
	if r.KeepWeek > 0 {
		week = text.Percent(r.KeepWeek) + " of the week"
	}
	return text.Join(" and ", window, week)
}

// forReserve derives a reserve's rule from the usual one. It applies even to a limit that the settings leave out.
func (r rule) forReserve(kept share) rule {
	r.enabled = true
	r.withinHours = nil
	r.kept = kept
	r.pause = 100 - kept.points
	r.warn = max(r.pause-warnBand, r.pause/2)
	r.far = min(r.far*r.pause/100, r.warn)
	return r
}
