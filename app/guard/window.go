package guard

import (
	"time"

	"brimline/app/usage"
)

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
