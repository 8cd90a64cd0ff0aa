package engine

import (
	"time"

	"brimline/app/usage"
)

// liveAge is how old a logged figure must be to count as the past. A newer one is judged against the account's own
// readings, and recorded with them.
const liveAge = time.Minute

// backfill adds to the account's history what its logs say of times when Brimline took no reading. The figures go to
// the account that the ledger credits with the same requests.
func (r *run) backfill(account *tracked, reading usage.PassiveReading) {
	if r.live || len(reading.Limits) != 1 {
		return
	}
	now := r.Now()
	past := reading.Past.Believed(reading.Limits[0], now.AddDate(0, 0, -usage.HistoryDays), now.Add(-liveAge))
	if len(past) > 0 {
		r.fault("past readings of "+account.ID, r.Store.FillHistory(account.ID, past))
		r.scanner.ledger.Backfilled = true
	}
}
