package report

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"brimline/app/text"
	"brimline/app/usage"
)

// Updated gives the age of the readings: "Updated just now", or "Updated just now, oldest 3h ago".
func (v View) Updated() string {
	var times []time.Time
	for _, account := range v.Visible {
		if account.WasRead() {
			times = append(times, newestReading(account))
		}
	}
	if len(times) == 0 {
		return "No readings yet"
	}
	newest := slices.MaxFunc(times, time.Time.Compare)
	oldest := slices.MinFunc(times, time.Time.Compare)
	// Accounts are read in turn, so a few minutes between them say nothing.
	if newest.Sub(oldest) <= time.Duration(v.Settings.RefreshMinutes*float64(time.Minute)) {
		return "Updated " + text.Ago(oldest, v.Now)
	}
	return "Updated " + text.Ago(newest, v.Now) + ", oldest " + text.Ago(oldest, v.Now)
}

func newestReading(account usage.NamedAccount) time.Time {
	newest := account.VerifiedAt
	for _, l := range account.Limits {
		if l.ReadAt.After(newest) {
			newest = l.ReadAt
		}
	}
	return newest
}

// Refreshed is what a refresh brought.
type Refreshed struct {
	Read []string // the accounts' names
	// Unread has a sentence for each other account, with the age of its figures and the cause.
	Unread []string
}

// RefreshedSince sorts the accounts by whether they have been read since a refresh began.
func (v View) RefreshedSince(began time.Time) Refreshed {
	// A request that was under way already answers the refresh, and is dated at its own start.
	const underWay = 30 * time.Second
	var r Refreshed
	for _, account := range v.Visible {
		answered := account.Status == usage.StatusOK && account.RetryAt.IsZero() &&
			began.Sub(account.VerifiedAt) < underWay
		at := newestReading(account)
		switch {
		case !account.Info.HasLimits() || !account.EverSignedIn() || account.APIKey:
		case account.Status == usage.StatusNotReadable && !account.WasRead(): // no refresh could have read it
		case answered || !at.Before(began):
			r.Read = append(r.Read, account.Name)
		default:
			age := ""
			if account.WasRead() {
				age = "; its figures are from " + text.AgoExact(at, v.Now)
			}
			cause := cmp.Or(account.Advice(v.Now), "They arrive while you work in "+account.Info.Tool+".")
			r.Unread = append(r.Unread, fmt.Sprintf("%s was not read%s. %s", account.Name, age, cause))
		}
	}
	return r
}

// Words sum it up: "Read 2 of 3 plans".
func (r Refreshed) Words() string {
	switch {
	case len(r.Read)+len(r.Unread) == 0:
		return "There are no limits to read"
	case len(r.Read) == 0:
		return "No plan was read"
	case len(r.Unread) == 0:
		return "Read " + text.Count(len(r.Read), "plan")
	}
	return fmt.Sprintf("Read %d of %d plans", len(r.Read), len(r.Read)+len(r.Unread))
}

// PaceWords describes a limit's pace, to show beside its figure. It does not call a limit spent only because the
// account is blocked. For an old figure it gives the age, unless the limit is nearly out.
func PaceWords(account usage.NamedAccount, l usage.Limit, now time.Time) string {
	pace := account.Pace(l, now)
	switch {
	case !l.Live(now):
	case pace == usage.PaceSpent && *l.Percent < usage.SpentPercent:
		return "blocked by the provider"
	case l.Stale(now) && !pace.NearlyOut():
		return "as of " + text.Ago(l.ReadAt, now)
	}
	return pace.Words()
}
