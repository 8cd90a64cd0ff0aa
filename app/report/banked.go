package report

import (
	"time"

	"brimline/app/text"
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
	return &BankedResets{Count: count, Expiry: stamp(lapse)}
}

// BankedWords is "2 limit resets banked", or "".
func BankedWords(account usage.NamedAccount, now time.Time) string {
	count, _ := account.Banked(now)
	if count == 0 {
		return ""
	}
	return text.Count(count, "limit reset") + " banked"
}

// BankedLine adds where they are redeemed and when the first lapses.
func BankedLine(account usage.NamedAccount, now time.Time) string {
	count, lapse := account.Banked(now)
	line := BankedWords(account, now) + ", to redeem in " + account.Info.Tool
	switch {
	case count == 0:
		return ""
	case lapse.IsZero():
		return line
	case count == 1:
		return line + " by " + text.Clock(lapse, now)
	}
	return line + ", the first by " + text.Clock(lapse, now)
}
