package guard

import (
	"time"

	"brimline/app/usage"
)

// Unjudged is the entry of an account that nobody guards.
func Unjudged(lane usage.Lane, now time.Time) Entry {
	return Entry{Provider: lane.Provider, Folders: lane.Folders, Standing: Standing{
		Account: lane.ID, Name: lane.Name, State: StateIdle, Phase: PhaseIdle, ExtraUsage: lane.Wallet,
		FiveHourPercent: livePercent(limitOf(lane.Account, usage.FiveHours), now),
		WeeklyPercent:   livePercent(limitOf(lane.Account, usage.OneWeek), now),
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
