package gemini

import (
	"cmp"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"brimline/app/usage"
	"brimline/providers/internal/field"
)

const thirdPartyPool = "Claude and GPT models"

var (
	windowSeconds = map[string]int64{"5h": usage.FiveHours, "daily": usage.OneDay, "weekly": usage.OneWeek}
	groupScopes   = map[string]string{"gemini": "", "3p": thirdPartyPool}
)

// parseBucket reads one quota bucket, whose id is "<group>-<window>". The group's
// name is optional. It is not ok for a bucket that is switched off: once the week
// is spent, the 5-hour bucket can still look full.
func parseBucket(bucketID, groupName string, bucket gjson.Result, now time.Time) (limit usage.Limit, ok bool) {
	if !bucket.IsObject() || bucket.Get("disabled").Bool() {
		return usage.Limit{}, false
	}
	group := bucketID
	window := ""
	i := strings.LastIndexByte(bucketID, '-')
	if i >= 0 {
		group = bucketID[:i]
		window = bucketID[i+1:]
	}
	scope, isKnownGroup := groupScopes[group]
	if !isKnownGroup {
		scope = cmp.Or(groupName, field.Title(group), "Other models")
	}
	limit = usage.Limit{
		Seconds: windowSeconds[cmp.Or(bucket.Get("window").Str, window)], Scope: scope,
		ResetsAt: cmp.Or(field.Time(bucket.Get("reset_time")), field.After(now, bucket.Get("reset_in_seconds"))),
	}
	remaining, known := field.Number(bucket.Get("remaining_fraction"))
	if known && remaining >= 0 && remaining <= 1 {
		limit.Percent = new(100 * (1 - remaining))
	}
	// An untouched window has not started, and its reset slides with the clock.
	if remaining == 1 {
		limit.ResetsAt = time.Time{}
	}
	return limit, true
}
