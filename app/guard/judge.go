package guard

import (
	"cmp"
	"math"
	"time"

	"brimline/app/config"
	"brimline/app/forecast"
	"brimline/app/usage"
)

const (
	// FirstReadingWait is how long a newly armed guard waits for a reading.
	FirstReadingWait = 45 * time.Second
	// FreshFor is how long a reading is relied on. It covers the longest polling interval and one 429.
	FreshFor = 15 * time.Minute
)

// Judge follows one account.
type Judge struct{ use *forecast.Account }

// InUse reports whether replies were logged lately.
func (j *Judge) InUse(now time.Time) bool { return j.use.Replies.Between(now.Add(-FreshFor), now) > 0 }

// Decision is an account's next entry, and how soon after its last reading it should be read again.
type Decision struct {
	Entry
	ReadWithin time.Duration // 0 for no sooner than usual
}

// Decide works out the account's next entry from the last one and the current readings.
func (j *Judge) Decide(last Entry, account usage.NamedAccount, armed bool, settings config.Guard, now time.Time) Decision {
	short, long := forecast.Trusted(limitOf(account.Account, usage.FiveHours), now), forecast.Trusted(limitOf(account.Account, usage.OneWeek), now)
	shortEstimate, longEstimate := j.use.Meter(short).Look(short, now), j.use.Meter(long).Look(long, now)
	e := Unjudged(account, now)
	if !armed {
		// An unarmed entry holds no figures, or control.json would be rewritten at each reading.
		e.FiveHourPercent, e.WeeklyPercent, e.ExtraUsage = nil, nil, nil
		return Decision{Entry: e}
	}

	shortRule, longRule := rules(settings)
	e.Armed, e.Since, e.ToldLost = true, cmp.Or(last.Since, now.UTC()), last.ToldLost
	e.FiveHour, e.Weekly = shortRule.judge(last.FiveHour, short, shortEstimate, now), longRule.judge(last.Weekly, long, longEstimate, now)
	e.FiveHourPercent, e.WeeklyPercent = e.figure(e.FiveHourPercent, shortEstimate), e.figure(e.WeeklyPercent, longEstimate)
	readAt := short.ReadAt
	if long.ReadAt.After(readAt) {
		readAt = long.ReadAt
	}
	if !readAt.IsZero() {
		e.ValidUntil = new(readAt.Add(FreshFor).UTC().Truncate(time.Second))
	}
	e.settle(last, shortRule.margin, now)

	within := min(shortRule.readWithin(e.FiveHour, shortEstimate, now), longRule.readWithin(e.Weekly, longEstimate, now))
	// A recent reading from a status line or log makes an early request needless.
	if within == noHurry || now.Sub(readAt) < within {
		within = 0
	}
	return Decision{Entry: e, ReadWithin: within}
}

// figure replaces the reading with the estimate once they differ by a whole point.
func (e *Entry) figure(read *float64, estimate forecast.Estimate) *float64 {
	if !estimate.Known || estimate.Since < 1 {
		return read
	}
	e.Estimated = true
	return new(math.Floor(min(estimate.Percent(), 100)))
}

// settle sets the state that follows from the two gauges.
func (e *Entry) settle(last Entry, margin time.Duration, now time.Time) {
	fresh := e.ValidUntil != nil && now.Before(*e.ValidUntil)
	switch {
	case len(e.trips()) > 0:
		e.pause(cmp.Or(last.PausedAt, now.UTC()), margin)
	case fresh && (e.FiveHour.Warning || e.Weekly.Warning):
		e.State, e.Phase = StateRun, PhaseWarning
	case fresh:
		e.State, e.Phase = StateRun, PhaseNormal
	case usage.Age(e.Since, now) < FirstReadingWait:
		e.State, e.Phase = StateUnknown, PhaseWaiting
	default:
		e.State, e.Phase = StateUnknown, PhaseLost
	}
}

func (e *Entry) pause(since time.Time, margin time.Duration) {
	reason := ReasonBoth
	switch {
	case e.Weekly.Trip == nil:
		reason = ReasonFiveHour
	case e.FiveHour.Trip == nil:
		reason = ReasonWeekly
	}
	var endsAt time.Time
	for _, trip := range e.trips() {
		if trip.EndsAt.After(endsAt) {
			endsAt = trip.EndsAt
		}
	}
	e.State, e.Phase, e.PausedAt = StatePause, PhaseCooldown, since
	e.PauseReason, e.ResumeAt = &reason, new(endsAt.Add(margin).Round(time.Second))
}

// DecideMock judges the mock as if it were an account that is read all the time.
func DecideMock(last Entry, mock Mock, settings config.Guard, now time.Time) Entry {
	if !last.Since.Equal(mock.At) {
		last = Entry{Since: mock.At}
	}
	limit := usage.Limit{Seconds: usage.FiveHours, Percent: new(0.0), ReadAt: now.Truncate(time.Minute)}
	if !now.Before(mock.At.Add(-forecast.ClockSlack)) && now.Before(mock.ResetsAt) {
		limit.Percent, limit.ResetsAt = &mock.Percent, mock.ResetsAt
	}
	account := usage.NamedAccount{Name: "Mock", Account: usage.Account{Identity: usage.Identity{ID: MockAccount}, Limits: []usage.Limit{limit}}}
	settings.CooldownMarginSeconds = 0
	entry := (&Judge{use: new(forecast.Account)}).Decide(last, account, true, settings, now).Entry
	entry.Mock = true
	return entry
}

// Unjudged is the entry of an account that nobody guards.
func Unjudged(account usage.NamedAccount, now time.Time) Entry {
	return Entry{Provider: account.Provider, Folders: account.Folders, Status: Status{
		Account: account.ID, Name: account.Name, State: StateIdle, Phase: PhaseIdle, ExtraUsage: account.Wallet,
		FiveHourPercent: livePercent(limitOf(account.Account, usage.FiveHours), now),
		WeeklyPercent:   livePercent(limitOf(account.Account, usage.OneWeek), now),
	}}
}

// limitOf finds the account-wide limit of about that length. One that the
// provider left out of its answer has no figure, as of that answer.
func limitOf(account usage.Account, seconds int64) usage.Limit {
	absent := usage.Limit{Seconds: seconds, ReadAt: account.VerifiedAt}
	for _, limit := range account.Limits {
		if limit.AccountWide() && limit.Window() == absent.Window() {
			return limit
		}
	}
	return absent
}

func livePercent(limit usage.Limit, now time.Time) *float64 {
	if !limit.Live(now) {
		return nil
	}
	return limit.Percent
}
