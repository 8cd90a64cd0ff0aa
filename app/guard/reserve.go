package guard

import (
	"time"

	"brimline/app/text"
	"brimline/app/usage"
)

// warnBand is how far under a reserve agents are warned.
const warnBand = 5

// Reserve is what guarded work leaves unused on every account, in percent.
type Reserve struct {
	// Keep is of the 5-hour window that is running at At or, with no At, of each.
	Keep     float64   `json:"keep,omitempty"`
	At       time.Time `json:"at,omitzero"`
	KeepWeek float64   `json:"keep_week,omitempty"`
	// Session is the SessionKey of the session that set it, or "".
	Session string `json:"session,omitempty"`
}

// AsOf drops a Keep whose time has come: from then on it is the user's to use.
func (r Reserve) AsOf(now time.Time) Reserve {
	if !r.At.IsZero() && !now.Before(r.At) {
		r.Keep = 0
		r.At = time.Time{}
	}
	return r
}

// Of is the points to leave of an account's window that ends then: the larger of this reserve and the
// account's standing one. until is set if the reserve lapses before the window does.
func (r Reserve) Of(account usage.NamedAccount, limit usage.Limit, endsAt time.Time) (points float64, until time.Time) {
	startsAt := endsAt.Add(-time.Duration(limit.Seconds) * time.Second)
	switch {
	case limit.Window() == usage.WindowWeek:
		return max(r.KeepWeek, account.KeepWeek), until
	case limit.Window() != usage.WindowSession:
		return 0, until
	case r.Keep > account.Keep && (r.At.IsZero() || (endsAt.After(r.At) && !startsAt.After(r.At))):
		return r.Keep, r.At
	}
	return account.Keep, until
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

// keeping is the rule for a limit of which some points must stay unused.
func (r rule) keeping(points float64, until time.Time) rule {
	ceiling := 100 - points
	if points == 0 {
		return r
	}
	if !r.enabled {
		r.pause = 100
		r.warn = 100
	}
	r.enabled = true
	r.withinHours = nil
	r.kept = points
	if ceiling < r.pause {
		r.usualPause = r.pause
		r.keptUntil = until
		r.pause = ceiling
		r.warn = min(r.warn, max(ceiling-warnBand, ceiling/2))
	}
	r.far = min(r.far*ceiling/100, r.warn)
	return r
}
