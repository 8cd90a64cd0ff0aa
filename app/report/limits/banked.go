package limits

import (
	"time"

	"brimline/app/report"
	"brimline/app/usage"
)

// BankedResets are the resets of an account's limits that its user may redeem with the provider.
type BankedResets struct {
	Count  int        `json:"count"`
	Expiry *time.Time `json:"expiry" jsonschema:"When the first of them lapses; null if unknown."`
}

// bankedResets is nil for an account that has none.
func bankedResets(account usage.NamedAccount, now time.Time) *BankedResets {
	count, lapse := account.Banked(now)
	if count == 0 {
		return nil
	}
	return &BankedResets{Count: count, Expiry: report.Stamp(lapse)}
}
